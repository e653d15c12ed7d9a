import time

import pytest

from secmt.common.machine import Machine
from secmt.corpus import catalog
from secmt.errors import SecmtError
from secmt.models import locate as models
from secmt_app.tui import state
from secmt_app.tui.screens import corpus, run
from secmt_app.tui.screens import models as models_screen
from secmt_app.tui.widgets import system_form
from tests.tui import fixed
from tests.tui.driving import Script


@pytest.fixture(autouse=True)
def same_machine_everywhere(monkeypatch, tmp_path):
    """No GPU, no network, three presets, UTC, and output under ./artifacts."""
    for module in (corpus, run, models_screen, models):
        monkeypatch.setattr(module, "machine", lambda: Machine([], 16 * 2**30))
    for module in (corpus, models_screen, system_form):
        monkeypatch.setattr(module, "presets", lambda: fixed.PRESETS)
    monkeypatch.setattr(models, "describe_model", _describe)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


_real_describe = models.describe_model


def _describe(name):
    if name.startswith("/"):
        return _real_describe(name)
    if name not in ("smol", "mistral", "owner/known"):
        raise SecmtError(f"The Hub will not give {name}.", "Check the name.")
    return models.ModelFacts(None, False, name == "smol", True, "needs about 3 GiB")


@pytest.fixture
def script(monkeypatch):
    """A scripted worker, and a corpus of four segments."""
    entries = [
        catalog.CorpusEntry("security", "human translations", False),
        catalog.CorpusEntry("sample", "four segments", True),
    ]
    monkeypatch.setattr(corpus, "list_corpora", lambda: entries)
    monkeypatch.setattr(catalog, "load_corpus", _load)
    monkeypatch.setattr(state, "Worker", script := Script())
    return script


def _load(name, emit):
    if name not in ("sample", "security"):
        raise SecmtError(f"There is no corpus {name}.", "Check the path.")
    return fixed.CORPUS
