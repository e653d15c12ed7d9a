import json
import os
import socket
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Lock, Thread

import pytest

from secmt.records.runs import Run
from tests import tiny
from tests.study.command import read_until


class StandIn(ThreadingHTTPServer):
    """`faults` are used up one a request: a status, "hang", or None for a good answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.faults, self.requests, self.keys = [], [], set()
        self.busy = self.most_busy = 0
        self.lock, self.stopped = Lock(), Event()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, asked = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            fault = server.faults.pop(0) if server.faults else None
            server.requests.append(asked)
            server.keys |= {self.headers["Authorization"], *self.headers.get_all("OpenAI-Organization", ())}
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        server.stopped.wait(30) if fault == "hang" else time.sleep(0.02)
        with server.lock:
            server.busy -= 1
        if fault == "hang":
            return
        said = "Hola.\nMore"
        choice = {
            "index": 0,
            "finish_reason": "length",
            "text": said,
            "message": {"role": "assistant", "content": said},
        }
        complaint = (
            "maximum context length" if fault == 400 else f"no luck with {self.headers['Authorization']}"
        )
        body = json.dumps({"error": {"message": complaint}} if fault else {"choices": [choice]}).encode()
        self.send_response(fault or 200)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            "retry-after-ms": 1,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with StandIn() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.stopped.set()
        server.shutdown()


@pytest.fixture
def served(study, server):
    return lambda **options: study(**{"endpoint": server.url, "models": ("big",)} | options)


def test_429s_500s_and_a_hang_are_retried(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_TIMEOUT", "2")
    server.faults = [429, 500, "hang"]
    rows = served().translations()
    assert [(row.translation, row.stop) for row in rows] == [("Hola.", "translation-ended")] * 3
    assert {(asked["model"], asked["temperature"]) for asked in server.requests} == {("big", 0)}


def test_a_server_that_keeps_failing_loses_nothing(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_CONCURRENCY", "1")
    server.faults = [None, None] + [500] * 5
    assert "answered 500" in served().failures[0].message
    assert served().generated == 1


def test_a_server_that_never_answers(served, server, monkeypatch):
    monkeypatch.setenv("SECMT_ENDPOINT_TIMEOUT", "0.1")
    server.faults = ["hang"] * 6
    failures = served(modes=("zero-shot", "one-shot")).failures
    assert ["did not answer in time" in failure.message for failure in failures] == [True, True]
    assert len(server.requests) == 5, "the second job tried again"


def test_a_finished_run_is_asked_afresh_since_the_servers_weights_may_have_changed(served):
    assert [served().generated, served().generated] == [3, 3]
    assert Run.named("run.1").translations()


def test_fields_outside_the_api_are_dropped_if_the_server_refuses_them(served, server):
    server.faults = [422]
    assert served().generated == 3
    assert ["chat_template_kwargs" in asked for asked in server.requests] == [True, False, False, False]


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
    server.faults = [401]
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
    server.faults = [400]
    assert [row.stop for row in served(limit=1).translations()] == ["too-long"]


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
