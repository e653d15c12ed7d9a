"""Which numbers each plural form of a gettext catalogue serves."""

import gettext
import re
from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from secmt.common.language_tags import base_language
from secmt.formats.placeholders import damage
from secmt.units import PluralForm

_MOST_FORMS = 10


class Plurals(Struct, frozen=True):
    rule: str
    """The value of the `Plural-Forms` header."""
    numbers: Sequence[Sequence[int]]
    """For each form, the numbers below 200 that take it."""

    @classmethod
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
    def of(cls, language: str) -> Self | None:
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

    def forms(self, singular: str, plural: str) -> list[tuple[str, PluralForm]]:
        """Each form of a message, and the source to translate it from."""
        forms = []
        for form, numbers in enumerate(self.numbers):
            # Russian's singular serves 21 too, so it cannot come from "One file".
            if 1 in numbers and form != self.general and (max(numbers) == 1 or not damage(plural, singular)):
                forms.append((singular, PluralForm(str(form))))
            elif form == self.general or not numbers:
                forms.append((plural, PluralForm(str(form))))
            else:
                unused = (n for n in numbers if n != 1 and str(n) not in plural)
                forms.append((plural, PluralForm(str(form), next(unused, numbers[0]))))
        return forms
