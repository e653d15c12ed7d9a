"""Choose: the text to train and test on."""

import re
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.widgets import DataTable, Input

from secmt.common.languages import language_name
from secmt.common.machine import machine
from secmt.config.plan import Plan
from secmt.config.presets import presets
from secmt.corpus.catalog import CorpusEntry, list_corpora
from secmt.corpus.segment import Corpus
from secmt.errors import SecmtError
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.step import Step
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, GREEN, GREY, lines, muted, problem
from secmt_app.tui.widgets.form import Entry, Field
from secmt_app.tui.widgets.panes import Pane
from secmt_app.tui.widgets.table import Table

if TYPE_CHECKING:
    from secmt.corpus.importing import ImportResult

SEGMENTS_SHOWN = 12


class CorpusStep(Step):
    STEP = "corpus"
    QUESTION = "Which text should the methods be compared on?"
    AUTO_FOCUS = "Table"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._entries: list[CorpusEntry] = []
        self._accounts: dict[str, str] = {}
        """Of each import that was made here: what was kept, and what was left out."""

    def compose_step(self) -> ComposeResult:
        yield Table(id="corpora", title="Corpus", enter="Next")
        hint = "Tab, then a file or folder: TMX, XLIFF, PO, CSV, …"
        yield Field("Or import", Entry(id="file", placeholder=hint, enter="Import"))
        hint = "such as en,de; empty: all that it names"
        yield Field("Languages", Entry(id="languages", placeholder=hint, enter="Import"))
        yield Pane("Preview", id="preview")

    @work
    async def on_mount(self) -> None:
        if not self.state.defaults_chosen:
            self.state.plan = await in_thread(first_plan)
            self.state.defaults_chosen = True
        entries = await in_thread(list_corpora)
        listed = {entry.name for entry in entries}
        self._entries = entries + [
            CorpusEntry(name, "a file", True) for name in self.state.corpora if name not in listed
        ]
        self._list(self.state.plan.corpus)

    def _list(self, current: str) -> None:
        names = [entry.name for entry in self._entries]
        rows = [
            (entry.name, Text("on disk", GREEN) if entry.on_disk else muted("download"), entry.summary)
            for entry in self._entries
        ]
        cursor = (names.index(current) if current in names else 0, 0)
        self.query_one(Table).show(
            ("Name", "", "What it holds"), rows, [0, 2] if "/" in "".join(names) else [2], cursor
        )

    @on(DataTable.RowHighlighted)
    def _highlight(self) -> None:
        entry = self._entries[self.query_one(Table).cursor_row]
        if entry.name != self.state.plan.corpus:
            self.state.choose(corpus=entry.name, pairs=())
        self.choose()
        self._preview(entry)

    @work(exclusive=True, group="preview")
    async def _preview(self, entry: CorpusEntry) -> None:
        pane = self.query_one("#preview", Pane)
        if not entry.on_disk and entry.name not in self.state.corpora:
            pane.say(lines(entry.summary, "", muted("Not on disk yet. Enter downloads it.")), entry.name)
            return
        pane.say(entry.summary, entry.name)
        if corpus := await self.load(entry.name):
            self.choose()
            description = await in_thread(lambda: _description(corpus))
            pane.say(
                lines(account, "", description)
                if (account := self._accounts.get(entry.name))
                else description
            )

    @on(DataTable.RowSelected)
    def action_next(self) -> None:
        if not self._entries:
            return
        entry = self._entries[self.query_one(Table).cursor_row]
        if entry.on_disk:
            super().action_next()
        else:
            self._fetch(entry)

    @on(Input.Submitted)
    def _open_file(self) -> None:
        path, languages = (self.query_one(field, Entry).value.strip() for field in ("#file", "#languages"))
        if path.endswith(".jsonl") and not languages:  # An export is used where it is.
            self._fetch(CorpusEntry(path, "a file", False))
        elif path:
            self._import(Path(path).expanduser(), languages.replace(",", " ").split())

    @work(exclusive=True, group="import")
    async def _import(self, path: Path, languages: list[str]) -> None:
        self.tell(muted(f"Importing {path.name}…"))
        try:
            imported = await in_thread(lambda: _import_memory(path, languages))
        except SecmtError as error:
            self.tell(problem(error))
            return
        self.tell("")
        name = imported.corpus.name
        self.state.corpora[name], self._accounts[name] = imported.corpus, str(imported)
        self._entries = await in_thread(list_corpora)
        self._list(name)
        self._highlight()
        self.query_one(Table).focus()

    @work(exclusive=True, group="preview")
    async def _fetch(self, entry: CorpusEntry) -> None:
        """Stays on this step, so that the user sees what came."""
        if await self.load(entry.name):
            entries = {known.name: known for known in self._entries}
            entries[entry.name] = structs.replace(entries.get(entry.name, entry), on_disk=True)
            self._entries = list(entries.values())
            self._list(entry.name)
            self._highlight()
            self.query_one(Table).focus()


def _import_memory(path: Path, languages: list[str]) -> "ImportResult":
    """Under the file's name, with a number if that is taken."""
    from secmt.corpus.importing import import_corpus

    stem = re.sub(r"\W+", "-", path.resolve().stem).strip("-")[:90] or "memory"
    taken = {entry.name.lower() for entry in list_corpora()}
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return import_corpus(
        [path], next(name for name in names if name.lower() not in taken), languages=languages
    )


def first_plan() -> Plan:
    """Without a GPU, the usual plan would take days; this one takes minutes."""
    if machine().gpus:
        from secmt.models.default import default_model

        return Plan(models=(default_model().name,))
    smallest = min(presets(), key=lambda name: presets()[name].parameters)
    return Plan(corpus="sample", models=(smallest,), pairs=("es-en",), limit=20, steps=10)


def _description(corpus: Corpus) -> Text:
    sizes = Text.assemble(
        (f"{len(corpus.train):,}", "bold"),
        " segments to train on, ",
        (f"{len(corpus.test):,}", "bold"),
        " to test, in ",
        ", ".join(map(language_name, corpus.languages)),
    )
    parts = [sizes]
    if corpus.model_written:
        parts.append(Text("Written by a model: good for trying secmt, not for conclusions.", AMBER))
    for segment in corpus.segments[:SEGMENTS_SHOWN]:
        parts += [Text(), *(Text.assemble((f"{code}  ", GREY), text) for code, text in segment.texts.items())]
    return lines(*parts)
