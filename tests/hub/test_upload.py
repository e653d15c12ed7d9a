"""Visibility, commits and failures, which are the same for adapters and datasets."""

import pytest

from secmt.config.requests import Publish
from secmt.events import Progress, Published
from secmt.services.publish import publish
from secmt.worker.client import Worker
from tests.hub.standin import NARROW_TOKEN, READ_TOKEN, WRITE_TOKEN, Repo

REPO = "tester/corpus"
SAMPLE = ("publish", "dataset", "sample", "--repo", REPO)


def test_private_by_default_in_one_commit_that_is_not_repeated(hub, secmt):
    for _ in range(2):
        status, out, _ = secmt(*SAMPLE)
        assert status == 0
        assert f"Published, private: {hub.url}/datasets/{REPO}" in out
        assert hub.datasets[REPO].private
        assert len(hub.datasets[REPO].commits) == 2  # The first came with the repository.


def test_a_public_repository_takes_nothing_without_the_option(hub, secmt):
    hub.datasets[REPO] = Repo()
    status, _, error = secmt(*SAMPLE)
    assert status == 2
    assert "is public" in error and "--public" in error
    assert {method for method, _ in hub.requests} == {"GET"}

    assert secmt(*SAMPLE, "--public")[0] == 0
    assert "README.md" in hub.datasets[REPO].files


def test_public_creates_a_public_repository(hub, secmt):
    assert "Published, public" in secmt(*SAMPLE, "--public")[1]
    assert not hub.datasets[REPO].private


def test_a_private_publication_can_be_opened_later(hub, secmt):
    secmt(*SAMPLE)
    assert secmt(*SAMPLE, "--public")[0] == 0
    assert not hub.datasets[REPO].private
    assert len(hub.datasets[REPO].commits) == 2


def test_a_private_history_is_never_opened(hub, secmt):
    hub.datasets[REPO] = Repo({"client.tmx": b"secret"}, private=True, commits=["initial commit", "Add"])
    status, _, error = secmt(*SAMPLE, "--public")
    assert status == 2
    assert "earlier commits" in error
    assert hub.datasets[REPO].private
    assert list(hub.datasets[REPO].files) == ["client.tmx"]


def test_old_licences_go_and_the_owners_files_stay(hub, secmt):
    hub.datasets[REPO] = Repo({"licences/sssd.txt": b"GPL", "LICENSE.txt": b"mine"}, private=True)
    secmt(*SAMPLE)
    assert "licences/sssd.txt" not in hub.datasets[REPO].files
    assert hub.datasets[REPO].files["LICENSE.txt"] == b"mine"


def test_a_dry_run_needs_no_token_and_lists_what_would_be_sent(hub, secmt, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    status, out, _ = secmt(*SAMPLE, "--dry-run")
    planned = publish(Publish(kind="dataset", name="sample", repo=REPO, dry_run=True))
    assert status == 0
    assert "kB  data/train.parquet" in out and "nothing was sent" in out
    assert hub.requests == []

    publish(Publish(kind="dataset", name="sample", repo=REPO, token=WRITE_TOKEN))
    assert planned.files == {name: len(content) for name, content in hub.datasets[REPO].files.items()}


def test_progress_follows_the_bytes_and_ends_only_with_the_commit(hub):
    steps = []

    def note(event):
        if isinstance(event, Progress) and REPO in event.task:
            steps.append((event.done, event.total, REPO in hub.datasets and bool(hub.datasets[REPO].files)))

    total = sum(publish(Publish(kind="dataset", name="sample", repo=REPO), note).files.values())
    assert (steps[0], steps[-1]) == ((0, total, False), (total, total, True))
    assert steps == sorted(steps)
    assert any(0 < done < total for done, _, _ in steps)
    assert all(done < total for done, _, _ in steps[:-1])


def test_the_worker_publishes(hub):
    with Worker() as worker:
        *_, outcome = worker.send(Publish(kind="dataset", name="sample", repo=REPO))
    assert isinstance(outcome, Published)
    assert outcome.files.keys() == hub.datasets[REPO].files.keys()


@pytest.mark.parametrize(
    ("token", "expected", "message"),
    [
        ("", 2, "needs a Hugging Face token"),
        ("hf_revoked", 1, "does not accept the token"),
        ("hf_pasted with\tnoise…", 2, "characters that no token has"),
        (READ_TOKEN, 1, "read-only"),
        (NARROW_TOKEN, 1, "the token's permissions"),
    ],
)
def test_a_token_that_cannot_write_is_named_and_not_shown(hub, secmt, monkeypatch, token, expected, message):
    monkeypatch.setenv("HF_TOKEN", token)
    status, _, error = secmt(*SAMPLE)
    assert status == expected
    assert message in error
    assert "hf_" not in error
    assert not hub.datasets


@pytest.mark.parametrize("name", ["corpus", "a/b/c", "a/b c", "a/..", "я/корпус", "", "https://a.b/c/d"])
def test_a_bad_name_is_refused_before_any_request(hub, secmt, name):
    status, _, error = secmt("publish", "dataset", "sample", "--repo", name)
    assert status == 2
    assert "OWNER/NAME" in error
    assert hub.requests == []


def test_someone_elses_namespace(hub, secmt):
    status, _, error = secmt("publish", "dataset", "sample", "--repo", "other/corpus")
    assert status == 1
    assert "rights to write under other" in error


def test_a_dead_server(hub, secmt):
    hub.stop()
    status, _, error = secmt(*SAMPLE)
    assert status == 1
    assert f"{hub.url} cannot be reached" in error


@pytest.mark.parametrize("step", ["whoami", "api/datasets", "create", "validate", "large", "commit"])
def test_a_server_that_hangs_at_any_step(hub, secmt, monkeypatch, step):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the client's retries
    monkeypatch.setattr("secmt.models.hub.SECONDS_TO_ANSWER", 0.2)
    monkeypatch.setattr("secmt.models.hub.SECONDS_TO_STORE", 0.2)
    hub.hang_on = step
    status, _, error = secmt(*SAMPLE)
    assert status == 1
    assert "did not answer in time" in error


def test_a_failed_commit_leaves_nothing_and_can_be_repeated(hub, secmt):
    hub.fail_on = "/commit/"
    status, _, error = secmt(*SAMPLE)
    assert status == 1
    assert "answered 500" in error
    assert not hub.datasets[REPO].files

    hub.fail_on = None
    assert secmt(*SAMPLE)[0] == 0
    assert "data/train.parquet" in hub.datasets[REPO].files
