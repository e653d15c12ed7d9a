"""A corpus as a dataset's files: Parquet splits, a card, and the publishers' licences."""

from collections import Counter
from io import BytesIO

import pyarrow
from huggingface_hub import DatasetCardData
from pyarrow import parquet

from secmt.config.requests import Publish
from secmt.corpus.catalog import load_corpus
from secmt.corpus.jsonl import language_field
from secmt.corpus.segment import Segment
from secmt.corpus.upstream import credits
from secmt.events import Emit
from secmt.services.publish.card import render_card, without_folder
from secmt.services.publish.licences import hub_licences, publishers_files

ROWS_PER_GROUP = 10_000
"""The Hub's viewer reads a whole row group to show a page."""
ORIGINS_LISTED = 20


def files(request: Publish, emit: Emit) -> dict[str, bytes]:
    corpus = load_corpus(request.name, emit)
    # `datasets` fails on a split with no rows.
    splits = {name: rows for name, rows in (("train", corpus.train), ("test", corpus.test)) if rows}
    paths = {name: f"data/{name}.parquet" for name in splits}
    data_files = [{"split": name, "path": path} for name, path in paths.items()]
    origins = Counter((without_folder(segment.origin), segment.licence) for segment in corpus.segments)
    publishers = credits({origin for origin, _ in origins}, emit)
    metadata = DatasetCardData(
        pretty_name=corpus.name,
        license=hub_licences(licence for _, licence in origins),
        language_creators=["machine-generated"] if corpus.model_written else None,
        multilinguality="translation",
        task_categories=["translation"],
        tags=["secmt", "synthetic"] if corpus.model_written else ["secmt"],
        configs=[{"config_name": "default", "data_files": data_files}],
    )
    card = render_card(
        "dataset.md.jinja",
        metadata,
        corpus.languages,
        repo=request.repo,
        corpus=corpus,
        columns={language_field(language): language for language in corpus.languages},
        splits=splits,
        origins=origins.most_common(ORIGINS_LISTED),
        more_origins=len(origins) - ORIGINS_LISTED,
        publishers=publishers,
    )
    tables = {paths[name]: _parquet(rows, corpus.languages) for name, rows in splits.items()}
    return {"README.md": card, **tables, **publishers_files(publishers)}


def _parquet(segments: list[Segment], languages: tuple[str, ...]) -> bytes:
    columns = {
        "id": [without_folder(segment.id) for segment in segments],
        **{language_field(code): [segment.texts.get(code) for segment in segments] for code in languages},
        "origin": [without_folder(segment.origin) for segment in segments],
        "licence": [segment.licence for segment in segments],
    }
    # Stated, since a language that one split lacks would otherwise get another type there.
    schema = pyarrow.schema([(name, pyarrow.string()) for name in columns])
    content = BytesIO()
    parquet.write_table(pyarrow.table(columns, schema), content, row_group_size=ROWS_PER_GROUP)
    return content.getvalue()
