"""A message's plural forms, from a system that translates one sentence at a time."""

import re
from typing import NamedTuple

from secmt.events import Draft
from secmt.formats.drafts import combined
from secmt.formats.placeholders import count_placeholder, damage
from secmt.formats.po.plurals import Plurals

FORM_COPIED = "a plural form is a copy of another"


class Form(NamedTuple):
    """What to ask for to get one form. Asking for "2 keys" gets the form that "%d keys" does not."""

    source: str
    number: int | None = None
    is_copy: bool = False

    @property
    def question(self) -> str:
        if self.number is None:
            return self.source
        return self.source.replace(count_placeholder(self.source) or "", str(self.number))

    def draft(self, answers: dict[str, Draft]) -> Draft:
        answer, general = answers[self.question], answers[self.source]
        if self.number is not None:
            parts = re.split(rf"(?<![\d%$]){self.number}(?![\d$])", answer.text)
            text = (count_placeholder(self.source) or "").join(parts)
            if len(parts) == 2 and not answer.review and not damage(self.source, text):
                return combined(text, [answer])
        elif not self.is_copy:
            return answer
        return Draft(general.text, review=general.review or FORM_COPIED)


def plural_forms(singular: str, plural: str, plurals: Plurals) -> list[Form]:
    forms = []
    for form, numbers in enumerate(plurals.numbers):
        # Russian's singular serves 21 too, so it cannot come from "One file".
        if 1 in numbers and form != plurals.general and (max(numbers) == 1 or not damage(plural, singular)):
            forms.append(Form(singular))
        elif form == plurals.general or not numbers:
            forms.append(Form(plural))
        else:
            unused = (n for n in numbers if n != 1 and str(n) not in plural)
            number = next(unused, None) if count_placeholder(plural) else None
            forms.append(Form(plural, number, is_copy=number is None))
    return forms
