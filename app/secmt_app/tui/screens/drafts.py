"""Review: read a file's flagged drafts, edit them, and accept them into the file and the memory."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import DataTable, Select, TextArea

from secmt.corpus.catalog import can_correct, list_corpora
from secmt.errors import SecmtError
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, GREEN, counted, lines, muted, problem, short_path
from secmt_app.tui.widgets.form import Field, Menu
from secmt_app.tui.widgets.panes import Note, Pane
from secmt_app.tui.widgets.table import Table

if TYPE_CHECKING:
    from secmt.services.project.review import Flagged

NO_MEMORY = ""


class DraftsScreen(Page):
    PLACE = "drafts"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "accept", "Accept", priority=True),
        Binding("escape", "app.focus('flagged')", "To the list", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._flagged: list[Flagged] = []
        self._edits: dict[str, str] = {}
        """By a draft's name, so that looking at another loses nothing."""
        self._shown: Flagged | None = None
        self._is_saving = False

    def compose_page(self) -> ComposeResult:
        yield Note(id="empty")
        with Vertical(id="destination", classes="pane") as form:
            form.border_title = "Accepted drafts go to"
            yield Field("File", Menu[Path](id="file"))
            yield Field("Memory", Menu[str](id="memory"))
        yield Table(id="flagged", title="Flagged", enter="Edit")
        yield Pane("Source", id="source")
        editor = TextArea(id="editor", classes="pane", highlight_cursor_line=False)
        editor.border_title, editor.cursor_blink = "Translation", False
        yield editor
        yield Note(id="outcome")

    @work(exclusive=True, group="drafts")
    async def on_screen_resume(self) -> None:
        files, memories = await in_thread(_choices)
        self.query_one("#file", Menu).offer({short_path(file): file for file in files})
        # Never a guess among several: a correction must not enter another customer's memory.
        usual = self.state.memory or (memories[0] if len(memories) == 1 else None)
        self.query_one("#memory", Menu).offer({"none": NO_MEMORY} | {name: name for name in memories}, usual)
        self.query_one("#empty", Note).say("No draft is waiting for review. Press 7 to translate files.")
        self.set_class(not files, "-empty")
        await self._list()

    @on(Select.Changed, "#file")
    def _open_file(self) -> None:
        if self.query_one("#file", Menu).chosen:  # the menu also announces its placeholder
            self._edits, self._shown = {}, None
            self.run_worker(self._list(), group="drafts", exclusive=True)

    async def _list(self) -> None:
        from secmt.services.project.review import flagged_drafts

        file, table = self.query_one("#file", Menu).chosen, self.query_one(Table)
        try:
            self._flagged = await in_thread(lambda: flagged_drafts(file)) if file else []
        except SecmtError as error:
            self._flagged = []
            self._tell(problem(error))
        rows = [(each.unit.source, each.draft.text, each.draft.faults[0].kind) for each in self._flagged]
        table.show(
            ("Source", "Draft", "Reason"), rows, [0, 1], (max(min(table.cursor_row, len(rows) - 1), 0), 0)
        )
        table.border_subtitle = counted(len(rows), "draft")
        self._show_draft()
        self.set_focus(table if file else None)
        self.refresh_bindings()

    @on(DataTable.RowHighlighted)
    def _show_draft(self) -> None:
        editor, row = self.query_one(TextArea), self.query_one(Table).cursor_row
        if self._shown:
            self._edits[self._shown.name] = editor.text
        self._shown = flagged = self._flagged[row] if 0 <= row < len(self._flagged) else None
        editor.text = self._edits.get(flagged.name, flagged.draft.text.strip()) if flagged else ""
        self.query_one(Pane).say(
            _description(flagged) if flagged else muted("Nothing is left to review here.")
        )

    @on(DataTable.RowSelected)
    def _edit(self) -> None:
        self.query_one(TextArea).focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "accept" or bool(self._flagged)

    def action_accept(self) -> None:
        if self._shown and not self._is_saving:
            self._is_saving = True
            self._accept(self._shown, self.query_one(TextArea).text, self.query_one("#memory", Menu).chosen)

    @work
    async def _accept(self, flagged: "Flagged", text: str, memory: str | None) -> None:
        try:
            self._tell(await in_thread(lambda: _save(flagged, text, memory)))
            await self._list()
        except SecmtError as error:
            self._tell(problem(error))
        finally:
            self._is_saving = False

    def _tell(self, message: Text) -> None:
        self.query_one("#outcome", Note).say(message)


def _choices() -> tuple[list[Path], list[str]]:
    from secmt.services.project.review import files_for_review

    return files_for_review(), [entry.name for entry in list_corpora() if can_correct(entry.name)]


def _description(flagged: "Flagged") -> Text:
    unit = flagged.unit
    known = [unit.context, *unit.notes, f"plural form {unit.plural.name}" if unit.plural else ""]
    faults = (Text(str(fault), AMBER) for fault in flagged.draft.faults)
    return lines(Text(unit.source.strip(), "bold"), *faults, *map(muted, filter(None, known)))


def _save(flagged: "Flagged", text: str, memory: str | None) -> Text:
    from secmt.corpus.adding import Correction, add_corrections
    from secmt.services.project.review import accept

    accept(flagged, text)
    unit, saved = flagged.unit, f"Saved in {short_path(flagged.out)}"
    # A memory has one translation of a text, so it takes no further plural form.
    if not memory or (unit.plural and unit.plural.example is not None):
        return Text(f"{saved}.", GREEN)
    try:
        add_corrections(memory, flagged.pair, [Correction(unit.source, text, unit.context)])
    except SecmtError as error:
        return Text(f"{saved}, but not in {memory}. {error.message}", AMBER)
    return Text(f"{saved} and in {memory}.", GREEN)
