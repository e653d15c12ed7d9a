"""Time `secmt report` on the thesis's whole grid, and how soon its page opens.

    python -m tests.benchmarks.report_speed [--corpus security] [--keep FOLDER]

The outputs are made up: the corpus's references with words replaced, dropped and moved. Under the thesis
protocol they ramble on to about its 60 tokens, and one output in 50 under either is stuck in a loop.
"""

import argparse
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec import structs
from playwright.sync_api import sync_playwright

from secmt.common.languages import Pair
from secmt.corpus.catalog import load_corpus
from secmt.pipeline.checks import Checker
from secmt.units import Unit
from tests.report.made_up import full_grid, made_up_run


def build(folder, corpus):
    rng, segments = random.Random(0), corpus.train

    def roughen(row):
        words = row.translation.split()
        if rng.random() < 0.02:
            words = words[:4] * len(words)
        elif row.protocol == "thesis":
            words = [*words, *rng.choice(segments).texts[row.pair[-2:]].split(), *row.source.split()][:40]
        else:
            return row
        return structs.replace(row, translation=" ".join(words), stop="length")

    def checked(row):
        """A run records its faults, so the report need not look for them."""
        row = roughen(row)
        return structs.replace(
            row, faults=Checker(Pair.parse(row.pair)).faults(Unit(row.source), row.translation)
        )

    return made_up_run(folder, full_grid(), corpus=corpus, pairs=(), edit=checked)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--corpus", default="security")
    parser.add_argument("--keep", type=Path, help="leave the run in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = build((options.keep or Path(scratch)).absolute(), load_corpus(options.corpus))
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "secmt_app", "report", run.folder], check=True, stdout=subprocess.DEVNULL
        )
        seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{len(run.translations()):,} translations: {seconds:.1f} s, "
            f"{used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MiB"
        )
        if chromium := shutil.which("chromium"):
            with sync_playwright() as playwright:
                page, path = (
                    playwright.chromium.launch(executable_path=chromium).new_page(),
                    run.folder / "report.html",
                )
                page.goto(path.as_uri())
                loaded = page.evaluate("performance.getEntriesByType('navigation')[0].domComplete")
                print(f"report.html: {path.stat().st_size / 2**20:.1f} MiB, loaded in {loaded:.0f} ms")


if __name__ == "__main__":
    main()
