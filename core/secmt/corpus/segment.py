"""The corpus in memory."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from secmt.common.files import digest
from secmt.common.languages import Pair

Split = Literal["train", "test"]

MODEL_WRITTEN = "model-written"
"""The prefix of `origin` on text that no person translated."""


class Segment(Struct, frozen=True, gc=False):
    """One sentence, in two or more of the corpus's languages."""

    id: str
    texts: dict[str, str]
    origin: str = ""
    licence: str = ""
    split: Split = "train"


def covering(segments: Iterable[Segment], pair: Pair) -> list[Segment]:
    return [segment for segment in segments if pair.source in segment.texts and pair.target in segment.texts]


class Corpus(Struct, frozen=True):
    name: str
    languages: tuple[str, ...]
    """The source language of the memory comes first."""
    segments: list[Segment]
    dropped: dict[str, int] = {}
    """How many segments were left out, by reason."""

    @property
    def train(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.split == "train"]

    @property
    def test(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.split == "test"]

    @property
    def model_written(self) -> bool:
        return any(segment.origin.startswith(MODEL_WRITTEN) for segment in self.segments)

    def hash(self) -> str:
        return digest([(segment.id, segment.split, segment.texts) for segment in self.segments])
