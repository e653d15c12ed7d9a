"""The child process that does the heavy work: requests in, events out, a JSON line each."""

import os
from collections.abc import Iterator
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING, assert_never

import msgspec

from secmt.backends.local.process import prepare_process
from secmt.config.plan import Plan
from secmt.config.requests import Publish, Request, Share, TranslateFile, TranslateTexts
from secmt.errors import InputError, explain
from secmt.events import Emit, Event, Failed, Outcome

if TYPE_CHECKING:
    from secmt.services.translate import Desk


class Server:
    """Each kind of request imports only what it needs."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._desk: Desk | None = None

    def serve(self, request: Request) -> Outcome:
        match request:
            case Plan():
                from secmt.services.study import run_study

                return run_study(request, self._emit)
            case Share():
                from secmt.worker.ranks import do_share

                return do_share(request, self._emit)
            case Publish():
                from secmt.services.publish import publish

                return publish(request, self._emit)
            case TranslateTexts() | TranslateFile():
                from secmt.services.translate import Desk

                self._desk = desk = self._desk or Desk(self._emit)
                return desk.texts(request) if isinstance(request, TranslateTexts) else desk.file(request)
            case _:
                assert_never(request)


def _requests() -> Iterator[bytes]:
    """The pipe closes when the parent dies, however it dies, and the work must not outlive it."""
    lines: SimpleQueue[bytes] = SimpleQueue()
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A library that asks a question then gets no answer.

    def read() -> None:
        for line in pipe:
            lines.put(line)
        os._exit(0)

    Thread(target=read, daemon=True).start()
    return iter(lines.get, None)


def main() -> None:
    prepare_process()
    events, lock = os.fdopen(os.dup(1), "wb"), Lock()
    os.dup2(2, 1)  # What libraries print must not mix with the events.

    def emit(event: Event) -> None:
        with lock:
            events.write(msgspec.json.encode(event) + b"\n")
            events.flush()

    server = Server(emit)
    for line in _requests():
        try:
            emit(server.serve(msgspec.json.decode(line, type=Request)))
        except Exception as error:
            failure = explain(error)
            emit(Failed(failure.message, failure.hint, isinstance(failure, InputError)))


if __name__ == "__main__":
    main()
