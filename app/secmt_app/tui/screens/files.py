"""Files: translate a file or a folder."""

from pathlib import Path

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from secmt.config.requests import TranslateFiles
from secmt.events import Failed, FilesTranslated, Log, Progress
from secmt_app.tui.background import batches
from secmt_app.tui.screens.page import Page
from secmt_app.tui.style import AMBER, GREEN, RED, counted, lines, muted, problem, short_path
from secmt_app.tui.widgets.form import Action, Entry, Field
from secmt_app.tui.widgets.meter import Meter
from secmt_app.tui.widgets.panes import Note
from secmt_app.tui.widgets.system_form import SystemForm
from secmt_app.tui.widgets.table import Row, Table

HEADINGS = ("Written to", "By the model", "From memory", "Kept", "For review")


class FilesScreen(Page):
    PLACE = "files"
    AUTO_FOCUS = "#path"

    def compose_page(self) -> ComposeResult:
        yield SystemForm(self.state)
        with Vertical(id="destination", classes="pane") as form:
            form.border_title = "Files"
            yield Field("Translate", Entry(id="path", placeholder="a file or a folder", enter="Translate"))
            hint = "such as site/{lang}; empty: beside each file"
            yield Field("Write to", Entry(id="out", placeholder=hint, enter="Translate"))
        yield Table(id="written", title="Translations")
        yield Meter(classes="-words")
        with Horizontal(classes="actions"):
            yield Note(muted("What a person has translated or edited is kept."), id="message")
            yield Action("Stop", "stop")
            yield Action("Translate", "translate", main=True)

    def on_mount(self) -> None:
        self._show_busy(False)

    @work(exclusive=True, group="runs")
    async def on_screen_resume(self) -> None:
        await self.query_one(SystemForm).offer_runs()

    @on(Input.Submitted)
    def action_translate(self) -> None:
        form = self.query_one(SystemForm)
        path, out = (self.query_one(field, Entry).value.strip() for field in ("#path", "#out"))
        if "run" in self.state.workers:
            self._tell(Text("A run is using the machine. Wait for it, or cancel it.", AMBER))
        elif not path:
            self._tell(Text("Name a file or a folder first.", RED))
        elif form.system and form.pair:
            self.state.memory = form.manifest.plan.corpus if form.manifest else None
            self._show_busy(True)
            self._translate(TranslateFiles(form.system, [form.pair], [_at_home(path)], _at_home(out) or None))

    @work
    async def _translate(self, request: TranslateFiles) -> None:
        meter = self.query_one(Meter)
        self._tell(muted("Translating…"))
        self.query_one("#stop").focus()
        async for batch in batches(self.state.worker("try"), request):
            for event in batch:
                if isinstance(event, Progress):
                    meter.show_task(event)
                elif isinstance(event, Log):
                    self._tell(muted(event.text))
        meter.say("")
        self._show_busy(False)
        if isinstance(event, FilesTranslated):
            self.query_one(Table).show(HEADINGS, _rows(event), [0], (0, 0))
            self._tell(_summary(event))
            self.query_one("#translate").focus()
        elif isinstance(event, Failed):
            self._tell(problem(event))
            self.query_one("#path").focus()

    def action_stop(self) -> None:
        self.state.stop("try")

    def _show_busy(self, busy: bool) -> None:
        for control in ("#system", "#destination", "#translate"):
            self.query_one(control).disabled = busy
        self.query_one("#stop").display = busy

    def _tell(self, message: Text) -> None:
        self.query_one("#message", Note).say(message)


def _at_home(path: str) -> str:
    """No shell has expanded a `~`. A closing slash, which means a folder, must stay."""
    return str(Path.home()) + path[1:] if path.startswith("~/") else path


def _rows(done: FilesTranslated) -> list[Row]:
    rows: list[Row] = []
    for file in done.files:
        tally = file.tally
        counts = (
            tally.translated,
            tally.from_memory,
            tally.already_translated + tally.unreviewed,
            sum(tally.for_review.values()),
        )
        rows.append((short_path(Path(file.out)), *(Text(f"{count:,}", justify="right") for count in counts)))
    return rows


def _summary(done: FilesTranslated) -> Text:
    flagged = sum(sum(file.tally.for_review.values()) for file in done.files)
    outcome = (
        Text(f"{counted(flagged, 'draft')} for review: press 8.", AMBER)
        if flagged
        else Text("Done. No draft is flagged.", GREEN)
    )
    return lines(outcome, *(Text(reason, RED) for reason in done.refused), *map(muted, done.notes))
