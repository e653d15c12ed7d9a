"""Run: progress, scores, the loss and translations, as they come."""

from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from secmt.common.machine import machine
from secmt.config.modes import modes
from secmt.config.plan import Plan
from secmt.events import Failed, RunFinished
from secmt.records.runs import Run
from secmt_app.tui import run_view
from secmt_app.tui.background import batches, in_thread
from secmt_app.tui.screens.page import Page
from secmt_app.tui.state import State
from secmt_app.tui.tracker import Tracker
from secmt_app.tui.widgets.loss_plot import LossPlot
from secmt_app.tui.widgets.meter import Meter
from secmt_app.tui.widgets.panes import Note, Pane
from secmt_app.tui.widgets.table import Table


class RunScreen(Page):
    PLACE = "run"
    AUTO_FOCUS = "#scores"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "results", "Results", priority=True),
        Binding("c", "cancel", "Cancel"),
        Binding("r", "resume", "Resume"),
        Binding("l", "log", "Log"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.tracker, self._memory = Tracker(), "memory"
        self._plan: Plan | None = None
        self._scores_shown: object = None

    def compose_page(self) -> ComposeResult:
        yield Note("No run has been started. Press 1 to plan one, or 4 to resume an earlier one.", id="empty")
        with Vertical(id="progress", classes="pane"):
            yield Meter(id="overall")
            yield Meter(id="current")
        with Horizontal(id="middle"):
            yield Table(id="scores", title="Scores")
            yield LossPlot()
        yield Pane("Problems", id="problems")
        yield Pane("Translations, newest first", id="translations")
        yield Pane("Log", id="log")

    def on_mount(self) -> None:
        self.add_class("-empty")

    @property
    def busy(self) -> bool:
        return self._plan is not None and self.tracker.outcome is None

    def start(self, plan: Plan) -> None:
        if self.busy:
            self.notify("This run is still going. Cancel it, or wait for it.", severity="warning")
            return
        self._plan, self.tracker = plan, Tracker(plan.run_name)
        self.state.stop("try")  # its model would take the memory that the run needs
        self.remove_class("-empty")
        self.set_class(any(modes()[mode].adapter for mode in plan.modes), "-trains")
        self.query_one(Table).focus()
        self._draw()
        self.refresh_bindings()
        self._follow(plan)

    @work
    async def _follow(self, plan: Plan) -> None:
        worker = self.state.worker("run")
        self._memory = "GPU memory" if (await in_thread(machine)).gpus else "memory"
        async for batch in batches(worker, plan):
            self.tracker.take(batch)
            if self.tracker.outcome:
                self.state.stop("run")
            if self.is_current:
                self._draw()
        self.refresh_bindings()
        if isinstance(outcome := self.tracker.outcome, RunFinished):
            self.state.run = Run.named(outcome.run)
        if not self.is_current:
            self.notify(f"Run {self.tracker.name} has ended. Press 2 to see it.", markup=False)

    def on_screen_resume(self) -> None:
        if self._plan:
            self._draw()

    def _draw(self) -> None:
        self._draw_progress()
        self._draw_scores()
        self.query_one(LossPlot).show(self.tracker.losses)
        self.query_one("#translations", Pane).say(run_view.translations(self.tracker))
        if self.has_class("-log"):
            log = self.query_one("#log", Pane)
            following = log.scroll_y >= log.max_scroll_y
            log.say("\n".join(self.tracker.log))
            if following:
                log.scroll_end(animate=False)
        problems = self.query_one("#problems", Pane)
        problems.say(text := run_view.problems(self.tracker))
        problems.display = bool(text)

    def _draw_progress(self) -> None:
        run, frame, current = self.tracker, self.query_one("#progress"), self.query_one("#current", Meter)
        frame.border_title, frame.border_subtitle = Text(run.name), run_view.figures(run, self._memory)
        share = len(run.ended) / max(len(run.jobs), 1)
        self.query_one("#overall", Meter).show("Overall", share, run_view.overall(run))
        if run.task and run.task.done < run.task.total and not run.cancelled:
            current.show_task(run_view.named_briefly(run.task, run), run.task_seconds_left)
        else:
            current.say(run_view.status(run))

    def _draw_scores(self) -> None:
        run, table = self.tracker, self.query_one(Table)
        if (state := (run, len(run.jobs), len(run.ended), run.job)) != self._scores_shown:
            self._scores_shown = state
            table.border_title, headings, rows = run_view.scores(run)
            table.show(headings, rows, cursor=(run.jobs.index(run.job), 0) if run.job in run.jobs else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        outcome = self.tracker.outcome
        return {
            "cancel": self.busy,
            "resume": isinstance(outcome, Failed) or bool(outcome and self.tracker.failures),
            "results": isinstance(outcome, RunFinished),
            "log": self._plan is not None,
        }.get(action, True)

    def action_cancel(self) -> None:
        self.tracker.cancelled = True
        self.state.stop("run")

    def action_resume(self) -> None:
        if self._plan:
            self.start(self._plan)

    def action_results(self) -> None:
        self.state.run = Run.named(self.tracker.name)
        self.go("results")

    def action_log(self) -> None:
        self.toggle_class("-log")
        self.query_one("#log" if self.has_class("-log") else "#scores").focus()
        self._draw()
