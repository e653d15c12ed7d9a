"""Hold `--metric comet` to the `comet-score` command, with the real package and a small random checkpoint.

    python -m tests.report.comet_check SOURCE REFERENCE PAIR OUTPUTS...

It needs the network, for the packages and for XLM-R's tokeniser. The scores say nothing about quality.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from secmt.events import ignore
from secmt.scoring.added.comet import _installed_packages
from secmt.scoring.results import read_results

HIDE_OURS = """
import sys
sys.modules.update(dict.fromkeys(("accelerate", "bitsandbytes", "kernels", "peft", "torchao", "torchvision")))
"""
MAKE_CHECKPOINT = """
import pathlib, torch, transformers, yaml
from comet.models import RegressionMetric

torch.manual_seed(0)
folder = pathlib.Path(sys.argv[1])
tokenizer = transformers.AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
tokenizer.save_pretrained(folder / "encoder")
sizes = dict(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
config = transformers.XLMRobertaConfig(vocab_size=len(tokenizer), max_position_embeddings=514, **sizes)
transformers.XLMRobertaModel(config).save_pretrained(folder / "encoder")
model = RegressionMetric(pretrained_model=str(folder / "encoder"), hidden_sizes=[16])
for weights in model.estimator.parameters():
    weights.data *= 5
(folder / "checkpoints").mkdir()
settings = dict(model.hparams)
saved = {"state_dict": model.state_dict(), "hyper_parameters": settings, "pytorch-lightning_version": "1.8.2"}
torch.save(saved, folder / "checkpoints" / "model.ckpt")
(folder / "hparams.yaml").write_text(yaml.dump(settings))
"""


def with_comet(code, *arguments):
    environment = os.environ | {"PYTHONPATH": str(_installed_packages(ignore))}
    command = [sys.executable, "-c", HIDE_OURS + code, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def main(source, reference, pair, *outputs):
    with tempfile.TemporaryDirectory() as scratch:
        model, os.environ["SECMT_ARTIFACTS"] = Path(scratch, "model"), scratch
        with_comet(MAKE_CHECKPOINT, model)
        options = ["--source", source, "--reference", reference, "--pair", pair, "--name", "check"]
        options += [f"--outputs={place}={path}" for place, path in enumerate(outputs)]
        subprocess.run(
            [sys.executable, "-m", "secmt_app", "score", *options, f"--metric=comet={model}"], check=True
        )
        options = ["-s", source, "-r", reference, "-t", *outputs, "--gpus", 0, "--only_system", "--quiet"]
        # The command rounds the weights to 16 bits, which the library and secmt do not.
        code = "import torch; torch.nn.Module.half = lambda model: model\n"
        code += "from comet.cli.score import score_command; score_command()"
        printed = with_comet(code, *options, "--model", model / "checkpoints/model.ckpt")
        scores = [s for s in read_results("check").scores if (s.metric, s.pair) == ("comet", "all")]
        for score, theirs in zip(scores, re.findall(r"score: (\S+)", printed), strict=True):
            print(f"{outputs[int(score.system.model)]}: secmt {score.score:.4f}, comet-score {theirs}")


if __name__ == "__main__":
    main(*sys.argv[1:])
