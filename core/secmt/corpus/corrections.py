"""The corrections of an imported corpus. They have a small file of their own, so that a change is cheap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace

from secmt.common.paths import checked_name, corpora_folder
from secmt.corpus.jsonl import read_corpus, write_corpus
from secmt.corpus.segment import Corpus, Segment
from secmt.errors import InputError

REPLACED = "replaced by a correction"

Subject = tuple[str, str, str, str]
"""What a correction settles: the source's language and text, the context, and the target language."""


class Corrections:
    """Follows a corpus's corrections from a program that stays up. Other kinds of corpus have none."""

    def __init__(self, corpus: str) -> None:
        self._path: Path | None = None
        with suppress(InputError):  # a file's path is no name
            self._path = corrections_path(corpus)
        self._version: tuple[int, ...] = ()
        self._segments: list[Segment] = []

    def current(self) -> list[Segment]:
        """The very same list for as long as the file stays the same."""
        version: tuple[int, ...] = ()
        with suppress(FileNotFoundError):
            if self._path:
                status = self._path.stat()
                version = (status.st_ino, status.st_mtime_ns, status.st_size)
        if version != self._version:
            self._segments = read_corpus(self._path).segments if self._path and version else []
            self._version = version
        return self._segments


def read_corrections(name: str) -> list[Segment]:
    return Corrections(name).current()


def write_corrections(name: str, languages: tuple[str, ...], corrections: list[Segment]) -> None:
    """The caller holds the lock. Readers need none: they see the old file or the new."""
    write_corpus(Corpus(name, languages, corrections), corrections_path(name))


def set_corrections_aside(name: str) -> Path | None:
    """They were checked against one test set, so another corpus of that name cannot simply keep them."""
    if not corrections_path(name).exists():
        return None
    paths = (corrections_path(name).with_suffix(f".{number}.jsonl") for number in count(1))
    return corrections_path(name).rename(next(path for path in paths if not path.exists()))


@contextmanager
def locked(name: str) -> Iterator[None]:
    corpora_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(corpora_folder() / f".{checked_name(name)}.lock"):
        yield


def subject(correction: Segment) -> Subject:
    (target,) = correction.changed
    (source,) = correction.texts.keys() - {target}
    return source, correction.texts[source], correction.context, target


def with_corrections(corpus: Corpus, corrections: Sequence[Segment]) -> Corpus:
    """The corpus without the translations that they replace, and then they. The test set stays as it is."""
    if not corrections:
        return corpus
    settled: dict[tuple[str, str, str], set[str]] = {}
    for correction in corrections:
        source, text, context, target = subject(correction)
        settled.setdefault((source, text, context), set()).add(target)
    sources = {text for _, text, _ in settled}
    kept = []
    for segment in corpus.segments:
        if segment.split != "test" and not sources.isdisjoint(segment.texts.values()):
            texts = segment.texts
            gone = {code for item in texts.items() for code in settled.get((*item, segment.context), ())}
            segment = replace(
                segment,
                texts={code: text for code, text in texts.items() if code not in gone},
                changed={code: date for code, date in segment.changed.items() if code not in gone},
            )
        if len(segment.texts) > 1:
            kept.append(segment)
    replaced = {REPLACED: len(corpus.segments) - len(kept)} if len(kept) < len(corpus.segments) else {}
    return replace(corpus, segments=[*kept, *corrections], dropped=corpus.dropped | replaced)


def corrections_path(name: str) -> Path:
    return corpora_folder() / f"{checked_name(name)}.corrections.jsonl"
