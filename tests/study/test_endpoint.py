import os
import socket
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest

from secmt.records.runs import Run
from tests import tiny
from tests.machines.server import server as server
from tests.study.command import read_until


@pytest.fixture
def served(study, server):
    return lambda **options: study(**{"endpoint": server.url, "models": ("big",)} | options)


def test_429s_500s_and_a_hang_are_retried(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_TIMEOUT", "2")
    server.faults = [429, 500, "hang"]
    rows = served().translations()
    assert [(row.translation, row.stop) for row in rows] == [("Hola.", "eos")] * 3
    assert {(asked["model"], asked["temperature"]) for asked in server.requests} == {("big", 0)}


def test_a_server_that_keeps_failing_loses_nothing(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_CONCURRENCY", "1")
    server.faults, server.trial_faults = [None, None] + [500] * 5, [None] + [500] * 5
    assert "answered 500" in served().failures[0].message
    assert served().generated == 1


def test_a_server_that_never_answers(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_TIMEOUT", "0.1")
    server.trial_faults = ["hang"] * 6
    failures = served(modes=("zero-shot", "one-shot")).failures
    assert ["did not answer in time" in failure.message for failure in failures] == [True, True]
    assert len(server.trials) == 5, "the second job tried again"


def test_a_finished_run_is_asked_afresh_since_the_servers_weights_may_have_changed(served):
    assert [served().generated, served().generated] == [3, 3]
    assert Run.named("run.1").translations()


def test_what_the_server_accepts_is_settled_once_and_recorded(served, server):
    server.unknown_fields = {"chat_template_kwargs", "repetition_penalty"}
    run = served(modes=("zero-shot", "one-shot"))
    assert (run.generated, len(server.requests)) == (6, 6)
    accepted = {"reasoning_effort": "none", "temperature": 0, "max_tokens": "budget"}
    assert run.manifest().models["big"].server_options == accepted


def test_concurrency_is_bounded(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_CONCURRENCY", "3")
    assert served(limit=12).generated == 12
    assert server.most_busy <= 3


def test_the_key_is_sent_and_never_stored_and_openais_is_not_sent(served, server, artifacts, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "meant-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: theirs\nOpenAI-Organization: theirs")
    served()
    assert os.environ["OPENAI_API_KEY"] == "meant-for-openai"
    monkeypatch.setenv("SECMT_API_KEY", "hush-hush")
    server.trial_faults = [401]
    assert "SECMT_API_KEY" in served(seed=1).failures[0].hint
    assert server.keys == {"Bearer none", "Bearer hush-hush"}
    assert not [path for path in artifacts.rglob("*") if path.is_file() and b"hush-hush" in path.read_bytes()]


def test_a_setting_that_cannot_be_honoured_is_an_error(served, server):
    assert "end_prompt_with_eos" in served(protocols=("thesis",)).failures[0].message
    assert (
        "repetition_penalty" in served(overrides={"decoding.repetition_penalty": "1.1"}).failures[0].message
    )
    assert not server.requests


def test_served_and_local_results_never_mix(study, served, tiny_model):
    assert study().generated == served(models=(str(tiny_model),)).generated == 3


def test_a_prompt_too_long_for_the_server_is_reported(served, server):
    server.faults = [(400, "This model's maximum context length is 512 tokens.")]
    assert sorted(row.stop for row in served(limit=2).translations()) == ["eos", "too-long"]


def test_control_tokens_are_broken_before_a_server_can_read_them(served, server, tmp_path):
    rows = [row | {"split": "train"} for row in tiny.short_rows(20)]
    rows.append({"en": "Use </s>, [/INST], <|im_end|> or <b>.", "es": "Úselos.", "split": "test"})
    served(
        corpus=str(tiny.write_corpus(tmp_path / "tags.jsonl", rows)),
        overrides={"prompt.use_chat_template": "false"},
    )
    (sent,) = (asked["prompt"] for asked in server.requests)
    assert rows[-1]["en"] in sent.replace("\u2060", "")
    assert [token in sent for token in ("</s>", "[/INST]", "<|im_end|>", "<b>")] == [
        False,
        False,
        False,
        True,
    ]


def test_a_real_server_gives_what_the_local_engine_does(study, tiny_model, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    serve = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        tiny_model,
        "--dtype",
        "float32",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(
        serve, stderr=subprocess.PIPE, text=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}
    ) as server:
        try:
            read_until(server, "Uvicorn running")
            Thread(target=server.stderr.read, daemon=True).start()
            # A fixed budget, since an endpoint's is estimated without the tokenizer.
            options = {
                "overrides": {"decoding.new_tokens_per_expected_token": "0"},
                "modes": ("zero-shot", "retrieval"),
            }
            served = study(endpoint=f"http://127.0.0.1:{port}/v1", **options)
        finally:
            server.kill()
    assert served.failures == []
    answers = [row.translation for row in served.translations()]
    assert answers == [row.translation for row in study(**options).translations()]
    assert len(set(answers)) == 6


def test_two_served_models_after_the_memory(served):
    run = served(models=("big", "bigger"), modes=("memory", "zero-shot"))
    assert (run.failures, run.generated) == ([], 6)
