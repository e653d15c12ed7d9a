"""Earlier runs, as History, Results, Try it and Publish need them."""

from contextlib import suppress

from msgspec import structs

from secmt.config.plan import Plan
from secmt.errors import SecmtError
from secmt.records.manifest import Manifest
from secmt.records.runs import Run


def readable_runs() -> dict[str, Manifest]:
    """By folder name, newest first. History is where a damaged one shows."""
    manifests = {}
    for run in Run.all():
        with suppress(SecmtError, OSError):
            manifests[run.folder.name] = run.manifest()
    return manifests


def plan_to_resume(run: Run, manifest: Manifest) -> Plan:
    """The run's plan, named so that it writes to the same folder."""
    plan = manifest.plan_to_repeat()
    return plan if plan.run_name == run.folder.name else structs.replace(plan, name=run.folder.name)
