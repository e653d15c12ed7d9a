"""The systems that a verdict is about, with their scores and tests in the metric that ranks them."""

from secmt.config.plan import SystemId
from secmt.records.manifest import Manifest
from secmt.records.results import ALL, COPY, Comparison, Results, Score, system_names
from secmt.records.results.verdict import shared_metric


class Contest:
    def __init__(self, results: Results, manifest: Manifest) -> None:
        self.results, self.manifest = results, manifest
        self.entries = {entry.system: entry for entry in results.entries if entry.in_verdict}
        self.metric, self.names = shared_metric(self.entries.values()), system_names(self.entries)
        self.scale = results.scale(self.metric)
        self.negligible = self.scale.negligible
        self.best, *self.others = self.entries
        self.choice = results.best()
        """The best, or a much cheaper one that is all but level with it."""

    def names_of(self, systems: list[SystemId]) -> list[str]:
        return [self.names[system] for system in systems]

    def score(self, system: SystemId, pair: str = ALL) -> Score:
        score = self.results.score(system, self.metric, pair)
        assert score
        return score

    def lead(self, a: SystemId, b: SystemId, pair: str = ALL) -> Comparison:
        lead = self.results.lead(a, b, self.metric, pair)
        assert lead
        return lead

    def ranked(self, pair: str = ALL) -> list[SystemId]:
        return [system for system in self.results.ranked(self.metric, pair) if system in self.entries]

    def tied(self) -> list[SystemId]:
        return [other for other in self.others if not self.lead(self.best, other).significant]

    def rests_on_one_seed(self, system: SystemId) -> bool:
        mode = self.manifest.modes[system.mode]
        is_trained = mode.adapter and not self.manifest.plan.adapter
        return (is_trained or mode.examples == "random") and not self.score(system).by_seed

    def is_within_seed_luck(self, lead: Comparison) -> bool:
        """Whether a lead rests on one seed, and is small enough for another to undo."""
        systems = [lead.a, lead.b] if lead.b else []
        return any(map(self.rests_on_one_seed, systems)) and lead.gap <= 3 * self.negligible

    def beats_copying(self, system: SystemId, pair: str = ALL) -> bool:
        """By a margin that matters: a model that mostly echoes its source scores about the same."""
        own, copying = (self.scale.merit(self.score(each, pair).score) for each in (system, COPY))
        # Between close variants of a language, copying leaves less room than the usual margin.
        unedited, _ = self.entries[system].shares([] if pair == ALL else [pair])
        return own - copying > (0 if unedited > 0.5 else self.negligible / 2)

    def beats_copying_somewhere(self) -> bool:
        return any(self.beats_copying(self.results.best(pair), pair) for pair in self.results.pairs)
