"""Greedy generation that takes requests at any time, and keeps its cache and graphs between them."""

from typing import NamedTuple

import torch

from secmt.backends.local.device import (
    free_memory,
    most_pass_tokens,
    on_gpu,
    release_memory,
    reset_peak_memory,
)
from secmt.backends.local.generate import padded
from secmt.backends.local.generate.kv_cache import Capacity, KVCache, affordable
from secmt.backends.local.generate.runner import GRAPH_LOGITS, Choices, ModelRunner, is_stepping
from secmt.backends.local.generate.scheduler import Scheduler
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model.loading import Loaded
from secmt.backends.local.model.one_token import FourBitCopy

MAX_SEQUENCES = 512 if on_gpu() else 128
"""In one pass. Larger passes are no faster."""
SMALLEST_CACHE = Capacity(slots=4096, sequences=8)
JOB_SEQUENCES = 64
"""A request this large is a run's job, and not a caller's sentences."""
MOST_GUESSES = 15
FREE_TOKENS = GRAPH_LOGITS if on_gpu() else 32
"""A pass up to this size waits for the weights to be read, so guesses add little to its time."""
RUNS_AHEAD = on_gpu()
SMALLEST_SHARE = 1 / 256
HUGE_SEQUENCE = 4096


class _Pass(NamedTuple):
    choices: Choices
    rows: dict[Sequence, int]
    """Of the sequences that still want their tokens."""


