"""The parent's end of a worker process: send a request, read its events, cancel."""

import subprocess
import sys
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from itertools import count
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Self, TypeVar

import msgspec
import psutil

from secmt.config.requests import Request
from secmt.errors import InputError, SecmtError
from secmt.events import Emit, Event, Failed, Outcome
from secmt.settings import child_environment, read_settings
from secmt.worker.messages import Call, Reply

T = TypeVar("T")
# -P keeps the user's folder off the import path.
COMMAND = [sys.executable, "-P", "-m", "secmt.worker.server"]
_KILLED = -9


class Worker:
    """Keeps its model loaded between translations. Any number of threads may send it requests."""

    def __init__(self, environment: Mapping[str, str] = {}) -> None:
        # A plain subprocess, since multiprocessing cannot spawn under Textual. A session of its own
        # (on Windows, a process group) keeps Ctrl-C away from it.
        self._process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if read_settings().debug else subprocess.PIPE,
            env=child_environment(environment),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._ids, self._writing = count(), Lock()
        self._waiting: dict[int, Emit] = {}
        self._closed = False
        self._death: Failed | None = None
        self._last_words: deque[bytes] = deque(maxlen=3)
        self._listener = Thread(
            target=self._last_words.extend, args=[self._process.stderr or ()], daemon=True
        )
        self._listener.start()
        Thread(target=self._hand_out_events, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, request: Request, on_event: Emit) -> int:
        """Returns the request's id. `on_event` is called from another thread, last with an `Outcome`."""
        request_id = next(self._ids)
        self._waiting[request_id] = on_event
        if self._death:
            self._deliver(request_id, self._death)
        self._write(Call(request_id, request))
        return request_id

    def cancel(self, request_id: int) -> None:
        """It is no error if the request has ended."""
        if self._waiting.pop(request_id, None):
            self._write(Call(request_id, None))

    def send(self, request: Request) -> Generator[Event, None, None]:
        """Yield the request's events; the last is always an `Outcome`. Leaving early cancels it."""
        events: SimpleQueue[Event] = SimpleQueue()
        request_id, event = self.submit(request, events.put), None
        try:
            while not isinstance(event, Outcome):
                yield (event := events.get())
        finally:
            self.cancel(request_id)

    def ask(self, request: Request, outcome: type[T], emit: Emit) -> T:
        """Pass the request's events on, and return its outcome or raise its failure."""
        with closing(self.send(request)) as events:
            for event in events:
                emit(event)
        if isinstance(event, Failed):
            raise (InputError if event.bad_input else SecmtError)(event.message, event.hint)
        assert isinstance(event, outcome)
        return event

    def close(self) -> None:
        """Stop at once, from any thread. Everything stored survives a kill, so there is nothing to save."""
        self._closed = True
        if self.alive:
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process(self._process.pid).children(recursive=True)
                self._process.kill()
                for child in children:
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
        self._process.wait()

    def _write(self, call: Call) -> None:
        assert self._process.stdin
        line = msgspec.json.encode(call) + b"\n"
        with self._writing, suppress(OSError):  # A dead worker's end is reported as an event.
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _hand_out_events(self) -> None:
        assert self._process.stdout
        decode = msgspec.json.Decoder(Reply).decode
        try:
            for line in self._process.stdout:
                if not line.endswith(b"\n"):
                    break
                reply = decode(line)
                self._deliver(reply.id, reply.event)
        except msgspec.DecodeError:  # Its callers would otherwise wait for ever.
            self._process.kill()
        self._death = self._cause_of_death()
        for request_id in list(self._waiting):
            self._deliver(request_id, self._death)

    def _deliver(self, request_id: int, event: Event) -> None:
        is_last = isinstance(event, Outcome)
        if on_event := self._waiting.pop(request_id, None) if is_last else self._waiting.get(request_id):
            on_event(event)

    def _cause_of_death(self) -> Failed:
        hint = "What was finished is stored: the same command goes on from there."
        code = self._process.wait()
        if self._closed:
            return Failed("Stopped.", hint)
        if code == _KILLED:
            return Failed("The worker process was killed, perhaps for want of memory.", hint)
        self._listener.join(timeout=1)
        said = b"".join(self._last_words).decode(errors="replace").strip()
        return Failed(f"The worker process died with status {code}. {said}".strip(), hint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
