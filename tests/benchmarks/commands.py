"""Time the commands that need no model, on real messages and on ten times as many.

    python tests/benchmarks/commands.py [--messages 1000] [--language ru]

The messages are the system's own translations, from /usr/share/locale.
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polib

SECMT = Path(sys.executable).with_name("secmt")


def system_messages(language):
    translations = {}
    for path in sorted(Path("/usr/share/locale", language, "LC_MESSAGES").glob("*.mo")):
        for entry in polib.mofile(str(path)):
            if " " in entry.msgid and entry.msgstr.strip() and (entry.msgid + entry.msgstr).isprintable():
                translations[entry.msgid] = entry.msgstr
    pairs = list(translations.items())
    random.Random(0).shuffle(pairs)
    return pairs


def write_inputs(folder, pairs, language):
    for name, translated in (("done.po", True), ("new.po", False)):
        catalogue = polib.POFile()
        catalogue.metadata = {"Language": language, "Content-Type": "text/plain; charset=UTF-8"}
        for source, target in pairs:
            catalogue.append(polib.POEntry(msgid=source, msgstr=target if translated else ""))
        catalogue.save(str(folder / name))
    sources, references = zip(*pairs, strict=True)
    shortened = [reference.rsplit(" ", 1)[0] for reference in references]
    for name, lines in (("source", sources), ("reference", references), ("shortened", shortened)):
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", "utf-8")
    with (folder / "corrections.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("en", language), *list(zip(sources, shortened, strict=True))[::10]])


def commands(language):
    score = f"score --source source.txt --reference reference.txt --pair en-{language}"
    return [
        "corpus import done.po --name memory",
        "corpus export memory --out memory.tmx",
        "check done.po",
        f"translate new.po --pair en-{language} --corpus memory --mode memory",
        "corpus add memory corrections.csv",
        f"{score} --outputs shortened=shortened.txt --name first",
        f"{score} --outputs copied=source.txt --name second",
        "compare first second",
        "clean",
    ]


def seconds_of(command, folder):
    started = time.perf_counter()
    finished = subprocess.run([SECMT, *command.split()], cwd=folder, env={}, capture_output=True, text=True)
    faults_found = command.startswith("check") and finished.returncode == 1
    assert finished.returncode == 0 or faults_found, finished.stderr
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--language", default="ru")
    options = parser.parse_args()
    pairs = system_messages(options.language)
    for size in (options.messages, 10 * options.messages):
        with tempfile.TemporaryDirectory() as folder:
            write_inputs(Path(folder), pairs[:size], options.language)
            print(f"{len(pairs[:size]):,} messages")
            for command in commands(options.language):
                print(f"{seconds_of(command, folder):6.1f} s  secmt {command}", flush=True)


if __name__ == "__main__":
    main()
