"""From the plural forms that a message has to those that its translation needs."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from secmt.common.language_tags import base_language
from secmt.common.languages import Pair
from secmt.formats.editing import Edit
from secmt.formats.monolingual.document import Layout
from secmt.formats.monolingual.passage import Insertion, Passage
from secmt.formats.plurals import Forms, cldr_forms, general_form, plural_form
from secmt.units import PluralForm

CATEGORIES = ("zero", "one", "two", "few", "many", "other")

_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[\d$.,]*[a-z]|<x\d+/>")


@cache
def ordinal_forms(language: str) -> Forms:
    """As `cldr_forms`, for first, second and third."""
    from babel import Locale, localedata

    code = base_language(language)
    rule = Locale.parse(code if localedata.exists(code) else "en").ordinal_form
    forms = {name: [count for count in range(1, 200) if rule(count) == name] for name in CATEGORIES}
    return {name: counts for name, counts in forms.items() if counts or name == "other"}


def target_forms(
    texts: Mapping[str, str], pair: Pair, is_ordinal: bool = False
) -> dict[str, tuple[str, PluralForm]]:
    """For each category of the translation, the category of `texts` to translate, and how to ask for it."""
    forms_of = ordinal_forms if is_ordinal else cldr_forms
    source, target = forms_of(pair.source), forms_of(pair.target)
    plural = general_form(source) if general_form(source) in texts else "other"
    singular = "one" if "one" in texts else plural
    lacks_count = bool(_placeholders(texts[plural]) - _placeholders(texts[singular]))
    forms = {}
    for name, counts in target.items():
        is_exact = len(counts) == 1
        # Russian's singular serves 21 too, so it cannot come from "Remove {name}?".
        suits_singular = 1 in counts and name != general_form(target) and (is_exact or not lacks_count)
        if suits_singular and singular != plural:
            forms[name] = singular, PluralForm(name, is_exact=is_exact)
        else:
            forms[name] = plural, plural_form(target, name, texts[plural])
    # English has no form for none, yet i18next and Flutter let a message have one.
    for name in texts.keys() & {"zero", "two"} - source.keys():
        if len(target.get(name, ())) <= 1:
            forms[name] = name, PluralForm(name, is_exact=True)
    return {name: forms[name] for name in CATEGORIES if name in forms}


def _placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


class Entry(NamedTuple):
    """A plural form in a catalogue."""

    passage: Passage
    removal: Edit


def plural_layout(
    entries: Mapping[str, Entry],
    forms: Mapping[str, tuple[str, PluralForm]],
    place: Callable[[str], tuple[str, Insertion]],
) -> Layout:
    """A form stays where it is if it is translated from itself, and `other` always does.

    `place` gives the key of any other form, and its place before `other`.
    """
    passages, staying = [], {"other"}
    for name, (origin, form) in forms.items():
        passage = replace(entries[origin].passage, plural=form)
        if name == "other":
            other = entries[name].passage
            passage = replace(passage, start=other.start, end=other.end, key=other.key)
        elif name == origin:
            staying.add(name)
        else:
            passage.key, passage.insertion = place(name)
        passages.append(passage)
    return Layout(passages, [entries[name].removal for name in entries.keys() - staying])