class Engine:
    """For one thread at a time. `Dispatcher` serves many."""

    def __init__(self, loaded: Loaded, penalty: float) -> None:
        self._loaded, self._penalty = loaded, penalty
        self._scheduler = Scheduler()
        self._runner: ModelRunner | None = None
        self._pass: _Pass | None = None
        self._lone_requests = 0
        self._planned = Capacity(0, 0)
        """What the cache was meant to hold. Memory may have allowed less."""
        self._share = 1.0
        """Scales every use of memory."""

    @property
    def is_idle(self) -> bool:
        return not (self._scheduler.waiting or self._scheduler.running)

    @property
    def _is_serving(self) -> bool:
        """Whether sentences come one at a time, so that their latency is worth some of the cache's memory."""
        return on_gpu() and self._lone_requests >= 3

    def add_request(self, sequences: list[Sequence]) -> None:
        was_serving, is_job = self._is_serving, self.is_idle and len(sequences) >= JOB_SEQUENCES
        self._lone_requests += self.is_idle and len(sequences) == 1
        self._scheduler.add(sequences)
        if len(self._scheduler.waiting) >= JOB_SEQUENCES:
            self._lone_requests = 0
        if self._runner:
            wanted, held = self._wanted(), self._runner.cache.capacity
            memory_allows_more = held == self._planned
            outgrown = wanted.slots > held.slots or wanted.sequences > held.sequences
            too_short = any(seq.size > held.slots for seq in sequences)
            oversized = is_job and wanted.slots < 0.75 * held.slots  # It would count as this job's memory.
            if (outgrown and memory_allows_more) or too_short or oversized or was_serving != self._is_serving:
                self._drop_cache()
        if is_job:
            reset_peak_memory()

    def abort(self, sequences: list[Sequence]) -> None:
        self._scheduler.remove(sequences)
        if self._pass:
            for seq in sequences:
                self._pass.rows.pop(seq, None)

    def step(self) -> list[Sequence]:
        """Start or finish a pass, or both, and return the sequences that have ended."""
        try:
            finished = self._step_packed() if self._loaded.packed else self._step_padded()
        except torch.OutOfMemoryError as error:
            failure = error.with_traceback(None)  # The traceback holds the activations.
        else:
            if finished:
                self.abort(finished)
            if any(seq.failure for seq in finished):
                self._drop_cache()  # What is not finite there would spread to later sequences.
            return finished
        return self._use_less_memory(failure)

    def _step_padded(self) -> list[Sequence]:
        return padded.generate(self._loaded.model, self._scheduler.waiting, self._penalty, self._share)

    def _step_packed(self) -> list[Sequence]:
        """A GPU is given the next pass before the last one's tokens are looked at, so that it never waits."""
        earlier, self._pass = self._pass, None
        if earlier is None or not earlier.rows:
            self._start_pass(may_guess=True)
            return []
        if RUNS_AHEAD and not self._would_guess():
            self._start_pass(may_guess=False)
        return self._finish_pass(earlier)

    def _would_guess(self) -> bool:
        running = self._scheduler.running
        has_room = self._runner and self._runner.verifies_guesses and 2 * len(running) <= FREE_TOKENS
        return bool(has_room) and any(seq.draft for seq in running)

    def _start_pass(self, may_guess: bool) -> None:
        scheduler, runner = self._scheduler, self._runner or self._new_runner()
        most_tokens = int(most_pass_tokens() * self._share)
        # A large pass with prompts is no graph, so it waits until it has more to read than Python to run.
        worthwhile = min(most_tokens * 3 // 4, runner.cache.end // 6) if self._loaded.graphed else 0
        scheduler.admit(runner.cache, most_tokens, worthwhile)
        if may_guess and self._would_guess():
            for seq in scheduler.running:
                if seq.draft:
                    seq.guess(min(FREE_TOKENS // len(scheduler.running) - 1, MOST_GUESSES))
        batch = sorted(scheduler.running, key=is_stepping, reverse=True)
        choices = runner.run(batch)
        self._pass = _Pass(choices, {seq: seq.row for seq in batch})

    def _finish_pass(self, done: _Pass) -> list[Sequence]:
        tokens, finished, outgrown = done.choices.wait(), [], []
        for seq, row in done.rows.items():
            if seq.accept(tokens[row : row + 1 + len(seq.guesses)]):
                finished.append(seq)
            elif seq.size > seq.reserved:
                outgrown.append(seq)
        if outgrown:
            self.abort(outgrown)
            self._scheduler.preempt(outgrown)
            if self._runner and any(seq.size > self._runner.cache.capacity.slots for seq in outgrown):
                self._drop_cache()
        return finished

    def _sizes(self) -> list[int]:
        return sorted((seq.size for seq in self._scheduler.running + self._scheduler.waiting), reverse=True)

    def _wanted(self) -> Capacity:
        sizes = self._sizes()[: self._most_sequences()]
        return Capacity(sum(sizes), len(sizes))

    def _most_sequences(self) -> int:
        return max(int(MAX_SEQUENCES * self._share), 1)

    def _new_runner(self) -> ModelRunner:
        model, wanted = self._loaded.model, self._wanted()
        # While callers are few, more are likely to come, and growing costs the graphs.
        headroom = 4 if wanted.sequences < JOB_SEQUENCES and self._share == 1 else 1
        slots = max(wanted.slots * headroom, SMALLEST_CACHE.slots)
        sequences = max(wanted.sequences * headroom, SMALLEST_CACHE.sequences)
        self._planned = Capacity(slots, min(sequences, self._most_sequences()))
        copy_bytes = FourBitCopy.size(model) if self._is_serving else 0
        copy = FourBitCopy(model) if 0 < 2 * copy_bytes < free_memory() else None
        cache = KVCache(model, affordable(model, self._planned, self._sizes(), self._share))
        self._runner = ModelRunner(model, cache, self._penalty, self._loaded.graphed, copy)
        return self._runner

    def _drop_cache(self) -> None:
        self._scheduler.preempt(self._scheduler.running)
        self._runner = self._pass = None

    def _use_less_memory(self, failure: Exception) -> list[Sequence]:
        self._drop_cache()
        release_memory()
        self._share *= 0.85 if self._share == 1 else 0.5
        if self._share >= SMALLEST_SHARE:
            return []
        self._share = 1.0
        largest = max(self._scheduler.waiting, key=lambda seq: seq.size)
        if largest.size < HUGE_SEQUENCE:
            raise failure
        largest.failure = "too-large"  # One huge segment must not cost all the others.
        self._scheduler.remove([largest])
        return [largest]
