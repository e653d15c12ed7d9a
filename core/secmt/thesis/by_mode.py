"""The thesis's chapter of results: for each mode its scores, its tests and its histograms."""

import re

import numpy as np
from msgspec import structs

from secmt.config.plan import SystemId
from secmt.records.results import ALL, Score, system_names
from secmt.report.cells import MISSING
from secmt.report.document import Cell, Chart, Row, Section, Table
from secmt.report.drawing import colour, finish, new_figure, short
from secmt.scoring.metrics import BLEU_S, SENTENCE_METRICS
from secmt.scoring.scored_run import ScoredRun
from secmt.thesis import MODES
from secmt.thesis.counterparts import numbered
from secmt.thesis.mode_tests import mode_tests
from secmt.thesis.published import published_rows, thesis_models


def by_mode_section(scored: ScoredRun) -> Section:
    introduction = (
        "The thesis's tables and histograms, from this run. BLEU-1 to BLEU-4 are each one order's "
        "precision times the brevity penalty, averaged over sentences."
    )
    if all(entry.in_verdict for entry in scored.entries):
        introduction += (
            " Paired resampling needs no tests of normality (the thesis's tables 3, 6, 10 and 14)."
        )
    return Section("Mode by mode", introduction, [_mode_section(scored, mode) for mode in scored.modes])


def with_half_width(score: Score | None) -> Cell:
    if score is None or score.half_width is None:
        return Cell(str(score or MISSING))
    return Cell(str(score), f"± {score.format(score.half_width)}")


def _mode_section(scored: ScoredRun, mode: str) -> Section:
    grid = (SystemId(protocol, model, mode) for model in scored.models for protocol in scored.protocols)
    systems = [system for system in grid if system in scored.outputs]
    scores, tests = [_scores(scored, system) for system in systems], list(mode_tests(scored, mode))
    numbers = sorted({int(n) for table in scores + tests for n in re.findall(r"\d+", table.label)})
    label = f"Thesis {'Tables' if len(numbers) > 1 else 'Table'} {', '.join(map(str, numbers))}"
    summary = scored.manifest.modes[mode].summary
    return Section(mode, summary, [*scores, _histograms(scored, systems), *tests], label if numbers else "")


def _scores(scored: ScoredRun, system: SystemId) -> Table:
    """A model that the thesis did not use has the counterpart of both its models' tables."""
    numbers = {row.model: row.table for row in published_rows("scores") if row.mode == system.mode}
    own = numbers.get(thesis_models(scored.manifest).get(system.model))
    columns = [*scored.pairs, ALL]
    rows: list[Row] = []
    for metric in (metric.name for metric in SENTENCE_METRICS):
        rows.append(
            [metric, *(with_half_width(scored.results.score(system, metric, pair)) for pair in columns)]
        )
        if any(published := [scored.results.published_score(system, metric, pair) for pair in columns]):
            cells = [structs.replace(with_half_width(score), style="muted") for score in published]
            rows.append([Cell(f"{metric}, published", style="muted"), *cells])
    title = f"{system_names([system])[system]}, protocol {system.protocol}"
    table = Table(str(system), title, ["Metric", *columns], rows)
    return numbered(table, *([own] if own else sorted(numbers.values())))


def _histograms(scored: ScoredRun, systems: list[SystemId]) -> Chart:
    mode, models = systems[0].mode, list(dict.fromkeys(system.model for system in systems))
    figure = new_figure(0.7 + 1.5 * len(models))
    panels = figure.subplots(len(models), sharex=True, sharey=True, squeeze=False)[:, 0]
    for system in systems:
        axes, shade = panels[models.index(system.model)], colour(scored.protocols.index(system.protocol))
        counts, edges = np.histogram(scored.outputs[system].sentence_scores(BLEU_S), 20, (0, 1))
        look = {"facecolor": f"{shade}40", "edgecolor": shade, "linewidth": 1.2}
        axes.stairs(counts, edges, fill=True, label=short(system.protocol), **look)
        axes.set(title=short(system_names([system])[system], 60), ylabel="Sentences", xlim=(0, 1))
        axes.legend(loc="upper right")
    panels[-1].set_xlabel("A sentence's BLEU-S")
    chart = finish(figure, f"histogram {mode}", f"Sentence BLEU-S, {mode}")
    if mode in MODES:
        chart.name, chart.label = f"figures 06-11 {chart.name}", "Thesis Figures 6–11"
    return chart
