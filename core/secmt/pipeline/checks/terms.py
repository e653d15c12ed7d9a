"""Whether a translation follows the glossary."""

from collections.abc import Iterator

from secmt.pipeline.checks.candidate import Candidate
from secmt.units import Fault

TERM_MISSING = "glossary term missing"
TERM_FORBIDDEN = "forbidden term"


def check_terms(candidate: Candidate) -> Iterator[Fault]:
    """A word in a path, option or placeholder is no term."""
    if (glossary := candidate.terms) is None:
        return
    for use in glossary.uses(candidate.source_prose, candidate.text):
        if use.translations and not use.kept:
            yield Fault(TERM_MISSING, f"“{use.term}” must be “{'” or “'.join(use.translations)}”")
    for term, word in glossary.forbidden(candidate.source_prose, candidate.prose):
        yield Fault(TERM_FORBIDDEN, f"“{word}” must not be used" + (f" for “{term}”" if term else ""))
