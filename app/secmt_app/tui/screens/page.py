"""The frame around every screen: the places above, the keys below."""

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.messages import Prune
from textual.screen import Screen
from textual.widgets import Footer, Label

from secmt.config.plan import Plan
from secmt_app.tui.state import State
from secmt_app.tui.widgets.form import act

PLACES = {
    "choose": "Choose",
    "run": "Run",
    "results": "Results",
    "history": "History",
    "try_it": "Try it",
    "publish": "Publish",
    "files": "Files",
    "drafts": "Review",
}


@dataclass
class Go(Message):
    screen: str


@dataclass
class Start(Message):
    plan: Plan


class Link(Label):
    ALLOW_SELECT = False

    def __init__(self, label: Content | str, action: str, current: bool) -> None:
        super().__init__(label, classes="-current" if current else None)
        self._action = action

    def on_click(self) -> None:
        act(self.screen, self._action)


class Page(Screen[None]):
    PLACE: ClassVar[str]

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state

    def compose(self) -> ComposeResult:
        with Horizontal(id="places"):
            yield Label("secmt", id="brand")
            for key, (place, title) in enumerate(PLACES.items(), 1):
                label = Content.assemble((str(key), "$accent"), f" {title}")
                yield Link(label, f"app.go('{place}')", place == self.PLACE)
        with Vertical(id="page"):
            yield from self.compose_page()
        yield Footer(show_command_palette=False)

    def compose_page(self) -> ComposeResult:
        raise NotImplementedError

    async def on_prune(self, event: Prune) -> None:
        """Textual stops a screen's workers only after removing the widgets that they write to."""
        self.workers.cancel_node(self)

    def go(self, screen: str) -> None:
        self.app.post_message(Go(screen))

    def action_enter_form(self) -> None:
        self.focus_previous("Entry" if self.query("Entry") else "Table")

    def action_leave_field(self) -> None:
        """Focus moves to the screen's main button, where digits and letters are keys again."""
        self.set_focus(next(iter(self.query("Action.-primary:enabled")), None))
