"""The Python API: import a memory, compare methods, translate with the winner. See docs/python.md."""

from collections.abc import Sequence
from os import PathLike, fspath
from os.path import abspath
from typing import Any, Self

from secmt.config.plan import Plan
from secmt.config.requests import SystemChoice, TranslateFile, TranslateTexts
from secmt.corpus.importing import import_corpus
from secmt.errors import SecmtError
from secmt.events import Draft, Emit, FileTranslated, RunFinished, TextsTranslated, ignore
from secmt.records.results import Results
from secmt.records.runs import Run
from secmt.scoring.results import read_results
from secmt.services.options import make_plan
from secmt.worker.client import Worker

__all__ = ["Translator", "import_corpus", "results", "run"]


def run(*, on_event: Emit = ignore, **options: Any) -> Results:
    """`secmt run`, with the fields of `Plan` as options. Raises once all jobs have ended if any failed."""
    plan = make_plan(Plan(), on_event, **_paths_as_text(options))
    with Worker() as worker:
        finished = worker.ask(plan, RunFinished, on_event)
    if failures := finished.failures:
        jobs = ", ".join(str(failure.job) for failure in failures)
        raise SecmtError(f"In run {finished.run}, {jobs} failed. {failures[0].message}", failures[0].hint)
    return results(finished.run)


def results(run: str | PathLike[str]) -> Results:
    return read_results(Run.open(fspath(run)))


class Translator:
    """`secmt translate`, with the fields of `SystemChoice` as options. It keeps its model loaded."""

    def __init__(self, pair: str, *, on_event: Emit = ignore, **options: Any) -> None:
        self._pair, self._emit = pair, on_event
        self._choice = SystemChoice(**_paths_as_text(options))
        self._worker = Worker()

    def translate(self, texts: str | Sequence[str]) -> list[Draft]:
        request = TranslateTexts(self._choice, self._pair, [texts] if isinstance(texts, str) else list(texts))
        return self._worker.ask(request, TextsTranslated, self._emit).drafts

    def translate_file(
        self, path: str | PathLike[str], out: str | PathLike[str] | None = None
    ) -> FileTranslated:
        request = TranslateFile(self._choice, self._pair, abspath(path), abspath(out) if out else None)  # noqa: PTH100
        return self._worker.ask(request, FileTranslated, self._emit)

    def close(self) -> None:
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _paths_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _paths_as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_paths_as_text(each) for each in value]
    return fspath(value) if isinstance(value, PathLike) else value
