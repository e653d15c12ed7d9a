"""The thesis's eight conclusions, each checked against a run.

A conclusion is a set of comparisons. It held if every one agrees significantly, and did not if any
significantly disagrees. Whatever the protocol, the tests here are paired and corrected.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from secmt.config.plan import SystemId
from secmt.records.runs import JobRecord
from secmt.scoring.costs import format_bytes, peak_memory, total_seconds
from secmt.scoring.resampling import FEWEST_SEGMENTS, Difference, paired_differences
from secmt.scoring.results import ALL, Claim, Finding, format_seconds
from secmt.scoring.sheet import Sheet
from secmt.scoring.significance import paired_leads
from secmt.scoring.verdict import NEGLIGIBLE, listed

SHOTS = ("zero-shot", "one-shot", "two-shot", "three-shot")
MODES = (*SHOTS, "qlora")
DIRECTIONS = ("es-en", "en-es", "ru-en", "ru-es", "en-ru", "es-ru")
MEASURING_NOISE = 1.1

Outcome = Literal["agrees", "unclear", "disagrees"]


class Check(NamedTuple):
    outcome: Outcome
    text: str
    margin: float = np.inf
    """The smallest among checks of one outcome is the one quoted."""


class ClaimChecker:
    """For the systems of one protocol. `thesis_models` maps labels to presets."""

    def __init__(
        self, sheets: list[Sheet], jobs: dict[SystemId, JobRecord], metric: str, thesis_models: dict[str, str]
    ) -> None:
        self.protocol, self.metric, self.jobs = sheets[0].system.protocol, metric, jobs
        self.labels = {preset: label for label, preset in thesis_models.items()}
        sheets = [sheet for sheet in sheets if sheet.system.mode in MODES]
        self.sheets = [sheet for sheet in sheets if sheet.system.model in thesis_models] or sheets
        self.models = list(dict.fromkeys(sheet.system.model for sheet in self.sheets))
        columns = self.sheets[0].columns if self.sheets else []
        self.leads = {
            pair: paired_leads(self.sheets, metric, pair) for pair in (ALL, "es-ru") if pair in columns
        }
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
            yield Claim(number=number, text=text, protocol=self.protocol, finding=finding, evidence=evidence)

    def lead(self, a: tuple[str, str], b: tuple[str, str], pair: str = ALL) -> Difference | None:
        return self.leads.get(pair, {}).get((SystemId(self.protocol, *a), SystemId(self.protocol, *b)))

    def beats(self, a: tuple[str, str], b: tuple[str, str], pair: str = ALL) -> Check | None:
        test = self.lead(a, b, pair)
        return test and _significant(test, " ".join(a), " ".join(b) + ("" if pair == ALL else f" in {pair}"))

    def faster(self, a: tuple[str, str], b: tuple[str, str]) -> Check | None:
        if not self.lead(a, b):
            return None
        first, second = (total_seconds(self.jobs[SystemId(self.protocol, *side)]) for side in (a, b))
        return _less(
            first, second, f"{' '.join(a)} takes {format_seconds(first)} and {b[1]} {format_seconds(second)}"
        )

    def few_shot_suffices(self, model: str) -> list[Check | None]:
        tuned = (model, "qlora")
        leads = {mode: lead for mode in SHOTS[1:] if (lead := self.lead((model, mode), tuned))}
        if not leads:
            return [None]
        mode, lead = max(leads.items(), key=lambda item: item[1].value)
        quality = _significant(lead, f"{model} {mode}", "qlora")
        if lead.segments >= FEWEST_SEGMENTS and (lead.low or 0) > -NEGLIGIBLE[self.metric]:
            quality = quality._replace(outcome="agrees")
        first, second = (
            peak_memory(self.jobs[SystemId(self.protocol, model, each)]) for each in (mode, "qlora")
        )
        memory = _less(
            first, second, f"{model} {mode} needs {format_bytes(first)} and qlora {format_bytes(second)}"
        )
        return [quality, self.faster((model, mode), tuned), memory]

    def _direction_checks(self) -> dict[tuple[str, str], Check]:
        """Whether one direction is easier than another: in mean BLEU-S, on the segments that all have."""
        pairs = [pair for pair in DIRECTIONS if self.sheets and pair in self.sheets[0].pairs]
        ids = [[row.id for row in self.sheets[0].rows if row.pair == pair] for pair in pairs]
        if len(pairs) < 2 or not (shared := list(set(ids[0]).intersection(*ids))):
            return {}
        counts = [
            np.sum([sheet.segment_counts("BLEU-S", pair) for sheet in self.sheets], axis=0)[
                np.isin(present, shared)
            ]
            for pair, present in zip(pairs, ids, strict=True)
        ]
        return {
            (pairs[a], pairs[b]): _significant(difference, pairs[a], pairs[b])
            for (a, b), difference in paired_differences(counts, "BLEU-S").items()
        }


def _significant(lead: Difference, first: str, second: str) -> Check:
    text = f"{first} is {lead.against(second)}"
    return Check(
        "unclear" if not lead.significant else "agrees" if lead.value > 0 else "disagrees", text, lead.value
    )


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
    tally = {
        "for": counts["agrees"],
        "against": counts["disagrees"],
        "unclear": counts["unclear"],
        "not run": len(checks) - len(made),
    }
    summary = ", ".join(f"{count} {word}" for word, count in tally.items() if count)
    finding: Finding = (
        "not held" if counts["disagrees"] else "held" if counts["agrees"] == len(checks) else "undecided"
    )
    return finding, f"Comparisons: {summary}. Least favourable: {quoted.text}."
