"""Adapters of a tiny model, really trained, then published to the stand-in Hub and used from there."""

import json
import re
import shlex
import shutil

import pytest
from huggingface_hub import ModelCard

from secmt.common.languages import Pair
from secmt.config.plan import Plan, SystemId
from secmt.config.presets import presets
from secmt.config.requests import Publish
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.memory import Memory
from secmt.events import ignore
from secmt.records.adapters import WEIGHTS
from secmt.records.runs import Run
from secmt.scoring.results import read_results
from secmt.services.publish import adapter
from secmt.services.study import run_study
from secmt.settings import read_settings
from secmt_data import DATA
from tests.hub.fixtures import stand_in_hub
from tests.hub.standin import WRITE_TOKEN, Repo
from tests.pipeline.scripted import Scripted, translated

BASE, REPO = "maker/tiny", "tester/adapter"
QLORA = ("--protocol", "corrected", "--mode", "qlora")
# A large step, so that the adapter changes the translations.
SMALL = {"pairs": ("en-ru",), "limit": 3, "steps": 2, "overrides": {"training.learning_rate": "0.01"}}


def model_repo(folder, licence="apache-2.0", **more_files):
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    # Makers' sampling settings must not reach the snippet's translations.
    sampling = {"do_sample": True, "temperature": 2.0, "repetition_penalty": 1.5, "eos_token_id": 1}
    files["generation_config.json"] = json.dumps(sampling).encode()
    return Repo({**files, "README.md": f"---\nlicense: {licence}\n---\n".encode(), **more_files})


def study(**options):
    assert not run_study(Plan(**SMALL | options), read_settings(), ignore).failures
    return Run.named(options["name"])


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_model, small_corpus):
    folder = tmp_path_factory.mktemp("trained")
    with stand_in_hub(folder / "huggingface") as hub, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECMT_ARTIFACTS", str(folder / "artifacts"))
        hub.models[BASE] = model_repo(tiny_model)
        modes, protocols = ("zero-shot", "qlora", "qlora-retrieval"), ("corrected", "thesis")
        study(name="run", corpus=str(small_corpus), models=(BASE,), modes=modes, protocols=protocols)
    return folder / "artifacts"


@pytest.fixture
def run(trained, artifacts, hub, tiny_model):
    hub.models[BASE] = model_repo(tiny_model)
    shutil.copytree(trained, artifacts)
    return Run.named("run")


@pytest.fixture
def publish(hub, secmt):
    def send(*options, run="run"):
        status, _, error = secmt("publish", "adapter", run, "--repo", REPO, *options)
        assert status == 0, error
        return ModelCard(hub.models[REPO].files["README.md"].decode())

    return send


