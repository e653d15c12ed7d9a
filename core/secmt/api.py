"""The Python API: import a memory, compare methods, translate with the winner. See docs/python.md."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

from secmt.common.languages import Pair
from secmt.config.plan import Plan
from secmt.config.requests import SystemChoice, TranslateFiles, TranslateTexts
from secmt.corpus.adding import add_files as add_to_corpus
from secmt.corpus.importing import import_corpus
from secmt.errors import InputError, SecmtError
from secmt.events import Emit, FilesTranslated, RunFinished, TextsTranslated, WrittenFile, ignore
from secmt.records.results import Results
from secmt.scoring.results import read_results
from secmt.services.options import make_plan
from secmt.units import Draft
from secmt.worker.client import Worker

__all__ = ["Translator", "add_to_corpus", "compare", "import_corpus", "results", "run", "score"]

AnyPath = str | PathLike[str]


def run(*, on_event: Emit = ignore, **options: Any) -> Results:
    """`secmt run`, with the fields of `Plan` as options. Raises once all jobs have ended if any failed."""
    plan = make_plan(Plan(), on_event, **_paths_as_text(options))
    with Worker() as worker:
        finished = worker.ask(plan, RunFinished, on_event)
    if failures := finished.failures:
        jobs = ", ".join(str(failure.job) for failure in failures)
        raise SecmtError(f"In run {finished.run}, {jobs} failed. {failures[0].message}", failures[0].hint)
    return results(finished.run)


def score(
    source: AnyPath, reference: AnyPath, outputs: Mapping[str, AnyPath], pair: str, **options: Any
) -> Results:
    """`secmt score`."""
    from secmt.services.score import score_outputs

    files, options = _paths_as_text(dict(outputs)), _paths_as_text(options)
    return read_results(
        score_outputs(Path(source), Path(reference), files, Pair.parse(pair), ignore, **options)
    )


def compare(runs: Sequence[AnyPath], **options: Any) -> Results:
    """`secmt compare`."""
    from secmt.services.compare import compare_runs

    return read_results(compare_runs(_paths_as_text(runs), ignore, **options))


def results(run: AnyPath) -> Results:
    return read_results(fspath(run))


class Translator:
    """`secmt translate`, with the fields of `SystemChoice` as options. Threads may share one."""

    def __init__(self, pair: str, *, on_event: Emit = ignore, **options: Any) -> None:
        self._pair, self._emit = pair, on_event
        self._choice = SystemChoice(**_paths_as_text(options))
        self._worker = Worker()

    def translate(self, texts: str | Sequence[str]) -> list[Draft]:
        request = TranslateTexts(self._choice, self._pair, [texts] if isinstance(texts, str) else list(texts))
        return self._worker.ask(request, TextsTranslated, self._emit).drafts

    def translate_file(self, path: AnyPath, out: AnyPath | None = None, force: bool = False) -> WrittenFile:
        done = self.translate_files([path], out, force)
        if done.refused:
            raise InputError(done.refused[0])
        return done.files[0]

    def translate_files(
        self, paths: Sequence[AnyPath], out: AnyPath | None = None, force: bool = False
    ) -> FilesTranslated:
        """Files or folders. One that cannot be translated is named in `.refused`; the rest go on."""
        request = TranslateFiles(
            self._choice, [self._pair], list(map(_absolute, paths)), _absolute(out) if out else None, force
        )
        return self._worker.ask(request, FilesTranslated, self._emit)

    def close(self) -> None:
        self._worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _absolute(path: AnyPath) -> str:
    """The worker stays in the folder where it started. A closing slash, which means a folder, is kept."""
    return str(Path(path).absolute()) + ("/" if fspath(path).endswith(("/", "\\")) else "")


def _paths_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _paths_as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_paths_as_text(each) for each in value]
    return fspath(value) if isinstance(value, PathLike) else value
