"""Fetching the publishers' files, from GitHub or the mirror in SECMT_UPSTREAM, into the cache."""

import math
import shutil
import time
from collections.abc import Mapping, Sequence
from http.client import IncompleteRead
from itertools import count
from multiprocessing.pool import ThreadPool
from pathlib import Path

import pooch
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from secmt.corpus.upstream.manifest import File, cache_folder
from secmt.errors import SecmtError
from secmt.events import Emit, Log, Progress
from secmt.settings import read_settings

GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 15
RETRIES = 1
FIRST_WAIT_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 900
"""For one file, in all."""
_AT_ONCE = 8
_OTHER_WAYS = "SECMT_UPSTREAM can name a mirror's folder or URL, and `--corpus sample` needs no network."


def fetch(files: Sequence[File], task: str, emit: Emit) -> dict[File, Path]:
    """A file enters the cache, under its checksum, only once it is whole and matches."""
    pooch.get_logger().setLevel("WARNING")
    base = (read_settings().upstream or GITHUB).rstrip("/")
    is_remote = base.lower().startswith(("http://", "https://"))
    folder = cache_folder() / "upstream"
    folder.mkdir(parents=True, exist_ok=True)
    download = _PatientDownloader(emit) if is_remote else _copy

    def fetch_one(file: File) -> File:
        address = f"{base}/{file.address}"
        cache = pooch.Pooch(
            folder, "", {file.sha256: file.sha256}, {file.sha256: address}, RETRIES if is_remote else 0
        )
        try:
            cache.fetch(file.sha256, downloader=download)
        except (OSError, ValueError) as error:
            message = f"Could not fetch {address}: {_cause(error)}."
            raise SecmtError(message, f"Try again. {_OTHER_WAYS}") from error
        return file

    if not files:
        return {}
    done, total = 0, sum(file.bytes for file in files)
    emit(Progress(task, done, total, "bytes"))
    # Unlike an executor, this pool does not wait for stalled transfers after a failure or Ctrl-C.
    with ThreadPool(_AT_ONCE) as pool:
        for file in pool.imap_unordered(fetch_one, files):
            done += file.bytes
            emit(Progress(task, done, total, "bytes"))
    return {file: folder / file.sha256 for file in files}


class _PatientDownloader:
    """Waits out a 429, which GitHub soon gives to requests without an account."""

    def __init__(self, emit: Emit) -> None:
        self._emit, self._download = emit, pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)
        self._announced_until = 0.0

    def __call__(self, address: str, destination: str, cache: object) -> None:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        for attempt in count():
            try:
                self._download(address, destination, cache)
                return
            except OSError as error:
                response = getattr(error, "response", None)
                if response is None or response.status_code != 429:
                    raise
                seconds = max(_seconds_asked(response.headers), min(FIRST_WAIT_SECONDS * 2**attempt, 60))
            self._wait(seconds, deadline)

    def _wait(self, seconds: float, deadline: float) -> None:
        now = time.monotonic()
        if now + seconds > deadline:
            hint = f"Try again in {math.ceil(seconds / 60)} min: what was fetched is kept. {_OTHER_WAYS}"
            raise SecmtError("The corpus's server keeps answering 429 Too Many Requests.", hint)
        if now > self._announced_until:  # Once for all the threads.
            self._announced_until = now + seconds
            self._emit(Log(f"The server limits requests. Waiting {seconds:.0f} s."))
        time.sleep(seconds)


def _seconds_asked(headers: Mapping[str, str]) -> float:
    try:
        return Retry().parse_retry_after(headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _copy(address: str, destination: str, cache: object) -> None:
    shutil.copyfile(Path(address).expanduser(), destination)


def _cause(error: BaseException) -> str:
    if isinstance(error, ValueError) and str(error).startswith("SHA256"):
        return "its content does not match the sha256 checksum in secmt's manifest"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code} {response.reason}"
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, TimeoutError):
        return f"no answer in {TIMEOUT_SECONDS} s"
    if isinstance(error, IncompleteRead):
        return "the transfer broke off"
    return getattr(error, "strerror", None) or str(error)
