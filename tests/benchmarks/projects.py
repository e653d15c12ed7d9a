"""Time translating a project through the whole pipeline, with a system that costs nothing.

    python tests/benchmarks/projects.py [--files 1000] [--units 50000] [--peer PYTHON]

The files are of every format in turn. `--peer` is a Python that has translate-toolkit, to compare the
reading, filling and writing of one large PO and one large XLIFF file.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from large_memory import LATIN, Vocabulary, measure, prose

XLIFF = (
    '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
    '<file original="a" source-language="en" datatype="plaintext"><body>\n{}</body></file></xliff>'
)
FORMATS = {
    ".md": ("{}", "{text} See [the **guide**](guide{n}.md).\n\n"),
    ".html": ("<html><body>{}</body></html>", '<p>{text} See <a href="{n}.html">the guide</a>.</p>\n'),
    ".pot": ("{}", '#: a.c:{n}\nmsgid "{text}"\nmsgstr ""\n\n'),
    ".xlf": (XLIFF, '<trans-unit id="{n}"><source>{text}</source></trans-unit>\n'),
    ".json": ('{{{}"last": ""}}', '"key{n}": "{text}",\n'),
    ".xml": ("<resources>{}</resources>", '<string name="key{n}">{text}</string>\n'),
    ".properties": ("{}", "key{n}={text}\n"),
    ".ts": (
        '<TS version="2.1"><context><name>A</name>{}</context></TS>',
        '<message><source>{text}</source><translation type="unfinished"/></message>\n',
    ),
    ".txt": ("{}", "{text}\n"),
}
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwyz", "абцдефгхийклмнопкрстувшыз")
TIMED = """
import sys, time
{imports}
start = time.process_time()
{work}
print(f"{{time.process_time() - start:.2f}} s")
"""
OURS = TIMED.format(
    imports="from pathlib import Path\nfrom secmt.common.languages import Pair\n"
    "from secmt.formats import open_document\nfrom secmt.units import Draft",
    work="document, pair = open_document(Path(sys.argv[1])), Pair('en', 'ru')\n"
    "document.render(pair, [Draft(unit.source.upper()) for unit in document.units(pair)])",
)
PEER = TIMED.format(
    imports="from translate.storage import factory, po, xliff",
    work="store = factory.getobject(sys.argv[1])\nfor unit in store.units:\n"
    "    unit.target = unit.source.upper()\n    unit.markfuzzy()\nbytes(store)",
)


def write_files(folder, extensions, units):
    draw = random.Random(0)
    sentences = prose(draw, Vocabulary(draw, LATIN))
    for number, extension in enumerate(extensions):
        whole, unit = FORMATS[extension]
        texts = (" ".join(word for word, _ in words) + "." for words in islice(sentences, units))
        path = folder / str(number % 20) / f"page{number}{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(whole.format("".join(unit.format(n=n, text=text) for n, text in enumerate(texts))))


def translate_project(folder):
    from secmt.config.requests import SystemChoice, TranslateFiles
    from secmt.pipeline.direction import Direction, Task
    from secmt.pipeline.systems import Cost
    from secmt.pipeline.translate import translate
    from secmt.services.project import translate_files
    from secmt.units import Draft

    class Transliterating:
        cost, repairs = Cost(), 0

        def translate(self, tasks):
            words = (task.unit.source.split(" ") for task in tasks)
            return [Draft(" ".join(w if "<" in w else w.translate(CYRILLIC) for w in each)) for each in words]

    def through_pipeline(asked):
        [(pair, units)] = asked.items()
        direction = Direction(pair, [], None)
        return {pair: translate([Task(direction, unit) for unit in units], Transliterating())}

    request = TranslateFiles(SystemChoice(), ["en-ru"], [str(folder / "docs")], str(folder / "{lang}"))
    done = translate_files(request, through_pipeline)
    counts = {name: sum(getattr(f.tally, name) for f in done.files) for name in ("translated", "unreviewed")}
    print(len(done.files), "files,", json.dumps(counts), *done.notes, *done.refused[:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--units", type=int, default=50_000)
    parser.add_argument("--format", choices=FORMATS, action="append")
    parser.add_argument("--peer")
    parser.add_argument("--step", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        translate_project(options.step)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SECMT_ARTIFACTS"] = str(folder / "artifacts")
        extensions = list(islice(cycle(options.format or FORMATS), options.files))
        write_files(folder / "docs", extensions, options.units // options.files)
        measure("first run", __file__, "--step", folder)
        measure("second run", __file__, "--step", folder)
        if options.peer:
            write_files(folder / "large", [".pot", ".xlf"], options.units)
            for path in sorted((folder / "large").rglob("page*")):
                for who, python, script in (("secmt", sys.executable, OURS), ("peer", options.peer, PEER)):
                    print(
                        path.suffix,
                        who,
                        subprocess.check_output([python, "-c", script, path], text=True).strip(),
                    )


if __name__ == "__main__":
    main()
