"""What the pipeline draws on in one direction."""

from collections.abc import Sequence
from typing import NamedTuple

from secmt.common.languages import Pair
from secmt.corpus.memory import Memory
from secmt.corpus.segment import Segment
from secmt.pipeline.checks import Checker
from secmt.prompts.glossary import Glossary
from secmt.prompts.prompter import Prompter
from secmt.units import Unit


class Direction:
    """Examples come from `training`. Exact matches come from `memory`, which by default is the same."""

    def __init__(
        self,
        pair: Pair,
        training: Sequence[Segment],
        glossary: Glossary | None,
        seed: int,
        memory: Sequence[Segment] | None = None,
    ) -> None:
        self.pair = pair
        self.prompter = Prompter(training, pair, glossary, seed)
        self.memory = self.prompter.memory if memory is None else Memory(memory, pair)
        self.checker = Checker(pair, glossary)


class Task(NamedTuple):
    """A unit to translate."""

    direction: Direction
    unit: Unit
