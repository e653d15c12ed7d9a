"""Continuous batching: a finished sequence makes room for a waiting one."""

from operator import attrgetter

import numpy as np

from secmt.backends.local.generate.kv_cache import KVCache
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.graphs import round_up


class Scheduler:
    def __init__(self) -> None:
        self.waiting: list[Sequence] = []
        self.running: list[Sequence] = []

    def add(self, sequences: list[Sequence]) -> None:
        """They take turns with those already waiting, so that a long list holds up no single sentence."""
        # Long outputs start first, so that the last steps are not spent on one straggler.
        arriving = sorted(sequences, key=lambda seq: -seq.budget)
        for turn, seq in enumerate(arriving, self.waiting[0].turn + 1 if self.waiting else 0):
            seq.turn = turn
        self.waiting = sorted(self.waiting + arriving, key=attrgetter("turn"))

    def remove(self, sequences: list[Sequence]) -> None:
        gone = set(sequences)
        self.waiting = [seq for seq in self.waiting if seq not in gone]
        self.running = [seq for seq in self.running if seq not in gone]

    def preempt(self, sequences: list[Sequence]) -> None:
        """They keep their tokens, and read them again when they are next admitted."""
        for seq in sequences:
            seq.cached, seq.guesses = 0, []
        self.remove(sequences)
        self.waiting[:0] = sequences

    def admit(self, cache: KVCache, most_tokens: int, worthwhile_tokens: int) -> None:
        """Start waiting sequences, once enough of them fit to be worth a pass with prompts in it."""
        if not self.waiting:
            return
        placed = self._place(cache, most_tokens)
        tokens = sum(len(seq.tokens) for seq in placed)
        if tokens < worthwhile_tokens and len(placed) < min(len(self.waiting), len(self.running)):
            return
        if cache.states:
            free = set(range(1, 1 + cache.capacity.sequences)) - {seq.state for seq in self.running}
            for seq, state in zip(placed, sorted(free), strict=False):
                seq.state = state
        elif self.running:
            self._share_prefixes(cache, placed)
        del self.waiting[: len(placed)]
        self.running += placed

    def _place(self, cache: KVCache, most_tokens: int) -> list[Sequence]:
        """Give each sequence the smallest gap of the cache that holds it, until one does not fit."""
        self.running.sort(key=attrgetter("start"))
        starts = np.array([cache.block] + [seq.start + seq.reserved for seq in self.running])
        gaps = np.array([seq.start for seq in self.running] + [cache.end]) - starts
        placed, tokens = [], 0
        for seq in self.waiting[: cache.capacity.sequences - len(self.running)]:
            size = round_up(seq.size, cache.block)
            gap = np.where(gaps >= size, gaps, cache.end).argmin()
            if gaps[gap] < size or tokens >= most_tokens:
                break
            seq.start, seq.reserved = int(starts[gap]), size
            starts[gap] += size
            gaps[gap] -= size
            tokens += len(seq.tokens)
            placed.append(seq)
        return placed

    def _share_prefixes(self, cache: KVCache, placed: list[Sequence]) -> None:
        """Prompts open alike, and what a running sequence has read need not be read again."""
        prefixes = np.array([seq.prefix for seq in self.running])
        for seq in placed:
            common = np.logical_and.accumulate(prefixes == seq.prefix, axis=1).sum(1)
            seq.cached = min(int(common.max()), seq.prompt_length - 1)
            cache.copy(self.running[common.argmax()].start, seq.start, seq.cached)
