"""Results: the verdict, and every system's score in every direction."""

from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import DataTable

from secmt.config.plan import SystemId
from secmt.errors import InputError, SecmtError
from secmt.records.results import ALL, Results
from secmt.records.runs import Run
from secmt.scoring.results import read_results
from secmt_app.tui import scoreboard
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.page import Page
from secmt_app.tui.screens.sentences import SentencesScreen
from secmt_app.tui.state import State
from secmt_app.tui.style import AMBER, arrow, lines, muted, problem, short_path, system_name
from secmt_app.tui.widgets.panes import Note, Pane
from secmt_app.tui.widgets.table import Table


class ResultsScreen(Page):
    PLACE = "results"
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "metric", "Metric"),
        Binding("s", "sort", "Sort by column"),
        Binding("v", "verdict", "Whole verdict"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._results: Results | None = None
        self._metric, self._sorted_by, self._reversed = "", 1, False
        self._systems: list[SystemId] = []
        """One for each row; the published figures' row repeats its system."""

    def compose_page(self) -> ComposeResult:
        yield Note(id="empty")
        yield Pane("Verdict", id="verdict")
        yield Table(id="board", cursor="cell", enter="Sentences")
        with Horizontal(id="evidence"):
            yield Pane(id="cell", focusable=False)
            yield Table(id="tests", cursor="row")
        yield Note(id="report")

    def on_mount(self) -> None:
        self.add_class("-empty")
        board = self.query_one("#board", Table)
        board.fixed_columns, board.narrowest, board.fills = 1, 24, False
        self.query_one("#tests", Table).fills = False

    @work(exclusive=True)
    async def on_screen_resume(self) -> None:
        run = self.state.run or next(iter(await in_thread(Run.all)), None)
        if run is None:
            return self._show_nothing(Text("There are no results yet. Press 1 to plan a run."))
        try:
            results = await self._read(run)
        except SecmtError as error:
            return self._show_nothing(problem(error))
        self._run = run
        self.query_one("#verdict", Pane).say(_verdict(results), f"Verdict on {run.folder.name}")
        self.query_one("#report", Note).say(
            Text.assemble(muted("Report: "), short_path(run.folder / "report.html"))
        )
        if not results.entries:
            return self._show_nothing(_verdict(results))
        self.remove_class("-empty")
        if results != self._results:
            self._results, self._metric = results, results.entries[0].metric
            self._sorted_by, self._reversed = 1, False
            self._fill(cursor=(0, 1))
        self.query_one("#board").focus()
        self.refresh_bindings()
        return None

    async def _read(self, run: Run) -> Results:
        """A run that was stopped is scored as far as it got."""
        try:
            return await in_thread(lambda: read_results(run))
        except InputError:
            if "run" in self.state.workers:
                raise SecmtError(
                    "There are no results while a run is going.", "Press 2 to watch it."
                ) from None
        self._show_nothing(muted(f"Scoring {run.folder.name}…"))
        return await in_thread(lambda: _score(run))

    def _show_nothing(self, reason: Text) -> None:
        self._results = None
        self.query_one("#empty", Note).say(reason)
        self.add_class("-empty")
        self.set_focus(None)
        self.refresh_bindings()

    def on_resize(self) -> None:
        self._fill()

    def _fill(self, cursor: tuple[int, int] | None = None) -> None:
        if (results := self._results) is None:
            return
        pairs = scoreboard.columns(results)
        by = pairs[self._sorted_by - 1] if self._sorted_by else None
        order = scoreboard.ranked(results, self._metric, by)[:: -1 if self._reversed else 1]
        self._systems, rows = scoreboard.rows(results, order, self._metric, self.size.width)
        headings = ["System", *map(arrow, pairs), "all, with its interval"][: len(rows[0])]
        headings[self._sorted_by] += "▲" if self._reversed else "▼"
        board = self.query_one("#board", Table)
        lower_is_better = results.scale(self._metric).lower_is_better
        board.border_title = Text(f"{self._metric}, lower is better" if lower_is_better else self._metric)
        board.show(headings, rows, [0], cursor)
        self._explain()

    @property
    def _cell(self) -> tuple[Results, SystemId, str]:
        assert self._results
        row, column = self.query_one("#board", Table).cursor_coordinate
        return self._results, self._systems[row], [ALL, *scoreboard.columns(self._results), ALL][column]

    @on(DataTable.CellHighlighted, "#board")
    def _explain(self) -> None:
        if self._results:
            results, system, pair = self._cell
            cell = self.query_one("#cell", Pane)
            cell.say(
                scoreboard.about(results, system, self._metric, pair), system_name(system, self._systems)
            )
            cell.border_subtitle = arrow(pair)
            tests = self.query_one("#tests", Table)
            title, rows = scoreboard.significance(results, system, self._metric, pair)
            tests.border_title = Text(title)
            tests.show(("Against", "Gap", "Holm p", "Real?"), rows, [0], (0, 0))

    @on(DataTable.CellSelected, "#board")
    def _open_sentences(self) -> None:
        if self._results:
            _, system, pair = self._cell
            title = f"{system_name(system, self._systems)}, {arrow(pair)}"
            self.app.push_screen(SentencesScreen(self.state, self._run, system, pair, title))

    @on(DataTable.HeaderSelected, "#board")
    def _sort_by_heading(self, event: DataTable.HeaderSelected) -> None:
        self._sort(event.column_index)

    def _sort(self, column: int) -> None:
        assert self._results
        column = 1 if column > len(scoreboard.columns(self._results)) else column  # the chart is of `all`
        self._reversed = column == self._sorted_by and not self._reversed
        self._sorted_by = column
        self._fill()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("metric", "sort", "verdict") or self._results is not None

    def action_sort(self) -> None:
        self._sort(self.query_one("#board", Table).cursor_column)

    def action_metric(self) -> None:
        assert self._results
        metrics = list(dict.fromkeys(score.metric for score in self._results.scores))
        metrics.sort(key=lambda metric: metric[-1].isdigit())  # BLEU-1 to BLEU-4 matter least
        self._metric = metrics[(metrics.index(self._metric) + 1) % len(metrics)]
        self._fill()

    def action_verdict(self) -> None:
        self.toggle_class("-verdict")
        self.query_one("#verdict" if self.has_class("-verdict") else "#board").focus()


def _score(run: Run) -> Results:
    from secmt.services.report import write_report

    write_report(run)
    return read_results(run)


def _verdict(results: Results) -> Text:
    claims = [
        Text.assemble(
            f"{claim.number}. {claim.text} ",
            (claim.finding, "bold"),
            muted(f" ({claim.protocol}) {claim.evidence}"),
        )
        for claim in results.claims
        if claim.finding != "not tested"
    ]
    return lines(
        Text(results.verdict.headline, "bold"),
        *results.verdict.lines,
        *(Text(note, AMBER) for note in results.notes),
        *([Text(), Text("Published conclusions", "bold"), *claims] if claims else []),
    )
