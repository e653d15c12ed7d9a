"""`secmt score` and `secmt compare`: a verdict on translations that exist already."""

import argparse
from pathlib import Path

from secmt_app.commands import Commands
from secmt_app.commands.options import add_metric_options, add_outputs_option
from secmt_app.commands.report import print_results


def register(commands: Commands) -> None:
    score = commands.add_parser(
        "score",
        help="score and compare outputs that were made elsewhere",
        description="Score any service's outputs against references, with the tests and report of a run. "
        "Each file holds a segment a line. Needs no model.",
    )
    score.add_argument("--source", required=True, type=Path, metavar="FILE")
    score.add_argument("--reference", required=True, type=Path, metavar="FILE")
    add_outputs_option(score, required=True)
    score.add_argument("--pair", required=True, metavar="en-ru", help="the direction")
    score.add_argument("--glossary", metavar="FILE", help="terms that the outputs should use")
    score.set_defaults(execute=_score)

    compare = commands.add_parser(
        "compare",
        help="join runs that share a test set",
        description="Put the systems of several runs into one report. The runs must share their test set.",
    )
    compare.add_argument("runs", nargs="+", metavar="RUN", help="a run's name or folder")
    compare.set_defaults(execute=_compare)

    for parser in (score, compare):
        parser.add_argument("--name", metavar="RUN", help="of the run that holds the result")
        add_metric_options(parser)


def _score(options: argparse.Namespace) -> int:
    from secmt.common.languages import Pair
    from secmt.services.score import score_outputs
    from secmt_app.progress import ProgressDisplay

    with ProgressDisplay() as show:
        run = score_outputs(
            options.source,
            options.reference,
            options.outputs,
            Pair.parse(options.pair),
            show,
            name=options.name,
            glossary=options.glossary,
            metrics=options.metrics,
            rank_by=options.rank_by,
        )
    print_results(run)
    return 0


def _compare(options: argparse.Namespace) -> int:
    from secmt.services.compare import compare_runs
    from secmt_app.progress import ProgressDisplay

    with ProgressDisplay() as show:
        run = compare_runs(
            options.runs, show, name=options.name, metrics=options.metrics, rank_by=options.rank_by
        )
    print_results(run)
    return 0
