"""Time importing each format, and finding terms.

python tests/benchmarks/formats.py [--units 200000]
"""

import argparse
import csv
import json
import os
import random
import tempfile
from itertools import islice
from pathlib import Path

from large_memory import LATIN, Vocabulary, measure, prose

TERMS, SENTENCES = 50_000, 10_000


def write_inputs(folder, units):
    import openpyxl
    import pyarrow.parquet

    draw = random.Random(0)
    vocabulary = Vocabulary(draw, LATIN)

    def texts(words):
        return [" ".join(side) for side in zip(*words, strict=True)]

    rows = [texts(words) for words in islice(prose(draw, vocabulary), units)]
    terms = [texts([*vocabulary.words(draw.randint(0, 2)), entry]) for entry in vocabulary.entries[:TERMS]]
    for name, content in (("memory.csv", rows), ("terms.csv", terms)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("en", "ru"), *content])
    records = [{"en": en, "ru": ru} for en, ru in rows]
    (folder / "memory.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), folder / "memory.parquet")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("en", "ru"), *rows]:
        sheet.append(row)
    book.save(folder / "memory.xlsx")
    po = "".join(f'msgid "{en}"\nmsgstr "{ru}"\n\n' for en, ru in [("", r"Language: ru\n"), *rows])
    (folder / "memory.po").write_text(po, encoding="utf-8")
    body = "".join(
        f"<trans-unit><source>{en}</source><target>{ru}</target></trans-unit>\n" for en, ru in rows
    )
    xliff = f'<xliff><file source-language="en" target-language="ru"><body>{body}</body></file></xliff>'
    (folder / "memory.xlf").write_text(xliff, encoding="utf-8")
    (folder / "sentences.txt").write_text("".join(f"{en}\n" for en, _ in rows[:SENTENCES]))


def step(path, units):
    from secmt.common.languages import Pair
    from secmt.prompts.glossary import read_glossary

    if path.is_dir():
        write_inputs(path, units)
    else:
        find = read_glossary(path).finder(Pair("en", "ru"))
        print(
            sum(len(find(line)) for line in path.with_name("sentences.txt").read_text().splitlines()), "terms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=200_000)
    parser.add_argument("--step", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        step(options.step, options.units)
        return
    with tempfile.TemporaryDirectory() as name:
        os.environ["SECMT_ARTIFACTS"] = name
        measure("writing the inputs", __file__, "--step", name, "--units", options.units)
        for path in sorted(Path(name).glob("memory.*")):
            measure(
                f"import {path.name}", "-m", "secmt_app", "corpus", "import", path, "--name", path.suffix[1:]
            )
        measure(f"terms, {SENTENCES:,} sentences", __file__, "--step", Path(name) / "terms.csv")


if __name__ == "__main__":
    main()
