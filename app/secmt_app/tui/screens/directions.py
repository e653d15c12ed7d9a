"""Choose: from which language into which."""

from collections import Counter
from itertools import permutations

from textual import work
from textual.app import ComposeResult

from secmt.common.languages import Pair, language_name
from secmt.corpus.segment import Corpus, covering
from secmt_app.tui.background import in_thread
from secmt_app.tui.screens.step import Step
from secmt_app.tui.style import arrow, lines, muted
from secmt_app.tui.widgets.panes import Pane
from secmt_app.tui.widgets.table import Checklist, Row

EXAMPLES_SHOWN = 10


class DirectionsStep(Step):
    STEP = "directions"
    QUESTION = "Which directions should be tested?"
    AUTO_FOCUS = "Checklist"

    def compose_step(self) -> ComposeResult:
        ticked = map(str, self.state.plan.directions(self.state.corpus.languages))
        headings = ("Direction", "Training", "Test", "Languages")
        yield Checklist(headings, ticked, id="directions", title="Directions")
        yield Pane(id="examples")

    @work
    async def on_mount(self) -> None:
        corpus = self.state.corpus
        first = self.state.plan.directions(corpus.languages)[0]
        self.query_one(Checklist).offer(await in_thread(lambda: _options(corpus)), str(first))

    def on_data_table_row_highlighted(self) -> None:
        pair = Pair.parse(self.query_one(Checklist).current)
        examples = [
            lines(muted(segment.texts[pair.source]), segment.texts[pair.target], "")
            for segment in covering(self.state.corpus.test, pair)[:EXAMPLES_SHOWN]
        ]
        self.query_one("#examples", Pane).say(lines(*examples), f"Test sentences, {arrow(pair)}")

    def on_checklist_changed(self) -> None:
        ticked = self.query_one(Checklist).ticked
        self.state.choose(pairs=())
        usual = tuple(map(str, self.state.plan.directions(self.state.corpus.languages)))
        # Naming the usual directions would give the run another name than the same plain command has.
        self.choose(pairs=() if ticked == usual else ticked)

    def lacking(self) -> str:
        return "" if self.query_one(Checklist).ticked else "Tick at least one direction with Space."


def _options(corpus: Corpus) -> dict[str, Row]:
    kinds = Counter((segment.split, frozenset(segment.texts)) for segment in corpus.segments)

    def size(split: str, pair: Pair) -> int:
        return sum(count for (side, codes), count in kinds.items() if side == split and codes >= set(pair))

    pairs = [Pair(*pair) for pair in permutations(corpus.languages, 2)]
    return {
        str(pair): (
            arrow(pair),
            f"{size('train', pair):>8,}",
            f"{size('test', pair):>4,}",
            f"{language_name(pair.source)} to {language_name(pair.target)}",
        )
        for pair in pairs
    }
