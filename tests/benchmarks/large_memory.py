"""Time a large translation memory: `secmt corpus import` of a TMX file, then finding examples in it.

    python tests/benchmarks/large_memory.py [--units 200000] [--shape prose|templated|unspaced|paragraphs]

Each step runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUERIES = 1000
LATIN = "eeeeeeetttttaaaaaoooooiiiinnnnssssrrrhhhllddccuummfpgwybvk"
CYRILLIC = "ооооооеееееаааааиииинннннттттсссррввллккммддппууяыьгзбчйхж"
HAN = [chr(0x4E00 + index) for index in range(2500)]


class Vocabulary:
    """Zipf-distributed words, the commonest shortest, each with a translation."""

    def __init__(self, draw, letters, size=50_000):
        self.draw = draw
        lengths = [min(2 + rank // 15, draw.randint(4, 12)) for rank in range(size)]
        self.entries = [
            (
                "".join(draw.choices(letters, k=2 if letters is HAN else n)),
                "".join(draw.choices(CYRILLIC, k=n + 1)),
            )
            for n in lengths
        ]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, size + 1)))

    def words(self, count):
        return self.draw.choices(self.entries, cum_weights=self.weights, k=count)


def prose(draw, vocabulary):
    """Sentences of about 16 words; three in ten are an earlier one with a word changed or, seldom, not."""
    earlier = []
    while True:
        if earlier and draw.random() < 0.3:
            words = list(draw.choice(earlier))
            if draw.random() < 0.9:
                words[draw.randrange(len(words))] = vocabulary.words(1)[0]
        else:
            words = vocabulary.words(min(60, 2 + int(draw.lognormvariate(2.5, 0.6))))
        earlier.append(words)
        yield words


def templated(draw, vocabulary):
    """Twenty messages that differ only in a name and a number: families of 10,000 near-duplicates."""
    templates = [vocabulary.words(draw.randint(10, 20)) for _ in range(20)]
    while True:
        template, number = draw.choice(templates), str(draw.randrange(100_000))
        yield [*template[:5], *vocabulary.words(1), *template[5:], (number, number)]


def paragraphs(draw, vocabulary):
    """As long as fifteen sentences. A memory gets a fifteenth as many, and so as much text."""
    while True:
        yield vocabulary.words(draw.randint(220, 280))


SHAPES = {"prose": prose, "templated": templated, "unspaced": prose, "paragraphs": paragraphs}


def write_inputs(folder, shape, units):
    draw = random.Random(0)
    language, letters, space = ("zh", HAN, "") if shape == "unspaced" else ("en", LATIN, " ")
    stream = SHAPES[shape](draw, Vocabulary(draw, letters))
    texts = ((space.join(w[0] for w in words) + ".", " ".join(w[1] for w in words) + ".") for words in stream)
    with (folder / "memory.tmx").open("w", encoding="utf-8") as file:
        file.write(f'<tmx version="1.4"><header srclang="{language}"/><body>\n')
        for source, target in itertools.islice(texts, units // 15 if shape == "paragraphs" else units):
            file.write(f'<tu><tuv xml:lang="{language}"><seg>{source}</seg></tuv>')
            file.write(f'<tuv xml:lang="ru"><seg>{target}</seg></tuv></tu>\n')
        file.write("</body></tmx>\n")
    (folder / "queries.json").write_text(json.dumps([text for text, _ in itertools.islice(texts, QUERIES)]))


def look_up(folder):
    """One text at a time, as a server does."""
    from secmt.common.languages import Pair
    from secmt.corpus.catalog import load_corpus
    from secmt.corpus.memory import Memory
    from secmt.units import Unit

    corpus = load_corpus("large")
    memory, moments = Memory(corpus.train, Pair(*corpus.languages)), []
    for text in json.loads((folder / "queries.json").read_text()):
        memory.exact(Unit(text))
        assert len(memory.search([text], 3)[0]) == 3
        moments.append(time.process_time())
    times = sorted(1000 * (end - start) for start, end in itertools.pairwise(moments))
    median, high = times[len(times) // 2], times[len(times) * 95 // 100]
    print(f"first answer after {moments[0]:.1f} s; then {median:.1f} ms, 95th percentile {high:.1f} ms")


def measure(label, *command):
    start = time.monotonic()
    process = subprocess.Popen([sys.executable, *map(str, command)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    wall, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"== {label}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MiB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=200_000)
    parser.add_argument("--shape", choices=SHAPES, action="append")
    parser.add_argument("--search", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.search:
        look_up(options.search)
        return
    for shape in options.shape or SHAPES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            os.environ["SECMT_ARTIFACTS"] = name
            write_inputs(folder, shape, options.units)
            command = ["-m", "secmt_app", "corpus", "import", folder / "memory.tmx", "--name", "large"]
            measure(f"{shape}: import, clean and split", *command)
            measure(f"{shape}: 1,000 look-ups, building the index", __file__, "--search", folder)
            measure(f"{shape}: 1,000 look-ups, with the stored index", __file__, "--search", folder)


if __name__ == "__main__":
    main()
