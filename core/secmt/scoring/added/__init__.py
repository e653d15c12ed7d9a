"""Metrics that a user adds by name: COMET, or any that the `evaluate` library loads."""

from typing import Protocol

from secmt.events import Emit, ignore
from secmt.records.results import AddedScores
from secmt.scoring.added.comet import Comet
from secmt.scoring.added.library import LibraryMetric
from secmt.scoring.added.sentence_scores import SentenceScores
from secmt.scoring.outputs import Outputs


class LoadedMetric(Protocol):
    name: str

    def score(
        self, systems: list[Outputs], known: list[SentenceScores]
    ) -> tuple[AddedScores, list[SentenceScores]]:
        """Sentence scores or, for a result that is no mean of those, `AddedScores.scores`."""


def load_metric(name: str, emit: Emit = ignore) -> LoadedMetric:
    prefix, _, model = name.partition("=")
    return Comet(model, emit) if prefix.lower() == "comet" else LibraryMetric(name)
