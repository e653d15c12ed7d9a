"""Metrics that the `evaluate` library loads. Only a user who names one pays for importing it."""

import inspect
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

from secmt.errors import InputError
from secmt.records.results import ALL, COPY, AddedScores, Score
from secmt.records.results.scores import Scale, usual_scale
from secmt.records.runs import Translation
from secmt.scoring.added.alphabets import alphabets, blind_spots, words_of_any_script
from secmt.scoring.added.sentence_scores import SentenceScores, distinct_sentences, sentence_key
from secmt.scoring.metrics import BUILT_IN
from secmt.scoring.outputs import Outputs, target_language

WEIGHTS: tuple[Callable[[str], int], ...] = (lambda _: 1, lambda text: len(text.split()), len)
"""A sentence's weight, from its reference: ROUGE is a plain mean, WER is by words, CER by letters."""

SENTENCES_TRIED = 8

Values = dict[str, list[float]]
"""Each of a metric's results: one number for all the sentences, or one for each."""


class LibraryMetric:
    def __init__(self, name_or_folder: str) -> None:
        path = Path(name_or_folder).expanduser()
        self.name = path.resolve().name.removesuffix(".py")
        try:
            import evaluate

            with redirect_stdout(sys.stderr):
                self._module = evaluate.load(
                    str(path.resolve()) if path.exists() else name_or_folder, keep_in_memory=True, seed=0
                )
        except Exception as error:  # the metric's own code runs here
            raise InputError(
                f"The metric {self.name!r} cannot be loaded: {error}",
                "A name needs the network and the metric's own packages. A folder NAME must hold NAME.py.",
            ) from error
        self._takes = inspect.signature(self._module._compute).parameters
        self._options: dict[str, Any] = {"use_aggregator": False} if "use_aggregator" in self._takes else {}

    def score(
        self, systems: list[Outputs], known: list[SentenceScores]
    ) -> tuple[AddedScores, list[SentenceScores]]:
        """Nothing in `known` is used: the metric's code may have changed."""
        try:
            with redirect_stdout(sys.stderr):
                return self._score(systems)
        except Exception as error:
            raise InputError(
                f"The metric {self.name!r} failed: {type(error).__name__}: {error}",
                "It must take texts as `predictions` and `references`, and return numbers.",
            ) from error

    def _score(self, systems: list[Outputs]) -> tuple[AddedScores, list[SentenceScores]]:
        self._language, sentences = target_language(systems[0].pairs[0]), distinct_sentences(systems)
        real = [each for each in systems if each.system != COPY]
        added, letters = AddedScores(self.name), alphabets(row for each in real for row in each.all_rows)
        blind = blind_spots(self._score_one, letters)
        if blind and "tokenizer" in self._takes:
            self._options["tokenizer"] = words_of_any_script
            blind = blind_spots(self._score_one, letters)
            added.notes.append(f"{self.name} was given a tokeniser that keeps the letters of every script.")
        if blind:
            scripts = " and ".join("accented" if s == "LATIN" else s.capitalize() for s in sorted(blind))
            added.notes.append(
                f"{self.name} drops {scripts} letters, so it is left out where a text has them."
            )
        added.scales = self._scales()
        if not added.scales:
            raise ValueError("it returned no number")
        if not blind and (tables := self._sentence_scores(sentences, added.scales)):
            return added, tables
        added.scores = [score for each in real for score in self._whole_scores(each, blind)]
        return added, []

    def _scales(self) -> dict[str, Scale]:
        """Which way is better, and how far scores range, shows in a perfect output and a wrong one."""
        right, wrong = "The key is no longer valid today.", "Seven purple horses sang."
        perfect, poor = self._score_one(right, right), self._score_one(wrong, right)
        scales = {}
        for name, best in perfect.items():
            loss = best - poor.get(name, best)
            found = Scale(negligible=float(f"{0.02 * abs(loss):.1g}"), lower_is_better=loss < 0)
            scales[name] = found if loss else usual_scale(name)
        return scales

    def _sentence_scores(
        self, sentences: dict[str, Translation], scales: dict[str, Scale]
    ) -> list[SentenceScores]:
        """Empty unless its score of many sentences is a mean of its scores of each."""
        pairs = dict.fromkeys(row.pair for row in sentences.values())
        by_pair = [[row for row in sentences.values() if row.pair == pair] for pair in pairs]
        # A few are tried first, since a metric that is no such mean may be slow to call for each sentence.
        few = by_pair[0][:: len(by_pair[0]) // SENTENCES_TRIED + 1]
        for groups in ([few], by_pair):
            whole = [self._compute_rows(rows) for rows in groups]
            each = [self._each(rows, found) for rows, found in zip(groups, whole, strict=True)]
            weights = {name: _weight_that_fits(name, groups, whole, each) for name in scales}
            if None in weights.values():
                return []
        tables = [SentenceScores(name, scale, {}) for name, scale in scales.items()]
        for table in tables:
            weigh = weights[table.metric] or len
            for rows, found in zip(by_pair, each, strict=True):
                for row, value in zip(rows, found[table.metric], strict=True):
                    table.values[sentence_key(row)] = (value, weigh(row.reference))
        return tables

    def _each(self, rows: list[Translation], whole: Values) -> Values:
        if all(len(values) == len(rows) for values in whole.values()):
            return whole
        alone = [self._compute_rows([row]) for row in rows]
        return {name: [found.get(name, [math.nan])[0] for found in alone] for name in whole}

    def _whole_scores(self, outputs: Outputs, blind: dict[str, set[str]]) -> Iterator[Score]:
        # A metric that is told its language cannot take several at once.
        for pair in outputs.pairs if "lang" in self._takes and len(outputs.pairs) > 1 else outputs.columns:
            rows = [row for row in outputs.all_rows if pair in (row.pair, ALL)]
            withheld = {metric for script in blind.keys() & alphabets(rows) for metric in blind[script]}
            for metric, values in self._compute_rows(rows).items():
                if metric not in withheld:
                    yield Score(outputs.system, pair, metric, fmean(values), None, None, len(rows))

    def _score_one(self, output: str, reference: str) -> dict[str, float]:
        found = self._compute([reference], [output], [reference], self._language)
        return {name: values[0] for name, values in found.items()}

    def _compute_rows(self, rows: list[Translation]) -> Values:
        sources, outputs = [row.source for row in rows], [row.translation for row in rows]
        return self._compute(sources, outputs, [row.reference for row in rows], target_language(rows[0].pair))

    def _compute(
        self, sources: list[str], outputs: list[str], references: list[str], language: str
    ) -> Values:
        optional = {"sources": sources, "lang": language.split("_")[0]}
        forms = self._module.features if isinstance(self._module.features, list) else [self._module.features]
        only_lists = all(hasattr(form["references"], "feature") for form in forms)
        # `compute` would first pass the texts through an Arrow table, which takes longer than most metrics.
        returned = self._module._compute(
            predictions=outputs,
            references=[[text] for text in references] if only_lists else references,
            **{name: value for name, value in optional.items() if name in self._takes},
            **self._options,
        )
        returned = returned if isinstance(returned, dict) else {self.name: returned}
        main = [key for key in (self.name, "score", "mean_score") if key in returned][:1]
        found = {}
        for key in main or returned:
            value = returned[key]
            values = value if isinstance(value, list) and len(value) == len(outputs) else [value]
            if all(isinstance(each, Real) and math.isfinite(each) for each in values):
                name = self.name if main else key if key.startswith(self.name) else f"{self.name}:{key}"
                found[f"evaluate:{name}" if name.lower() in BUILT_IN else name] = list(map(float, values))
        return found


def _weight_that_fits(
    name: str, groups: Sequence[list[Translation]], whole: list[Values], each: list[Values]
) -> Callable[[str], int] | None:
    def fits(weigh: Callable[[str], int], rows: list[Translation], together: Values, apart: Values) -> bool:
        weights = [weigh(row.reference) for row in rows]
        if name not in together or not any(weights):
            return False
        return math.isclose(fmean(apart[name], weights), fmean(together[name]), abs_tol=1e-9)

    cases = list(zip(groups, whole, each, strict=True))
    return next((weigh for weigh in WEIGHTS if all(fits(weigh, *case) for case in cases)), None)
