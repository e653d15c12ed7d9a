"""Reading a run's stored results."""

from os import PathLike, fspath

from msgspec import Struct

from secmt.common.files import DamagedFileError, digest, file_digest, read_json
from secmt.errors import InputError
from secmt.records.results import FORMAT, Results
from secmt.records.runs import Run

RESULTS_FILE = "results.json"


class _Stamp(Struct):
    format: int
    inputs: str


def inputs_digest(run: Run) -> str:
    done = [job.system for job in run.manifest().jobs if job.status == "done"]
    return digest(done, run.translations_path.exists() and file_digest(run.translations_path))


def stored_results(run: Run) -> Results | None:
    """Those last written, even if they are out of date."""
    try:
        return read_json(run.folder / RESULTS_FILE, Results)
    except (FileNotFoundError, DamagedFileError):
        return None


def read_results(run: Run | str | PathLike[str]) -> Results:
    """Of a run, or of the run with this name or folder."""
    run = run if isinstance(run, Run) else Run.open(fspath(run))
    path, fix = run.folder / RESULTS_FILE, f"Run `secmt report {run.folder.name}`."
    if not path.is_file():
        raise InputError(f"Run {run.folder.name} has not been scored yet.", fix)
    if read_json(path, _Stamp) != _Stamp(FORMAT, inputs_digest(run)):
        raise InputError(f"The scores of run {run.folder.name} are out of date.", fix)
    return read_json(path, Results)
