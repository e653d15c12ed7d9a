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
    """Examples and exact matches come from `training`.

    `tests` are the examples of a protocol that draws from the test split. `memory` holds other exact matches.
    """

    def __init__(
        self,
        pair: Pair,
        training: Sequence[Segment],
        glossary: Glossary | None,
        tests: Sequence[Segment] = (),
        memory: Sequence[Segment] | None = None,
    ) -> None:
        self.pair, self.tests = pair, tests
        self.prompter = Prompter(training, pair, glossary)
        self.memory = self.prompter.memory if memory is None else Memory(memory, pair)
        self.checker = Checker(pair, glossary)

    def set_corrections(self, corrections: list[Segment]) -> None:
        for memory in {self.memory, self.prompter.memory}:
            memory.set_corrections(corrections)


class Task(NamedTuple):
    """A unit to translate."""

    direction: Direction
    unit: Unit
