"""How far an upload is. huggingface_hub takes no callback, so this watches the files being read."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from threading import Lock

from huggingface_hub import CommitOperationAdd

from secmt.events import Emit, Progress

STEPS = 200


class _WatchedFile(BytesIO):
    on_read: Callable[[int], None] | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        if self.on_read:
            self.on_read(self.tell())
        return content


class UploadProgress:
    def __init__(self, task: str, total_bytes: int, emit: Emit) -> None:
        self._task, self._total, self._emit = task, total_bytes, emit
        self._sent: dict[str, int] = {}
        self._lock = Lock()
        self._report(0)

    def additions(self, files: dict[str, bytes]) -> list[CommitOperationAdd]:
        additions = []
        for name, content in files.items():
            file = _WatchedFile(content)
            additions.append(CommitOperationAdd(name, file))  # This reads it once, for its hash.
            # The card is read once more to be checked, before anything is sent.
            file.on_read = None if name == "README.md" else partial(self._advance, name)
        return additions

    def finish(self) -> None:
        self._report(self._total)

    def _advance(self, name: str, position: int) -> None:
        with self._lock:
            self._sent[name] = position
            if (done := sum(self._sent.values())) >= self._reported + self._total / STEPS:
                self._report(done)

    def _report(self, done: int) -> None:
        self._reported = done
        self._emit(Progress(self._task, done, self._total, "bytes"))
