"""Fetching the publishers' files, from GitHub or the mirror in SECMT_UPSTREAM, into the cache."""

import shutil
from collections.abc import Sequence
from http.client import IncompleteRead
from multiprocessing.pool import ThreadPool
from pathlib import Path

import pooch

from secmt.corpus.upstream.manifest import File, cache_folder
from secmt.errors import SecmtError
from secmt.events import Emit, Progress
from secmt.settings import read_settings

GITHUB = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 15
RETRIES = 1
_AT_ONCE = 8


def fetch(files: Sequence[File], task: str, emit: Emit) -> dict[File, Path]:
    """A file enters the cache, under its checksum, only once it is whole and matches."""
    pooch.get_logger().setLevel("WARNING")
    base = (read_settings().upstream or GITHUB).rstrip("/")
    is_remote = base.lower().startswith(("http://", "https://"))
    folder = cache_folder() / "upstream"
    folder.mkdir(parents=True, exist_ok=True)
    download = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16) if is_remote else _copy

    def fetch_one(file: File) -> File:
        address = f"{base}/{file.address}"
        cache = pooch.Pooch(
            folder, "", {file.sha256: file.sha256}, {file.sha256: address}, RETRIES if is_remote else 0
        )
        try:
            cache.fetch(file.sha256, downloader=download)
        except (OSError, ValueError) as error:
            raise SecmtError(
                f"Could not fetch {address}: {_cause(error)}.",
                "Try again, or set SECMT_UPSTREAM to a mirror's folder or URL. "
                "`--corpus sample` needs no network.",
            ) from error
        return file

    done, total = 0, sum(file.bytes for file in files)
    emit(Progress(task, done, total, "bytes"))
    # Unlike an executor, this pool does not wait for stalled transfers after a failure or Ctrl-C.
    with ThreadPool(_AT_ONCE) as pool:
        for file in pool.imap_unordered(fetch_one, files):
            done += file.bytes
            emit(Progress(task, done, total, "bytes"))
    return {file: folder / file.sha256 for file in files}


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
