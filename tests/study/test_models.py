import json
import shutil

import pytest
from huggingface_hub import snapshot_download

from secmt.corpus.jsonl import read_corpus
from secmt.errors import SecmtError
from secmt.events import JobFailed, Progress, ignore
from secmt.models.hub import download
from secmt.models.locate import locate
from tests import tiny
from tests.hub.standin import Handler, Refusal, Repo


def offer(hub, folder, name="maker/tiny", **state):
    hub.models[name] = Repo({path.name: path.read_bytes() for path in folder.iterdir()}, **state)
    return name


def weights_asked_for(hub):
    return [path for _, path in hub.requests if path.endswith(".safetensors")]


def test_a_missing_token(hub, tiny_model, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(SecmtError, match=r"no Hugging Face token.*HF_TOKEN"):
        locate(offer(hub, tiny_model, gated=True))


def test_a_licence_not_accepted(hub, tiny_model, monkeypatch):
    def refuse(handler, repo):
        raise Refusal(403, "You are not in the authorized list", "GatedRepo")

    monkeypatch.setattr(Handler, "check_gate", refuse)
    with pytest.raises(SecmtError, match=r"has not been accepted.*huggingface.co/maker/tiny"):
        locate(offer(hub, tiny_model, gated=True))


@pytest.mark.parametrize("step", ["locate", "download"])
@pytest.mark.parametrize(
    ("status", "said"),
    [
        (403, "Please enable access to public gated repositories"),
        (401, "Invalid credentials in Authorization header"),
    ],
)
def test_a_token_that_the_hub_turns_down_is_no_network_trouble(
    hub, tiny_model, monkeypatch, status, said, step
):
    def refuse(handler, repo):
        raise Refusal(status, said)

    name = offer(hub, tiny_model, gated=True)
    monkeypatch.setattr(Handler, "check_gate", refuse)
    with pytest.raises(SecmtError, match=rf"answered {status} for maker/tiny: {said}.*token"):
        locate(name) if step == "locate" else download(name, None, ["config.json"], ignore)


@pytest.mark.parametrize("name", ["maker/tyni", "./no/such/folder"])
def test_a_wrong_name(hub, name):
    with pytest.raises(SecmtError, match=r"There is no folder, preset or Hub repository.*spelling"):
        locate(name)


def test_no_network(hub):
    hub.stop()
    with pytest.raises(SecmtError, match=r"cannot be reached.*network"):
        locate("maker/tiny")


def test_a_downloaded_model_runs_with_no_network(hub, tiny_model, study):
    name = offer(hub, tiny_model)
    online = study(models=(name,))
    assert [event for event in online.events if isinstance(event, Progress) and event.unit == "bytes"]
    assert online.manifest().models[name].revision == hub.models[name].sha
    hub.stop()
    offline = study(models=(name,), limit=4)
    assert (offline.failures, offline.generated) == ([], 1)


def test_every_model_is_checked_first_and_a_bad_one_stops_no_other(hub, tiny_model, study):
    run = study(models=(offer(hub, tiny_model), "maker/absent"))
    kinds = [
        type(event)
        for event in run.events
        if isinstance(event, JobFailed) or getattr(event, "unit", "") == "sentences"
    ]
    assert kinds[0] is JobFailed
    assert {job.system.model: job.status for job in run.manifest().jobs} == {
        "maker/tiny": "done",
        "maker/absent": "failed",
    }


def test_remote_code_runs_only_when_asked_for(hub, tiny_model, tmp_path, study, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    folder, witness = shutil.copytree(tiny_model, tmp_path / "custom"), tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(witness)!r}, 'w').close()\nraise RuntimeError('enough')\n")
    config = json.loads((folder / "config.json").read_text())
    config |= {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"},
    }
    (folder / "config.json").write_text(json.dumps(config))

    run = study(models=(offer(hub, folder), str(folder)))
    assert ["--trust-remote-code" in failure.hint for failure in run.failures] == [True, True]
    assert not witness.exists()
    assert not weights_asked_for(hub)
    study(models=(str(folder),), trust_remote_code=True)
    assert witness.exists()


def test_weights_that_are_missing_are_not_made_up(tiny_model, tmp_path, study):
    folder = shutil.copytree(tiny_model, tmp_path / "deeper")
    config = json.loads((folder / "config.json").read_text()) | {"num_hidden_layers": 3}
    (folder / "config.json").write_text(json.dumps(config))
    assert "has no weights for" in study(models=(str(folder),)).failures[0].message


def test_weights_cached_without_their_tokenizer_get_it(hub, tiny_model, study):
    name = offer(hub, tiny_model)
    snapshot_download(name, allow_patterns=["config.json", "*.safetensors", "tokenizer*"])
    study(models=(name,))
    assert (locate(name).folder / "chat_template.jinja").exists()


def test_a_checkpoint_quantised_another_way_is_refused_before_its_download(hub, tiny_model, study):
    files = hub.models[offer(hub, tiny_model)].files
    awq = json.loads(files["config.json"]) | {"quantization_config": {"quant_method": "awq"}}
    files["config.json"] = json.dumps(awq).encode()
    assert "already quantised (awq)" in study(models=("maker/tiny",)).failures[0].message
    assert not weights_asked_for(hub)


def test_an_adapter_is_refused_on_another_base_and_never_scored_on_its_training_text(study, tmp_path):
    trained = study(modes=("qlora",), name="trained")
    options = {"modes": ("qlora",), "adapter": str(trained.manifest().jobs[0].adapter_folder), "limit": None}
    other = tiny.make_model(tmp_path / "other", seed=1)
    assert "is not that model" in study(models=(str(other),), **options).failures[0].message

    taught = {segment.texts["en"] for segment in read_corpus(trained.corpus_path).train}
    rows = [
        row | {"split": "train" if number % 8 else "test"} for number, row in enumerate(tiny.short_rows(80))
    ]
    tests = {row["en"] for row in rows if row["split"] == "test"}
    scored = study(corpus=str(tiny.write_corpus(tmp_path / "grown.jsonl", rows)), **options).translations()
    assert {row.source for row in scored} == tests - taught != tests
