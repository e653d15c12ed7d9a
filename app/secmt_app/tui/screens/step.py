"""What the steps of Choose share: the trail, Back and Next, and the key for the whole thesis."""

from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from secmt.config.plan import Plan
from secmt.corpus.segment import Corpus
from secmt.errors import SecmtError
from secmt.events import Event, Progress
from secmt.thesis import grid
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.page import Link, Page
from secmt_app.tui.style import BLUE, GREY, RED, arrow, lines, muted, problem
from secmt_app.tui.widgets.form import Action
from secmt_app.tui.widgets.panes import Note, Pane

STEPS = ("corpus", "models", "modes", "directions", "review")


class Step(Page):
    PLACE = "choose"
    STEP: ClassVar[str]
    QUESTION: ClassVar[str]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("t", "thesis", "Whole thesis"),
    ]

    def compose_page(self) -> ComposeResult:
        with Horizontal(id="trail"):
            for step in STEPS:
                if step != STEPS[0]:
                    yield Label("›")
                yield Link(step.capitalize(), f"step('{step}')", step == self.STEP)
        with Horizontal(id="step"):
            with Vertical(id="choices"):
                yield from self.compose_step()
            if self.STEP != "review":
                yield Pane("Your study", id="summary", focusable=False)
        with Horizontal(classes="actions"):
            yield Note(muted(self.QUESTION), id="message")
            if STEPS[0] != self.STEP:
                yield Action("Back", "back")
            yield Action("Start" if self.STEP == "review" else "Next", "next", main=True)

    def compose_step(self) -> ComposeResult:
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        self.choose()

    def choose(self, **changes: object) -> None:
        self.state.choose(**changes)
        self.tell("")
        plan, corpus = self.state.plan, self.state.corpora.get(self.state.plan.corpus)
        chosen = {
            "corpus": [plan.corpus],
            "models": plan.models,
            "modes": plan.modes,
            "directions": [arrow(pair) for pair in plan.directions(corpus.languages)] if corpus else [],
        }
        parts = [
            lines(Text(step.capitalize(), f"bold {BLUE if step == self.STEP else GREY}"), *values or "–", "")
            for step, values in chosen.items()
        ]
        for summary in self.query("#summary").results(Pane):
            summary.say(lines(*parts))

    def tell(self, message: Text | str) -> None:
        self.query_one("#message", Note).say(message or muted(self.QUESTION))

    def lacking(self) -> str:
        """What the user must still do before going forward."""
        return ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "back" or STEPS[0] != self.STEP

    def action_back(self) -> None:
        self.action_step(STEPS[STEPS.index(self.STEP) - 1])

    def action_next(self) -> None:
        self.action_step(STEPS[STEPS.index(self.STEP) + 1])

    def action_step(self, step: str) -> None:
        if STEPS.index(step) <= STEPS.index(self.STEP):
            self.go(step)
        elif lack := self.lacking():
            self.tell(Text(lack, RED))
        else:
            self._go_forward(step, self.state.plan)

    def action_thesis(self) -> None:
        self._go_forward("review", grid())

    @work(exclusive=True, group="corpus")
    async def _go_forward(self, step: str, plan: Plan) -> None:
        if await self.load(plan.corpus):
            self.state.plan, self.state.defaults_chosen = plan, True
            self.go(step)

    async def load(self, name: str) -> Corpus | None:
        """The corpus, or None after saying why not."""
        latest = [f"Loading {name}…"]

        def note(event: Event) -> None:
            if isinstance(event, Progress) and event.total:
                latest[0] = f"{event.task}: {event.done / event.total:.0%}"

        def read() -> Corpus:
            from secmt.corpus.catalog import load_corpus

            return load_corpus(name, note)

        if name not in self.state.corpora:
            ticking = self.set_interval(0.1, lambda: self.tell(latest[0]))
            try:
                self.state.corpora[name] = await in_thread(read)
            except SecmtError as error:
                self.tell(problem(error))
                return None
            finally:
                ticking.stop()
        self.tell("")
        return self.state.corpora[name]
