"""i18next's nested keys, with a plural's forms as `key_one` and `key_other`, or the older `key_plural`."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from secmt.common.languages import Pair
from secmt.formats.editing import Edit
from secmt.formats.json.members import Member
from secmt.formats.monolingual.document import Layout
from secmt.formats.monolingual.passage import Insertion, Passage
from secmt.formats.monolingual.plurals import CATEGORIES, Entry, ordinal_forms, plural_layout, target_forms
from secmt.formats.plurals import cldr_forms, plural_sources
from secmt.units import PluralForm

_COUNT = re.compile(r"\{\{\s*count\b")
# Other libraries keep ICU messages in the same kind of file.
_ICU_BRANCHES = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")


class I18nextReader:
    def __init__(self, text: str, pair: Pair | None, message: Callable[[Member, str], Passage]) -> None:
        self._text, self._pair, self._message = text, pair, message
        self._has_icu = bool(_ICU_BRANCHES.search(text))
        self._passages: list[Passage] = []
        self._edits: list[Edit] = []

    def read(self, root: Member) -> Layout:
        self._read_members(root, "")
        return Layout(self._passages, self._edits)

    def _read_members(self, parent: Member, prefix: str) -> None:
        plurals = self._plurals(parent) if self._pair else {}
        in_plurals = {at for forms in plurals.values() for at in forms.values()}
        for at, member in enumerate(parent.members):
            if at in plurals:
                self._add_plural(parent, prefix, plurals[at])
            elif member.text is None:
                self._read_members(member, f"{prefix}{member.name}.")
            elif at not in in_plurals:
                self._passages.append(self._passage(member, prefix))

    def _passage(self, member: Member, prefix: str) -> Passage:
        passage = self._message(member, prefix + member.name)
        text = member.text or ""
        is_icu = self._has_icu and ("{{" not in text or _ICU_BRANCHES.search(text))
        passage.syntax = ("icu",) if is_icu else ("i18next",)
        return passage

    def _plurals(self, parent: Member) -> dict[int, dict[str, int]]:
        """The index of each form of each plural, by that of its `other`."""
        assert self._pair
        texts = {member.name: at for at, member in enumerate(parent.members) if member.text is not None}
        stems: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for name, at in texts.items():
            stem, _, suffix = name.rpartition("_")
            if stem and suffix in CATEGORIES:
                stems[stem][suffix] = at
        plurals = {}
        for stem, forms in stems.items():
            expected = (ordinal_forms if stem.endswith("_ordinal") else cldr_forms)(self._pair.source)
            if "other" in forms:
                has_count = _COUNT.search(parent.members[forms["other"]].text or "")
                # "reason_other" and "step_two" are no plurals.
                if has_count or (len(forms) > 1 and forms.keys() - {"zero"} == expected.keys()):
                    plurals[forms["other"]] = forms
        for name, at in texts.items():
            if name.endswith("_plural") and (singular := texts.get(name.removesuffix("_plural"))) is not None:
                plurals[at] = {"one": singular, "other": at}
        return plurals

    def _add_plural(self, parent: Member, prefix: str, indexes: Mapping[str, int]) -> None:
        assert self._pair
        other = parent.members[indexes["other"]]
        entries = {
            name: Entry(self._passage(parent.members[at], prefix), _removal(parent, at, indexes["other"]))
            for name, at in indexes.items()
        }
        texts = {name: entry.passage.inline.text for name, entry in entries.items()}
        stem = other.name.rpartition("_")[0]
        if other.name.endswith("_plural"):
            forms, names = _numbered_forms(texts, self._pair.target, stem)
        else:
            forms = target_forms(texts, self._pair, stem.endswith("_ordinal"))
            names = {name: f"{stem}_{name}" for name in forms}
        layout = plural_layout(entries, forms, partial(self._place, other, prefix, names))
        if names["other"] != other.name:
            layout.passages[-1].key = prefix + names["other"]
            self._edits.append(Edit(other.start, other.value_start, self._label(other, names["other"])))
        self._passages += layout.passages
        self._edits += layout.edits

    def _place(
        self, other: Member, prefix: str, names: Mapping[str, str], form: str
    ) -> tuple[str, Insertion]:
        indent_start = other.start
        while self._text[indent_start - 1].isspace():
            indent_start -= 1
        separator = "," + self._text[indent_start : other.start]
        return prefix + names[form], Insertion(other.start, self._label(other, names[form]), separator)

    def _label(self, like: Member, name: str) -> str:
        colon = self._text[like.start : like.value_start].rpartition('"')[2]
        return json.dumps(name, ensure_ascii=False) + colon


def _removal(parent: Member, at: int, staying: int) -> Edit:
    """With the comma on the side of the member that stays."""
    members = parent.members
    if at > staying:
        return Edit(members[at - 1].end, members[at].end, "")
    return Edit(members[at].start, members[at + 1].start if at < staying else members[at].start, "")


def _numbered_forms(
    texts: Mapping[str, str], language: str, stem: str
) -> tuple[dict[str, tuple[str, PluralForm]], dict[str, str]]:
    """Before version 4, two forms are `key` and `key_plural`, and any other number `key_0` and so on."""
    counts = {name: each for name, each in cldr_forms(language).items() if any(n < 1000 for n in each)}
    sources = plural_sources(counts, texts["one"], texts["other"])
    is_pair = len(sources) == 2
    roles = ["one", "other"] if is_pair else [*map(str, range(len(sources) - 1)), "other"]
    names = [stem, f"{stem}_plural"] if is_pair else [f"{stem}_{at}" for at in range(len(sources))]
    forms = [("one" if text is texts["one"] else "other", form) for text, form in sources]
    return dict(zip(roles, forms, strict=True)), dict(zip(roles, names, strict=True))
