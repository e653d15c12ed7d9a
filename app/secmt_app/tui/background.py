"""Slow work, kept off the thread that draws the screen."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from secmt.config.requests import Request
from secmt.errors import explain
from secmt.events import Event, Failed
from secmt.worker.client import Worker

T = TypeVar("T")

SECONDS_BETWEEN_BATCHES = 0.1


def in_thread(function: Callable[[], T]) -> asyncio.Future[T]:
    """The function's result, or a `SecmtError`. Unlike with a pool, quitting does not wait for the thread."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def call() -> None:
        try:
            result.set_result(function())
        except Exception as error:
            result.set_exception(explain(error))

    Thread(target=call, daemon=True).start()
    return asyncio.wrap_future(result)


async def batches(worker: Worker, request: Request) -> AsyncIterator[list[Event]]:
    """The request's events, a few lists a second however fast they come. The last event is its outcome."""
    waiting: deque[Event] = deque()
    reading = in_thread(lambda: waiting.extend(worker.send(request)))
    finished = False
    while not finished:
        finished = bool((await asyncio.wait([reading], timeout=SECONDS_BETWEEN_BATCHES))[0])
        if finished and isinstance(error := reading.exception(), Exception):
            failure = explain(error)
            waiting.append(Failed(failure.message, failure.hint))
        yield [waiting.popleft() for _ in range(len(waiting))]
