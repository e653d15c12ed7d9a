import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
from libretranslatepy import LibreTranslateAPI

import secmt
from secmt.common.languages import Pair
from secmt_app.cli import main
from secmt_app.server.api import MOST_WAITING
from secmt_app.server.languages import find_direction
from tests import tiny
from tests.machines.server import server  # noqa: F401
from tests.serve.running import serving

KNOWN = tiny.short_rows(1)[0]


@pytest.fixture
def model(server):  # noqa: F811
    """It turns "key" into "clave", and loses any %d, masked or not."""

    def answer(prompt):
        source = re.search(r":\n(.*)\n\n### ", prompt, re.DOTALL)[1]
        return source.replace("key", "clave").replace("Key", "Clave").replace("%d", "").replace("{1}", "")

    server.answer = answer
    server.options = ["--endpoint", server.url, "--model", "mock"]
    return server


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_clients_get_translations_corrections_and_clear_errors(model, small_corpus, tmp_path, artifacts):
    secmt.import_corpus([small_corpus], "mine")
    with serving(*model.options, "--corpus", "mine", "--mode", "zero-shot") as served:
        client = LibreTranslateAPI(served.url)
        assert client.languages()[0] == {"code": "en", "name": "English", "targets": ["ru", "es"]}
        assert client.translate("Secret key", "en", "es") == "Secret clave"
        assert client.translate(KNOWN["ru"], "auto", "es") == KNOWN["es"]
        assert client.detect("Esta es la contraseña del usuario.")[0]["language"] == "es"
        assert (
            served.ask("/translate", f"source=ru&target=es&q={KNOWN['ru']}".encode())[1]["draft"]
            == KNOWN["es"]
        )

        _, many = served.translate([KNOWN["en"], "", "Key %d"], source="en-GB", api_key="")
        assert many["translatedText"] == [KNOWN["es"], "", "Clave %d"]
        assert (many["fromMemory"][0], many["review"][:2], "pieces" in many["review"][2]) == (
            True,
            ["", ""],
            True,
        )
        _, page = served.translate('<p>A <a href="/key">key</a></p><pre>key</pre>', format="html")
        assert page["translatedText"] == '<p>A <a href="/key">clave</a></p><pre>key</pre>'

        (tmp_path / "fix.csv").write_text("en,es\nSecret key,Clave secreta\n")
        secmt.add_to_corpus("mine", [tmp_path / "fix.csv"])
        assert client.translate("Secret key", "en", "es") == "Clave secreta"

        refusals = [
            served.translate("Private key", target="de"),
            served.translate(3.5),
            served.translate("Private key", format="pdf"),
            served.translate("Private key " * 2000),
            served.ask("/translate", b"{", {"Content-Type": "application/json"}),
            served.ask("/translate", b'{"q": "\\ud800"}', {"Content-Type": "application/json"}),
            served.ask("/translate", b"q=" + b"x" * 270_000),
            served.ask("/translate", {"q": "Private key"}, {"Origin": "https://example.org"}),
            served.ask("/languages", None, {"Host": "example.org"}),
        ]
        assert [status for status, _ in refusals] == [400] * 6 + [413, 403, 403]
        assert all(body["error"] for _, body in refusals)
        served.translate("Private key")
    stored = b"".join(path.read_bytes() for path in artifacts.rglob("*") if path.is_file())
    assert "Private" not in served.log and b"Private" not in stored


def test_a_key_a_full_queue_a_caller_who_leaves_and_a_dead_worker(model):
    with serving(*model.options, "--pair", "en-es", SECMT_SERVE_KEY="sesame") as served:
        assert [
            served.translate("Key", **key)[0] for key in ({}, {"api_key": "x"}, {"api_key": "sesame"})
        ] == [403, 403, 200]

        def leave(seconds):
            with suppress(TimeoutError):
                served.ask(
                    "/translate",
                    {"q": "Slow key", "source": "en", "target": "es", "api_key": "sesame"},
                    timeout=seconds,
                )

        def status():
            return served.translate("", api_key="sesame")[0]

        answer, go_on = model.answer, Event()
        model.answer = lambda prompt: go_on.wait(60) and answer(prompt)
        with ThreadPoolExecutor(MOST_WAITING + 8) as callers:
            callers.map(leave, [3] * (MOST_WAITING + 8))
            until(lambda: len(model.requests) > 30)
            until(lambda: status() == 429)
        go_on.set()
        until(lambda: status() == 200)

        served.worker.kill()
        until(lambda: served.ask("/health")[0] == 503)
        until(lambda: served.ask("/health")[0] == 200)
        with ThreadPoolExecutor(16) as callers:
            replies = list(callers.map(lambda n: served.translate(f"Key {n}", api_key="sesame"), range(100)))
        assert [body["translatedText"] for _, body in replies] == [f"Clave {n}" for n in range(100)]


def test_any_address_but_loopback_needs_a_key(capsys, monkeypatch):
    monkeypatch.delenv("SECMT_SERVE_KEY", raising=False)
    assert main(["serve", "--model", "smol", "--pair", "en-es", "--host", "0.0.0.0"]) == 2
    assert "SECMT_SERVE_KEY" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("pt", "pt_BR"),
        ("pb", "pt_BR"),
        ("pt-PT", None),
        ("de-DE", "de"),
        ("de-CH", None),
        ("zh-Hans", "zh"),
        ("zh", "zh"),
        ("zt", "zh_TW"),
        ("zh-Hant", "zh_TW"),
        ("", None),
    ],
)
def test_a_target_is_served_only_in_the_region_that_it_names(asked, served):
    pairs = [Pair("en", target) for target in ("pt_BR", "de", "zh", "zh_TW")]
    assert find_direction("en-US", asked, pairs) == (served and Pair("en", served))
