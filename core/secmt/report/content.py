"""The report's parts, in the order that they are read."""

from msgspec import Struct, structs

from secmt.records.results import Verdict
from secmt.report.cells import groups
from secmt.report.cost import cost_section
from secmt.report.diagnosis import diagnosis_section
from secmt.report.document import Section
from secmt.report.overview import Overview
from secmt.report.provenance import method_section, run_notes, summary
from secmt.report.scores import scores_section
from secmt.report.side_by_side import SideBySide, side_by_side
from secmt.report.training import training_section
from secmt.scoring.scored_run import ScoredRun

TRANSLATIONS = "Translations"
"""The title of the section that holds the side-by-side view."""


class Content(Struct):
    name: str
    summary: dict[str, str]
    verdict: Verdict
    notes: list[str]
    shareable_notes: list[str]
    """The same without jobs' errors, which may quote a sentence."""
    sections: list[Section] = []
    """The first belongs with the verdict."""
    side_by_side: SideBySide | None = None


def without_corpus_text(content: Content) -> Content:
    sections = [section for section in content.sections if section.title != TRANSLATIONS]
    return structs.replace(content, notes=content.shareable_notes, sections=sections, side_by_side=None)


def gather(scored: ScoredRun) -> Content:
    results = scored.results
    shareable = [*run_notes(scored.manifest, with_errors=False), *results.notes]
    results.notes[:0] = run_notes(scored.manifest, with_errors=True)
    content = Content(scored.manifest.name, summary(scored), results.verdict, results.notes, shareable)
    if not scored.outputs:
        return content
    overview = Overview(scored, groups(results)[0])
    content.side_by_side = side_by_side(scored)
    order = (
        f"Largest disagreements first. The number beside a translation is its {content.side_by_side.metric}."
    )
    order += " Choose one system, then a second, to compare the two."
    content.sections = [
        Section("Verdict", "", [overview.ranking(), *overview.quality_and_time()]),
        scores_section(scored),
        cost_section(scored),
        diagnosis_section(scored),
        Section(TRANSLATIONS, order, []),
        training_section(scored),
        method_section(scored),
    ]
    return content
