"""The report's content, which each format renders in its own way. Every string in it is plain text."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from msgspec import Struct


class Cell(Struct, frozen=True):
    text: str
    small: str = ""
    """An interval or a remark, set below the text."""
    style: str = ""
    """A class in page.css. No meaning rests on it alone."""
    shade: float = 0.0
    """From 0 to 1."""
    link: str = ""
    """To a place on the page."""

    def __str__(self) -> str:
        between = ". " if self.small.endswith(".") else " "
        return f"{self.text}{between}{self.small}".strip()


Row = list[Cell | str]


class Table(Struct):
    kind: ClassVar[str] = "table"
    name: str
    """Of its files."""
    title: str
    header: list[str]
    rows: list[Row]
    note: str = ""
    text_columns: int = 1
    """The rest hold numbers."""
    label: str = ""
    """Set beside the title: its counterpart in a published study."""
    from_corpus: bool = False
    """Whether it holds words that came with the corpus, such as its files' names."""

    @property
    def wide(self) -> bool:
        has_intervals = any("(" in str(cell) for cell in self.rows[0])
        return (
            self.text_columns > 1 or has_intervals or len(self.header) > 7 or len("".join(self.header)) > 70
        )


class Chart(Struct):
    kind: ClassVar[str] = "chart"
    name: str
    title: str
    svg: bytes
    pdf: bytes
    note: str = ""
    label: str = ""


class Section(Struct):
    """One within another is folded on the page until it is clicked."""

    kind: ClassVar[str] = "section"
    title: str
    introduction: str
    blocks: list["Table | Chart | Section"]
    label: str = ""


def exhibits(blocks: Sequence[Table | Chart | Section]) -> Iterator[Table | Chart]:
    for block in blocks:
        yield from exhibits(block.blocks) if isinstance(block, Section) else [block]


def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:100]


def printable(text: str) -> str:
    """One line, with nothing in it that XML or TeX refuses."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", text)


def name_files(sections: list[Section]) -> None:
    """Make each table's and chart's name a file name that no other has."""
    taken: set[str] = set()
    for exhibit in exhibits(sections):
        name = slug(exhibit.name)
        exhibit.name = f"{name}-{len(taken)}" if name in taken else name
        taken.add(exhibit.name)