def code_block(card_text, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", card_text)[1]


def rows_of(run, system):
    return [row for row in run.translations() if row.system == system]


def test_the_best_adapter_goes_with_a_card_of_its_scores(run, hub, secmt):
    results = read_results(run)
    best = results.best(among=[job.system for job in run.manifest().jobs if job.adapter])
    for _ in range(2):
        status, _, error = secmt("publish", "adapter", "run", "--repo", REPO)
        assert status == 0
        assert f"Adapter: {best}, the best of 4" in error
    repo = hub.models[REPO]
    card = ModelCard(repo.files["README.md"].decode())

    assert repo.private and len(repo.commits) == 2
    assert set(repo.files) == {"README.md", "adapter_config.json", WEIGHTS, "secmt.json"}
    assert (card.data.base_model, card.data.license, card.data.language) == (BASE, "apache-2.0", ["en", "ru"])
    assert hub.models[BASE].sha in card.text
    assert len(card.data.eval_results) == 8
    for result in card.data.eval_results:
        assert result.metric_value == round(
            results.score(best, result.metric_name, result.dataset_config).score, 4
        )


@pytest.mark.parametrize("protocol", ["corrected", "thesis"])
@pytest.mark.parametrize("mode", ["qlora", "qlora-retrieval"])
def test_the_cards_snippet_repeats_the_runs_translations(run, publish, protocol, mode):
    snippet = {}
    exec(code_block(publish("--protocol", protocol, "--mode", mode).text, "python"), snippet)
    memory = Memory(read_corpus(run.corpus_path).train, Pair("en", "ru"))
    rows, untuned = (rows_of(run, SystemId(protocol, BASE, name)) for name in (mode, "zero-shot"))
    assert [row.translation for row in rows] != [row.translation for row in untuned]

    for row in rows:
        matches = memory.search([row.source], 3)[0][::-1] if mode == "qlora-retrieval" else []
        text = snippet["translate"](row.source, "English", "Russian", [(m.source, m.target) for m in matches])
        # A run measures its budget on the corpus, so it cuts a translation that never ends sooner.
        cut_sooner = row.stop == "length" and protocol == "corrected"
        assert text.startswith(row.raw.strip().rstrip("\ufffd")) if cut_sooner else text == row.raw.strip()


def test_the_snippet_of_a_4_bit_run(hub, publish, tiny_model, small_corpus):
    hub.models[BASE] = model_repo(tiny_model)
    options = {"modes": ("qlora",), "protocols": ("thesis",), "quantization": "nf4"}
    rows = study(name="run", corpus=str(small_corpus), models=(BASE,), **options).translations()
    exec(code_block(publish().text, "python"), snippet := {})
    assert "nf4" in snippet
    assert [snippet["translate"](row.source, "English", "Russian") for row in rows] == [
        row.raw.strip() for row in rows
    ]


def test_translate_with_a_published_adapter_agrees_with_the_snippet(
    run, publish, secmt, tmp_path, monkeypatch
):
    snippet = {}
    exec(code_block(publish(*QLORA).text, "python"), snippet)
    lines = ["Change your password.", "The key expires today."]
    (tmp_path / "in.txt").write_text("\n\n".join(lines))
    monkeypatch.setenv("SECMT_ARTIFACTS", str(tmp_path / "elsewhere"))
    secmt(
        "translate", tmp_path / "in.txt", "--pair", "en-ru", "--adapter", REPO, "--out", tmp_path / "out.txt"
    )
    # A file gets no control characters, and a tiny model writes some.
    answers = {line: snippet["translate"](line, "English", "Russian") for line in lines}
    expected = [draft.text for draft in translated(lines, Scripted(answers))]
    assert (tmp_path / "out.txt").read_bytes().decode() == "\n\n".join(expected)


def test_the_cards_command_gives_its_scores_with_no_training(run, publish, secmt, small_corpus, monkeypatch):
    command = code_block(publish(*QLORA).text, "sh").replace("CORPUS", str(small_corpus))
    monkeypatch.setenv("SECMT_ARTIFACTS", str(small_corpus.parent / "elsewhere"))
    status, _, error = secmt(*shlex.split(command)[1:], "--name", "check")
    assert status == 0, error
    assert "loss" not in error
    assert Run.named("check").translations() == rows_of(run, SystemId("corrected", BASE, "qlora"))

    assert "made elsewhere" in secmt("publish", "adapter", "check", "--repo", REPO)[2]


@pytest.mark.parametrize(("chat_template", "kept"), [("{{ messages }}", "Да\n\nНет"), (None, "Да")])
def test_the_snippet_cuts_a_run_on_only_where_there_is_no_chat_template(run, publish, chat_template, kept):
    exec(code_block(publish(*QLORA).text, "python"), snippet := {})
    snippet["tokenizer"].chat_template = chat_template
    assert snippet["clean"](" Да\n\nНет\n") == kept


def test_nothing_local_or_private_is_sent(hub, publish, tiny_model, small_corpus, tmp_path, monkeypatch):
    protocol = shutil.copy(DATA / "protocols" / "corrected.toml", tmp_path / "ours.toml")
    (glossary := tmp_path / "terms.csv").write_text("en,ru\nthe,словосекрет\n", "utf-8")
    files = {"corpus": str(small_corpus), "protocols": (str(protocol),), "glossary": str(glossary)}
    run = study(name="run", models=(str(tiny_model),), modes=("qlora-retrieval",), **files)
    card = publish("--model", tiny_model, "--protocol", protocol)

    sent = b"".join(hub.models[REPO].files.values())
    texts = [text for segment in read_corpus(run.corpus_path).segments for text in segment.texts.values()]
    for secret in (str(tmp_path.parent), WRITE_TOKEN, "словосекрет", *texts):
        assert secret.encode() not in sent
    assert card.data.base_model is None

    monkeypatch.chdir(tiny_model.parent)
    exec(code_block(card.text, "python"), snippet := {})
    row = max(run.translations(), key=lambda row: len(row.terms))
    [matches] = Memory(read_corpus(run.corpus_path).train, Pair("en", "ru")).search([row.source], 3)
    examples = [(match.source, match.target) for match in reversed(matches)]
    text = snippet["translate"](row.source, "English", "Russian", examples, row.terms)
    assert row.terms and text.startswith(row.raw.strip().rstrip("\ufffd"))


def test_llama_2_goes_with_its_agreement_or_not_at_all(hub, publish, secmt, tiny_model):
    agreement = {"LICENSE.txt": b"the agreement", "USE_POLICY.md": b"the policy"}
    hub.models[BASE] = model_repo(tiny_model, "llama2")
    study(name="run", corpus="sample", models=(BASE,), modes=("qlora",))
    status, _, error = secmt("publish", "adapter", "run", "--repo", REPO)
    assert status == 1 and "LICENSE.txt must go with this adapter" in error
    assert REPO not in hub.models

    hub.models[presets()["llama2"].repo] = Repo(dict(agreement), gated=True)
    card = publish()
    files = hub.models[REPO].files
    assert agreement.items() <= files.items()
    assert files["Notice"].startswith(b"Llama 2 is licensed under the LLAMA 2 Community License, Copyright")
    assert card.data.license == "llama2"
    assert "model-written text" in card.text


def test_a_local_llama_2_is_known_by_its_agreement(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "copy")
    (folder / "LICENSE.txt").write_text("LLAMA 2 COMMUNITY LICENSE AGREEMENT")
    (folder / "USE_POLICY.md").write_text("the policy")
    study(name="run", corpus="sample", models=(str(folder),), modes=("qlora",))
    assert "Notice" in adapter.files(Publish(kind="adapter", name="run", repo=REPO), ignore)


def test_a_shared_adapter_is_published_with_this_runs_decoding(run, hub, publish, small_corpus):
    overrides = SMALL["overrides"] | {"decoding.new_tokens": "7"}
    other = study(
        name="other", corpus=str(small_corpus), models=(BASE,), modes=("qlora",), overrides=overrides
    )
    assert other.manifest().jobs[0].adapter in {job.adapter for job in run.manifest().jobs}
    assert "budget = 7 " in publish(run="other").text
    assert json.loads(hub.models[REPO].files["secmt.json"])["protocol"]["decoding"]["new_tokens"] == 7


def test_no_matching_or_whole_adapter(run, hub, secmt):
    status, _, error = secmt("publish", "adapter", "run", "--repo", REPO, "--mode", "zero-shot")
    assert status == 2 and f"thesis {BASE} qlora" in error

    for job in run.manifest().jobs:
        if job.adapter:
            for folder in (job.adapter_folder, run.adapter_folder(job.adapter)):
                (folder / WEIGHTS).write_bytes(b"cut short")
    status, _, error = secmt("publish", "adapter", "run", "--repo", REPO)
    assert status == 1 and "damaged" in error
    assert REPO not in hub.models
