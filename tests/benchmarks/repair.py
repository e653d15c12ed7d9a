"""What repair is worth: real messages with placeholders, translated by a real model with it and without.

    python -m tests.benchmarks.repair --model smol --messages 200 [--each]

The messages come from Debian's catalogues in /usr/share/locale, and the examples from GnuPG's.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from unittest.mock import patch

import sacrebleu

from secmt.backends import open_backend
from secmt.backends.local.process import prepare_process
from secmt.common.languages import Pair
from secmt.config.plan import Plan, SystemId
from secmt.config.protocol import load_protocol
from secmt.corpus.segment import Segment
from secmt.events import ignore
from secmt.formats import open_document
from secmt.formats.placeholders import has_words
from secmt.pipeline import repair
from secmt.pipeline import translate as pipeline
from secmt.pipeline.direction import Direction, Task
from secmt.pipeline.systems import Method, ModelSystem
from secmt.settings import read_settings
from secmt.units import Unit

CATALOGUES = {
    "tuning": ("coreutils", "git", "dpkg", "shadow", "tar"),
    "held-out": ("Linux-PAM", "apt", "bash", "glib20", "wget", "make"),
}


def units_of(language, catalogue):
    path = Path("/usr/share/locale", language, "LC_MESSAGES", f"{catalogue}.mo")
    return [unit for unit in open_document(path).units() if unit.target and not unit.plural]


def messages(direction, catalogues, count):
    """Those whose human translation passes the checks, so that each can be done."""
    units = {unit.source: unit for name in catalogues for unit in units_of(direction.pair.target, name)}
    usable = [
        Unit(unit.source, unit.target, syntax=("c",))
        for unit in units.values()
        if "%" in unit.source and has_words(unit.source) and len(unit.source) < 200
    ]
    Random(0).shuffle(usable)
    sound = (unit for unit in usable if not direction.checker.faults(unit, unit.target))
    return [unit for unit in sound if not direction.memory.exact(unit)][:count]


def report(label, units, drafts, cost):
    chrf = sacrebleu.corpus_chrf([d.text for d in drafts], [[unit.target for unit in units]], word_order=2)
    broken = sum(not draft.is_usable for draft in drafts)
    kinds = Counter(fault.kind for draft in drafts for fault in draft.faults)
    print(
        f"{label}: {broken} of {len(drafts)} broken, {sum(bool(d.faults) for d in drafts)} flagged, "
        f"chrF++ {chrf.score:.1f}, {cost.new_tokens} new tokens\n    {dict(kinds.most_common())}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smol")
    parser.add_argument("--mode", default="retrieval")
    parser.add_argument("--language", default="es")
    parser.add_argument("--messages", type=int, default=200)
    parser.add_argument("--catalogues", choices=CATALOGUES, default="held-out")
    parser.add_argument("--each", action="store_true", help="also try each way of repair alone")
    parser.add_argument("--show", action="store_true", help="print what repair changed")
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir(), "secmt-repair"))
    options = parser.parse_args()

    prepare_process()
    pair, plan = Pair("en", options.language), Plan(models=(options.model,))
    memory = [
        Segment(str(number), dict(zip(pair, (unit.source.strip(), unit.target.strip()), strict=True)))
        for number, unit in enumerate(units_of(pair.target, "gnupg2"))
    ]
    direction = Direction(pair, memory, None)
    units = messages(direction, CATALOGUES[options.catalogues], options.messages)
    backend = open_backend(options.model, plan, read_settings(), ignore)
    name = SystemId("corrected", options.model, options.mode)
    method = Method(name, load_protocol("corrected"), plan.mode(options.mode), None, 0, "")

    ways = {"no repair": ()}
    ways |= {attempt.__name__: (attempt,) for attempt in repair.ATTEMPTS if options.each}
    first = None
    for label, attempts in (ways | {"repair": repair.ATTEMPTS}).items():
        system = ModelSystem(method, lambda: backend, options.store, ignore)
        with patch.object(pipeline, "ATTEMPTS", attempts):
            drafts = pipeline.translate([Task(direction, unit) for unit in units], system)
        first = first or drafts
        report(label, units, drafts, system.cost)
    for unit, before, after in zip(units, first, drafts, strict=True):
        if options.show and (after.repaired or not after.is_usable):
            print(f"{unit.source!r}\n  {before.text!r}\n  {after.text!r} {after.review}")


if __name__ == "__main__":
    main()
