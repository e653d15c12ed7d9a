"""What a model is told about a unit besides its text."""

from secmt.config.protocol import Hints
from secmt.units import Unit

LONGEST_HINT = 400
"""In characters. A page of developers' notes must not crowd out the text."""


def describe_unit(unit: Unit, style: str, hints: Hints) -> str:
    """A line for each thing that is known, then a blank one; nothing if nothing is."""
    known = [
        (hints.style, style),
        (hints.context, unit.context[:LONGEST_HINT]),
        *((hints.note, note[:LONGEST_HINT]) for note in unit.notes),
        (hints.max_length, str(unit.max_length or "")),
    ]
    lines = [
        line.replace("{text}", " ".join(text.split())) + "\n" for line, text in known if line and text.strip()
    ]
    return "".join(lines) + "\n" if lines else ""
