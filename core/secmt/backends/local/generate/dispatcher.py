"""One engine for callers on many threads.

All work on a model happens on one thread of its own. Nothing then needs a lock, and what torch keeps for
each thread that computes (a pool of workers, library handles) exists once.
"""

from collections import deque
from collections.abc import Callable, Generator, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from traceback import clear_frames
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from secmt.backends.local.generate.engine import Engine
    from secmt.backends.local.generate.sequence import Sequence

Result = TypeVar("Result")

_MODEL_THREAD = ThreadPoolExecutor(1, "secmt-model")


@dataclass(eq=False)
class _Call:
    sequences: "list[Sequence]"
    setup: Hashable
    new_engine: "Callable[[], Engine]"
    finished: "SimpleQueue[Sequence | BaseException]" = field(default_factory=SimpleQueue)


@dataclass(eq=False)
class _Task:
    function: Callable[[], Any]
    outcome: Future[Any] = field(default_factory=Future)


class Dispatcher:
    """Calls with the same setup share batches. Any other call, or a task, waits for the engine to be idle."""

    def __init__(self) -> None:
        self._engine: Engine | None = None
        self._setup: Hashable = None
        self._pending: deque[_Call | _Task] = deque()
        self._calls: dict[Sequence, _Call] = {}
        self._ticking = False

    def generate(
        self, sequences: "list[Sequence]", setup: Hashable, new_engine: "Callable[[], Engine]"
    ) -> "Generator[Sequence]":
        """Yield them as they finish. `new_engine` is called if the engine at hand has another `setup`."""
        if not sequences:
            return
        call = _Call(sequences, setup, new_engine)
        _MODEL_THREAD.submit(self._enqueue, call)
        try:
            for _ in sequences:
                finished = call.finished.get()
                if isinstance(finished, BaseException):
                    raise finished
                yield finished
        finally:
            with suppress(RuntimeError):  # Python is exiting.
                _MODEL_THREAD.submit(self._cancel, call)

    def run_alone(self, function: Callable[[], Result]) -> Result:
        """Run it once earlier calls have finished, with the engine's memory freed. Later calls wait."""
        task = _Task(function)
        _MODEL_THREAD.submit(self._enqueue, task)
        result: Result = task.outcome.result()
        return result

    def _enqueue(self, work: _Call | _Task) -> None:
        self._pending.append(work)
        if not self._ticking:
            self._tick()

    def _cancel(self, call: _Call) -> None:
        if call in self._pending:
            self._pending.remove(call)
        unfinished = [seq for seq in call.sequences if self._calls.pop(seq, None)]
        if unfinished and self._engine:
            self._engine.abort(unfinished)

    def _tick(self) -> None:
        """One step at a time, so that what callers ask for meanwhile comes in between."""
        self._start_pending()
        if self._engine and self._calls:
            try:
                for seq in self._engine.step():
                    self._calls.pop(seq).finished.put(seq)
            except BaseException as error:
                clear_frames(error.__traceback__)  # They hold the cache, which the next engine needs.
                for call in set(self._calls.values()):
                    call.finished.put(error)
                self._engine, self._calls = None, {}
        self._ticking = bool(self._calls or self._pending)
        if self._ticking:
            _MODEL_THREAD.submit(self._tick)

    def _start_pending(self) -> None:
        while self._pending:
            work = self._pending[0]
            if not (isinstance(work, _Call) and work.setup == self._setup):
                if self._calls:
                    return
                self._engine = None
            self._pending.popleft()
            if isinstance(work, _Task):
                try:
                    work.outcome.set_result(work.function())
                except BaseException as error:
                    work.outcome.set_exception(error)
            else:
                try:
                    self._engine, self._setup = self._engine or work.new_engine(), work.setup
                    self._engine.add_request(work.sequences)
                    self._calls |= dict.fromkeys(work.sequences, work)
                except BaseException as error:
                    work.finished.put(error)
