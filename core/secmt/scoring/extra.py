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
from secmt.records.runs import Translation
from secmt.scoring.results import ALL, CORPUS_METRICS, SENTENCE_METRICS, AddedMetric, Score
from secmt.scoring.scripts import script_of
from secmt.scoring.sheet import Sheet, target_language

_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+"
)


def words_of_any_script(text: str) -> list[str]:
    return list(_WORD.findall(text.lower()))


class ExtraMetric:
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

    def score(self, sheets: list[Sheet]) -> AddedMetric:
        try:
            with redirect_stdout(sys.stderr):
                return self._score(sheets)
        except Exception as error:
            raise InputError(
                f"The metric {self.name!r} failed: {type(error).__name__}: {error}",
                "It must take texts as `predictions` and `references`, and return numbers.",
            ) from error

    def _score(self, sheets: list[Sheet]) -> AddedMetric:
        added, alphabets = (
            AddedMetric(name=self.name),
            _alphabets(row for sheet in sheets for row in sheet.rows),
        )
        language = target_language(sheets[0].pairs[0])
        dropping = self._dropping(alphabets, language)
        if dropping and "tokenizer" in self._takes:
            self._options["tokenizer"] = words_of_any_script
            dropping = self._dropping(alphabets, language)
            added.notes.append(f"{self.name} was given a tokeniser that keeps the letters of every script.")
        dropped: set[str] = set()
        for sheet in sheets:
            # A metric that is told its language cannot take several at once.
            for pair in sheet.pairs if "lang" in self._takes and len(sheet.pairs) > 1 else sheet.columns:
                rows = [row for row in sheet.rows if pair in (row.pair, ALL)]
                at_risk = dropping.keys() & _alphabets(rows).keys() if dropping else set()
                dropped |= at_risk
                withheld = {metric for script in at_risk for metric in dropping[script]}
                texts = (
                    [row.source for row in rows],
                    [row.translation for row in rows],
                    [row.reference for row in rows],
                )
                for metric, value in self._compute(*texts, target_language(rows[0].pair)).items():
                    if metric not in withheld:
                        added.scores.append(Score(sheet.system, pair, metric, value, None, None, len(rows)))
        if dropped:
            scripts = " and ".join("accented" if s == "LATIN" else s.capitalize() for s in sorted(dropped))
            added.notes.append(
                f"{self.name} drops {scripts} letters, so it is left out where a text has them."
            )
        elif not added.scores:
            raise ValueError("it returned no number")
        return added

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
        perfect = self._compute([reference], [reference], [reference], language)
        return {
            (metric, change)
            for change, output in (("lost", start), ("changed", changed))
            for metric, value in self._compute([reference], [output], [reference], language).items()
            if value != perfect.get(metric)
        }

    def _compute(
        self, sources: list[str], outputs: list[str], references: list[str], language: str
    ) -> dict[str, float]:
        optional = {"sources": sources, "lang": language.split("_")[0]}
        features = self._module.features
        only_lists = all(
            hasattr(f["references"], "feature")
            for f in (features if isinstance(features, list) else [features])
        )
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
                values[f"evaluate:{name}" if name in (*CORPUS_METRICS, *SENTENCE_METRICS) else name] = float(
                    sum(each)
                ) / len(each)
        return values


def _alphabets(rows: Iterable[Translation]) -> dict[str, str]:
    """The letters beyond a-z in the outputs and references, by script."""
    letters: dict[str, str] = defaultdict(str)
    for letter in sorted(set("".join(row.translation + row.reference for row in rows).lower())):
        if not letter.isascii() and script_of(letter):
            letters[script_of(letter)] += letter
    return letters
