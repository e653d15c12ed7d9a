"""An added metric's score for each sentence. The run keeps them for later reports."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from secmt.common.files import DamagedFileError, read_json_lines, write_json_lines
from secmt.records.results.scores import Scale
from secmt.records.runs import Run, Translation
from secmt.scoring.formulas import mean
from secmt.scoring.ngrams import Array
from secmt.scoring.outputs import Metric, Outputs

FILE = "sentence_scores.jsonl"


def sentence_key(row: Translation) -> str:
    return xxh3_64_hexdigest("\0".join((row.pair, row.source, row.translation, row.reference)).encode())


def distinct_sentences(systems: Iterable[Outputs]) -> dict[str, Translation]:
    return {sentence_key(row): row for each in systems for row in each.all_rows}


class SentenceScores(Struct):
    metric: str
    scale: Scale
    values: dict[str, tuple[float, float]]
    """By `sentence_key`: the score, and its weight in the mean."""
    signature: str = ""

    def as_metric(self) -> Metric:
        def measure(outputs: Outputs) -> Array:
            scores, weights = np.array([self.values[sentence_key(row)] for row in outputs.all_rows]).T
            return np.column_stack([scores * weights, weights])

        return Metric(
            self.metric, self.scale, measure, mean, (lambda _: self.signature) if self.signature else None
        )


def read_sentence_scores(run: Run) -> list[SentenceScores]:
    try:
        return read_json_lines(run.folder / FILE, SentenceScores)
    except (FileNotFoundError, DamagedFileError):
        return []


def write_sentence_scores(run: Run, tables: Iterable[SentenceScores]) -> None:
    write_json_lines(run.folder / FILE, tables)
