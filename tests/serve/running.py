"""`secmt serve` in a process of its own, on a port that the system chose."""

import json
import urllib.request
from contextlib import contextmanager
from urllib.error import HTTPError

import psutil

from tests.study.command import start


class Served:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().strip()
        assert self.url, process.stderr.read()

    @property
    def worker(self):
        return psutil.Process(self.process.pid).children()[0]

    def ask(self, path, body=None, headers=(), timeout=60):
        """The status and the JSON. A dict goes as JSON, and bytes as a form."""
        headers = dict(headers)
        if isinstance(body, dict):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"} | headers
        try:
            with urllib.request.urlopen(
                urllib.request.Request(self.url + path, body, headers), timeout=timeout
            ) as reply:
                return reply.status, json.load(reply)
        except HTTPError as refusal:
            return refusal.code, json.load(refusal)

    def translate(self, q, **fields):
        return self.ask("/translate", {"q": q, "source": "en", "target": "es"} | fields)


@contextmanager
def serving(*options, **environment):
    with start("serve", "--port", 0, *options, environment=environment) as process:
        try:
            served = Served(process)
            yield served
        finally:
            process.terminate()
            log = "".join(process.communicate(timeout=30))
    served.log = log
    assert (process.returncode, "Traceback" in log) == (0, False), log
