"""Cleaning: one spelling for each text, and no empty or repeated segment."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from secmt.corpus.segment import Segment

UNSCORABLE = "test row with no translation to score against"


def normalise(text: str) -> str:
    """NFC with Unix line ends, trimmed. Spacing inside the text is layout, and stays."""
    text = unicodedata.normalize("NFC", text.replace("\ufeff", "")).strip(" \t\r\n")
    if "\r\n" in text:
        *lines, last = text.split("\n")
        text = "\n".join([*(line.rstrip("\r") for line in lines), last])
    return "" if text.isspace() else text


def clean(segments: Iterable[Segment], languages: Sequence[str]) -> tuple[list[Segment], Counter[str]]:
    """The segments worth keeping, each with an id of its own, and how many went for each reason.

    A given test set is scored as given, so a test segment may repeat another.
    """
    kept: list[Segment] = []
    positions: dict[tuple[str, ...], int] = {}
    dropped: Counter[str] = Counter()
    for segment in segments:
        row = [normalise(segment.texts.get(language, "")) for language in languages]
        texts = {language: text for language, text in zip(languages, row, strict=True) if text}
        if len(texts) < 2:
            reason = "no translation" if texts else "empty"
            dropped[UNSCORABLE if segment.split == "test" else reason] += 1
            continue
        key = (*row, segment.context, segment.split)
        if key in positions and segment.split != "test":
            dropped["duplicate"] += 1
            kept[positions[key]] = _merged(kept[positions[key]], segment)
        else:
            positions[key] = len(kept)
            kept.append(replace(segment, texts=texts))
    return _with_unique_ids(kept), dropped


def _merged(first: Segment, repeat: Segment) -> Segment:
    """A memory chooses between translations by how recent and how common they are."""
    latest = {code: max(date, first.changed.get(code, "")) for code, date in repeat.changed.items()}
    return replace(
        first,
        changed=first.changed | latest,
        uses=first.uses + repeat.uses,
        correction=first.correction or repeat.correction,
    )


def _with_unique_ids(segments: list[Segment]) -> list[Segment]:
    taken = {segment.id for segment in segments}
    uses: Counter[str] = Counter()
    for index, segment in enumerate(segments):
        uses[segment.id] += 1
        if uses[segment.id] > 1:
            while (new_id := f"{segment.id}#{uses[segment.id]}") in taken:
                uses[segment.id] += 1
            taken.add(new_id)
            segments[index] = replace(segment, id=new_id)
    return segments
