"""The translations in a user's files and folders, good or bad, each with its direction."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from secmt.common.languages import Pair
from secmt.corpus.files import find_files
from secmt.corpus.twins import FoundFile, find_twins
from secmt.errors import InputError
from secmt.formats import DOCUMENTS
from secmt.formats.document import OtherLanguagesError, UnsupportedFileError
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.formats.reading import NotAMemoryError, Reading
from secmt.formats.tables.grids import GRIDS
from secmt.services.check.readers import Translation, is_wanted, read_bilingual, read_memory, read_twin
from secmt.units import Status

# No program shows these, so a fault in them is none.
NOT_CHECKED: dict[Status, str] = {
    "missing": "with no translation found",
    "stale": "out of date",
    "rejected": "rejected",
    "locked": "locked",
}
_LANGUAGES_HINT = "Save it as UTF-8, and name its languages in it or with --pair."


class TranslationFiles:
    """A file that the user named must be usable. A folder may hold anything, and what is unused is noted."""

    def __init__(self, paths: Sequence[Path], pair: Pair | None, ignored: Sequence[Path]) -> None:
        skipped = {path.resolve() for path in ignored}
        found = find_files(paths)
        self._files = [file for file in found if file.path == file.root or file.path.resolve() not in skipped]
        self._pair = pair
        self.named = {path for path, root in self._files if path == root}
        self.left_out: Counter[str] = Counter()
        self.unreadable: dict[Path, str] = {}
        self.notes: list[str] = []

    def translations(self) -> Iterator[Translation]:
        passed_over = []
        for path, translations in self._readers():
            try:
                for translation in translations:
                    if reason := NOT_CHECKED.get(translation.unit.status):
                        self.left_out[reason] += 1
                    else:
                        yield translation
            except InputError as error:
                if path in self.named:
                    # The options that an importer's hints name are not this command's.
                    is_foreign = "--" in error.hint.replace("--pair", "")
                    raise InputError(error.message, _LANGUAGES_HINT if is_foreign else error.hint) from error
                if isinstance(error, NotAMemoryError | UnsupportedFileError | OtherLanguagesError):
                    passed_over.append(error.message)
                else:
                    self.unreadable[path] = error.message
        if passed_over:
            self.notes.append(f"Files passed over: {len(passed_over):,}. The first: {passed_over[0]}")

    def _readers(self) -> Iterator[tuple[Path, Iterator[Translation]]]:
        monolingual: list[FoundFile] = []
        for file in self._files:
            extension = file.path.suffix.lower()
            kind = DOCUMENTS.get(extension)
            if extension in (".tmx", *GRIDS):
                yield file.path, read_memory(file.path, self._pair)
            elif kind and issubclass(kind, MonolingualDocument):
                monolingual.append(file)
            elif kind and kind.is_bilingual:
                yield file.path, read_bilingual(file.path, self._pair)
            elif file.path in self.named:
                raise InputError(
                    f"{file.path} is not a kind of file that can be checked.",
                    "docs/checks.md lists the kinds.",
                )
        twins = find_twins(monolingual, Reading(self._pair or ()))
        paired = {path for twin in twins for path in (twin.source, twin.translation)}
        if alone := [path for path, _ in monolingual if path in self.named and path not in paired]:
            raise InputError(
                f"{alone[0]} is in one language, and nothing given is its source or translation.",
                "Give the source file and then the translated one, with --pair.",
            )
        yield from ((twin.translation, read_twin(twin)) for twin in twins if is_wanted(twin.pair, self._pair))
