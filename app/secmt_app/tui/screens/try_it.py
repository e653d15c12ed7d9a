"""Try it: translate typed sentences with a model that stays loaded."""

import time
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from secmt.config.requests import TranslateTexts
from secmt.events import Failed, Progress, TextsTranslated
from secmt_app.tui.background import batches
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, BLUE, GREY, arrow, lines, muted, problem
from secmt_app.tui.widgets.form import Entry
from secmt_app.tui.widgets.meter import Meter
from secmt_app.tui.widgets.panes import Pane
from secmt_app.tui.widgets.system_form import SystemForm


class TryItScreen(Page):
    PLACE = "try_it"
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "app.focus('sentence')", "Type"),
        Binding("ctrl+x", "unload", "Unload model", priority=True),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._transcript: list[Text] = []
        self._busy = False

    def compose_page(self) -> ComposeResult:
        yield SystemForm(self.state)
        with Vertical(id="typing", classes="pane") as typing:
            typing.border_title = "Your sentence"
            yield Entry(id="sentence", placeholder="Type a sentence and press Enter", enter="Translate")
        yield Meter(classes="-words")
        yield Pane("Translations, newest first", id="transcript")

    @work(exclusive=True, group="runs")
    async def on_screen_resume(self) -> None:
        await self.query_one(SystemForm).offer_runs()
        self.query_one(Entry).focus()

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        system, pair = self.query_one(SystemForm).system, self.query_one(SystemForm).pair
        if "run" in self.state.workers:
            self.query_one(Meter).say(Text("A run is using the machine. Wait for it, or cancel it.", AMBER))
        elif event.value.strip() and system and pair and not self._busy:
            self._busy = True
            event.input.clear()
            self._translate(TranslateTexts(system, pair, [event.value.strip()]))

    @work
    async def _translate(self, request: TranslateTexts) -> None:
        meter, started = self.query_one(Meter), time.monotonic()
        meter.say(muted("Translating…" if "try" in self.state.workers else "Loading the model…"))
        worker = self.state.worker("try")
        self.refresh_bindings()
        async for batch in batches(worker, request):
            for event in batch:
                if isinstance(event, Progress):
                    meter.show_task(event)
        self._busy = False
        source = Text.assemble((arrow(request.pair), BLUE), " ", (request.texts[0], GREY))
        if isinstance(event, TextsTranslated):
            draft = event.drafts[0]
            by = "the memory" if draft.from_memory else event.system
            review = (f"  Check it: {draft.review}" if draft.review else "", AMBER)
            self._transcript.insert(
                0, lines(source, Text(draft.text, "bold"), Text.assemble(muted(f"by {by}"), review), "")
            )
            meter.say(muted(f"Took {time.monotonic() - started:.1f} s. The model stays loaded."))
        elif isinstance(event, Failed):
            self._transcript.insert(0, lines(source, problem(event), ""))
            meter.say("")
            if not (entry := self.query_one(Entry)).value:
                entry.insert_text_at_cursor(request.texts[0])
        self.query_one(Pane).say(lines(*self._transcript))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "unload" or "try" in self.state.workers

    def action_unload(self) -> None:
        self.state.stop("try")
        self.query_one(Meter).say(muted("The model is unloaded."))
        self.refresh_bindings()
