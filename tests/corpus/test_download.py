"""Downloads from a mirror on loopback, sound and faulty."""

import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from secmt.corpus.catalog import load_corpus
from secmt.corpus.upstream import download
from secmt.corpus.upstream.manifest import listed_files, recipes
from secmt_app.cli import main

FAULTY = "src/man/po/ru.po"


@pytest.fixture
def server(upstream, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested.append(self.path)
            if server.limits and self.path.endswith(FAULTY):
                self.send_response(429)
                self.send_header("Retry-After", server.limits.pop(0))
                self.end_headers()
                return
            content = (upstream / self.path.lstrip("/")).read_bytes()
            fault = server.fault if self.path.endswith(FAULTY) else None
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if fault in ("stall", "cut"):
                self.wfile.write(content[: len(content) // 2])
                server.halfway.set()
                server.ended.wait(30 if fault == "stall" else 0)
            elif fault != "missing":
                self.wfile.write(content[::-1] if fault == "altered" else content)

        def log_message(self, *arguments):
            pass

    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 32)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.fault, server.requested, server.limits = None, [], []
    server.halfway, server.ended = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("SECMT_UPSTREAM", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.ended.set()
    server.shutdown()
    server.server_close()


def test_a_download_reports_its_progress_and_happens_once(server):
    events = []
    assert load_corpus("security", events.append).hash() == recipes().corpora["security"].hash
    done = [event.done for event in events]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, events[0].total)
    load_corpus("security-full")
    assert len(server.requested) == len(set(server.requested)) == 167


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("altered", "sha256"), ("missing", "404"), ("cut", "broke off"), ("stall", "no answer in 2 s")],
)
def test_a_failed_download_names_the_file_the_cause_and_the_way_out(
    server, fault, cause, monkeypatch, capsys
):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 2)
    monkeypatch.setattr(download, "RETRIES", 0)
    server.fault = fault
    assert main(["corpus", "build", "security"]) == 1
    message = capsys.readouterr().err
    assert all(part in message for part in (FAULTY, cause, "`--corpus sample` needs no network")), message
    server.fault = None
    assert main(["corpus", "build", "security"]) == 0


def test_a_429_is_waited_out_for_as_long_as_it_asks(server, monkeypatch, capsys):
    waits = []
    monkeypatch.setattr(download.time, "sleep", waits.append)
    server.limits = ["45", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"]
    assert main(["corpus", "build", "security"]) == 0
    assert waits == [45, 4, 8]
    assert "Waiting 45 s" in capsys.readouterr().err


def test_a_429_that_asks_for_an_hour_says_so_at_once(server, capsys):
    server.limits = ["3600"]
    assert main(["corpus", "build", "security"]) == 1
    assert "Try again in 60 min" in capsys.readouterr().err


def test_a_dead_server_is_named(monkeypatch, capsys):
    monkeypatch.setattr(download, "RETRIES", 0)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setenv("SECMT_UPSTREAM", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert main(["corpus", "build", "security"]) == 1
    message = capsys.readouterr().err
    assert address in message
    assert "Connection refused" in message


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_killed_download_goes_on_from_the_files_it_finished(server, cache, stop):
    server.fault = "stall"
    command = [sys.executable, "-m", "secmt_app", "corpus", "build", "security"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(server.requested) < 30 or not server.halfway.is_set():
            assert process.poll() is None
            server.ended.wait(0.01)
        getattr(process, stop)()
    cached = {path.name for path in (cache / "upstream").iterdir()}
    finished = [f"/{file.address}" for file in listed_files(recipes().publishers) if file.sha256 in cached]
    server.fault = None
    assert load_corpus("security").hash() == recipes().corpora["security"].hash
    assert {server.requested.count(address) for address in finished} == {1}
