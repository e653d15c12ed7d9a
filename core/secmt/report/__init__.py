"""The files that a user reads, built from a run's stored outputs."""

from collections.abc import Iterator, Sequence

from secmt.common.files import write_file, write_json
from secmt.corpus.jsonl import read_corpus
from secmt.errors import InputError
from secmt.events import Emit, Progress, ignore
from secmt.records.runs import Run
from secmt.report.content import Content, gather
from secmt.report.document import Chart
from secmt.report.latex import to_latex
from secmt.report.markdown import to_markdown
from secmt.report.page import to_html
from secmt.report.provenance import run_notes
from secmt.report.spreadsheets import comparisons_csv, scores_csv, to_csv
from secmt.scoring.results import Results, results_path, stored_results
from secmt.scoring.scored_run import ScoredRun


def write_report(run: Run, metrics: Sequence[str] = (), emit: Emit = ignore) -> None:
    """Score the run and write its report. A metric that cannot be had raises once the rest is written."""
    scored, before = ScoredRun(run, emit), stored_results(run)
    results = scored.results
    results.notes += run_notes(scored.manifest)
    failures = _add_metrics(scored, metrics, before)

    emit(Progress("Writing the report", 0, 1, "reports"))
    content = gather(scored, read_corpus(run.corpus_path))
    files = dict(_exhibit_files(content))
    results.files = list(files)
    files |= {
        "scores.csv": scores_csv(results),
        "comparisons.csv": comparisons_csv(results),
        "report.md": to_markdown(content),
        "report.html": to_html(content),
    }
    for name, data in files.items():
        write_file(run.folder / name, data)
    outdated = set(before.files) - files.keys() if before else set()
    for path in (*run.folder.glob("tables/*"), *run.folder.glob("figures/*")):
        if path.relative_to(run.folder).as_posix() in outdated:
            path.unlink()
    write_json(results_path(run), results)
    emit(Progress("Writing the report", 1, 1, "reports"))
    if failures:
        message = " ".join(failure.message for failure in failures)
        raise InputError(message, f"{failures[0].hint} The rest of the report is written.")


def _add_metrics(scored: ScoredRun, names: Sequence[str], before: Results | None) -> list[InputError]:
    """Those added earlier keep their scores while the translations stay the same, without being loaded."""
    results, failures = scored.results, []
    added = (
        {metric.name: metric for metric in before.added} if before and before.inputs == results.inputs else {}
    )
    for name in dict.fromkeys(names) if scored.sheets else ():
        from secmt.scoring.extra import ExtraMetric

        try:
            metric = ExtraMetric(name).score(list(scored.sheets.values()))
            added[metric.name] = metric
        except InputError as error:
            failures.append(error)
    results.added = list(added.values())
    for metric in results.added:
        results.add_scores(metric.scores)
        results.notes += metric.notes
    return failures


def _exhibit_files(content: Content) -> Iterator[tuple[str, str | bytes]]:
    for exhibit in (exhibit for section in content.sections for exhibit in section.exhibits()):
        if isinstance(exhibit, Chart):
            yield f"figures/{exhibit.name}.svg", exhibit.svg
            yield f"figures/{exhibit.name}.pdf", exhibit.pdf
        else:
            yield (
                f"tables/{exhibit.name}.csv",
                to_csv([exhibit.header, *(list(map(str, row)) for row in exhibit.rows)]),
            )
            yield f"tables/{exhibit.name}.tex", to_latex(exhibit)
