"""Choose: presets, Hub ids and folders, with what is known of each."""

from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.widgets import DataTable, Input

from secmt.common.machine import machine
from secmt.config.modes import modes
from secmt.config.presets import presets
from secmt.errors import SecmtError
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.step import Step
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, GREEN, RED, lines, muted, problem
from secmt_app.tui.widgets.form import Entry, Field
from secmt_app.tui.widgets.panes import Pane
from secmt_app.tui.widgets.table import Checklist, Row

if TYPE_CHECKING:
    from secmt.models.locate import ModelFacts

HEADINGS = ("Model", "Size", "Access", "Weights", "Fits", "About")
FITS = {True: Text("yes", GREEN), False: Text("no", RED), None: muted("?")}


class ModelsStep(Step):
    STEP = "models"
    QUESTION = "Which models should be compared?"
    AUTO_FOCUS = "Checklist"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._facts: dict[str, ModelFacts | SecmtError] = dict(self.state.models)
        self._names = dict.fromkeys((*presets(), *self._facts, *self.state.plan.models))
        self._preset_fits: dict[str, bool | None] = {}

    def compose_step(self) -> ComposeResult:
        yield Checklist(HEADINGS, self.state.plan.models, id="models", title="Models")
        yield Field(
            "Add another", Entry(id="other", placeholder="Tab, then a Hub id (owner/name) or a folder")
        )
        yield Pane(id="detail", focusable=False)

    @work
    async def on_mount(self) -> None:
        self._list(next(iter(self.state.plan.models), None))
        self._preset_fits = await in_thread(_preset_fits)
        self._list()
        for name in self._names.keys() - self._facts.keys():
            self._look_up(name)

    @work
    async def _look_up(self, name: str) -> None:
        try:
            self._facts[name] = self.state.models[name] = await in_thread(lambda: _describe(name))
        except SecmtError as error:
            self._facts[name] = error
        self._list()

    @on(Input.Submitted)
    @work(exclusive=True, group="add")
    async def _add(self, event: Input.Submitted) -> None:
        if not (name := event.value.strip()):
            return
        name = str(Path(name).expanduser()) if name.startswith("~/") else name
        detail = self.query_one("#detail", Pane)
        detail.say(muted("Looking it up…"), name)
        try:
            self._facts[name] = self.state.models[name] = await in_thread(lambda: _describe(name))
        except SecmtError as error:
            detail.say(problem(error), name)
            return
        event.input.clear()
        self._names[name] = None
        self._list(name)
        models = self.query_one(Checklist)
        models.tick([*models.ticked, name])
        models.focus()

    def _list(self, go_to: str | None = None) -> None:
        self.query_one(Checklist).offer({name: self._row(name) for name in self._names}, go_to)
        self._explain()

    def _row(self, name: str) -> Row:
        facts, preset = self._facts.get(name), presets().get(name)
        label, about = (name, preset.summary) if preset else (Path(name).name, name)
        if facts is None or isinstance(facts, SecmtError):
            weights = muted("…") if facts is None else Text("no access", RED)
            size, access = (_size(preset.parameters), _access(preset.gated)) if preset else ("", "")
            return label, size, access, weights, FITS[self._preset_fits.get(name)], about
        weights = Text("on disk", GREEN) if facts.cached else muted("download")
        size = _size(facts.parameters or (preset.parameters if preset else None))
        return (
            label,
            size,
            _access(facts.gated),
            weights,
            FITS[self._preset_fits.get(name, facts.fits)],
            about,
        )

    @on(DataTable.RowHighlighted)
    def _explain(self) -> None:
        if isinstance(self.focused, Entry) and self.focused.value:
            return  # the pane is speaking of what is being typed
        name = self.query_one(Checklist).current
        facts, preset = self._facts.get(name), presets().get(name)
        parts: list[Text | str] = (
            [preset.summary, muted(f"{preset.repo}, licence {preset.licence}")] if preset else []
        )
        if facts is not None:
            parts.append(problem(facts) if isinstance(facts, SecmtError) else facts.note)
        self.query_one("#detail", Pane).say(lines(*parts), name)

    def on_checklist_changed(self) -> None:
        self.choose(models=self.query_one(Checklist).ticked)

    def lacking(self) -> str:
        plan = self.state.plan
        needed = any(modes()[mode].model for mode in plan.modes)
        return "Tick at least one model with Space." if needed and not plan.models else ""


def _describe(name: str) -> "ModelFacts":
    from secmt.models.locate import describe_model

    return describe_model(name)


def _preset_fits() -> dict[str, bool | None]:
    """Known even for a model that cannot be reached."""
    from secmt.models.locate import fit

    return {name: fit(preset.parameters, bool(machine().gpus))[0] for name, preset in presets().items()}


def _size(parameters: float | None) -> Text:
    if not parameters:
        return muted("?")
    return Text(f"{parameters / 1e9:.1f}B" if parameters >= 1e9 else f"{parameters / 1e6:.3g}M")


def _access(gated: bool) -> Text:
    return Text("gated", AMBER) if gated else Text("open")
