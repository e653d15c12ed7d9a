"""Keeping a given adapter from being scored on text that it was trained on."""

from contextlib import suppress

from msgspec.structs import replace

from secmt.corpus.catalog import BUILT_IN, load_corpus
from secmt.corpus.jsonl import read_corpus
from secmt.corpus.segment import Corpus, Segment
from secmt.corpus.split import without_near_duplicates
from secmt.errors import InputError, SecmtError
from secmt.events import Emit
from secmt.records.adapters import Adapter, AdapterRecord
from secmt.records.runs import Run


def unseen_tests(corpus: Corpus, adapter: Adapter, notes: list[str], emit: Emit) -> list[Segment]:
    """Whatever is left out, or cannot be known, is added to `notes`."""
    record = adapter.record
    if record and record.corpus_hash == corpus.hash():
        return corpus.test
    if not (taught := record and _training_corpus(record, emit)):
        notes.append("The adapter's training text is not here, so it may overlap with the test set.")
        return corpus.test
    unseen = without_near_duplicates(corpus.test, taught.train)
    if not unseen:
        raise InputError(
            f"The adapter was trained on all of {corpus.name}'s test set.", "Choose another corpus."
        )
    if seen := len(corpus.test) - len(unseen):
        notes.append(
            f"Left out {seen} test segments that the adapter saw when it was trained on {taught.name}."
        )
    return unseen


def _training_corpus(record: AdapterRecord, emit: Emit) -> Corpus | None:
    for run in Run.all():
        with suppress(SecmtError, FileNotFoundError):
            if run.manifest().corpus.hash == record.corpus_hash:
                return replace(read_corpus(run.corpus_path), name=record.corpus_name)
    return load_corpus(record.corpus_name, emit) if record.corpus_name in BUILT_IN else None
