"""`secmt serve` with a stand-in model that answers at once: its own share of a request, and a soak.

    python -m tests.benchmarks.serve --units 200000 --requests 10000

Everything runs on loopback. The engine's share is timed by `tests.benchmarks.speed`.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import median, quantiles
from threading import local
from unittest.mock import patch

import psutil

import secmt
from secmt.backends.base import Output
from secmt.records.manifest import ModelRecord
from tests import tiny

CALLERS = 32
TRANSLITERATION = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопкрстуввксыз"[:26])


def pseudo_russian(text):
    return text.lower().translate(TRANSLITERATION).capitalize()


class InstantBackend:
    record = ModelRecord(source="instant", kind="endpoint", revision="")

    def __init__(self, *arguments, **options):
        pass

    def load(self):
        pass

    def generate(self, queries, protocol, adapter):
        for index, query in enumerate(queries):
            yield index, Output(pseudo_russian(query.source), "eos", 1, 1, "instant")


def sentences(count, seed):
    words = sorted({word for row in tiny.sample_rows() for word in re.findall("[a-z]+", row["en"])})
    chance, weights = Random(seed), [1 / rank for rank in range(1, len(words) + 1)]
    Random(0).shuffle(words)
    return [
        " ".join(chance.choices(words, weights, k=chance.randint(8, 24))).capitalize() + "."
        for _ in range(count)
    ]


class Client:
    """A connection for each thread, kept open as translators' tools do."""

    def __init__(self, url):
        self._address, self._own = url.removeprefix("http://"), local()

    def post(self, body):
        connection = self._own.__dict__.setdefault("connection", HTTPConnection(self._address, timeout=60))
        connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        return reply.status, json.load(reply)

    def translate(self, text):
        return self.post(json.dumps({"q": text, "source": "en", "target": "ru"}))


def own_share(client, units):
    times = []
    for text in sentences(500, seed=1):
        started = time.perf_counter()
        assert client.translate(text)[1]["draft"] == pseudo_russian(text)
        times.append(1000 * (time.perf_counter() - started))
    slowest = quantiles(times, n=20)[-1]
    print(f"One caller, {units:,} units: median {median(times):.1f} ms, 95th percentile {slowest:.1f} ms")


def soak(client, server, requests):
    def call(numbered):
        number, text = numbered
        if number == requests // 5:
            server.children()[0].kill()
        if number % 20 == 7:
            return f"bad request, {client.post(b'{not JSON')[0]}"
        for _ in range(600):
            status, body = client.translate(text)
            if status != 503:
                return (
                    "right"
                    if (status, body.get("draft")) == (200, pseudo_russian(text))
                    else f"WRONG, {status}"
                )
            time.sleep(0.1)
        return "WRONG, no worker"

    numbered, fifth = list(enumerate(sentences(requests, seed=2))), requests // 5
    with ThreadPoolExecutor(CALLERS) as callers:
        for start in range(0, requests, fifth):
            started = time.perf_counter()
            outcomes = Counter(callers.map(call, numbered[start : start + fifth]))
            sizes = " + ".join(
                f"{each.memory_info().rss / 2**20:.0f}" for each in (server, *server.children())
            )
            print(
                f"To {start + fifth:,}: {dict(outcomes)}, {time.perf_counter() - started:.1f} s, {sizes} MiB"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=200_000)
    parser.add_argument("--requests", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SECMT_ARTIFACTS"] = folder
        rows = [{"en": text, "ru": pseudo_russian(text)} for text in sentences(options.units, seed=0)]
        secmt.import_corpus([tiny.write_corpus(Path(folder, "memory.jsonl"), rows)], "large")
        arguments = ["serve", "--model", "instant", "--corpus", "large", "--pair", "en-ru", "--port", "0"]
        server = psutil.Popen([sys.executable, "-m", __spec__.name, *arguments], stdout=-1, text=True)
        try:
            client = Client(server.stdout.readline().strip())
            own_share(client, options.units)
            soak(client, server, options.requests)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        from secmt_app import cli

        with patch("secmt.worker.client.COMMAND", [sys.executable, "-m", __spec__.name, "work"]):
            cli.main()
    elif sys.argv[1:2] == ["work"]:
        from secmt.worker import server

        with patch("secmt.services.translate.loaded_model.open_backend", InstantBackend):
            server.main()
    else:
        main()
