"""Stored results laid out as the rows of the Results screen."""

from collections.abc import Callable

from rich.text import Text

from secmt.config.plan import SystemId
from secmt.records.results import ALL, COPY, Results, Score, format_score, system_names
from secmt.records.results.scores import PUBLISHED
from secmt.scoring.wording import format_p
from secmt_app.tui.style import BLUE, GREEN, GREY, arrow, counted, lines, muted, system_name
from secmt_app.tui.widgets.table import Row

FRAME = 6
"""The cells that margins, a border and a scrollbar take."""
HEADING = len("en→ru")
NARROWEST_CHART, WIDEST_CHART = 22, 70


def columns(results: Results) -> list[str]:
    return [ALL, *results.pairs] if len(results.pairs) > 1 else [ALL]


def ranked(results: Results, metric: str, pair: str | None) -> list[SystemId]:
    """Best first, and those without the metric last; by name if there is no `pair`."""
    systems = [entry.system for entry in results.entries]
    if pair is None:
        return sorted(systems, key=lambda system: system_name(system, systems))
    return list(dict.fromkeys([*results.ranked(metric, pair), *systems]))


def rows(
    results: Results, order: list[SystemId], metric: str, width: int
) -> tuple[list[SystemId], list[Row]]:
    """Each row and its system. Intervals are written as fully as the width allows, then drawn."""
    pairs = columns(results)
    best = {pair: results.score(ranked(results, metric, pair)[0], metric, pair) for pair in pairs}
    table: list[tuple[SystemId, Text, list[Score | None]]] = []
    for system, name in system_names(order).items():
        table.append((system, Text(name), [results.score(system, metric, pair) for pair in pairs]))
        if any(published := [results.published_score(system, metric, pair) for pair in pairs]):
            table.append((system, muted("  published"), published))

    def cell(score: Score | None, interval: Callable[[Score], str]) -> Text:
        if score is None:
            return muted("–")
        style = GREY if score.system.protocol == PUBLISHED else ""
        style = f"bold {GREEN}" if score == best[score.pair] else style
        return Text.assemble((str(score), style), (interval(score), GREY))

    for interval in (_ends, _half_width, _overall_only, lambda score: ""):
        laid_out: list[Row] = [(name, *(cell(each, interval) for each in row)) for _, name, row in table]
        widths = [max(HEADING, *map(len, column)) + 2 for column in zip(*laid_out, strict=True)]
        if sum(widths) <= width - FRAME:
            break
    if (room := min(width - FRAME - sum(widths) - 2, WIDEST_CHART)) >= NARROWEST_CHART:
        chart = _chart([scores[0] for _, _, scores in table], room)
        laid_out = [(*row, line) for row, line in zip(laid_out, chart, strict=True)]
    return [system for system, _, _ in table], laid_out


def _chart(scores: list[Score | None], width: int) -> list[Text]:
    """Each score as a dot on its interval, all on one scale."""
    spans = [_span(score) for score in scores if score]
    least, most = min((span[0] for span in spans), default=0), max((span[2] for span in spans), default=0)

    def line(score: Score) -> Text:
        low, dot, high = (
            round((width - 1) * (value - least) / ((most - least) or 1)) for value in _span(score)
        )
        colour = GREY if score.system.protocol == PUBLISHED else BLUE
        return Text.assemble(" " * low, ("─" * (dot - low) + "●" + "─" * (high - dot), colour))

    return [line(score) if score else Text() for score in scores]


def _span(score: Score) -> list[float]:
    ends = [score.score if end is None else end for end in (score.low, score.high)]
    return [min(score.score, *ends), score.score, max(score.score, *ends)]


def _ends(score: Score) -> str:
    return f" {score.interval.replace(' to ', '–')}".rstrip()


def _half_width(score: Score) -> str:
    return "" if score.half_width is None else f" ±{format_score(score.metric, score.half_width)}"


def _overall_only(score: Score) -> str:
    return _half_width(score) if score.pair == ALL else ""


def about(results: Results, system: SystemId, metric: str, pair: str) -> Text:
    """One cell in full, with a published figure beside ours."""
    score = results.score(system, metric, pair)
    figures = {metric: score}
    shared = metric if results.published_score(system, metric, pair) else "BLEU-S"
    if published := results.published_score(system, shared, pair):
        figures |= {shared: results.score(system, shared, pair), "published": published}
    parts = [
        Text.assemble(f"{label:<10}", (str(figure), "bold"), (_ends(figure), GREY))
        for label, figure in figures.items()
        if figure
    ]
    if score is None:
        return lines(muted(f"This protocol has no {metric}."), *parts)
    copy = results.score(COPY, metric, pair)
    copying = [muted(f"Copying the source: {copy}")] if copy else []
    return lines(*parts, muted(f"95% interval, {counted(score.n, 'sentence')}"), *copying)


def significance(results: Results, system: SystemId, metric: str, pair: str) -> tuple[str, list[Row]]:
    """A title, and the system's tests: those for this cell, or else the nearest that were made."""
    own = results.tests_of(system)
    if not own:
        return "No other system to test against", []
    nearest = min(own, key=lambda t: (t.pair != pair, t.pair != ALL, t.metric != metric, "cells" in t.test))
    found: list[Row] = []
    for test in own:
        if test.b and (test.pair, test.metric, test.test) == (nearest.pair, nearest.metric, nearest.test):
            gap, p = format_score(test.metric, test.gap, signed=True), format_p(test.corrected_p)
            real = Text("yes", GREEN) if test.significant else muted("unclear")
            found.append((system_name(test.b, [system]), gap, p.replace(" ", ""), real))
    return f"{nearest.metric}, {arrow(nearest.pair)}: {nearest.test.replace('-', ' ')}", found
