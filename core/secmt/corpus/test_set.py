"""A test set as outside systems get it, and their translations of it: plain text, one segment a line."""

from pathlib import Path

from secmt.common.directions import in_corpus_codes
from secmt.common.languages import Pair
from secmt.corpus.segment import Corpus, Segment, covering
from secmt.errors import InputError
from secmt.formats.decoding import check_file, read_text, split_lines


def held_out_segments(corpus: Corpus, pair: Pair) -> list[Segment]:
    """In the order of an export, which is also that of the opposite direction."""
    segments = covering(corpus.test, in_corpus_codes(pair, corpus.languages))
    if not segments:
        raise InputError(
            f"Corpus {corpus.name} has no {pair} test segments.",
            f"Its languages are {', '.join(corpus.languages)}.",
        )
    return segments


def as_lines(texts: list[str]) -> str:
    """A line break within a text becomes a space: no system mangles that, and metrics score both alike."""
    return "".join(" ".join(text.splitlines()) + "\n" for text in texts)


def read_outputs(path: Path, count: int) -> list[str]:
    """The file's `count` lines. An empty one is an empty translation; further empty ones are ignored."""
    check_file(path)
    text, _ = read_text(path, hint="Save it as UTF-8.")
    lines = [line.rstrip("\r\n") for line in split_lines(text)]
    if len(lines) < count or any(map(str.strip, lines[count:])):
        raise InputError(
            f"{path} has {len(lines):,} lines, and the test set has {count:,} segments.",
            "Give one translation a line, in the order of `secmt corpus export --split test`.",
        )
    return lines[:count]
