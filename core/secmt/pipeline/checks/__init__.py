"""What is wrong with a translation, judged from its unit alone. Runs, files and reports share these."""

from secmt.common.languages import Pair
from secmt.formats.decoding import split_lines
from secmt.formats.placeholders import PLACEHOLDERS_DIFFER, damage, fits_format
from secmt.prompts.glossary import Glossary
from secmt.units import Fault, Unit


class Checker:
    """The checks for one direction."""

    def __init__(self, pair: Pair, glossary: Glossary | None = None) -> None:
        self.pair, self.glossary = pair, glossary

    def faults(self, unit: Unit, text: str) -> tuple[Fault, ...]:
        if not text.strip():
            return (Fault("empty"),)
        faults = []
        if not all(fits_format(unit.source, text, syntax) for syntax in unit.syntax):
            faults.append(Fault(PLACEHOLDERS_DIFFER, breaking=True))
        elif kind := damage(unit.source, text):
            faults.append(Fault(kind))
        if len(split_lines(unit.source.strip())) != len(split_lines(text.strip())):
            faults.append(Fault("line breaks differ"))
        return tuple(faults)
