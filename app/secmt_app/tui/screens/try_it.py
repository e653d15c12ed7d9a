"""Try it: translate typed sentences with a model that stays loaded."""

import time
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input, Select

from secmt.config.presets import presets
from secmt.config.requests import SystemChoice, TranslateTexts
from secmt.events import Failed, Progress, TextsTranslated
from secmt.records.runs import Manifest
from secmt_app.tui.background import batches, in_thread
from secmt_app.tui.earlier import readable_runs
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, BLUE, GREY, arrow, lines, muted, problem, system_name
from secmt_app.tui.widgets.form import Entry, Field, Menu
from secmt_app.tui.widgets.meter import Meter
from secmt_app.tui.widgets.panes import Pane

NO_RUN = ""
USUAL_LANGUAGES = ("en", "ru", "es")


class TryItScreen(Page):
    PLACE = "try_it"
    AUTO_FOCUS = "Entry"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "app.focus('sentence')", "Type"),
        Binding("ctrl+x", "unload", "Unload model", priority=True),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._manifests: dict[str, Manifest] = {}
        self._transcript: list[Text] = []
        self._busy, self._followed = False, ""

    def compose_page(self) -> ComposeResult:
        with Vertical(id="system", classes="pane") as form:
            form.border_title = "Translate with"
            yield Field("Run", Menu[str](id="runs"))
            yield Field("System", Menu[SystemChoice](id="systems"))
            yield Field("Direction", Menu[str](id="pairs"))
        with Vertical(id="typing", classes="pane") as typing:
            typing.border_title = "Your sentence"
            yield Entry(id="sentence", placeholder="Type a sentence and press Enter", enter="Translate")
        yield Meter(classes="-words")
        yield Pane("Translations, newest first", id="transcript")

    @work(exclusive=True, group="runs")
    async def on_screen_resume(self) -> None:
        runs = await in_thread(readable_runs)
        self._manifests = {
            name: run for name, run in runs.items() if any(job.status == "done" for job in run.jobs)
        }
        latest = self.state.run.folder.name if self.state.run else ""
        options = {name: name for name in self._manifests} | {"none: a model as it comes": NO_RUN}
        self.query_one("#runs", Menu).offer(options, latest if latest != self._followed else None)
        self._followed = latest
        self._offer_systems()
        self.query_one(Entry).focus()

    @on(Select.Changed, "#runs")
    def _offer_systems(self) -> None:
        run, plan = self.query_one("#runs", Menu).chosen, self.state.plan
        if run is None:  # the menu announces its placeholder
            return
        if manifest := self._manifests.get(run):
            done = [job.system for job in manifest.jobs if job.status == "done"]
            systems = {"the best in this direction": SystemChoice(run=run)} | {
                system_name(each, done): SystemChoice(
                    run=run, model=each.model, mode=each.mode, protocol=each.protocol
                )
                for each in done
            }
            pairs = manifest.pairs
        else:
            systems = {model: SystemChoice(model=model) for model in (*plan.models, *presets())}
            corpus = self.state.corpora.get(plan.corpus)
            pairs = [str(pair) for pair in plan.directions(corpus.languages if corpus else USUAL_LANGUAGES)]
        self.query_one("#systems", Menu).offer(systems)
        self.query_one("#pairs", Menu).offer({arrow(pair): pair for pair in pairs})

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        system, pair = self.query_one("#systems", Menu).chosen, self.query_one("#pairs", Menu).chosen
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
            by = "the memory: an exact match" if draft.from_memory else event.system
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
