"""llama.cpp's server, given secmt's prompts as token ids and held to the same output lengths."""

import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from urllib.request import ProxyHandler, build_opener

TOKENS_A_SLOT = 1024


def time_llama_cpp(program, file, slots, requests):
    """Seconds, once the model is loaded and warm. The longest outputs go first, which suits it best."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "--model": file,
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": len(os.sched_getaffinity(0)),
        "--parallel": slots,
        "--ctx-size": slots * TOKENS_A_SLOT,
    }
    command = [program, *(str(word) for setting in settings.items() for word in setting)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_until_ready(server, port)
            longest_first = sorted(requests, key=lambda request: -request[1])
            started = time.perf_counter()
            with ThreadPoolExecutor(slots) as clients:
                list(clients.map(partial(_complete, port), longest_first))
            return time.perf_counter() - started
        finally:
            server.terminate()


def _wait_until_ready(server, port):
    while server.poll() is None:
        with suppress(OSError):
            return _complete(port, ([5, 6, 7], 2))
        time.sleep(0.2)
    raise RuntimeError(f"llama-server ended with status {server.returncode}")


def _complete(port, request):
    prompt, new_tokens = request
    body = {"prompt": prompt, "n_predict": new_tokens, "ignore_eos": True, "temperature": 0, "top_k": 1}
    direct = build_opener(ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/completion", json.dumps(body).encode()) as reply:
        assert json.load(reply)["tokens_predicted"] == new_tokens
