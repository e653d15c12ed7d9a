"""The child process that does the heavy work: requests in, events out."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING, BinaryIO, assert_never

import msgspec

from secmt.backends.local.process import prepare_process
from secmt.config.plan import Plan
from secmt.config.requests import PrepareToTranslate, Publish, Request, Share, TranslateFiles, TranslateTexts
from secmt.errors import Cancelled, InputError, explain, show_tracebacks
from secmt.events import Emit, Event, Failed, Outcome
from secmt.settings import Settings, read_settings
from secmt.worker.messages import Call, Reply

if TYPE_CHECKING:
    from secmt.services.translate import TranslationService


MOST_CALLERS = 64


class Server:
    def __init__(self, settings: Settings, replies: BinaryIO) -> None:
        self._settings, self._replies, self._writing = settings, replies, Lock()
        self._requests: SimpleQueue[tuple[int, Request]] = SimpleQueue()
        self._wanted: set[int] = set()
        self._service: TranslationService | None = None
        self._opening = Lock()
        self._callers = ThreadPoolExecutor(MOST_CALLERS)

    def listen(self, calls: BinaryIO) -> None:
        for line in calls:
            try:
                call = msgspec.json.decode(line, type=Call)
            except Exception as error:
                self._reply(
                    msgspec.json.decode(line)[0], Failed(f"A bad request: {error}.", "", bad_input=True)
                )
                continue
            if call.request is None:
                self._wanted.discard(call.id)
            else:
                self._wanted.add(call.id)
                if isinstance(call.request, TranslateTexts):  # These share the model's batches.
                    self._callers.submit(self._answer, call.id, call.request)
                else:
                    self._requests.put((call.id, call.request))
        os._exit(0)  # The pipe closes when the parent dies, however it dies. The work must not outlive it.

    def work(self) -> None:
        while True:
            self._answer(*self._requests.get())

    def _answer(self, request_id: int, request: Request) -> None:
        try:
            if request_id in self._wanted:
                self._reply(request_id, self._serve(request, partial(self._emit, request_id)))
        except Cancelled:
            pass
        except Exception as error:
            failure = explain(error)
            self._reply(request_id, Failed(failure.message, failure.hint, isinstance(failure, InputError)))
        self._wanted.discard(request_id)

    def _serve(self, request: Request, emit: Emit) -> Outcome:
        """Each kind of request imports only what it needs."""
        match request:
            case Plan():
                from secmt.worker.ranks import run

                return run(request, self._settings, emit)
            case Share():
                from secmt.worker.ranks import take_part

                return take_part(request, self._settings, emit)
            case Publish():
                from secmt.services.publish import publish

                return publish(request, emit)
            case PrepareToTranslate():
                return self._translation().prepare(request, emit)
            case TranslateTexts():
                return self._translation().texts(request, emit)
            case TranslateFiles():
                return self._translation().files(request, emit)
            case _:
                assert_never(request)

    def _translation(self) -> "TranslationService":
        with self._opening:  # Two first callers would otherwise load a model each.
            from secmt.services.translate import TranslationService

            self._service = self._service or TranslationService(self._settings)
            return self._service

    def _emit(self, request_id: int, event: Event) -> None:
        if request_id not in self._wanted:
            raise Cancelled
        self._reply(request_id, event)

    def _reply(self, request_id: int, event: Event) -> None:
        line = msgspec.json.encode(Reply(request_id, event)) + b"\n"
        with self._writing:
            self._replies.write(line)
            self._replies.flush()


def main() -> None:
    prepare_process()
    if (settings := read_settings()).debug:
        show_tracebacks()
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A library that asks a question then gets no answer.
    os.dup2(2, 1)  # What libraries print must not mix with the events.
    server = Server(settings, replies)
    Thread(target=server.listen, args=[calls], daemon=True).start()
    server.work()


if __name__ == "__main__":
    main()
