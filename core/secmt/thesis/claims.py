"""The thesis's eight conclusions, each checked against a run.

A conclusion is a set of comparisons. It held if every one agrees significantly, and did not if any
significantly disagrees. Whatever the protocol, the tests here are paired and corrected.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from secmt.config.plan import NO_MODEL, SystemId
from secmt.records.results import ALL, Comparison
from secmt.records.results.scores import FEWEST_SEGMENTS
from secmt.records.results.verdict import Claim, Finding
from secmt.scoring.metrics import BLEU_S, ranking_metric
from secmt.scoring.resampling import both_ways, compare_in, paired_tests
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.wording import format_bytes, format_seconds, listed, standing
from secmt.thesis import MODES
from secmt.thesis.published import thesis_models

SHOTS = MODES[:-1]
DIRECTIONS = ("es-en", "en-es", "ru-en", "ru-es", "en-ru", "es-ru")
MEASURING_NOISE = 1.1

Outcome = Literal["agrees", "unclear", "disagrees"]


class Check(NamedTuple):
    outcome: Outcome
    text: str
    margin: float = np.inf
    """The smallest among checks of one outcome is the one quoted."""


class ClaimChecker:
    """For the systems of one protocol."""

    def __init__(self, scored: ScoredRun, protocol: str) -> None:
        self.protocol, self.entries = protocol, {entry.system: entry for entry in scored.entries}
        self.metric = ranking_metric(scored.manifest.protocols[protocol], scored.pairs)
        self.labels = {preset: label for label, preset in thesis_models(scored.manifest).items()}
        systems = [system for system in scored.jobs if system.protocol == protocol and system.mode in MODES]
        systems = [system for system in systems if system.model in self.labels.values()] or systems
        self.outputs = [scored.outputs[system] for system in systems]
        self.models = list(dict.fromkeys(system.model for system in systems))
        self.leads = {}
        for pair in {ALL, "es-ru"} & {ALL, *scored.pairs} if systems else ():
            self.leads[pair] = both_ways(compare_in(self.outputs, self.metric, pair))
        self.directions = self._direction_checks()

    def claims(self) -> Iterator[Claim]:
        mistral, llama = self.labels.get("mistral", ""), self.labels.get("llama2", "")
        models, beats, easier = self.models, self.beats, self.directions.get
        best = (mistral, "three-shot")
        conclusions = {
            "Mistral beats Llama 2 in every mode.": [beats((mistral, mode), (llama, mode)) for mode in MODES],
            "Mistral three-shot is the best system.": [
                beats(best, (model, mode))
                for model in (mistral, llama)
                for mode in MODES
                if (model, mode) != best
            ],
            "Few-shot is comparable to QLoRA, for less time and memory.": [
                check for model in models for check in self.few_shot_suffices(model)
            ],
            "Two- and three-shot beat QLoRA.": [
                beats((model, mode), (model, "qlora")) for model in models for mode in SHOTS[2:]
            ],
            "More examples score higher.": [
                beats((model, more), (model, fewer))
                for model in models
                for fewer, more in combinations(SHOTS, 2)
            ],
            "Zero-shot is the fastest and the worst.": [
                check
                for model in models
                for mode in MODES[1:]
                for check in (
                    beats((model, mode), (model, "zero-shot")),
                    self.faster((model, "zero-shot"), (model, mode)),
                )
            ],
            "ES to EN is the easiest direction, then EN to ES.": [
                easier(pair) for pair in combinations(DIRECTIONS, 2) if pair[0] in DIRECTIONS[:2]
            ],
            "ES to RU is the hardest, and QLoRA is the best mode for it.": [
                *(easier((other, "es-ru")) for other in DIRECTIONS[:-1]),
                *(beats((model, "qlora"), (model, mode), "es-ru") for model in models for mode in SHOTS),
            ],
        }
        for number, (text, checks) in enumerate(conclusions.items(), 1):
            finding, evidence = _weigh(checks)
            if finding != "not tested" and not set(models) & set(self.labels.values()):
                evidence = f"With {listed(models)}, not the thesis's models. {evidence}"
            yield Claim(number, text, self.protocol, finding, evidence)

    def lead(self, a: tuple[str, str], b: tuple[str, str], pair: str = ALL) -> Comparison | None:
        return self.leads.get(pair, {}).get((SystemId(self.protocol, *a), SystemId(self.protocol, *b)))

    def beats(self, a: tuple[str, str], b: tuple[str, str], pair: str = ALL) -> Check | None:
        test = self.lead(a, b, pair)
        rival = " ".join(b) if pair == ALL else f"{' '.join(b)} in {pair}"
        return _significant(test, " ".join(a), rival) if test else None

    def faster(self, a: tuple[str, str], b: tuple[str, str]) -> Check | None:
        if not self.lead(a, b):
            return None
        first, second = (self.entries[SystemId(self.protocol, *side)].seconds or 0 for side in (a, b))
        text = f"{' '.join(a)} takes {format_seconds(first)} and {b[1]} {format_seconds(second)}"
        return _less(first, second, text)

    def few_shot_suffices(self, model: str) -> list[Check | None]:
        tuned = (model, "qlora")
        leads = {mode: lead for mode in SHOTS[1:] if (lead := self.lead((model, mode), tuned))}
        if not leads:
            return [None]
        mode, lead = max(leads.items(), key=lambda item: item[1].gap)
        quality = _significant(lead, f"{model} {mode}", "qlora")
        if lead.n >= FEWEST_SEGMENTS and (lead.low or 0) > -self.metric.scale.negligible:
            quality = quality._replace(outcome="agrees")
        first, second = self.peak_memory(model, mode), self.peak_memory(*tuned)
        text = f"{model} {mode} needs {format_bytes(first)} and qlora {format_bytes(second)}"
        return [quality, self.faster((model, mode), tuned), _less(first, second, text)]

    def peak_memory(self, model: str, mode: str) -> int:
        return self.entries[SystemId(self.protocol, model, mode)].peak_memory_bytes or 0

    def _direction_checks(self) -> dict[tuple[str, str], Check]:
        """Whether one direction is easier than another: in mean BLEU-S, on the segments that all have."""
        pairs = [pair for pair in DIRECTIONS if self.outputs and pair in self.outputs[0].pairs]
        ids = [[row.id for row in self.outputs[0].rows if row.pair == pair] for pair in pairs]
        if len(pairs) < 2 or not (shared := list(set(ids[0]).intersection(*ids))):
            return {}
        statistics = {}
        for pair, present in zip(pairs, ids, strict=True):
            pooled = np.sum([each.by_segment(BLEU_S, pair) for each in self.outputs], axis=0)
            statistics[SystemId(NO_MODEL, NO_MODEL, pair)] = pooled[np.isin(present, shared)]
        tests = paired_tests(statistics, BLEU_S, ALL)
        return {(str(test.a), str(test.b)): _significant(test, str(test.a), str(test.b)) for test in tests}


def _significant(lead: Comparison, first: str, second: str) -> Check:
    outcome: Outcome = "agrees" if lead.gap > 0 else "disagrees"
    return Check(outcome if lead.significant else "unclear", f"{first} is {standing(lead, second)}", lead.gap)


def _less(first: float, second: float, text: str) -> Check:
    if not (first and second) or second <= first <= second * MEASURING_NOISE:
        return Check("unclear", text)
    return Check("agrees" if first < second else "disagrees", text)


def _weigh(checks: Sequence[Check | None]) -> tuple[Finding, str]:
    """None stands for a comparison that the run lacks the systems or directions for."""
    made = [check for check in checks if check]
    if not made:
        return "not tested", "The run lacks the models, modes or directions."
    counts = Counter(check.outcome for check in made)
    outcome: Outcome = "disagrees" if counts["disagrees"] else "unclear" if counts["unclear"] else "agrees"
    quoted = min((check for check in made if check.outcome == outcome), key=lambda check: check.margin)
    tally = {"for": counts["agrees"], "against": counts["disagrees"], "unclear": counts["unclear"]}
    tally["not run"] = len(checks) - len(made)
    summary = ", ".join(f"{count} {word}" for word, count in tally.items() if count)
    finding: Finding = "held" if counts["agrees"] == len(checks) else "undecided"
    if counts["disagrees"]:
        finding = "not held"
    return finding, f"Comparisons: {summary}. Least favourable: {quoted.text}."
