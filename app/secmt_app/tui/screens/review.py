"""Choose: a last look at the plan, its prompt and its settings."""

from functools import reduce
from typing import Any, ClassVar

import msgspec
from msgspec import structs
from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Select

from secmt.config.plan import NO_MODEL, Plan, SystemId
from secmt.config.protocol import BUILT_IN, Protocol, load_protocol
from secmt.errors import InputError, SecmtError
from secmt.records.manifest import PlanRecord
from secmt.records.runs import Run
from secmt_app.commands.run import command_line
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.page import Start
from secmt_app.tui.screens.step import Step
from secmt_app.tui.style import BLUE, GREEN, GREY, counted, lines, muted, problem, system_name
from secmt_app.tui.widgets.form import Entry, Field, Menu
from secmt_app.tui.widgets.panes import Pane
from secmt_app.tui.widgets.prompt_pane import PromptPane

CAPS = {"limit": "Test sentences", "steps": "Steps, at most"}
SETTINGS = {
    "training.epochs": "Epochs",
    "training.learning_rate": "Learning rate",
    "training.batch_size": "Batch size",
    "training.lora.rank": "LoRA rank",
    "training.lora.alpha": "LoRA alpha",
}
TEXTS = {"glossary": "Glossary file", "name": "Run name"}


class ReviewStep(Step):
    STEP = "review"
    QUESTION = "Enter starts the run; ↑ goes to the settings."
    AUTO_FOCUS = "#next"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "next_prompt", "Next prompt"),
        Binding("p", "protocol", "Protocol"),
        Binding("c", "copy", "Copy command"),
        Binding("t", "thesis", show=False),
    ]

    def compose_step(self) -> ComposeResult:
        plan, self._prompt, self._error = self.state.plan, 0, ""
        with Horizontal(id="review"):
            with Vertical(id="left"):
                with Vertical(id="settings", classes="pane") as settings:
                    settings.border_title = "Settings"
                    yield Field("Protocol", Menu[tuple[str, ...]](id="protocols"))
                    for key, label in (CAPS | SETTINGS | TEXTS).items():
                        value = plan.overrides.get(key) if key in SETTINGS else getattr(plan, key)
                        yield Field(label, Entry(str(value or ""), id=_id(key)))
                yield Pane("Jobs", id="jobs", focusable=False)
            yield PromptPane()
            yield Pane("Protocol", id="protocol")
        yield Pane(id="command", focusable=False)

    def on_mount(self) -> None:
        options = {name: (name,) for name in BUILT_IN} | {"both": BUILT_IN}
        self.query_one(Menu).offer(options, self.state.plan.protocols)
        self._update()

    def _entry(self, key: str) -> Entry:
        return self.query_one(f"#{_id(key)}", Entry)

    def _read_form(self) -> Plan:
        typed = {key: self._entry(key).value.strip() for key in CAPS | SETTINGS | TEXTS}
        for key, label in CAPS.items():
            if typed[key] and not (typed[key].isdecimal() and int(typed[key])):
                raise InputError(f"{label}: {typed[key]!r} is not a number of 1 or more.")
        edited: dict[str, Any] = structs.asdict(self.state.plan) | {
            "protocols": self.query_one(Menu).chosen,
            "overrides": {key: typed[key] for key in SETTINGS if typed[key]},
            **{key: int(typed[key]) if typed[key] else None for key in CAPS},
            **{key: typed[key] or None for key in TEXTS},
        }
        plan = Plan(**edited)
        if not plan.systems():
            raise InputError("There is nothing to run.", "Go back and tick a model and a mode.")
        return plan

    @on(Input.Changed)
    @on(Select.Changed)
    def _update(self) -> None:
        try:
            plan = self.state.plan = self._read_form()
        except SecmtError as error:
            self.tell(problem(error))
            return
        self.tell("")
        protocols = [load_protocol(name) for name in plan.protocols]
        usual = {key: " / ".join(f"{_setting(each, key):g}" for each in protocols) for key in SETTINGS}
        for key, text in (usual | {"limit": "all", "steps": "no cap", "glossary": "none"}).items():
            self._entry(key).placeholder = text
        self._entry("name").placeholder = structs.replace(plan, name=None).run_name
        self.query_one("#protocol", Pane).say(_protocols(plan))
        self._show_work(plan)
        self._show_prompt(plan)

    @work(exclusive=True, group="work")
    async def _show_work(self, plan: Plan) -> None:
        systems = plan.systems()
        pairs = counted(len(plan.directions(self.state.corpus.languages)), "direction")
        done = await in_thread(lambda: _done(plan))
        jobs = [
            Text.assemble(("✓ ", GREEN) if job in done else ("· ", GREY), system_name(job, systems))
            for job in systems
        ]
        self.query_one("#jobs", Pane).say(lines(*jobs))
        title = f"{counted(len(systems), 'job')} in {pairs}; {len(done) or 'none'} done already"
        self.query_one("#command", Pane).say(Text.assemble(("$ ", GREY), command_line(plan)), title)

    def _show_prompt(self, plan: Plan) -> None:
        prompted = [system for system in plan.systems() if system.model != NO_MODEL] or plan.systems()
        if prompted:
            self.query_one(PromptPane).show(plan, prompted[self._prompt % len(prompted)], self.state.corpus)

    def action_next_prompt(self) -> None:
        self._prompt += 1
        self.remove_class("-protocol")
        self._show_prompt(self.state.plan)

    def action_protocol(self) -> None:
        self.toggle_class("-protocol")

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.query_one("#command", Pane).note.text.plain.removeprefix("$ "))
        self.tell("The command was sent to the terminal's clipboard.")

    def on_input_submitted(self) -> None:
        self.action_leave_field()

    def action_next(self) -> None:
        try:
            self.app.post_message(Start(self._read_form()))
        except SecmtError as error:
            self.tell(problem(error))


def _id(key: str) -> str:
    return key.rpartition(".")[2]


def _setting(protocol: Protocol, key: str) -> object:
    return reduce(getattr, key.split("."), protocol)


def _done(plan: Plan) -> set[SystemId]:
    try:
        manifest = Run.named(plan.run_name).manifest()
    except (SecmtError, OSError):
        return set()
    same_plan = structs.replace(manifest.plan, name=None) == structs.replace(PlanRecord.of(plan), name=None)
    return {job.system for job in manifest.jobs if job.status == "done" and same_plan}


def _protocols(plan: Plan) -> Text:
    parts: list[Text] = []
    for label, protocol in plan.labelled_protocols().items():
        parts += [Text(label, f"bold {BLUE}"), *_settings(msgspec.to_builtins(protocol)), Text()]
    return lines(*parts)


def _settings(table: dict[str, object], indent: str = "") -> list[Text]:
    parts = []
    for key, value in table.items():
        if not isinstance(value, dict):
            parts.append(Text.assemble(muted(f"{indent}{key} "), msgspec.json.encode(value).decode()))
        elif key != "template":  # the prompt shows it
            parts += [Text(f"{indent}{key}", "bold"), *_settings(value, indent + "  ")]
    return parts
