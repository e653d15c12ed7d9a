"""What every reader is told, and where it puts what it finds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct

from secmt.common.language_tags import base_language, declared_language, named_language
from secmt.errors import InputError
from secmt.formats.decoding import MAX_BYTES, read_text
from secmt.formats.reading_characters import DAMAGED
from secmt.formats.reading_trust import REASONS
from secmt.formats.stand_ins import is_stand_in
from secmt.units import Status

MAX_UNITS = 2_000_000

BAD_CHARACTER = "holds a character that no text may hold"
NO_TRANSLATION = "no translation"
SKIP = ""
"""The language of what the user wants left out."""


class NotAMemoryError(InputError):
    """A file is whole, but does not hold two languages. A folder may have any number of those."""


class OneLanguageError(NotAMemoryError):
    """A file translates its source into the same language, as gettext's `en@quot` does."""


class Entry(Struct, gc=False):
    """A segment as one file has it. The fields are those of `Segment`."""

    texts: dict[str, str]
    origin: str
    context: str = ""
    licence: str = ""
    split: Literal["train", "test", "lookup"] = "train"
    changed: dict[str, str] = {}
    uses: int = 1
    correction: bool = False
    id: str = ""
    """Only secmt's own exports give one."""

    def renamed(self, codes: Mapping[str, str]) -> Self:
        """With other language codes. Of two texts that get one code, the one listed first there stays."""
        if any(codes.get(code, code) != code for code in self.texts):
            stays = {new: old for old, new in reversed(list(codes.items())) if old in self.texts}
            new_codes = {old: new for old in self.texts if stays.get(new := codes.get(old, old), old) == old}
            self.texts = {new: self.texts[old] for old, new in new_codes.items() if new != SKIP}
            self.changed = {new_codes[old]: date for old, date in self.changed.items() if new_codes.get(old)}
        return self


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
        self.holds_corrections = False
        self.near_duplicates_kept = False
        self.exported_languages: list[str] = []
        """These two are what a corpus that secmt exported says of itself."""
        self.languages = list(dict.fromkeys(_asked_language(code) for code in languages))
        self.encoding, self.delimiter, self.sheet = encoding, delimiter, sheet
        self.entries: list[Entry] = []
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self.sources: Counter[str] = Counter()
        """How many entries have each language as their source."""
        self._labels = {_key(name): code and _asked_language(code) for name, code in labels.items()}
        self.unused_labels = {_key(name): name for name in labels}
        self._tags: dict[str, str] = {}
        self._characters = 0

    def text(self, path: Path) -> str:
        """A null byte costs a memory one row. A glossary has no count of dropped rows, so it is refused."""
        text, _ = read_text(path, self.encoding, allow_nulls=not self.holds_terms)
        return text.replace("\0", DAMAGED)

    def add(self, entry: Entry, statuses: Mapping[str, Status | None] = {}) -> None:
        """Take an entry's finished translations. Its first text, even if blank, is its source."""
        source = next(iter(entry.texts), SKIP)
        self.sources[source] += 1
        self._characters += sum(map(len, entry.texts.values()))
        entry.texts = {code: text for code, text in entry.texts.items() if code != SKIP and text.strip()}
        if not self.holds_terms:
            if any(DAMAGED in text for text in entry.texts.values()):
                self.dropped[BAD_CHARACTER] += 1
                return
            if not self._keep_finished(entry, source, statuses):
                return
        self.entries.append(entry)
        check_count(len(self.entries), self._characters)

    def _keep_finished(self, entry: Entry, source: str, statuses: Mapping[str, Status | None]) -> bool:
        """Take out and count the other translations. False if that leaves the entry with none."""
        texts, is_whole = entry.texts, True
        # A given test set, and a corpus that secmt exported, stay as they are.
        is_searched = source in texts and entry.split != "test" and not (entry.id or entry.correction)
        for code in [code for code in texts if code != source]:
            status = statuses.get(code) or "approved"
            if is_searched and status == "approved" and base_language(code) != base_language(source):
                status = "missing" if is_stand_in(texts[source], texts[code]) else status
            if status != "approved":
                self.dropped[REASONS[status]] += 1
                del texts[code]
                is_whole = False
        if entry.changed:
            entry.changed = {code: date for code, date in entry.changed.items() if date and code in texts}
        return is_whole or len(texts) > 1

    def apply_labels_to_codes(self) -> None:
        """`--map en_GB=en` also means a column headed `English (UK)`, or a file named `en-GB.json`."""
        if not self.unused_labels:
            return
        present = {code for entry in self.entries for code in entry.texts}
        codes = {code: self.mapped(code) or SKIP for code in present if _key(code) in self.unused_labels}
        if unused := list(self.unused_labels.values()):
            raise InputError(
                f"--map names {unused[0]!r}, which is no column, file or language tag here.",
                "Spell it as the files do, or leave it out.",
            )
        for old, new in codes.items():
            self.sources[new] += self.sources.pop(old, 0)
        order = {new: new for new in codes.values()} | codes
        self.entries[:] = [entry.renamed(order) for entry in self.entries]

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
