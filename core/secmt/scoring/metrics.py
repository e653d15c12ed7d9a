"""The built-in metrics."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby

import numpy as np

from secmt.config.protocol import Protocol
from secmt.records.results.scores import usual_scale
from secmt.scoring import formulas
from secmt.scoring.ngrams import Array
from secmt.scoring.outputs import Metric, Outputs, target_language

Count = Callable[[list[str], list[str], str], Array]


def _corpus_metric(name: str, count: Count, formula: Callable[[Array], Array]) -> Metric:
    def measure(outputs: Outputs) -> Array:
        parts = []
        for pair, rows in groupby(outputs.all_rows, lambda row: row.pair):
            texts, references = zip(*((row.translation, row.reference) for row in rows), strict=True)
            parts.append(count(list(texts), list(references), target_language(pair)))
        return np.vstack(parts)

    return Metric(name, usual_scale(name), measure, formula, partial(formulas.signature, name))


def _sentence_bleu(name: str) -> Metric:
    def measure(outputs: Outputs) -> Array:
        scores = formulas.sentence_bleu(outputs.statistics(BLEU).T)[name]
        return np.column_stack([scores, np.ones_like(scores)])

    return Metric(name, usual_scale(name), measure, formulas.mean, partial(formulas.signature, name))


def _character_counts(outputs: Outputs) -> Array:
    """Those of chrF++, less its two orders of words."""
    return outputs.statistics(CHRF_PLUS)[:, :-6]


CHRF_PLUS = _corpus_metric("chrF++", formulas.chrf_counts, formulas.chrf)
CHRF = Metric(
    "chrF", usual_scale("chrF"), _character_counts, formulas.chrf, partial(formulas.signature, "chrF")
)
BLEU = _corpus_metric("BLEU", formulas.bleu_counts, formulas.bleu)
TER = _corpus_metric("TER", formulas.ter_counts, formulas.ter)
BLEU_S = _sentence_bleu("BLEU-S")
CORPUS_METRICS = (CHRF_PLUS, BLEU, TER)
SENTENCE_METRICS = (*(_sentence_bleu(f"BLEU-{order}") for order in range(1, 5)), BLEU_S)
BUILT_IN = {metric.name.lower(): metric for metric in (CHRF, *CORPUS_METRICS, *SENTENCE_METRICS)}


def character_metric(pairs: Iterable[str]) -> Metric:
    """chrF++ counts words too, which in a script without spaces only rewards putting spaces in."""
    return CHRF if any(formulas.lacks_spaces(target_language(pair)) for pair in pairs) else CHRF_PLUS


def ranking_metric(protocol: Protocol, pairs: Iterable[str]) -> Metric:
    return character_metric(pairs) if protocol.evaluation.corpus_metrics else BLEU_S


def metrics_of(protocol: Protocol, pairs: Iterable[str]) -> list[Metric]:
    if not protocol.evaluation.corpus_metrics:
        return list(SENTENCE_METRICS)
    return list(dict.fromkeys([character_metric(pairs), *CORPUS_METRICS, *SENTENCE_METRICS]))
