import pytest

from secmt.config.plan import Plan
from secmt.events import JobFinished
from secmt.records.runs import Run
from secmt.services.study import run_study
from secmt.settings import read_settings
from secmt.worker.ranks import spread
from tests.hub.fixtures import hub  # noqa: F401


@pytest.fixture
def study(tiny_model, small_corpus, monkeypatch):
    """Runs a small plan in this process, with no report, and returns its run and what it generated."""
    monkeypatch.setattr("secmt.services.report.write_report", lambda *arguments: None)

    def run(**options):
        usual = {
            "corpus": str(small_corpus),
            "models": (str(tiny_model),),
            "modes": ("one-shot",),
            "pairs": ("en-es",),
            "limit": 3,
            "steps": 2,
            "name": "run",
        }
        # Random weights fail every check, and repair has tests of its own.
        options["overrides"] = {"repair.enabled": "false"} | options.get("overrides", {})
        events = []
        finished = run_study(Plan(**usual | options), read_settings(), events.append, spread)
        result = Run.named(finished.run)
        result.generated = sum(event.generated for event in events if isinstance(event, JobFinished))
        result.events, result.failures = events, finished.failures
        return result

    return run
