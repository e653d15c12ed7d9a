"""The report's parts, in the order that they are read."""

from msgspec import Struct

from secmt.records.results import Verdict
from secmt.report.cells import groups
from secmt.report.diagnosis import diagnosis_section
from secmt.report.document import Section
from secmt.report.overview import Overview
from secmt.report.provenance import method_section, run_notes, summary
from secmt.report.scores import cost_section, scores_section
from secmt.report.side_by_side import SideBySide, side_by_side
from secmt.report.training import training_section
from secmt.scoring.faults import fault_kinds
from secmt.scoring.scored_run import ScoredRun

TRANSLATIONS = "Translations"
"""The title of the section that holds the side-by-side view."""


class Content(Struct):
    name: str
    summary: dict[str, str]
    verdict: Verdict
    notes: list[str]
    sections: list[Section] = []
    """The first belongs with the verdict."""
    side_by_side: SideBySide | None = None


def gather(scored: ScoredRun) -> Content:
    results = scored.results
    results.notes[:0] = run_notes(scored.manifest)
    content = Content(scored.manifest.name, summary(scored), results.verdict, results.notes)
    if not scored.outputs:
        return content
    faults = {system: list(map(fault_kinds, each.rows)) for system, each in scored.outputs.items()}
    overview = Overview(scored, groups(results)[0])
    order = "Largest disagreements first: the range of the systems' chrF++ for the sentence."
    content.side_by_side = side_by_side(scored, faults)
    content.sections = [
        Section("Verdict", "", [overview.ranking(), overview.quality_and_time()]),
        scores_section(scored),
        cost_section(scored),
        diagnosis_section(scored, faults),
        Section(TRANSLATIONS, order, []),
        training_section(scored),
        method_section(scored),
    ]
    return content
