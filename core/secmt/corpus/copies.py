"""A run's copy of its corpus. All runs on one corpus share a single file in the store."""

import hashlib
from pathlib import Path

import msgspec

from secmt.common.files import file_digest, link_file, write_file
from secmt.common.paths import store_folder
from secmt.corpus.jsonl import as_json_lines
from secmt.corpus.segment import Corpus


def keep_copy(corpus: Corpus, path: Path) -> None:
    """Make `path` a hard link to the stored file, so that a run's folder is still whole when it is moved."""
    link_file(_stored_file(corpus), path)


def _stored_file(corpus: Corpus) -> Path:
    """It is named for the corpus and for its own bytes, since someone may edit it through a run's link."""
    folder = store_folder() / "corpora"
    key = hashlib.sha256(msgspec.msgpack.encode((corpus.languages, corpus.segments))).hexdigest()[:32]
    for path in folder.glob(f"{key}-*.jsonl"):
        if path.stem == f"{key}-{file_digest(path)[:32]}":
            return path
        path.unlink(missing_ok=True)
    content = as_json_lines(corpus)
    path = folder / f"{key}-{hashlib.sha256(content).hexdigest()[:32]}.jsonl"
    write_file(path, content)
    return path
