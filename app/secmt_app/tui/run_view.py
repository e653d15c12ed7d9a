"""A run's progress put into the words and rows of the Run screen."""

from msgspec import structs
from rich.filesize import decimal
from rich.text import Text

from secmt.config.plan import SystemId
from secmt.events import Failed, JobFailed, JobFinished, Progress, RunFinished
from secmt.records.results import ALL, format_score, system_names
from secmt_app.tui.style import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    RED,
    arrow,
    clock,
    counted,
    lines,
    muted,
    problem,
    system_name,
)
from secmt_app.tui.tracker import Tracker
from secmt_app.tui.widgets.table import Row


def overall(run: Tracker) -> str:
    amount = f"{len(run.ended)}/{counted(len(run.jobs), 'job')}" if run.jobs else ""
    if not run.outcome and (left := run.seconds_left()) and left[0] >= 1:
        amount += f", {'over' if left[1] else 'about'} {clock(left[0])} left"
    return amount


def named_briefly(task: Progress, run: Tracker) -> Progress:
    name = task.task.replace(str(task.job), system_name(task.job, run.jobs)) if task.job else task.task
    return structs.replace(task, task=name)


def figures(run: Tracker, memory: str) -> str:
    parts = [f"{clock(run.elapsed)} elapsed"]
    if run.tokens_per_second:
        parts.append(f"{run.tokens_per_second:,.0f} tokens/s")
    if run.memory_bytes:
        parts.append(f"{decimal(run.memory_bytes)} {memory}")
    return " · ".join(parts)


def status(run: Tracker) -> Text:
    """What goes on while there is no bar to show."""
    if isinstance(run.outcome, RunFinished):
        if failed := len(run.outcome.failures):
            return Text(f"Finished; {counted(failed, 'job')} failed. Enter: results. r: try again.", AMBER)
        return Text("Finished. Press Enter for the results.", f"bold {GREEN}")
    if run.outcome:
        return Text("Stopped. What was finished is stored; press r to resume.", AMBER)
    if run.cancelled:
        return Text("Stopping…", AMBER)
    if run.job:
        return muted(f"Working on {system_name(run.job, run.jobs)}…")
    return muted("Writing the report…" if run.jobs and len(run.ended) == len(run.jobs) else "Loading…")


def scores(run: Tracker) -> tuple[str, Row, list[Row]]:
    """The table's title, headings and rows."""
    finished = [event for event in run.ended.values() if isinstance(event, JobFinished)]
    pairs = list(dict.fromkeys([ALL, *(pair for event in finished for pair in event.scores)]))
    pairs = pairs if len(pairs) > 2 else [ALL]

    def row(job: SystemId, name: str) -> Row:
        end = run.ended.get(job)
        if isinstance(end, JobFinished):
            cells = {pair: format_score(end.metric, score) for pair, score in end.scores.items()}
            return Text.assemble(("✓ ", GREEN), name), *(cells.get(pair, "") for pair in pairs)
        mark, colour = ("✗", RED) if end else ("▸", BLUE) if job == run.job else ("·", GREY)
        return Text(f"{mark} {name}", colour), *[""] * len(pairs)

    title = " / ".join(dict.fromkeys(event.metric for event in finished)) or "Scores"
    return title, ("System", *map(arrow, pairs)), [row(*each) for each in system_names(run.jobs).items()]


def translations(run: Tracker) -> Text:
    parts = []
    for event in run.translations:
        parts += [
            Text.assemble((arrow(event.pair), BLUE), " ", (event.source.replace("\n", "↵"), GREY)),
            Text(" " * len(event.pair) + " " + event.translation.replace("\n", "↵")),
        ]
    return lines(*parts) or muted("They appear here as the model writes them.")


def problems(run: Tracker) -> Text:
    """Jobs that failed for one cause share a line."""
    causes: dict[str, list[JobFailed]] = {}
    for failure in run.failures:
        causes.setdefault(failure.message, []).append(failure)
    parts = [problem(run.outcome)] if isinstance(run.outcome, Failed) and not run.cancelled else []
    for first, *others in causes.values():
        jobs = system_name(first.job, run.jobs) + (f" and {len(others)} more" if others else "")
        parts.append(Text.assemble((f"{jobs}: ", "bold"), problem(first)))
    return lines(*parts)
