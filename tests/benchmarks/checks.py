"""False alarms on human translations, and how many planted faults are caught, beside pofilter's.

python tests/benchmarks/checks.py [--set held-out|tuning] [--pofilter PATH] [--flagged FILE]

Each translation is taken as a model's answer: it is read, then checked. The checks were tuned on the
`tuning` set, which shares no language and no catalogue with the one that is reported.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
import time
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polib
from checks_seeds import SEEDS

from secmt.common.languages import Pair
from secmt.config.protocol import load_protocol
from secmt.formats.review_list import ReviewRow, review_list
from secmt.pipeline.checks import Checker
from secmt.prompts.answer import read_answer
from secmt.units import Unit

LOCALE = Path("/usr/share/locale")
LANGUAGES = {"tuning": "de fr ja ru", "held-out": "es ko pl sv tr uk zh_CN"}
SEEDED_PER_KIND = 1000
DECODING = load_protocol("corrected").decoding
# pofilter's tests for the same faults as ours. The rest are about style, such as capitals and spaces.
LIKE_OURS = {
    *("accelerators", "blank", "doublewords", "emails", "filepaths", "functions", "long", "newlines"),
    *("numbers", "options", "printf", "pythonbraceformat", "sentencecount", "short", "tabs", "unchanged"),
    *("urls", "variables", "xmltags"),
}


class Message(NamedTuple):
    language: str
    catalogue: str
    source: str
    text: str
    other_language: str | None = None


def read_messages(name):
    """Each distinct translation once, without plurals, credits or the ISO lists of names."""
    texts = {}
    for language in LANGUAGES[name].split():
        for path in sorted((LOCALE / language / "LC_MESSAGES").glob("*.mo")):
            is_tuning = zlib.crc32(path.stem.encode()) % 2 == 0
            if is_tuning == (name == "tuning") and not path.stem.startswith("iso_"):
                for entry in polib.mofile(str(path)):
                    if entry.msgstr.strip() and entry.msgid.strip() and "translator" not in entry.msgid[:10]:
                        texts.setdefault(entry.msgid.strip(), {})[language] = path.stem, entry.msgstr.strip()
    draw, messages = random.Random(0), []
    for source, translations in texts.items():
        for language, (catalogue, text) in translations.items():
            others = [other for _, other in translations.values() if other not in (text, source)]
            messages.append(Message(language, catalogue, source, text, draw.choice(others or [None])))
    return messages


def ours(messages):
    """The answer that is read from each message, and its faults."""
    checkers = {language: Checker(Pair("en", language)) for language in {m.language for m in messages}}
    for message in messages:
        checker = checkers[message.language]
        answer = read_answer(message.text, message.source, DECODING, checker.pair)
        yield answer.translation, (*answer.faults, *checker.faults(Unit(message.source), answer.translation))


def pofilter(program, messages):
    """The names of the tests that each message fails."""
    failed = [set() for _ in messages]
    for language in {message.language for message in messages}:
        catalogue = polib.POFile(wrapwidth=0)
        catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
        for number, message in enumerate(messages):
            if message.language == language:
                catalogue.append(
                    polib.POEntry(msgctxt=str(number), msgid=message.source, msgstr=message.text)
                )
        with tempfile.TemporaryDirectory() as folder:
            given, found = Path(folder, "in.po"), Path(folder, "out.po")
            catalogue.save(str(given))
            options = ["--gnome", f"--language={language}", "--progress=none"]
            subprocess.run([program, *options, given, found], check=True, capture_output=True)
            for entry in polib.pofile(str(found)) if found.exists() else ():
                failed[int(entry.msgctxt)] = set(re.findall(r"\(pofilter\) (\w+)", entry.tcomment))
    return failed


def share(flags):
    flags = list(map(bool, flags))
    return f"{100 * sum(flags) / len(flags):.1f}%"


def words(text):
    return re.sub(r"\W", "", text)


def report_false_alarms(messages, program, flagged_path):
    start = time.process_time()
    results = list(ours(messages))
    seconds = time.process_time() - start
    rows = [(message, *result) for message, result in zip(messages, results, strict=True)]
    changed = [faults for message, text, faults in rows if words(text) != words(message.text)]
    print(f"{len(messages):,} translations, {1e6 * seconds / len(messages):.0f} µs each")
    print(f"lost text: {len(changed)}, of which unflagged: {sum(not faults for faults in changed)}")
    print(f"flagged: {share(faults for _, faults in results)}")
    for language in sorted({message.language for message in messages}):
        print(f"  {language}: {share(faults for message, _, faults in rows if message.language == language)}")
    for kind, count in Counter(fault.kind for _, faults in results for fault in faults).most_common():
        print(f"  {kind}: {count}")
    if flagged_path:
        flagged = (
            ReviewRow(m.catalogue, 0, m.language, m.source, m.text, "; ".join(map(str, faults)))
            for m, _, faults in rows
            if faults
        )
        flagged_path.write_bytes(review_list(flagged))
    failed = [set()] * len(messages)
    if program:
        start = os.times().children_user
        failed = pofilter(program, messages)
        seconds = os.times().children_user - start
        print(f"pofilter: {1e6 * seconds / len(messages):.0f} µs each, with reading and writing its files")
        print(f"  flagged: {share(failed)}; by its tests like ours: {share(f & LIKE_OURS for f in failed)}")
    # A fault is planted only where neither tool had anything to say, so that any flag is for that fault.
    return [
        message for (message, _, faults), tests in zip(rows, failed, strict=True) if not (faults or tests)
    ]


def report_seeded(messages, program):
    draw, seeded = random.Random(0), []
    for kind, seed in SEEDS.items():
        damaged = ((message, seed(message, draw)) for message in draw.sample(messages, len(messages)))
        changed = ((message, text) for message, text in damaged if text and text != message.text)
        seeded += [(kind, m, m._replace(text=text)) for m, text in islice(changed, SEEDED_PER_KIND)]
    damaged = [message for _, _, message in seeded]
    # A fault that reading the answer undoes needs no flag.
    caught = [
        faults or text == good.text
        for (_, good, _), (text, faults) in zip(seeded, ours(damaged), strict=True)
    ]
    failed = pofilter(program, damaged) if program else None
    print("\n| Fault | Planted | secmt | pofilter, tests like ours | pofilter, all tests |")
    for kind in SEEDS:
        if numbers := [number for number, (each, _, _) in enumerate(seeded) if each == kind]:
            cells = [kind, len(numbers), share(caught[number] for number in numbers)]
            if failed:
                cells += [share(failed[n] & LIKE_OURS for n in numbers), share(failed[n] for n in numbers)]
            print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=LANGUAGES, default="held-out")
    parser.add_argument("--pofilter", help="translate-toolkit's program, from an environment of its own")
    parser.add_argument("--flagged", type=Path, help="write the flagged translations to this CSV file")
    arguments = parser.parse_args()
    unflagged = report_false_alarms(read_messages(arguments.set), arguments.pofilter, arguments.flagged)
    report_seeded(unflagged, arguments.pofilter)
