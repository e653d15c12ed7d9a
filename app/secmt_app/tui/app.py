"""The app: it moves between screens, and leaves the rest to them."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.widget import AwaitMount
from textual.worker import WorkerFailed

from secmt_app.tui.screens.confirm import Confirm
from secmt_app.tui.screens.corpus import CorpusStep
from secmt_app.tui.screens.directions import DirectionsStep
from secmt_app.tui.screens.drafts import DraftsScreen
from secmt_app.tui.screens.files import FilesScreen
from secmt_app.tui.screens.history import HistoryScreen
from secmt_app.tui.screens.models import ModelsStep
from secmt_app.tui.screens.modes import ModesStep
from secmt_app.tui.screens.page import PLACES, Go, Start
from secmt_app.tui.screens.publish import PublishScreen
from secmt_app.tui.screens.results import ResultsScreen
from secmt_app.tui.screens.review import ReviewStep
from secmt_app.tui.screens.run import RunScreen
from secmt_app.tui.screens.step import Step
from secmt_app.tui.screens.try_it import TryItScreen
from secmt_app.tui.state import State
from secmt_app.tui.style import THEME

STEPS: dict[str, type[Step]] = {
    step.STEP: step for step in (CorpusStep, ModelsStep, ModesStep, DirectionsStep, ReviewStep)
}


class SecmtApp(App[None]):
    TITLE = "secmt"
    CSS_PATH = "secmt.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(f"{key},f{key}", f"go('{place}')", show=False) for key, place in enumerate(PLACES, 1)),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.state = State()
        self._step = "corpus"
        self.animation_level = "none"
        self.register_theme(THEME)
        self.theme = THEME.name

    async def on_mount(self) -> None:
        # Installed screens live on when they are left, so a run or a translation goes on behind the others.
        for page in (
            RunScreen,
            ResultsScreen,
            HistoryScreen,
            TryItScreen,
            PublishScreen,
            FilesScreen,
            DraftsScreen,
        ):
            self.install_screen(page(self.state), page.PLACE)
        await self.push_screen(CorpusStep(self.state))
        await self._screen_ready()

    def on_unmount(self) -> None:
        self.state.close_workers()

    def _print_error_renderables(self) -> None:
        """Textual's report of a crash lists local variables, and one of them may hold the user's token."""

    def raise_if_crashed(self) -> None:
        if error := self._exception:
            raise error.error if isinstance(error, WorkerFailed) else error

    async def action_go(self, place: str) -> None:
        while len(self.screen_stack) > 2:  # a dialog, or the sentences of a score
            await self.pop_screen()
        if place in STEPS:
            self._step = place
            await self.switch_screen(STEPS[place](self.state))
        elif place != "choose":
            await self.switch_screen(place)
        elif not isinstance(self.screen, Step):
            await self.action_go(self._step)
        await self._screen_ready()

    def _screen_ready(self) -> AwaitMount:
        """Switching does not wait for a screen's widgets, and keys typed ahead need them."""
        return AwaitMount(self.screen, [self.screen])

    async def on_go(self, message: Go) -> None:
        await self.action_go(message.screen)

    async def on_start(self, message: Start) -> None:
        await self.action_go("run")
        self.get_screen("run", RunScreen).start(message.plan)

    async def action_quit(self) -> None:
        if self.state.workers.keys() <= {"try"} or self.screen.is_modal:
            self.exit()
        else:
            detail = "Work is under way and will stop. What a run has finished is stored; History resumes it."
            self.push_screen(Confirm("Quit?", detail), lambda sure: self.exit() if sure else None)
