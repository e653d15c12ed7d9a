"""History: every run in the artifacts folder, wherever it was started."""

from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable

from secmt.errors import SecmtError, explain
from secmt.records.manifest import Manifest
from secmt.records.runs import Run
from secmt_app.commands.run import command_line
from secmt_app.tui.background import in_thread
from secmt_app.tui.earlier import plan_to_resume
from secmt_app.tui.screens.page import Page, Start
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, GREEN, GREY, RED, arrow, lines, muted, problem, system_name
from secmt_app.tui.widgets.panes import Note, Pane
from secmt_app.tui.widgets.table import Row, Table

COLOURS = {"done": GREEN, "unfinished": AMBER, "failed": RED}
MARKS = {"done": ("✓ ", GREEN), "pending": ("· ", GREY), "failed": ("✗ ", RED)}


class HistoryScreen(Page):
    PLACE = "history"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "resume", "Resume")]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._runs: list[tuple[Run, Manifest | SecmtError]] = []

    def compose_page(self) -> ComposeResult:
        yield Note("There are no runs yet. Press 1 to plan the first.", id="empty")
        yield Table(id="runs", title="Runs, newest first", enter="Open")
        yield Pane(id="run")

    @work(exclusive=True)
    async def on_screen_resume(self) -> None:
        self._runs = await in_thread(lambda: [(run, _manifest(run)) for run in Run.all()])
        self.set_class(not self._runs, "-empty")
        table = self.query_one(Table)
        table.show(("Run", "Started", "Status", "Jobs"), [_row(*each) for each in self._runs], [0], (0, 0))
        self.set_focus(table if self._runs else None)
        self._describe()
        self.refresh_bindings()

    @on(DataTable.RowHighlighted)
    def _describe(self) -> None:
        if self._runs:
            run, manifest = self._current
            text = problem(manifest) if isinstance(manifest, SecmtError) else _description(manifest)
            self.query_one(Pane).say(text, run.folder.name)

    @property
    def _current(self) -> tuple[Run, Manifest | SecmtError]:
        return self._runs[self.query_one(Table).cursor_row]

    @on(DataTable.RowSelected)
    def _open(self) -> None:
        self.state.run = self._current[0]
        self.go("results")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "resume" or bool(self._runs)

    def action_resume(self) -> None:
        run, manifest = self._current
        if isinstance(manifest, Manifest) and manifest.made_by == "run":
            self.app.post_message(Start(plan_to_resume(run, manifest)))


def _manifest(run: Run) -> Manifest | SecmtError:
    try:
        return run.manifest()
    except (SecmtError, OSError) as error:
        return explain(error)


def _row(run: Run, manifest: Manifest | SecmtError) -> Row:
    if isinstance(manifest, SecmtError):
        return run.folder.name, "", Text("unreadable", RED), ""
    started = datetime.fromisoformat(manifest.started).astimezone()
    done = sum(job.status == "done" for job in manifest.jobs)
    status = Text(manifest.status, COLOURS[manifest.status])
    return run.folder.name, f"{started:%Y-%m-%d %H:%M}", status, f"{done}/{len(manifest.jobs)}"


def _description(manifest: Manifest) -> Text:
    systems = [job.system for job in manifest.jobs]
    jobs = [
        Text.assemble(MARKS[job.status], system_name(job.system, systems), muted(f"  {job.error} {job.hint}"))
        for job in manifest.jobs
    ]
    command = (
        command_line(manifest.plan.to_plan()) if manifest.made_by == "run" else f"secmt {manifest.made_by} …"
    )
    return lines(
        Text.assemble(("$ ", GREY), command),
        muted(f"{manifest.corpus.name}: {', '.join(map(arrow, manifest.pairs))}; {manifest.hardware}"),
        "",
        *jobs,
    )
