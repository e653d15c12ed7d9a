"""An OpenAI-compatible server on loopback, with the habits of the real ones."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread

import pytest


class StandIn(ThreadingHTTPServer):
    """`faults` are used up one a request, and `trial_faults` one a trial of the fields.

    Each is a status, a (status, message), "hang", fields of the answer's choice, or None for a good answer.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.faults, self.trial_faults, self.requests, self.trials, self.keys = [], [], [], [], set()
        self.unknown_fields, self.efforts = set(), {"none", "low"}
        self.thought_tokens = lambda asked: 0
        self.answer = lambda prompt: "Hola."
        self.busy = self.most_busy = 0
        self.lock, self.stopped = Lock(), Event()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, asked = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = asked.get("prompt") or asked["messages"][-1]["content"]
        is_trial = "Good morning." in prompt
        with server.lock:
            faults = server.trial_faults if is_trial else server.faults
            fault = faults.pop(0) if faults else None
            (server.trials if is_trial else server.requests).append(asked)
            server.keys |= {self.headers["Authorization"], *self.headers.get_all("OpenAI-Organization", ())}
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        server.stopped.wait(30) if fault == "hang" else time.sleep(0.01)
        with server.lock:
            server.busy -= 1
        if server.unknown_fields & asked.keys() or asked.get("reasoning_effort", "low") not in server.efforts:
            fault = 400, "Bad request."
        if isinstance(fault, int):
            fault = fault, f"no luck with {self.headers['Authorization']}"
        if isinstance(fault, tuple):
            self.reply(fault[0], {"error": {"message": fault[1]}})
        elif fault != "hang":
            self.reply(200, {"choices": [self.choice(asked, prompt) | (fault or {})]})

    def choice(self, asked, prompt):
        thought = self.server.thought_tokens(asked)
        cut_off = thought >= asked.get("max_tokens", asked.get("max_completion_tokens", 10**6))
        text = "" if cut_off else self.server.answer(prompt)
        message = {"content": text, "reasoning": "Hm." * thought}
        return {"finish_reason": "length" if cut_off else "stop", "text": text, "message": message}

    def reply(self, status, content):
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("retry-after-ms", "1")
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
