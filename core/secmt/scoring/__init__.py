"""Scores, significance tests and the verdict."""

from secmt.config.protocol import Protocol
from secmt.records.runs import Translation


def headline_metric(protocol: Protocol) -> str:
    return "chrF++" if protocol.evaluation.corpus_metrics else "BLEU-S"


def headline(translations: list[Translation], protocol: Protocol) -> tuple[str, dict[str, float]]:
    """One job's main metric, and its score by direction and over `all`."""
    from secmt.scoring.sheet import Sheet  # here, so that reading results loads no numerical library

    metric, sheet = headline_metric(protocol), Sheet(translations)
    return metric, {pair: sheet.score(metric, pair) for pair in sheet.columns}
