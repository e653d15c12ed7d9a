"""A prepared corpus on disk: a line that describes it, for listings, and a line that holds it."""

import hashlib
from pathlib import Path

import msgspec

from secmt.common.files import DamagedFileError, write_file
from secmt.corpus.segment import Corpus
from secmt.errors import SecmtError

FORMAT = 1


class _Header(msgspec.Struct):
    format: int
    summary: str = ""
    sha256: str = ""
    hash: str = ""
    """The corpus's, which takes as long to work out as the corpus does to load."""


def store(corpus: Corpus, path: Path) -> None:
    body = msgspec.json.encode(corpus)
    summary = f"{len(corpus.segments):,} segments in {', '.join(corpus.languages)}"
    summary += ", with model-written text" if corpus.model_written else ""
    header = _Header(FORMAT, summary, hashlib.sha256(body).hexdigest(), corpus.hash())
    write_file(path, msgspec.json.encode(header) + b"\n" + body)


def stored_summary(path: Path) -> str:
    with path.open("rb") as file:
        return _header(file.readline(), path).summary


def restore(path: Path) -> Corpus:
    with path.open("rb") as file:
        header, body = _header(file.readline(), path), file.read()
    if hashlib.sha256(body).hexdigest() != header.sha256:
        raise DamagedFileError(path, "its checksum does not match")
    corpus = msgspec.json.decode(body, type=Corpus)
    if header.hash:
        corpus.remember_hash(header.hash)
    return corpus


def _header(line: bytes, path: Path) -> _Header:
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedFileError(path, error) from error
    if header.format > FORMAT:
        raise SecmtError(f"{path} was written by a later secmt.", "Upgrade secmt to open it.")
    return header
