"""`secmt check`: the checks, on translations that are in files already. No model is involved."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats.review_list import ReviewRow, review_list
from secmt.pipeline.checks import Checker
from secmt.prompts.glossary import Glossary, read_glossary
from secmt.services.check.files import TranslationFiles
from secmt.services.project.outputs import write_own
from secmt.units import Fault, Unit

UNREADABLE = "cannot be read"


class Finding(NamedTuple):
    path: Path
    unit: Unit
    faults: tuple[Fault, ...]

    @property
    def review(self) -> str:
        return "; ".join(map(str, self.faults))


class Checked(NamedTuple):
    findings: list[Finding]
    total: int
    left_out: Counter[str]
    """Units that were not checked, by reason."""
    notes: list[str]


def check_files(
    paths: Sequence[Path],
    pair: Pair | None = None,
    glossary: Path | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Checked:
    """`pair` picks one direction, and is that of files which name none. `out` gets the review list."""
    terms = read_glossary(glossary) if glossary else None
    files = TranslationFiles(paths, pair, ignored=[path for path in (glossary, out) if path])
    checkers = _Checkers(terms)
    findings, count = [], 0
    for path, direction, unit, known_faults in files.translations():
        count += 1
        if faults := checkers.of(direction).faults(unit, unit.target) or known_faults:
            findings.append(Finding(path, unit, faults))
    findings += [Finding(path, Unit(""), (Fault(UNREADABLE, why),)) for path, why in files.unreadable.items()]
    if not count and not findings:
        raise InputError(
            f"There is no {f'{pair} ' if pair else ''}translation to check in {', '.join(map(str, paths))}.",
            " ".join([*files.notes[-3:], "Give bilingual files, or source files with their translations."]),
        )
    notes = files.notes + checkers.glossary_notes()
    if out:
        rows = (
            ReviewRow(
                str(each.path), each.unit.line, each.unit.key, each.unit.source, each.unit.target, each.review
            )
            for each in findings
        )
        write_own(out, review_list(rows), force, in_use=[*files.named, *([glossary] if glossary else [])])
    return Checked(findings, count, files.left_out, notes)


class _Checkers:
    """One for each direction. A glossary need not have every language of a folder."""

    def __init__(self, glossary: Glossary | None) -> None:
        self._glossary = glossary
        self._by_pair: dict[Pair, Checker] = {}
        self._without_terms: dict[Pair, InputError] = {}

    def of(self, pair: Pair) -> Checker:
        if pair not in self._by_pair:
            glossary = self._glossary and self._glossary.for_pairs([*self._by_pair, pair])
            try:
                self._by_pair[pair] = Checker(pair, glossary)
            except InputError as error:
                self._by_pair[pair], self._without_terms[pair] = Checker(pair), error
        return self._by_pair[pair]

    def glossary_notes(self) -> list[str]:
        if self._without_terms and len(self._without_terms) == len(self._by_pair):
            raise next(iter(self._without_terms.values()))
        pairs = ", ".join(map(str, self._without_terms))
        return [f"The glossary has no terms for {pairs}."] if pairs else []
