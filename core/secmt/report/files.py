"""The report's files in a run's folder."""

from secmt.common.files import write_file, write_json
from secmt.records.results import Results
from secmt.records.runs import Run
from secmt.report.content import Content, without_corpus_text
from secmt.report.document import Chart, exhibits, name_files
from secmt.report.latex import to_latex
from secmt.report.markdown import to_markdown
from secmt.report.page import SHAREABLE_FILE, to_html
from secmt.report.spreadsheets import frame_to_csv, to_csv
from secmt.scoring.results import RESULTS_FILE, stored_results


def write_files(run: Run, content: Content, results: Results) -> None:
    name_files(content.sections)
    files: dict[str, str | bytes] = {}
    for exhibit in exhibits(content.sections):
        if isinstance(exhibit, Chart):
            files[f"figures/{exhibit.name}.svg"] = exhibit.svg
            files[f"figures/{exhibit.name}.pdf"] = exhibit.pdf
        else:
            rows = [list(map(str, row)) for row in exhibit.rows]
            files[f"tables/{exhibit.name}.csv"] = to_csv([exhibit.header, *rows])
            files[f"tables/{exhibit.name}.tex"] = to_latex(exhibit)
    results.files = list(files)
    files["scores.csv"] = frame_to_csv(results.scores_frame())
    files["comparisons.csv"] = frame_to_csv(results.comparisons_frame())
    files |= {"report.md": to_markdown(content), "report.html": to_html(content)}
    files[SHAREABLE_FILE] = to_html(without_corpus_text(content))
    for name, data in files.items():
        write_file(run.folder / name, data)
    before = stored_results(run)
    for path in (*run.folder.glob("tables/*"), *run.folder.glob("figures/*")):
        name = path.relative_to(run.folder).as_posix()
        if before and name in before.files and name not in files:
            path.unlink()
    write_json(run.folder / RESULTS_FILE, results)
