"""COMET, by its makers' own package.

That package needs older libraries than ours. So those are installed into a folder of the cache, which only
a child process sees. The child shares our torch, which is large and already suits this machine's GPU.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from filelock import FileLock

from secmt.common.files import digest, file_digest
from secmt.corpus.upstream.manifest import cache_folder
from secmt.errors import InputError
from secmt.events import Emit, Progress
from secmt.records.results import AddedScores
from secmt.records.results.scores import usual_scale
from secmt.scoring.added.sentence_scores import SentenceScores, distinct_sentences
from secmt.scoring.outputs import Outputs
from secmt.settings import child_environment
from secmt_data import DATA

USUAL_MODEL = "Unbabel/wmt22-comet-da"
FILES = DATA / "comet"


class Comet:
    """`model` is a Hub id, or a folder with `hparams.yaml` and `checkpoints/model.ckpt`."""

    name = "comet"

    def __init__(self, model: str, emit: Emit) -> None:
        self._model, self._emit = model or USUAL_MODEL, emit
        self._packages = _installed_packages(emit)
        self._checkpoint, version = self._find_checkpoint()
        requirements = (FILES / "requirements.txt").read_text("utf-8").split()
        package = next(line for line in requirements if line.startswith("unbabel-comet"))
        self._signature = f"model:{version}|{package.replace('==', ':')}"

    def _find_checkpoint(self) -> tuple[Path, str]:
        """Its file, and a name for it that holds no path of this machine."""
        if (folder := Path(self._model).expanduser()).is_dir():
            checkpoint = folder.resolve() / "checkpoints" / "model.ckpt"
            if not (checkpoint.is_file() and (folder / "hparams.yaml").is_file()):
                hint = "A COMET model's folder holds hparams.yaml and checkpoints/model.ckpt."
                raise InputError(f"{folder} is not a COMET model.", hint)
            return checkpoint, f"{folder.resolve().name}@{file_digest(checkpoint)[:12]}"
        from secmt.models.hub import download

        folder = download(self._model, None, ["hparams.yaml", "checkpoints/model.ckpt"], self._emit)
        return folder / "checkpoints" / "model.ckpt", f"{self._model}@{folder.name[:12]}"

    def score(
        self, systems: list[Outputs], known: list[SentenceScores]
    ) -> tuple[AddedScores, list[SentenceScores]]:
        """A translation is scored once, however many systems or earlier reports have it."""
        sentences, scale = distinct_sentences(systems), usual_scale(self.name)
        values = next((table.values for table in known if table.signature == self._signature), {})
        if missing := [key for key in sentences if key not in values]:
            rows = [sentences[key] for key in missing]
            scores = self._predict([{"src": r.source, "mt": r.translation, "ref": r.reference} for r in rows])
            values = values | {key: (score, 1) for key, score in zip(missing, scores, strict=True)}
        table = SentenceScores(self.name, scale, {key: values[key] for key in sentences}, self._signature)
        return AddedScores(self.name, scales={self.name: scale}), [table]

    def _predict(self, samples: list[dict[str, str]]) -> list[float]:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+", errors="replace") as log:
            request, answer = Path(scratch, "samples.json"), Path(scratch, "scores.json")
            request.write_bytes(msgspec.json.encode(samples))
            command = [
                sys.executable,
                str(FILES / "predict.py"),
                str(self._checkpoint),
                str(request),
                str(answer),
            ]
            environment = child_environment({"PYTHONPATH": str(self._packages)})
            self._emit(Progress("Scoring with COMET", 0, len(samples), "sentences"))
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=environment, text=True
            ) as child:
                for done in child.stdout or ():
                    self._emit(Progress("Scoring with COMET", int(done), len(samples), "sentences"))
            if child.returncode:
                log.seek(0)
                message = f"COMET failed: {_last_line(log.read()) or f'exit status {child.returncode}'}"
                raise InputError(
                    message, "It needs about 4 GiB of memory, and the Hub for its encoder's tokeniser."
                )
            return msgspec.json.decode(answer.read_bytes(), type=list[float])


def _installed_packages(emit: Emit) -> Path:
    requirements = FILES / "requirements.txt"
    folder = cache_folder() / "comet" / digest(requirements.read_text("utf-8"), sys.version)[:12]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            emit(Progress("Installing COMET", 0, 1, "packages"))
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                target = Path(scratch, "packages")
                pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-cache-dir", "--no-input"]
                command = [*pip, "--target", str(target), "--requirement", str(requirements)]
                done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
                if done.returncode:
                    hint = "The first use needs pip and its package index. Check the network, then try again."
                    raise InputError(f"COMET cannot be installed: {_last_line(done.stderr)}", hint)
                target.rename(folder)
            emit(Progress("Installing COMET", 1, 1, "packages"))
    return folder


def _last_line(output: str) -> str:
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith("[notice]")]
    return lines[-1].strip() if lines else ""
