"""`predict.py CHECKPOINT SAMPLES SCORES`, run with COMET's packages on the path. It prints its progress."""

import json
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

SAMPLES_AT_ONCE = 256

# transformers would import these of secmt's, which are made for a later one.
NOT_FOR_COMET = ("accelerate", "bitsandbytes", "kernels", "peft", "torchao", "torchvision")


def main(checkpoint: str, samples_file: str, scores_file: str) -> None:
    sys.modules.update(dict.fromkeys(NOT_FOR_COMET))  # type: ignore[arg-type]
    samples = json.loads(Path(samples_file).read_bytes())
    # Batches of one length need no padding, and COMET encodes a batch's repeated sources once.
    order = sorted(range(len(samples)), key=lambda index: (len(samples[index]["src"]), samples[index]["src"]))
    scores, progress = [0.0] * len(samples), sys.stdout
    with redirect_stdout(sys.stderr):
        model = import_module("comet").load_from_checkpoint(checkpoint)
        gpus = min(1, import_module("torch").cuda.device_count())
        for start in range(0, len(order), SAMPLES_AT_ONCE):
            part = order[start : start + SAMPLES_AT_ONCE]
            found = model.predict(
                [samples[index] for index in part], gpus=gpus, num_workers=0, progress_bar=False
            )
            for index, score in zip(part, found.scores, strict=True):
                scores[index] = score
            print(start + len(part), file=progress, flush=True)
    Path(scores_file).write_text(json.dumps(scores))


if __name__ == "__main__":
    main(*sys.argv[1:])
