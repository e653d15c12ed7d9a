"""Qt's plural forms, which are older than CLDR's and differ from them in some languages."""

import re
from collections.abc import Callable
from functools import cache

from secmt.common.language_tags import base_language
from secmt.formats.plurals import Forms, cldr_forms
from secmt.units import PluralForm

_COUNTS = range(200)
_OWN_RULES: dict[str, Callable[[int], int]] = {
    "bi dz fa fj gn hu na om tr tt vi za": lambda n: 0,
    "aa ab am as ba bn co gu he hi km kn kw la ln lo mg nso oc pa qu rn rw si tg to wo zu": lambda n: int(
        n != 1
    ),
    "br fil": lambda n: int(n > 1),
    "dv ga gv ik iu mi sa se sm": lambda n: {1: 0, 2: 1}.get(n, 2),
    "cy": lambda n: 2 if 2 <= n <= 5 else {0: 0, 1: 1, 6: 3}.get(n, 4),
    "lv": lambda n: 0 if n % 10 == 1 and n % 100 != 11 else 1 if n else 2,
    "mk": lambda n: {1: 0, 2: 1}.get(n % 10, 2),
    "mt": lambda n: 0 if n == 1 else 1 if n == 0 or 1 <= n % 100 <= 10 else 2 if 11 <= n % 100 <= 19 else 3,
}
"""From a count to the index of its form."""


@cache
def qt_forms(language: str) -> Forms:
    """By index, as a `<numerusform>` has no name."""
    for languages, rule in _OWN_RULES.items():
        if base_language(language) in languages.split():
            indexes = range(max(map(rule, _COUNTS)) + 1)
            return {str(index): [count for count in _COUNTS if rule(count) == index] for index in indexes}
    forms = ([count for count in counts if count in _COUNTS] for counts in cldr_forms(language).values())
    return {str(index): counts for index, counts in enumerate(filter(None, forms))}


def numerus_forms(source: str, language: str) -> list[PluralForm]:
    """One source, such as "%n file(s)", serves them all, so each is asked for with a number."""
    forms = qt_forms(language)
    if len(forms) == 1 or not re.search("%L?n", source):
        return [PluralForm(name) for name in forms]
    return [
        PluralForm(name, next((n for n in counts if n and str(n) not in source), counts[0]), len(counts) == 1)
        for name, counts in forms.items()
    ]
