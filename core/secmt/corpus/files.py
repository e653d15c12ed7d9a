"""Reading the approved translations in a user's files and folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from secmt.corpus.documents import read_bilingual, read_twin
from secmt.corpus.twins import FoundFile, find_twins
from secmt.errors import InputError
from secmt.formats import DOCUMENTS, open_document
from secmt.formats.aligned import is_text, read_aligned, read_lines
from secmt.formats.decoding import check_file
from secmt.formats.document import UnsupportedFileError
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.formats.plain import PlainDocument
from secmt.formats.reading import NotAMemoryError, OneLanguageError, Reading
from secmt.formats.tables.grids import GRIDS
from secmt.formats.tables.read import read_table
from secmt.formats.tmx import read_tmx

_FILES_NAMED = 5


_READERS: dict[str, Callable[[Path, Reading], None]] = {
    ".tmx": read_tmx,
    **{extension: read_bilingual for extension, kind in DOCUMENTS.items() if kind.is_bilingual},
    **dict.fromkeys(GRIDS, read_table),
}
_MONOLINGUAL = [
    extension for extension in DOCUMENTS if extension not in (*_READERS, *PlainDocument.extensions)
]


def read_entries(paths: Sequence[Path], reading: Reading) -> None:
    """A file that the user named must be usable. A folder may hold anything, and what is unused is noted."""
    files = list(find_files(paths))
    bilingual = [file for file in files if file.path.suffix.lower() in _READERS]
    monolingual = [file for file in files if file.path.suffix.lower() in _MONOLINGUAL]
    others = [file for file in files if file.path.suffix.lower() not in (*_READERS, *_MONOLINGUAL)]
    unused: list[Path] = []
    for path, root in bilingual:
        before = len(reading.entries)
        try:
            _READERS[path.suffix.lower()](path, reading)
        except (NotAMemoryError, UnsupportedFileError) as error:
            may_skip = path != root or (isinstance(error, OneLanguageError) and len(files) > 1)
            if not may_skip or len(reading.entries) > before:
                raise
            if path == root:
                reading.notes.append(f"{error.message} It was left out.")
            else:
                unused.append(path)
    unused += [*_read_twins(monolingual, reading), *_read_texts(others, reading)]
    if unused:
        reading.notes.append(f"Left out, as neither bilingual nor one of a pair: {_named(unused)}.")
    if not any(len(entry.texts) > 1 for entry in reading.entries):
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in reading.dropped.items())
        raise InputError(
            f"There is no translated segment in {_named(paths)}{causes and f' ({causes})'}.",
            " ".join([*reading.notes[-3:], "Give files that hold both a text and its translation."]),
        )
    reading.apply_labels_to_codes()


def find_files(paths: Sequence[Path]) -> Iterator[FoundFile]:
    """Each file once, and those in a folder in the order of their names. Hidden ones are not looked at."""
    seen = set()
    for root in paths:
        if not root.is_dir():
            check_file(root)
        for path in _walk(root) if root.is_dir() else [root]:
            if (real := path.resolve()) not in seen:
                seen.add(real)
                yield FoundFile(path, root)


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, paths)


def _read_twins(files: list[FoundFile], reading: Reading) -> list[Path]:
    """Return the files that are left."""
    paired = set()
    for path, twins in groupby(find_twins(files, reading), key=lambda twin: twin.source):
        source = open_document(path, reading.encoding)
        assert isinstance(source, MonolingualDocument)
        for twin in twins:
            with suppress(UnsupportedFileError):  # a .json or .xml file that is no catalogue
                read_twin(source, twin, reading)
                paired |= {twin.source, twin.translation}
    if alone := [path for path, root in files if path == root and path not in paired]:
        raise InputError(
            f"There is no twin in another language for {_named(alone)}.",
            "Give the source and its translation, named as in strings.json and strings_de.json, "
            "or list their languages in order with --languages.",
        )
    return [path for path, _ in files if path not in paired]


def _read_texts(files: list[FoundFile], reading: Reading) -> list[Path]:
    """Return the files that are left."""
    named = [path for path, root in files if path == root]
    for path in named:
        if not is_text(path, reading):
            raise InputError(
                f"{path} is not a kind of file that can be imported.",
                f"Give {', '.join([*_READERS, *_MONOLINGUAL])} or line-aligned .txt files.",
            )
    if len(named) == 1:  # a spreadsheet's "Unicode text" is a table
        read_table(named[0], reading)
    elif named:
        read_aligned(named, reading)
    found = [file for file in files if file.path != file.root and is_text(file.path, reading)]
    paired: set[Path] = set()
    for twin in find_twins(found, reading):
        try:
            read_lines(dict(zip(twin.pair, (twin.source, twin.translation), strict=True)), reading)
        except NotAMemoryError as error:
            reading.notes.append(f"{error.message} They were left out.")
        paired |= {twin.source, twin.translation}
    return [path for path, root in files if path != root and path not in paired]


def _named(paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - _FILES_NAMED:,} more" if len(paths) > _FILES_NAMED else ""
    return ", ".join(map(str, paths[:_FILES_NAMED])) + more
