"""Events as progress on standard error: bars on a terminal, plain lines elsewhere."""

import time
from typing import Self, TypeVar

from rich import progress
from rich.console import Console
from rich.filesize import decimal
from rich.table import Column

from secmt.config.requests import Request
from secmt.events import Event, JobFailed, JobFinished, Log, Loss, Planned, Progress
from secmt.worker.client import Worker

T = TypeVar("T")

SECONDS_BETWEEN_LINES = 10


class ProgressDisplay:
    """An `Emit` to use in a `with` block."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[status]}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._last_line = 0.0
        self._jobs = self._jobs_ended = 0

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._console.is_terminal:
            self._bars.stop()

    def __call__(self, event: Event) -> None:
        match event:
            case Planned():
                self._jobs = len(event.jobs)
                self._console.print(f"Run {event.run}: {self._jobs} jobs")
            case Progress():
                self._advance(event)
            case Loss():
                kind = "validation" if event.validation else "training"
                self._console.print(f"{event.job}: step {event.step}, {kind} loss {event.loss:.3f}")
            case JobFinished():
                work = f"{event.generated} generated" if event.generated else "nothing to generate"
                self._end_job(f"{event.job}: {event.metric} {event.scores['all']:.3g} ({work})")
            case JobFailed():
                self._end_job(f"{event.job} failed: {event.message}")
            case Log():
                self._console.print(event.text)

    def _end_job(self, line: str) -> None:
        self._jobs_ended += 1
        self._console.print(f"[{self._jobs_ended}/{self._jobs}] {line}")

    def _advance(self, event: Progress) -> None:
        is_new, finished = event.task not in self._tasks, event.done >= event.total
        if is_new:
            self._tasks[event.task] = self._bars.add_task(event.task, completed=event.done, status="")
        task_id = self._tasks[event.task]
        self._bars.update(task_id, completed=event.done, total=event.total)
        status = _status(event, next(task for task in self._bars.tasks if task.id == task_id))
        self._bars.update(task_id, status=status)
        if finished:
            self._bars.remove_task(self._tasks.pop(event.task))
        elif not self._console.is_terminal and (
            is_new or time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES
        ):
            self._last_line = time.monotonic()
            self._console.print(f"{event.task}: {status}")


def _status(event: Progress, task: progress.Task) -> str:
    in_bytes = event.unit == "bytes"
    amount = decimal if in_bytes else str
    parts = [f"{amount(event.done)}/{amount(event.total)}" + ("" if in_bytes else f" {event.unit}")]
    if event.tokens_per_second:
        parts.append(f"{event.tokens_per_second:,.0f} tokens/s")
    elif task.speed:
        parts.append(f"{decimal(int(task.speed))}/s" if in_bytes else f"{task.speed:.1f}/s")
    if task.time_remaining:
        minutes, seconds = divmod(int(task.time_remaining), 60)
        parts.append(f"{minutes}:{seconds:02} left")
    return ", ".join(parts)


def perform(request: Request, outcome: type[T]) -> T:
    """Have a worker serve the request while showing its progress."""
    with Worker() as worker, ProgressDisplay() as show:
        return worker.ask(request, outcome, show)
