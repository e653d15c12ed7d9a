"""Translating a user's files."""

import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from secmt.common.files import write_file
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Tally
from secmt.formats import open_document
from secmt.formats.decoding import check_file
from secmt.units import Draft, Unit

MAX_BYTES = 50 * 2**20

Translate = Callable[[dict[Pair, list[Unit]]], dict[Pair, list[Draft]]]


def translate_file(
    path: Path | str, out: Path | str | None, pair: Pair, translate: Translate
) -> tuple[Path, Tally]:
    """Whatever can be refused is refused before `translate` is called."""
    path = Path(path)
    check_file(path, MAX_BYTES)
    document = open_document(path)
    destination = _destination(path, out, pair)
    units = list(document.units(pair))
    missing = list(filter(_needs_translating, units))
    answers = iter(translate({pair: missing})[pair] if missing else [])
    drafts = [next(answers) if _needs_translating(unit) else None for unit in units]
    write_file(destination.resolve(), document.render(pair, drafts))
    return destination, _tally(units, drafts, document.is_bilingual)


def _needs_translating(unit: Unit) -> bool:
    return unit.status == "missing" and bool(unit.source.strip())


def _tally(units: list[Unit], drafts: list[Draft | None], can_mark: bool) -> Tally:
    """The forms of a plural message count as one."""
    filled, already_translated = [], 0
    for _, places in groupby(range(len(units)), lambda n: units[n].key if units[n].plural else n):
        first, *others = places
        if forms := [draft for n in (first, *others) if (draft := drafts[n])]:
            filled.append((units[first].line, Draft.combined("", forms)))
        else:
            already_translated += units[first].status not in ("missing", "locked")
    from_memory = sum(draft.from_memory for _, draft in filled)
    reasons = Counter(draft.faults[0].kind for _, draft in filled if draft.faults)
    lines = {} if can_mark else {line: draft.review for line, draft in filled if draft.faults}
    return Tally(len(filled) - from_memory, from_memory, already_translated, dict(reasons), lines)


def _destination(path: Path, out: Path | str | None, pair: Pair) -> Path:
    if out is None:
        extension = ".po" if path.suffix.lower() == ".pot" else path.suffix
        out = path.with_name(f"{path.stem}.{pair.target}{extension}")
        if out.exists() or out.is_symlink():
            raise InputError(f"{out} exists already.", "Give --out another name, or this one to replace it.")
    out = Path(out)
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the input, which is never overwritten.", "Give --out another name.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file.", "Give --out a file's name.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise InputError(
            f"{out} cannot be written: {error.strerror}.", "Give --out another place."
        ) from error
    return out
