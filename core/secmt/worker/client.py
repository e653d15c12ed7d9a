"""The parent's end of a worker process: send a request, read its events, cancel."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from threading import Thread
from typing import Self, TypeVar

import msgspec

from secmt.config.requests import Request
from secmt.errors import InputError, SecmtError
from secmt.events import Emit, Event, Failed, Outcome

T = TypeVar("T")

# -P keeps the user's folder off the import path.
COMMAND = [sys.executable, "-P", "-m", "secmt.worker.server"]

_decode_event = msgspec.json.Decoder(Event).decode


class Worker:
    """Serves one request at a time, and keeps its model loaded between translations."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        # A plain subprocess, since multiprocessing cannot spawn under Textual. Its own session keeps
        # Ctrl-C away from it, and lets `close` end whatever it started.
        self._process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("SECMT_DEBUG") else subprocess.PIPE,
            env={**os.environ, **(environment or {})},
            start_new_session=True,
        )
        self._closed = False
        self._last_words: deque[bytes] = deque(maxlen=3)
        self._listener = Thread(
            target=self._last_words.extend, args=[self._process.stderr or ()], daemon=True
        )
        self._listener.start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, request: Request) -> Iterator[Event]:
        """Yield the request's events; the last is always an `Outcome`."""
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):  # a dead worker is reported below
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        for line in self._process.stdout:
            if not line.endswith(b"\n"):
                break
            event = _decode_event(line)
            yield event
            if isinstance(event, Outcome):
                return
        yield self._death()

    def ask(self, request: Request, outcome: type[T], emit: Emit) -> T:
        """Pass the request's events on, and return its outcome or raise its failure."""
        try:
            for event in self.send(request):
                emit(event)
        except BaseException:  # Events left unread would be taken for the next request's.
            self.close()
            raise
        if isinstance(event, Failed):
            raise (InputError if event.bad_input else SecmtError)(event.message, event.hint)
        assert isinstance(event, outcome)
        return event

    def close(self) -> None:
        """Stop at once, from any thread. Everything stored survives a kill, so there is nothing to save."""
        self._closed = True
        if self.alive:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _death(self) -> Failed:
        hint = "What was finished is stored: the same command goes on from there."
        code = self._process.wait()
        if self._closed:
            return Failed("Stopped.", hint)
        if code == -signal.SIGKILL:
            return Failed("The worker process was killed, perhaps for want of memory.", hint)
        self._listener.join(timeout=1)
        said = b"".join(self._last_words).decode(errors="replace").strip()
        return Failed(f"The worker process died with status {code}. {said}".strip(), hint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
