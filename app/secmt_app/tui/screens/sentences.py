"""The sentences behind one score."""

from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import DataTable

from secmt.config.plan import SystemId
from secmt.errors import SecmtError
from secmt.records.results import ALL
from secmt.records.runs import Run, Translation
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, arrow, counted, muted, printable, problem
from secmt_app.tui.widgets.form import Field
from secmt_app.tui.widgets.panes import Note
from secmt_app.tui.widgets.table import Table

PARTS = {"source": "Source", "translation": "Translation", "reference": "Reference", "raw": "Raw output"}
WARNINGS = {"length": "Cut off at the token budget.", "too-long": "The prompt did not fit the model."}


def _warning(row: Translation) -> str:
    return "; ".join(map(str, row.faults or ())) or WARNINGS.get(row.stop, "")


class SentencesScreen(Page):
    PLACE = "results"
    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "app.pop_screen", "Back")]

    def __init__(self, state: State, run: Run, system: SystemId, pair: str, title: str) -> None:
        super().__init__(state)
        self._run, self._system, self._pair, self._title = run, system, pair, title
        self._sentences: list[Translation] = []

    def compose_page(self) -> ComposeResult:
        yield Table(id="sentences")
        with VerticalScroll(id="sentence", classes="pane"):
            for part, label in PARTS.items():
                yield Field(label, Note(id=part))
            yield Note(id="remark")

    @work
    async def on_mount(self) -> None:
        table, remark = self.query_one(Table), self.query_one("#remark", Note)
        table.border_title = Text(self._title)
        remark.say(muted("Reading…"))
        try:
            self._sentences = await in_thread(self._read)
        except SecmtError as error:
            remark.say(problem(error))
            return
        table.border_subtitle = counted(len(self._sentences), "sentence")
        rows = [
            (muted(arrow(row.pair)), row.source, Text(row.translation, AMBER if _warning(row) else ""))
            for row in self._sentences
        ]
        table.show(("", "Source", "Translation"), rows, [1, 2])

    def _read(self) -> list[Translation]:
        rows = self._run.translations()
        rows = [row for row in rows if self._pair in (ALL, row.pair) and row.system == self._system]
        return [row for row in rows if row.seed == rows[0].seed]

    @on(DataTable.RowHighlighted)
    def _show(self) -> None:
        row = self._sentences[self.query_one(Table).cursor_row]
        for part in PARTS:
            self.query_one(f"#{part}", Note).say(getattr(row, part))
        self.query(Field).last().display = row.raw.strip() != row.translation
        self.query_one("#remark", Note).say(Text(_warning(row), AMBER))
        title = row.id if row.match is None else f"{row.id}; nearest training segment {row.match:.0f}% alike"
        self.query_one("#sentence").border_title = printable(title)
