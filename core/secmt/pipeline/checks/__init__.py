"""What is wrong with a translation, judged from its unit alone. Runs, files and reports share these."""

from collections.abc import Callable, Iterator

from secmt.common.languages import Pair
from secmt.pipeline.checks import additions, content, language, layout, literals, markup, placeholders, terms
from secmt.pipeline.checks.candidate import Candidate
from secmt.prompts.glossary import Glossary
from secmt.units import Fault, Unit

Check = Callable[[Candidate], Iterator[Fault]]

CHECKS: tuple[Check, ...] = (
    placeholders.check_placeholders,
    markup.check_tags,
    markup.check_code,
    literals.check_literals,
    literals.check_numbers,
    layout.check_accelerators,
    layout.check_line_breaks,
    layout.check_length_limit,
    language.check_copy,
    language.check_language,
    language.check_mixed_scripts,
    content.check_loops,
    content.check_lost_text,
    content.check_question,
    additions.check_added_text,
    additions.check_stray_signs,
    terms.check_terms,
)


class Checker:
    """The checks for one direction."""

    def __init__(self, pair: Pair, glossary: Glossary | None = None) -> None:
        self.pair = pair
        self._terms = glossary.checker(pair) if glossary else None

    def faults(self, unit: Unit, text: str) -> tuple[Fault, ...]:
        """At most one of each kind, whose detail names all that is wrong in that way."""
        if not text.strip():
            return (Fault("empty"),) if unit.source.strip() else ()
        candidate = Candidate(unit, text, self.pair, self._terms)
        by_kind: dict[str, list[Fault]] = {}
        for check in CHECKS:
            for fault in check(candidate):
                by_kind.setdefault(fault.kind, []).append(fault)
        return tuple(_merged(faults) for faults in by_kind.values())


def _merged(faults: list[Fault]) -> Fault:
    details = dict.fromkeys(fault.detail for fault in faults)
    return Fault(faults[0].kind, ", ".join(details), any(fault.breaking for fault in faults))
