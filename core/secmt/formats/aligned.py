"""Line-aligned text: a file for each language."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from secmt.common.language_tags import named_language
from secmt.errors import InputError
from secmt.formats.decoding import split_lines
from secmt.formats.reading import Entry, NotAMemoryError, Reading
from secmt.formats.reading_trust import unreviewed_texts
from secmt.records.projects import text_fingerprint

# The end of `train.ru` or `guide_pt-BR.txt`, the start of `ru_guide.txt`, or the folder of `ru/guide.txt`.
_PLACES = (
    r"(?<![^\W_])([a-z]{2}[-_](?:[A-Z]{2}|[A-Z][a-z]{3}))(?=(\.txt)?$)",
    r"(?!txt$)(?<![^\W_])([^\W_]+)(?=(\.txt)?$)",
    r"(?<=/)([^\W_]+)(?=[^/]*$)",
    r"^([^/]+)(?=/)",
)


def is_text(path: Path, reading: Reading) -> bool:
    extension = path.suffix.lower()[1:]
    known = extension in ("", "txt", "text", "src", "tgt", "trg", "source", "target")
    return known or bool(reading.mapped(path, path.name) or named_language(extension))


def read_aligned(paths: Sequence[Path], reading: Reading) -> None:
    for group in _groups(paths, reading):
        read_lines(group, reading)


def read_lines(group: dict[str, Path], reading: Reading) -> None:
    """Files that translate one another, by language."""
    texts = {code: reading.text(path) for code, path in group.items()}
    columns = {code: split_lines(text) for code, text in texts.items()}
    shortest = min(map(len, columns.values()))
    if any(line.strip() for lines in columns.values() for line in lines[shortest:]):
        counts = ", ".join(f"{group[code]} has {len(lines):,}" for code, lines in columns.items())
        raise NotAMemoryError(
            f"The files have unequal numbers of lines: {counts}.",
            "Each line must translate the same line of the other files; find where they part.",
        )
    origin = next(iter(group.values())).name
    drafts = {code: found for code, path in group.items() if (found := unreviewed_texts(path))}
    for row in zip(*columns.values(), strict=False):
        if any(map(str.strip, row)):
            entry = Entry(dict(zip(columns, row, strict=True)), origin)
            unreviewed = [code for code in drafts if text_fingerprint(entry.texts[code]) in drafts[code]]
            reading.add(entry, dict.fromkeys(unreviewed, "machine"))


def _groups(paths: Sequence[Path], reading: Reading) -> list[dict[str, Path]]:
    """The files that translate one another, by language."""
    mapped = [reading.mapped(path, path.name) for path in paths]
    for place in (_PLACES[:2], _PLACES[2:3], _PLACES[3:]):
        found = [_language_and_rest(path, place) for path in paths]
        codes = [chosen or code for chosen, (code, _) in zip(mapped, found, strict=True)]
        if not all(codes):
            continue
        if len(set(codes)) == len(paths):
            return [dict(zip(codes, paths, strict=True))]
        groups: dict[str, dict[str, Path]] = defaultdict(dict)
        for path, code, (_, rest) in zip(paths, codes, found, strict=True):
            groups[rest][code] = path
        if all(len(group) > 1 for group in groups.values()) and sum(map(len, groups.values())) == len(paths):
            return list(groups.values())
    if len(reading.languages) == len(paths):
        return [dict(zip(reading.languages, paths, strict=True))]
    raise InputError(
        f"The names of {', '.join(map(str, paths))} do not say which is in which language.",
        "Name them as in guide.en and guide.ru, or list their languages in order with --languages.",
    )


def _language_and_rest(path: Path, patterns: Sequence[str]) -> tuple[str, str]:
    folder = path.absolute().parent
    name = f"{folder.name}/{path.name}"
    for pattern in patterns:
        if (found := re.search(pattern, name)) and (code := named_language(found[1])):
            return code, f"{folder.parent}/{name[: found.start()]}{name[found.end() :]}"
    return "", name
