"""What goes into the pipeline, a unit, and what comes out of it, a draft."""

from collections.abc import Sequence
from typing import Literal, Self

from msgspec import Struct

Status = Literal["missing", "approved", "draft", "machine", "rejected", "stale", "locked"]
"""Of a unit's target. Only `approved` is a person's finished work; `stale` translates an earlier source."""

Stop = Literal["eos", "translation-ended", "length", "too-long", "refused", "memory"]
"""Why an output ends. `length`: cut off at the budget. `too-long`: the prompt does not fit the model.
`refused`: a server declined the segment, or ended its answer abnormally."""


class PluralForm(Struct, frozen=True):
    """One of the target language's forms of a message that holds a count."""

    name: str
    """A CLDR category such as `few`, or gettext's index."""
    example: int | None = None
    """A count that takes this form, if translating the source as it stands would give another form."""
    is_exact: bool = False
    """Whether just one count takes this form, so that it may be spelt out: "one file"."""


class Unit(Struct, frozen=True, gc=False):
    """A text, with what its file knows about it. Inline codes are in it as `<g1>…</g1>` and `<x2/>`."""

    source: str
    target: str = ""
    status: Status = "missing"
    key: str = ""
    """Names it in its file, and in that file's translations. A message's plural forms share one."""
    line: int = 0
    context: str = ""
    """Tells it from other units with the same source, as gettext's `msgctxt` does."""
    notes: tuple[str, ...] = ()
    """What the developers wrote for translators."""
    max_length: int | None = None
    """In characters."""
    syntax: tuple[str, ...] = ()
    """What its file says it is written in: a gettext format such as `c` or `qt`, or `icu`, `markdown`."""
    plural: PluralForm | None = None
    changed: str = ""
    """When its target was last edited, in ISO 8601, if that is known."""


class Fault(Struct, frozen=True, gc=False):
    """A reason for a person to check a translation."""

    kind: str
    """Faults are counted by this, so it names no particular text: `placeholders differ`."""
    detail: str = ""
    """What exactly is wrong, for a reviewer or for the model's second try: `%s is missing`."""
    breaking: bool = False
    """Whether a program or page would break on it, so that it must never go into a file that ships."""

    def __str__(self) -> str:
        return f"{self.kind} ({self.detail})" if self.detail else self.kind


class Draft(Struct, frozen=True, gc=False):
    """A checked translation."""

    text: str
    """Empty if there is none to offer."""
    from_memory: bool = False
    faults: tuple[Fault, ...] = ()
    raw: str = ""
    """What the model wrote, before its answer was read out of that."""
    stop: Stop = "eos"
    repaired: bool = False
    """Whether it is a later try, after a check failed on the first."""
    approved: bool = False
    """Whether a person has accepted it, so that it is written as finished work."""

    @classmethod
    def combined(cls, text: str, parts: Sequence[Self]) -> Self:
        """A draft that is only as good as the worst of its parts."""
        faults = tuple(dict.fromkeys(fault for part in parts for fault in part.faults))
        from_memory, approved = all(part.from_memory for part in parts), all(part.approved for part in parts)
        return cls(text, from_memory, faults, approved=approved and bool(parts))

    @property
    def review(self) -> str:
        """Why a person must check it; empty if nothing is known to be wrong."""
        return "; ".join(map(str, self.faults))

    @property
    def is_final(self) -> bool:
        """Whether it needs no review: a person has accepted it, or it is a faultless memory match."""
        return self.approved or (self.from_memory and not self.faults)

    @property
    def is_usable(self) -> bool:
        """Whether it may stand in a file that ships, reviewed or not."""
        return bool(self.text) and not any(fault.breaking for fault in self.faults)
