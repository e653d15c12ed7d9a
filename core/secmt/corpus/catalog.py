"""Corpora by name: the built-in ones, those that the user imported, and files."""

from contextlib import suppress
from importlib import resources
from pathlib import Path

from msgspec import Struct

from secmt.common.files import replacing
from secmt.common.paths import checked_name, corpora_folder
from secmt.corpus.corrections import (
    corrections_path,
    locked,
    read_corrections,
    set_corrections_aside,
    with_corrections,
)
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus
from secmt.corpus.stored import restore, store, stored_summary
from secmt.corpus.upstream.manifest import built_path, recipes
from secmt.errors import InputError, SecmtError
from secmt.events import Emit, ignore

BUILT_IN = {
    "security": "988 human-translated segments in en, ru, es, split 790/198 as in the thesis",
    "security-full": "about 3,000 human-translated segments in en, ru, es, from six publishers",
    "sample": "320 model-written segments in en, ru, es; needs no network",
}
_SUFFIX = ".corpus"


class CorpusEntry(Struct, frozen=True):
    name: str
    summary: str
    on_disk: bool


def list_corpora() -> list[CorpusEntry]:
    entries = [
        CorpusEntry(name, summary, name == "sample" or built_path(name).is_file())
        for name, summary in BUILT_IN.items()
    ]
    for name, path in _imported().items():
        try:
            corrections = len(read_corrections(name))
            added = f", and {corrections:,} correction{'s' * (corrections > 1)}" if corrections else ""
            entries.append(CorpusEntry(name, stored_summary(path) + added, True))
        except (SecmtError, OSError):
            entries.append(CorpusEntry(name, "cannot be read", True))
    return entries


def load_corpus(name_or_file: str, emit: Emit = ignore) -> Corpus:
    """Clean and split. A name wins over a file of that name, which `./NAME` reaches."""
    if name_or_file in recipes().corpora:
        return _built(name_or_file, emit)
    path = _file(name_or_file)
    if can_correct(name_or_file):
        return with_corrections(restore(path), read_corrections(name_or_file))
    return restore(path) if path.suffix == _SUFFIX else _prepared(path)


def can_correct(name_or_file: str) -> bool:
    """Only an imported corpus takes corrections. The built-in ones are the same for everyone."""
    return name_or_file in _imported()


def files_of(name_or_file: str) -> list[Path]:
    """Where the corpus is read from, which no output may replace."""
    if name_or_file in recipes().corpora:
        return [built_path(name_or_file)]
    corrections = [corrections_path(name_or_file)] if can_correct(name_or_file) else []
    return [_file(name_or_file), *corrections]


def _file(name_or_file: str) -> Path:
    if name_or_file == "sample":
        return Path(str(resources.files("secmt_data") / "sample.jsonl"))
    if path := _imported().get(name_or_file):
        return path
    if (path := Path(name_or_file).expanduser()).is_file():
        return path
    raise InputError(
        f"There is no corpus or file named {name_or_file!r}.",
        f"The corpora are {', '.join([*BUILT_IN, *_imported()])}; `secmt corpus import` adds your own.",
    )


def check_free(name: str, replace: bool = False) -> Path:
    """Where an imported corpus of that name goes, if it may. Call it before a long import, too."""
    path = corpora_folder() / (checked_name(name) + _SUFFIX)
    if name.lower() in BUILT_IN:
        raise InputError(f"{name} is the name of a built-in corpus.", "Choose another name.")
    if path.exists() and not replace:
        raise InputError(f"There is a corpus named {name} already.", "Choose another name, or add --replace.")
    return path


def save_corpus(corpus: Corpus, replace: bool = False) -> Path | None:
    """Return where the corrections of the corpus that it replaces are kept, if that had any."""
    check_free(corpus.name, replace)
    with locked(corpus.name):
        path = check_free(corpus.name, replace)  # again, since another import may have finished meanwhile
        with replacing(path) as temporary:
            store(corpus, temporary)
            return set_corrections_aside(corpus.name)


def _imported() -> dict[str, Path]:
    return {path.stem: path for path in sorted(corpora_folder().glob(f"[!.]*{_SUFFIX}"))}


def _prepared(path: Path) -> Corpus:
    from secmt.corpus.prepare import prepare  # numpy, which a stored corpus does not need

    read = read_corpus(path)
    return prepare(read.name, read.languages, read.segments, {})


def _built(name: str, emit: Emit) -> Corpus:
    with suppress(FileNotFoundError, SecmtError):  # not built yet, or damaged
        return restore(built_path(name))
    from secmt.corpus.upstream.build import build

    corpus = build(name, emit)
    store(corpus, built_path(name))
    return corpus
