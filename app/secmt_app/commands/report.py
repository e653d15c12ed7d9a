"""`secmt report`: rebuild a run's scores and report from its stored outputs."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from secmt_app.commands import Commands
from secmt_app.commands.options import add_metric_options

if TYPE_CHECKING:
    from rich.table import Table

    from secmt.config.plan import SystemId
    from secmt.records.results import Results
    from secmt.records.runs import Run


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "report",
        help="rebuild a run's scores and report",
        description="Rebuild a run's scores, tests and report from its stored translations. Needs no GPU.",
    )
    parser.add_argument("run", metavar="RUN", help="a run's name or folder")
    add_metric_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    from secmt.records.runs import Run
    from secmt_app.progress import ProgressDisplay

    run = Run.open(options.run)
    from secmt.services.report import write_report

    with ProgressDisplay() as show:
        write_report(run, options.metrics, show, options.rank_by)
    print_results(run)
    return 0


def print_results(run: Run) -> None:
    """The score tables, then the verdict, on standard output."""
    from rich.console import Console

    from secmt.scoring.results import read_results

    results = read_results(run)
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a row stays one line for whatever reads it
    for protocol in dict.fromkeys(entry.system.protocol for entry in results.entries):
        for table in _tables(results, protocol):
            console.print(table)
            console.print()
    console.print(results.verdict.headline, style="bold")
    for line in (*results.verdict.lines, *results.notes):
        console.print(line)
    console.print(f"\nReport: {run.folder / 'report.html'}", soft_wrap=True)


def _tables(results: Results, protocol: str) -> list[Table]:
    from rich import box
    from rich.table import Column, Table

    from secmt.records.results import COPY, system_names
    from secmt.scoring.wording import format_seconds

    entries = [entry for entry in results.entries if entry.system.protocol == protocol]
    metric, names = entries[0].metric, system_names(entry.system for entry in entries) | {COPY: str(COPY)}
    times = {
        entry.system: "unknown" if entry.seconds is None else format_seconds(entry.seconds)
        for entry in entries
    }
    others = [name for name in results.metrics(entries[0].system) if name != metric]
    if metric != "BLEU-S":  # BLEU-1 to BLEU-4 would crowd out the corpus metrics
        others = [name for name in others if not name.removeprefix("BLEU-").isdigit()]

    def table(title: str, columns: list[str]) -> Table:
        numbers = (Column(name, justify="right", overflow="fold") for name in columns)
        names = Column(title, overflow="fold")
        return Table(
            names, *numbers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )

    def add_row(table: Table, system: SystemId, *cells: object) -> None:
        table.add_row(
            names[system], *(str(cell or "") for cell in cells), style="dim" if system == COPY else None
        )

    tables = [table(f"Protocol {protocol}", [metric, "95% interval", *others, "time"])]
    for system in names:
        score, rest = results.score(system, metric), [results.score(system, other) for other in others]
        add_row(tables[0], system, score, score and score.interval, *rest, times.get(system))
    for start in range(0, len(results.pairs), 8) if len(results.pairs) > 1 else ():
        pairs = results.pairs[start : start + 8]  # Eight directions fit a terminal's width.
        tables.append(table(f"{metric} by direction", pairs))
        for system in names:
            add_row(tables[-1], system, *(results.score(system, metric, pair) for pair in pairs))
    return tables
