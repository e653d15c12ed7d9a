import os
from pathlib import Path

import pytest
from hypothesis import settings

from secmt.backends.local.process import prepare_process
from tests import tiny

# Tiny models gain nothing from threads, and test processes run side by side.
os.environ.setdefault("OMP_NUM_THREADS", "1")
prepare_process()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def artifacts(tmp_path, monkeypatch):
    folder = tmp_path / "artifacts"
    monkeypatch.setenv("SECMT_ARTIFACTS", str(folder))
    return folder


def _other_peoples_files(folder):
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs third-party files in {folder}")
    return folder


@pytest.fixture(scope="session")
def upstream():
    return _other_peoples_files(Path(os.environ.get("SECMT_UPSTREAM") or SHARED / "upstream").resolve())


@pytest.fixture(scope="session")
def formats():
    return _other_peoples_files(SHARED / "formats")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return tiny.make_model(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory):
    return tiny.write_corpus(tmp_path_factory.mktemp("corpora") / "small.jsonl", tiny.short_rows(60))
