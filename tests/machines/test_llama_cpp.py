"""The recipe in docs/scaling.md, against the real thing. It takes a minute, and runs only where asked."""

import os
import re
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pytest

from secmt.models.locate import locate

SOURCE, SERVER = os.environ.get("LLAMA_CPP_SOURCE"), os.environ.get("LLAMA_CPP_SERVER")


def convert(script, *arguments):
    subprocess.run([sys.executable, Path(SOURCE, script), *arguments, "--outtype", "f32"], check=True)


def listening_at(server):
    for line in server.stdout:
        if address := re.search(r"listening on (http://127\.0\.0\.1:\d+)", line):
            Thread(target=server.stdout.read, daemon=True).start()
            return f"{address[1]}/v1"
    raise AssertionError("llama-server ended")


@pytest.mark.skipif(not (SOURCE and SERVER), reason="needs LLAMA_CPP_SOURCE and LLAMA_CPP_SERVER")
def test_an_adapter_served_as_gguf_translates_as_it_did_in_the_run(study, tmp_path):
    # A fixed budget, since an endpoint's is estimated without the tokenizer.
    overrides = {"decoding.new_tokens": "24", "decoding.new_tokens_per_expected_token": "0"}
    overrides |= {"training.learning_rate": "1e-3", "training.batch_size": "4"}
    small = {"models": ("smol",), "limit": 6, "overrides": overrides}
    run = study(**small, modes=("zero-shot", "qlora"), steps=8, dtype="float32")
    base, adapter = locate("smol").folder, run.manifest().jobs[-1].adapter_folder
    convert("convert_hf_to_gguf.py", base, "--outfile", tmp_path / "base.gguf")
    convert("convert_lora_to_gguf.py", adapter, "--base", base, "--outfile", tmp_path / "adapter.gguf")

    command = [SERVER, "-m", "base.gguf", "--lora", "adapter.gguf", "--host", "127.0.0.1", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "--threads", "1"], cwd=tmp_path, **pipes) as server:
        try:
            served = study(**small, modes=("zero-shot",), endpoint=listening_at(server), name="served")
        finally:
            server.kill()
    untuned, tuned = (
        [row.translation for row in run.translations() if row.mode == mode] for mode in ("zero-shot", "qlora")
    )
    assert [row.translation for row in served.translations()] == tuned != untuned
