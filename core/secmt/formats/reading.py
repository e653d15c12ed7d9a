"""What every reader is told, and where it puts what it finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from secmt.common.language_tags import declared_language, named_language
from secmt.errors import InputError
from secmt.formats.decoding import MAX_BYTES

MAX_UNITS = 2_000_000

NEEDS_REVIEW = "fuzzy or not reviewed"
NO_TRANSLATION = "no translation"
SKIP = ""
"""The language of what the user wants left out."""


class OneLanguageError(InputError):
    """A file translates its source into the same language, as gettext's `en@quot` does."""


class Entry(Struct, gc=False):
    """A segment as one file has it."""

    texts: dict[str, str]
    origin: str
    context: str = ""
    licence: str = ""
    split: Literal["train", "test"] = "train"


Unit = Entry


class Reading:
    def __init__(
        self,
        languages: Sequence[str] = (),
        labels: Mapping[str, str] = {},
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
        holds_terms: bool = False,
    ) -> None:
        self.holds_terms = holds_terms
        self.languages = list(dict.fromkeys(_asked_language(code) for code in languages))
        self.encoding, self.delimiter, self.sheet = encoding, delimiter, sheet
        self.entries: list[Entry] = []
        self.units = self.entries
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self.sources: Counter[str] = Counter()
        """How many entries have each language as their source."""
        self._labels = {_key(name): code and _asked_language(code) for name, code in labels.items()}
        self.unused_labels = {_key(name): name for name in labels}
        self._tags: dict[str, str] = {}
        self._characters = 0

    def add(self, entry: Entry) -> None:
        """Take an entry whose first text, even if blank, is its source."""
        self.sources[next(iter(entry.texts), SKIP)] += 1
        self._characters += sum(map(len, entry.texts.values()))
        entry.texts = {code: text for code, text in entry.texts.items() if code != SKIP and text.strip()}
        self.entries.append(entry)
        check_count(len(self.entries), self._characters)

    def mapped(self, *names: str | Path) -> str | None:
        """The language that the user gave to the first of these columns, files or tags that has one."""
        keys = [key for key in map(_key, names) if key in self._labels]
        for key in keys:
            self.unused_labels.pop(key, None)
        return self._labels[keys[0]] if keys else None

    def tag_language(self, tag: str, path: Path) -> str:
        if tag not in self._tags:
            code = self.mapped(tag)
            if code is None and (code := declared_language(tag) or named_language(tag)) is None:
                raise InputError(
                    f"{path} has text in {tag!r}, which is not a language code.",
                    f"Say what it is with --map '{tag}=LANGUAGE', or leave it out with --map '{tag}='.",
                )
            self._tags[tag] = code
        return self._tags[tag]

    def sides(self, path: Path, source_tag: str | None, target_tag: str | None) -> tuple[str, str]:
        """The source and target languages of a bilingual file, which may declare either or neither."""
        source = self.mapped("source") or (source_tag and self.tag_language(source_tag, path))
        target = self.mapped(path, path.name, "target") or (
            target_tag and self.tag_language(target_tag, path)
        )
        if len(self.languages) == 2:
            source = source or next(code for code in self.languages if code != target)
            target = target or next(code for code in reversed(self.languages) if code != source)
        if not source or not target:
            raise InputError(
                f"{path} does not say which language its {'target' if source else 'source'} text is in.",
                "Name both sides with --languages SOURCE,TARGET, or one with "
                f"--map '{path if source else 'source'}=LANGUAGE'.",
            )
        if source == target:
            raise OneLanguageError(
                f"Both sides of {path} would be read as {source}.",
                f"Correct one with --map source=LANGUAGE or --map '{path}=LANGUAGE'.",
            )
        return source, target


def check_count(entries: int, characters: int = 0) -> None:
    if entries > MAX_UNITS or characters > MAX_BYTES:
        raise InputError(
            f"The files hold more than the limit of {MAX_UNITS:,} segments or {MAX_BYTES:,} characters.",
            "Use the part that is closest to the text you will translate.",
        )


def _key(name: str | Path) -> str:
    return str(name).strip().lower().removeprefix("./").replace("-", "_")


def _asked_language(text: str) -> str:
    if code := declared_language(text) or named_language(text):
        return code
    raise InputError(f"{text!r} is not a language.", "Give a code such as en, ru or pt_BR.")
