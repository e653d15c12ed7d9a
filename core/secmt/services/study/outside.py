"""Outputs that were made elsewhere. They are checked like any other, and scored as they are."""

from collections.abc import Sequence
from pathlib import Path

from secmt.common.languages import Pair
from secmt.corpus.segment import Corpus
from secmt.corpus.test_set import held_out_segments, read_outputs
from secmt.errors import InputError
from secmt.pipeline.direction import Task
from secmt.units import Draft

PAIR_FIELD = "{pair}"


def read_given_outputs(file: str, corpus: Corpus, pairs: Sequence[Pair]) -> dict[tuple[Pair, str], str]:
    """By direction and segment id, from files in the order of `corpus export --split test`."""
    if len(pairs) > 1 and PAIR_FIELD not in file:
        raise InputError(
            f"The run has {len(pairs)} directions, and {file} can hold only one.",
            f"Choose one with --pair, or put {PAIR_FIELD} in the file's name to read a file for each.",
        )
    outputs: dict[tuple[Pair, str], str] = {}
    for pair in pairs:
        segments = held_out_segments(corpus, pair)
        lines = read_outputs(Path(file.replace(PAIR_FIELD, str(pair))), len(segments))
        outputs |= {(pair, segment.id): line for segment, line in zip(segments, lines, strict=True)}
    return outputs


def as_given(task: Task, output: str) -> Draft:
    return Draft(output, faults=task.direction.checker.faults(task.unit, output), raw=output)
