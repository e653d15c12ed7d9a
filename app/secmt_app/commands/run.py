"""`secmt run`: compare systems on a corpus."""

from __future__ import annotations

import argparse
import shlex
import sys
from typing import TYPE_CHECKING

from secmt_app.commands import Commands
from secmt_app.commands.options import Mapping, add_metric_options, add_outputs_option, add_system_options
from secmt_app.commands.report import print_results

if TYPE_CHECKING:
    from secmt.config.plan import Plan
    from secmt.events import JobFailed

_REPEATED = {
    "models": (
        "--model",
        "M",
        "a preset (mistral, llama2, smol, ...), a Hub id or a folder; by default one that suits the machine",
    ),
    "modes": (
        "--mode",
        "M",
        "zero-shot, retrieval, qlora, qlora-retrieval or memory, which all run by default; "
        "or the thesis's one-shot, two-shot or three-shot",
    ),
    "pairs": ("--pair", "en-ru", "a direction; default those of the corpus"),
    "protocols": ("--protocol", "P", "corrected (the default), thesis or a TOML file"),
}


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "run",
        help="compare models and modes on a corpus",
        description="Translate a corpus's test split with each system, score them and write a report. "
        "The same command again does only what is missing.",
    )
    parser.add_argument(
        "--all", action="store_true", help="start from the thesis's grid, under both protocols"
    )
    parser.add_argument(
        "--corpus", metavar="NAME|FILE", help="security (the default), security-full, sample, or your own"
    )
    parser.add_argument("--limit", type=int, metavar="N", help="test segments per direction")
    parser.add_argument("--steps", type=int, metavar="N", help="most training steps")
    parser.add_argument("--name", metavar="RUN", help="default: made from the options")
    group = parser.add_argument_group("options that may be repeated")
    for field, (flag, metavar, summary) in _REPEATED.items():
        group.add_argument(flag, dest=field, action="append", metavar=metavar, help=summary)
    group.add_argument(
        "--set",
        dest="overrides",
        action=Mapping,
        metavar="KEY=VALUE",
        help="change a protocol setting, such as training.epochs=3",
    )
    group.add_argument(
        "--seed",
        type=int,
        action="append",
        metavar="N",
        help="for examples and training; default 0. Several show how much is luck",
    )
    add_outputs_option(group)
    add_metric_options(parser)
    add_system_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    from secmt.config.plan import Plan
    from secmt.events import RunFinished
    from secmt.records.runs import Run
    from secmt.services.options import make_plan
    from secmt.thesis import grid
    from secmt_app.progress import ProgressDisplay, perform

    given = {field: getattr(options, field, None) for field in Plan.__struct_fields__}
    with ProgressDisplay() as show:
        base = grid() if options.all else Plan()
        plan = make_plan(base, show, **given)
    finished = perform(plan, RunFinished)
    if not finished.folder:  # Under a launcher, only the first process has results.
        return 0
    if len(finished.failures) < len(plan.systems()):
        print_results(Run.named(finished.run))
    _print_failures(finished.failures)
    return 1 if finished.failures else 0


def _print_failures(failures: list[JobFailed]) -> None:
    by_cause: dict[tuple[str, str], list[str]] = {}
    for failure in failures:
        by_cause.setdefault((failure.message, failure.hint), []).append(str(failure.job))
    for (message, hint), jobs in by_cause.items():
        print(f"\nFailed: {', '.join(jobs)}\n  {message}\n  {hint}", file=sys.stderr)


def command_line(plan: Plan) -> str:
    """The shortest command that runs this plan."""
    from secmt.config.plan import Plan
    from secmt.thesis import grid

    commands = (["secmt", "run", *_words(plan, Plan())], ["secmt", "--all", *_words(plan, grid())])
    shortest = min(commands, key=len)
    return shlex.join(shortest)


def _words(plan: Plan, base: Plan) -> list[str]:
    repeated = {field: flag for field, (flag, _, _) in _REPEATED.items()}
    repeated |= {"metrics": "--metric", "overrides": "--set", "outputs": "--outputs", "more_seeds": "--seed"}
    words = []
    for field in plan.__struct_fields__:
        value, flag = getattr(plan, field), "--" + field.replace("_", "-")
        if value == getattr(base, field) and not (field == "seed" and plan.more_seeds):
            continue
        if field in repeated:
            values = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else value
            words += [word for each in values for word in (repeated[field], str(each))]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return words
