"""Getting a plural form from a system that translates one sentence at a time.

Asking for "2 keys" gets the Russian form that "%d keys" does not.
"""

import re

from msgspec import structs

from secmt.formats.placeholders import count_placeholder
from secmt.units import Draft, Fault, Unit

FORM_COPIED = Fault("a plural form is a copy of another")


def plural_questions(unit: Unit) -> list[Unit]:
    """The message as it stands, then, if its count can be found, with a number that takes the form."""
    general = structs.replace(unit, plural=None)
    if unit.plural and (placeholder := count_placeholder(unit.source)):
        with_number = unit.source.replace(placeholder, str(unit.plural.example))
        return [general, structs.replace(general, source=with_number)]
    return [general]


def plural_form(unit: Unit, general: Draft, with_number: Draft | None = None) -> Draft:
    """The placeholder goes back where the number is. Failing that, the general form stands in."""
    if unit.plural and with_number and not with_number.faults:
        number = f"{unit.plural.example:_}".replace("_", r"[.,\s'’]?")  # 1000000, or 1.000.000
        around = re.split(rf"(?<![\d%$]){number}(?![\d$])", with_number.text)
        if len(around) == 2:
            return structs.replace(with_number, text=(count_placeholder(unit.source) or "").join(around))
    return structs.replace(general, from_memory=False, faults=(*general.faults, FORM_COPIED))
