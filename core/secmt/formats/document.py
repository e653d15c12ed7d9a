"""What a file format is: it gives a file's units, and writes drafts back into that file."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Self

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.units import Draft, Fault, Unit

LanguageTags = tuple[str | None, str | None]
"""The source's and the target's, as a file declares them."""


class UnsupportedFileError(InputError):
    """A file in no format that is listed. In a folder, such a file is passed over."""


class OtherLanguagesError(InputError):
    """A file that declares another direction than the one asked for."""


class Document(ABC):
    """One file. Importing, translating and checking all read it through `units`."""

    extensions: ClassVar[tuple[str, ...]]
    is_bilingual: ClassVar[bool] = False
    """Whether it holds targets beside its sources. If not, its translation is a twin with the same keys."""
    keys_are_names: ClassVar[bool] = True
    """If not, keys are positions, which change with the structure."""
    is_compiled: ClassVar[bool] = False
    """Whether it can only be read."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.encoding = path, encoding
        self.left_out: Counter[str] = Counter()
        """What the file holds that gives no unit, by reason. It is whole once the units have been read."""

    def language_tags(self) -> LanguageTags:
        return None, None

    def tagged_units(self) -> Iterator[tuple[LanguageTags, Unit]]:
        """`units()`, each with its own languages: one XLIFF file can hold several directions."""
        tags = self.language_tags()
        return ((tags, unit) for unit in self.units())

    @abstractmethod
    def units(self, pair: Pair | None = None) -> Iterator[Unit]:
        """In the file's order. With a `pair`, a plural message gives one for each form of its target."""

    @abstractmethod
    def render(self, pair: Pair, drafts: Sequence[Draft | None]) -> bytes:
        """The translated file, from a draft for each of `units(pair)`. None leaves a unit as it is."""

    def faults(self, pair: Pair, drafts: Sequence[Draft | None]) -> dict[int, Fault]:
        """By index, the drafts that pass the checks and yet cannot stand in this file."""
        return {}

    def merged(self, existing: Self, pair: Pair, own: Container[str]) -> Self:
        """This bilingual file's units, with the work that its `existing` translation holds.

        `own` has the keys of what secmt wrote there and nobody has touched, which need not be kept.
        """
        return self
