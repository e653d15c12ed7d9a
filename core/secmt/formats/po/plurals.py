"""Which numbers each plural form of a gettext catalogue serves."""

import gettext
import re
from collections.abc import Sequence
from functools import cache
from typing import Self

from msgspec import Struct

from secmt.common.language_tags import base_language
from secmt.formats.plurals import Forms

_MOST_FORMS = 10
# Where `msginit` has a rule of its own, teams' catalogues follow it and not CLDR.
_GETTEXT_RULES = {
    "ga": "nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2;",
    "he": "nplurals=2; plural=(n != 1);",
    "lv": "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2);",
}


class Plurals(Struct, frozen=True):
    rule: str
    """The value of the `Plural-Forms` header."""
    numbers: Sequence[Sequence[int]]
    """For each form, the numbers below 200 that take it."""

    @classmethod
    @cache
    def parse(cls, rule: str) -> Self | None:
        found = re.search(r"nplurals\s*=\s*(\d+)\s*;\s*plural\s*=([^;]+)", rule)
        if not found or not 0 < int(found[1]) <= _MOST_FORMS:
            return None
        try:
            forms = list(map(gettext.c2py(found[2].strip()), range(200)))
        except (ValueError, ArithmeticError):
            return None
        return cls(
            rule, [[n for n, form in enumerate(forms) if form == each] for each in range(int(found[1]))]
        )

    @classmethod
    @cache
    def of(cls, language: str) -> Self | None:
        if rule := _GETTEXT_RULES.get(base_language(language)):
            return cls.parse(rule)
        from babel import UnknownLocaleError
        from babel.messages.plurals import get_plural

        try:
            plurals = cls.parse(
                get_plural("pt_PT" if language == "pt" else base_language(language)).plural_forms
            )
        except (UnknownLocaleError, ValueError):
            return None
        if plurals and len(plurals.numbers) > 2 and sum(map(bool, plurals.numbers)) == 2:
            # CLDR gives the Romance languages a third form for whole millions, which catalogues leave out.
            return cls.parse(f"nplurals=2; plural=(n {'>' if 0 in plurals.numbers[0] else '!='} 1);")
        return plurals

    @property
    def singular(self) -> int:
        return next((form for form, numbers in enumerate(self.numbers) if 1 in numbers), 0)

    @property
    def general(self) -> int:
        """The form that most numbers take."""
        return max(range(len(self.numbers)), key=lambda form: len(self.numbers[form]))

    @property
    def forms(self) -> Forms:
        return {str(form): numbers for form, numbers in enumerate(self.numbers)}
