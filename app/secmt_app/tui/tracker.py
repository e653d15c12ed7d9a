"""A run's events folded into what the Run screen shows."""

import math
import time
from collections import deque
from statistics import fmean

from secmt import events
from secmt.config.modes import modes
from secmt.config.plan import SystemId
from secmt.events import Event, JobFailed, JobFinished, Loss, Outcome, Progress, Translated

TRANSLATIONS_KEPT = 40
LOG_LINES_KEPT = 500


class Tracker:
    def __init__(self, name: str = "") -> None:
        self.name = name
        self.jobs: list[SystemId] = []
        self.job: SystemId | None = None
        self.ended: dict[SystemId, JobFinished | JobFailed] = {}
        self.task: Progress | None = None
        self.tokens_per_second: float | None = None
        self.memory_bytes: int | None = None
        self.losses: list[Loss] = []
        self.translations: deque[Translated] = deque(maxlen=TRANSLATIONS_KEPT)
        self.log: deque[str] = deque(maxlen=LOG_LINES_KEPT)
        self.outcome: Outcome | None = None
        self.cancelled = False
        self._started = self._now = self._job_started = self._task_moved = time.monotonic()
        self._task_started = (self._now, 0)
        self._durations: dict[bool, list[float]] = {False: [], True: []}
        """Of the jobs that had work to do, by whether they train."""

    def take(self, batch: list[Event]) -> None:
        self._now = time.monotonic()
        for event in batch:
            self._take(event)

    def _take(self, event: Event) -> None:
        match event:
            case events.Planned():
                self.name, self.jobs = event.run, event.jobs
            case events.JobStarted():
                self.job, self.task, self._job_started = event.job, None, self._now
                self.log.append(f"{event.job}: started")
            case Progress():
                if self.task is None or self.task.task != event.task or event.done < self.task.done:
                    self._task_started = (self._now, event.done)
                self.task, self._task_moved = event, self._now
                self.tokens_per_second = event.tokens_per_second or self.tokens_per_second
                self.memory_bytes = event.memory_bytes or self.memory_bytes
            case Loss():
                if self.losses and self.losses[-1].job != event.job:
                    self.losses = []
                if math.isfinite(event.loss):  # a plot cannot draw the others
                    self.losses.append(event)
                kind = "validation" if event.validation else "training"
                self.log.append(f"{event.job}: step {event.step}, {kind} loss {event.loss:.3f}")
            case Translated():
                self.translations.appendleft(event)
            case JobFinished():
                if event.generated:
                    self._durations[_trains(event.job)].append(self._now - self._job_started)
                self._end(event, f"finished, {event.generated} generated")
            case JobFailed():
                self._end(event, f"failed. {event.message} {event.hint}")
            case events.Log():
                self.log.append(event.text)
            case _:
                self.outcome, self.job, self.task = event, None, None

    def _end(self, event: JobFinished | JobFailed, words: str) -> None:
        self.ended[event.job] = event
        self.job = self.task = None
        self.log.append(f"{event.job}: {words}")

    @property
    def failures(self) -> list[JobFailed]:
        return [event for event in self.ended.values() if isinstance(event, JobFailed)]

    @property
    def elapsed(self) -> float:
        return self._now - self._started

    @property
    def task_seconds_left(self) -> float | None:
        since, done_then = self._task_started
        if self.task is None or self.task.done <= done_then or self._task_moved == since:
            return None
        seconds_each = (self._task_moved - since) / (self.task.done - done_then)
        return max(0, (self.task.total - self.task.done) * seconds_each - (self._now - self._task_moved))

    def seconds_left(self) -> tuple[float, bool] | None:
        """An estimate, and whether it is only a floor because no training has been timed yet."""
        waiting = [job for job in self.jobs if job not in self.ended and job != self.job]
        plain, training = self._durations[False], self._durations[True]
        spent, task_left = self._now - self._job_started, self.task_seconds_left
        if not (plain or training or (self.job and task_left)):
            return None
        usual = fmean(plain or training or [spent + (task_left or 0)])
        cost = {False: usual, True: fmean(training or [usual])}
        current = max(cost[_trains(self.job)] - spent, task_left or 0) if self.job else 0
        floor = not training and any(_trains(job) for job in self.jobs if job not in self.ended)
        return current + sum(cost[_trains(job)] for job in waiting), floor


def _trains(job: SystemId) -> bool:
    return modes()[job.mode].adapter
