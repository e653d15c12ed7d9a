"""A language's plural forms, and what to translate to get each."""

from collections.abc import Mapping, Sequence
from functools import cache

from secmt.common.language_tags import base_language
from secmt.units import PluralForm

Forms = Mapping[str, Sequence[int]]
"""The counts that take each form, by the form's name. A form that only fractions take has none."""

_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# The Romance languages have a form for whole millions.
_COUNTS = (*range(200), 1_000_000, 2_000_000)


@cache
def cldr_forms(language: str) -> Forms:
    """In CLDR's order. A language that CLDR lacks is given English's."""
    from babel import Locale, localedata

    known = filter(localedata.exists, ("pt_PT" if language == "pt" else language, base_language(language)))
    rule = Locale.parse(next(known, "en")).plural_form
    return {
        category: tuple(count for count in _COUNTS if rule(count) == category)
        for category in _CATEGORIES
        if category in rule.tags or category == "other"
    }


def general_form(forms: Forms) -> str:
    """The form that most counts take."""
    return max(forms, key=lambda name: len(forms[name]))


def plural_sources(forms: Forms, singular: str, plural: str) -> list[tuple[str, PluralForm]]:
    """Each form of a message, and which of its two sources to translate it from."""
    general = general_form(forms)
    singular_has_count = all(singular.count(mark) == plural.count(mark) for mark in "%{$#<")
    sources = []
    for name, counts in forms.items():
        is_exact = len(counts) == 1
        # Russian's singular serves 21 too, so it cannot come from "One file".
        if 1 in counts and name != general and (is_exact or singular_has_count):
            sources.append((singular, PluralForm(name, is_exact=is_exact)))
        else:
            sources.append((plural, plural_form(forms, name, plural)))
    return sources


def plural_form(forms: Forms, name: str, plural: str) -> PluralForm:
    """A form that is translated from the source's plural."""
    counts = forms[name]
    if name == general_form(forms) or not counts:
        return PluralForm(name)
    unused = (count for count in counts if count != 1 and str(count) not in plural)
    return PluralForm(name, next(unused, counts[0]), is_exact=len(counts) == 1)
