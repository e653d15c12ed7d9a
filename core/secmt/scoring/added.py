"""Metrics that the `evaluate` library loads. Only a user who names one pays for importing it."""

import inspect
import math
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import redirect_stdout
from itertools import cycle, islice
from numbers import Real
from pathlib import Path
from typing import Any

import regex

from secmt.errors import InputError
from secmt.records.results import ALL, AddedScores, Scale, Score
from secmt.records.runs import Translation
from secmt.scoring.metrics import CORPUS_METRICS, SENTENCE_METRICS
from secmt.scoring.outputs import Outputs, target_language
from secmt.scoring.scripts import script_of

_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+"
)


def words_of_any_script(text: str) -> list[str]:
    return list(_WORD.findall(text.lower()))


class AddedMetric:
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
        self._options: dict[str, Any] = {}

    def score(self, systems: list[Outputs]) -> AddedScores:
        try:
            with redirect_stdout(sys.stderr):
                return self._score(systems)
        except Exception as error:
            raise InputError(
                f"The metric {self.name!r} failed: {type(error).__name__}: {error}",
                "It must take texts as `predictions` and `references`, and return numbers.",
            ) from error

    def _score(self, systems: list[Outputs]) -> AddedScores:
        language = target_language(systems[0].pairs[0])
        added = AddedScores(self.name, scales=self._scales(language))
        alphabets = _alphabets(row for each in systems for row in each.rows)
        dropping = self._dropping(alphabets, language)
        if dropping and "tokenizer" in self._takes:
            self._options["tokenizer"] = words_of_any_script
            dropping = self._dropping(alphabets, language)
            added.notes.append(f"{self.name} was given a tokeniser that keeps the letters of every script.")
        dropped: set[str] = set()
        for each in systems:
            # A metric that is told its language cannot take several at once.
            for pair in each.pairs if "lang" in self._takes and len(each.pairs) > 1 else each.columns:
                rows = [row for row in each.rows if pair in (row.pair, ALL)]
                at_risk = dropping.keys() & _alphabets(rows).keys() if dropping else set()
                dropped |= at_risk
                withheld = {metric for script in at_risk for metric in dropping[script]}
                texts = [(row.source, row.translation, row.reference) for row in rows]
                for metric, value in self._compute(texts, target_language(rows[0].pair)).items():
                    if metric not in withheld:
                        added.scores.append(Score(each.system, pair, metric, value, None, None, len(rows)))
        if dropped:
            scripts = " and ".join("accented" if s == "LATIN" else s.capitalize() for s in sorted(dropped))
            added.notes.append(
                f"{self.name} drops {scripts} letters, so it is left out where a text has them."
            )
        elif not added.scores:
            raise ValueError("it returned no number")
        return added

    def _scales(self, language: str) -> dict[str, Scale]:
        """Which way is better shows in what a perfect output and a wrong one score."""
        right, wrong = "The key is no longer valid today.", "Seven purple horses sang."
        perfect, poor = (self._compute([(right, text, right)], language) for text in (right, wrong))
        moved = [name for name in perfect if poor.get(name, perfect[name]) != perfect[name]]
        return {name: Scale(lower_is_better=perfect[name] < poor[name]) for name in moved}

    def _dropping(self, alphabets: dict[str, str], language: str) -> dict[str, set[str]]:
        """By script, the results that notice lost or changed words in a-z, but not in that script."""
        control = self._noticed("bcdfghjklmnp", language)
        unnoticed = {
            script: control - self._noticed(letters, language) for script, letters in alphabets.items()
        }
        return {script: {metric for metric, _ in missed} for script, missed in unnoticed.items() if missed}

    def _noticed(self, letters: str, language: str) -> set[tuple[str, str]]:
        start = "the key is not valid"
        reference, changed = (
            " ".join([start, *("".join(islice(cycle(letters), n, n + size)) for n in range(4))])
            for size in (4, 6)
        )
        perfect = self._compute([(reference, reference, reference)], language)
        return {
            (metric, change)
            for change, output in (("lost", start), ("changed", changed))
            for metric, value in self._compute([(reference, output, reference)], language).items()
            if value != perfect.get(metric)
        }

    def _compute(self, texts: list[tuple[str, str, str]], language: str) -> dict[str, float]:
        sources, outputs, references = map(list, zip(*texts, strict=True))
        optional = {"sources": sources, "lang": language.split("_")[0]}
        forms = self._module.features if isinstance(self._module.features, list) else [self._module.features]
        only_lists = all(hasattr(form["references"], "feature") for form in forms)
        returned = self._module.compute(
            predictions=outputs,
            references=[[text] for text in references] if only_lists else references,
            **{name: value for name, value in optional.items() if name in self._takes},
            **self._options,
        )
        returned = returned if isinstance(returned, dict) else {self.name: returned}
        main = [key for key in (self.name, "score", "mean_score") if key in returned][:1]
        values = {}
        for key in main or returned:
            value = returned[key]
            each = value if isinstance(value, list) and len(value) == len(outputs) else [value]
            if all(isinstance(x, Real) and math.isfinite(x) for x in each):
                name = self.name if main else key if key.startswith(self.name) else f"{self.name}:{key}"
                taken = any(name == metric.name for metric in (*CORPUS_METRICS, *SENTENCE_METRICS))
                values[f"evaluate:{name}" if taken else name] = float(sum(each)) / len(each)
        return values


def _alphabets(rows: Iterable[Translation]) -> dict[str, str]:
    """The letters beyond a-z in the outputs and references, by script."""
    letters: dict[str, str] = defaultdict(str)
    for letter in sorted(set("".join(row.translation + row.reference for row in rows).lower())):
        if not letter.isascii() and script_of(letter):
            letters[script_of(letter)] += letter
    return letters
