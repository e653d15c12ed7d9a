"""Choose: the ways of adapting a model."""

from msgspec import structs
from textual.app import ComposeResult

from secmt.config.modes import modes
from secmt_app.tui.screens.step import Step
from secmt_app.tui.widgets.prompt_pane import PromptPane
from secmt_app.tui.widgets.table import Checklist


class ModesStep(Step):
    STEP = "modes"
    QUESTION = "Which ways of adapting the model should be compared?"
    AUTO_FOCUS = "Checklist"

    def compose_step(self) -> ComposeResult:
        yield Checklist(("Mode", "What it does"), self.state.plan.modes, id="modes", title="Modes")
        yield PromptPane()

    def on_mount(self) -> None:
        self.query_one(Checklist).offer({name: (name, mode.summary) for name, mode in modes().items()})

    def on_data_table_row_highlighted(self) -> None:
        plan = structs.replace(self.state.plan, modes=(self.query_one(Checklist).current,))
        for system in plan.systems()[:1]:
            self.query_one(PromptPane).show(plan, system, self.state.corpus)

    def on_checklist_changed(self) -> None:
        self.choose(modes=self.query_one(Checklist).ticked)

    def lacking(self) -> str:
        return "" if self.state.plan.modes else "Tick at least one mode with Space."
