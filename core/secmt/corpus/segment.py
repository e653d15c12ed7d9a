"""The corpus in memory."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from msgspec import Struct

from secmt.common.files import digest
from secmt.common.languages import Pair

Split = Literal["train", "test", "lookup"]
"""`lookup` is for a correction that resembles a test segment: it is a match, but is never learnt from."""

MODEL_WRITTEN = "model-written"
"""The prefix of `origin` on text that no person translated."""


class Segment(Struct, frozen=True, gc=False, omit_defaults=True):
    """One sentence, in two or more of the corpus's languages."""

    id: str
    texts: dict[str, str]
    origin: str = ""
    licence: str = ""
    split: Split = "train"
    context: str = ""
    """Tells it from other segments with the same source, as gettext's `msgctxt` does."""
    changed: dict[str, str] = {}
    """When each translation was last edited, if that is known, as in `2026-01-31T09:30:00Z`."""
    uses: int = 1
    """How many times the imported files held it."""
    correction: bool = False
    """Whether a person gave it to settle how its source is translated into the language in `changed`."""


def covering(segments: Iterable[Segment], pair: Pair) -> list[Segment]:
    return [segment for segment in segments if pair.source in segment.texts and pair.target in segment.texts]


class Corpus(Struct, frozen=True, dict=True):
    name: str
    languages: tuple[str, ...]
    """The source language of the memory comes first."""
    segments: list[Segment]
    dropped: dict[str, int] = {}
    """How many segments were left out, by reason."""
    near_duplicates_kept: bool = False
    """Whether training segments may resemble test segments, because the user asked for that."""

    @cached_property
    def train(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.split == "train"]

    @cached_property
    def test(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.split == "test"]

    @cached_property
    def model_written(self) -> bool:
        return any(segment.origin.startswith(MODEL_WRITTEN) for segment in self.segments)

    def hash(self) -> str:
        """Of what a model learns from and is scored on."""
        return self._hash

    def remember_hash(self, known: str) -> None:
        vars(self)["_hash"] = known

    @cached_property
    def _hash(self) -> str:
        return digest([(segment.id, segment.split, segment.texts) for segment in self.segments])
