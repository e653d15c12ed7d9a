"""Scoring a run and writing its report."""

from collections.abc import Sequence

from secmt.corpus.segment import Corpus
from secmt.errors import InputError
from secmt.events import Emit, Progress, ignore
from secmt.records.runs import Run
from secmt.report.content import gather
from secmt.report.drawing import chart_style
from secmt.report.files import write_files
from secmt.scoring.scored_run import ScoredRun
from secmt.thesis import belongs_to_thesis, reproduction


def write_report(
    run: Run,
    metrics: Sequence[str] = (),
    emit: Emit = ignore,
    rank_by: str | None = None,
    corpus: Corpus | None = None,
) -> None:
    """A metric that cannot be had raises once the rest is written. A given `corpus` is not read again."""
    scored = ScoredRun(run, metrics, emit, rank_by)
    if corpus:
        scored.corpus = corpus
    emit(Progress("Writing the report", 0, 1, "reports"))
    with_thesis = bool(scored.outputs) and belongs_to_thesis(scored.manifest)
    if with_thesis:
        reproduction.add_findings(scored)
    with chart_style():
        content = gather(scored)
        if with_thesis:
            reproduction.add_exhibits(content.sections, scored)
    write_files(run, content, scored.results)
    emit(Progress("Writing the report", 1, 1, "reports"))
    if scored.failures:
        message = " ".join(failure.message for failure in scored.failures)
        raise InputError(message, f"{scored.failures[0].hint} The rest of the report is written.")
