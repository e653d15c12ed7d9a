"""Which files to translate, and where each translation goes."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from secmt.common.language_tags import agree, named_language
from secmt.common.languages import Pair
from secmt.common.paths import artifacts_folder
from secmt.errors import InputError
from secmt.formats import DOCUMENTS, open_document
from secmt.formats.decoding import check_file
from secmt.formats.document import Document, OtherLanguagesError, UnsupportedFileError
from secmt.formats.plain import PlainDocument
from secmt.records.projects import fingerprint, read_record, stored_path

MAX_BYTES = 50 * 2**20
LANGUAGE = "{lang}"

UNSUPPORTED = "in no format that secmt translates"
TRANSLATIONS = "translations themselves"

_NOT_SOURCES = ("node_modules", "__pycache__")
# The last part of `guide.de`, `strings_pt_BR` or `values-zh-rTW`, or all of `de`.
_TAGGED_NAME = re.compile(r"(?:(?P<rest>.+?)(?P<joint>[._-]))??(?P<tag>[a-z]{2}(?:[_-]r?[A-Z][A-Za-z]+)?)")


class Job(NamedTuple):
    document: Document
    pair: Pair
    out: Path
    source: str | None = None
    """The document's path as a record holds it. Standard input has none."""
    digest: str = ""


class Plan:
    """A file that is named must be translatable. One that is found in a folder may be passed over."""

    def __init__(self, pairs: Sequence[Pair], out: str | None) -> None:
        self.jobs: list[Job] = []
        self.passed_over: Counter[str] = Counter()
        self.refused: list[InputError] = []
        self._pairs, self._out = pairs, out
        self._root, self._is_one_file = Path(), True

    def add_paths(self, paths: Sequence[Path]) -> None:
        self._is_one_file = len(paths) == 1 and not paths[0].is_dir()
        self._root = Path(
            os.path.commonpath([_normal(each if each.is_dir() else each.parent) for each in paths])
        )
        if not self._is_one_file and self._out and Path(self._out).suffix.lower() in DOCUMENTS:
            raise InputError(f"{self._out} names one file, and there are several.", "Give --out a folder.")
        for path in paths:
            if path.is_dir():
                self._add_folder(path)
            else:
                self._add(path, is_named=True)
        self.jobs = _distinct(self.jobs)

    def add_text(self, document: PlainDocument) -> None:
        outs = {pair: Path((self._out or "").replace(LANGUAGE, pair.target)) for pair in self._pairs}
        digest = fingerprint(document.text)
        self.jobs = _distinct([Job(document, pair, out, None, digest) for pair, out in outs.items()])

    def _add_folder(self, folder: Path) -> None:
        for path in self._files_in(folder):
            try:
                if path.suffix.lower() not in DOCUMENTS:
                    self.passed_over[UNSUPPORTED] += 1
                elif re.search("[\\udc80-\\udcff]", str(path)):
                    self.passed_over["named in another encoding than UTF-8"] += 1
                elif _is_output(path, self._pairs) or _is_translation(path, folder, self._pairs):
                    self.passed_over[TRANSLATIONS] += 1
                else:
                    self._add(path, is_named=False)
            except UnsupportedFileError:
                self.passed_over[UNSUPPORTED] += 1
            except InputError as error:
                self.refused.append(error)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        outputs = [self._out.replace(LANGUAGE, pair.target) for pair in self._pairs if self._out]
        excluded = {path.resolve() for path in (artifacts_folder(), *map(Path, outputs))}
        if folder.resolve() in excluded:
            raise InputError(f"{folder} is where the output goes.", "Give --out a folder of its own.")
        for parent, folders, names in os.walk(folder):
            folders[:] = [
                name
                for name in sorted(folders)
                if name[0] != "."
                and name not in _NOT_SOURCES
                and Path(parent, name).resolve() not in excluded
            ]
            yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")

    def _add(self, path: Path, is_named: bool) -> None:
        check_file(path, MAX_BYTES)
        document, mismatches = open_document(path), []
        if document.is_compiled:
            raise UnsupportedFileError(f"{path} is compiled.", "Translate the PO file that it came from.")
        source, digest = stored_path(path), fingerprint(path.read_bytes())
        for pair in self._pairs:
            try:
                list(document.units(pair))
                self.jobs.append(Job(document, pair, self._destination(path, pair), source, digest))
            except OtherLanguagesError as error:
                mismatches.append(error)
        if len(mismatches) == len(self._pairs):
            if is_named:
                raise mismatches[0]
            self.passed_over["in other languages"] += 1

    def _destination(self, path: Path, pair: Pair) -> Path:
        extension = ".po" if path.suffix.lower() == ".pot" else path.suffix
        if self._out is None:
            return path.with_name(f"{path.stem}.{pair.target}{extension}")
        out = Path(self._out.replace(LANGUAGE, pair.target))
        is_folder = self._out.endswith("/") or out.is_dir() or (LANGUAGE in self._out and not out.suffix)
        if is_folder or not self._is_one_file:
            return out / _normal(path).relative_to(self._root).with_suffix(extension)
        kind = DOCUMENTS[path.suffix.lower()]
        if DOCUMENTS.get(out.suffix.lower(), kind) is not kind:
            raise InputError(f"{out} would not be in its own format.", f"End --out with {extension}.")
        return out


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _distinct(jobs: Sequence[Job]) -> list[Job]:
    """A file that is given twice is translated once."""
    first: dict[Path, Job] = {}
    for job in jobs:
        other = first.setdefault(job.out.resolve(), job)
        if (other.source, other.pair) != (job.source, job.pair):
            raise InputError(
                f"{job.out} would hold both {other.document.path} ({other.pair}) and "
                f"{job.document.path} ({job.pair}).",
                f"Put {LANGUAGE} in --out." if other.pair != job.pair else "Translate one of them.",
            )
    return list(first.values())


def _is_output(path: Path, pairs: Sequence[Pair]) -> bool:
    """Whether secmt translated it into some language other than today's source."""
    record = read_record(path)
    language = record.pair.partition("-")[2] if record else ""
    return bool(language) and not any(agree(language, pair.source) for pair in pairs)


def _is_translation(path: Path, folder: Path, pairs: Sequence[Pair]) -> bool:
    """Whether its name, or a folder's, is that of a source beside it but for a language."""
    if DOCUMENTS[path.suffix.lower()].is_bilingual:
        return False
    for part in (path, *path.parents[: len(path.relative_to(folder).parts) - 1]):
        name, extension = (part.stem, part.suffix) if part is path else (part.name, "")
        if not (found := _TAGGED_NAME.fullmatch(name)):
            continue
        language = named_language(re.sub(r"-r(?=[A-Z])", "-", found["tag"]))
        if not language or any(agree(language, pair.source) for pair in pairs):
            continue
        start = name.removesuffix(found["tag"])
        sources = [found["rest"], *(start + pair.source for pair in pairs)]
        if any(source and part.with_name(source + extension).exists() for source in sources):
            return True
    return False
