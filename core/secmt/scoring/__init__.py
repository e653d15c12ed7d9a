"""Scores, significance tests and the verdict. Numerical libraries load only when something is scored."""

from secmt.config.protocol import Protocol
from secmt.records.results import Results
from secmt.records.runs import Run, Translation


def score(run: Run) -> Results:
    from secmt.scoring.scored_run import ScoredRun

    return ScoredRun(run).results


def headline(translations: list[Translation], protocol: Protocol) -> tuple[str, dict[str, float]]:
    """One job's main metric, and its score by direction and over `all`."""
    from secmt.scoring.metrics import ranking_metric
    from secmt.scoring.outputs import Outputs

    outputs = Outputs(translations)
    metric = ranking_metric(protocol, outputs.pairs)
    return metric.name, {pair: outputs.score(metric, outputs.rows_of(pair)) for pair in outputs.columns}
