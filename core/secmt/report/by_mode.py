"""The thesis's chapter of results: for each mode its scores, its tests and its histograms."""

import numpy as np

from secmt.config.plan import SystemId
from secmt.report.cells import with_interval
from secmt.report.document import Cell, Chart, Section, Table
from secmt.report.drawing import colour, finish, new_figure, short
from secmt.report.mode_tests import mode_tests
from secmt.scoring.published import published_scores
from secmt.scoring.results import ALL, SENTENCE_METRICS, system_names
from secmt.scoring.scored_run import ScoredRun


def by_mode_section(scored: ScoredRun) -> Section:
    introduction = (
        "The thesis's tables and histograms, from this run. BLEU-1 to BLEU-4 are each one order's "
        "precision times the brevity penalty, averaged over sentences."
    )
    if all(entry.in_verdict for entry in scored.entries):
        introduction += (
            " Paired resampling needs no tests of normality (the thesis's tables 3, 6, 10 and 14)."
        )
    return Section("Mode by mode", introduction, [_Chapter(scored, mode).section() for mode in scored.modes])


class _Chapter:
    def __init__(self, scored: ScoredRun, mode: str) -> None:
        self.scored, self.mode = scored, mode
        self.score_numbers = {row.model: row.table for row in published_scores() if row.mode == mode}
        systems = (
            SystemId(protocol, model, mode) for model in scored.models for protocol in scored.protocols
        )
        self.systems = [system for system in systems if system in scored.sheets]

    def section(self) -> Section:
        blocks: list[Table | Chart | Section] = [self.scores(system) for system in self.systems]
        blocks += [self.histograms(), *mode_tests(self.scored, self.mode)]
        marked = " ".join(block.thesis for block in blocks if isinstance(block, Table))
        numbers = sorted({int(word) for word in marked.split() if word.isdigit()})
        thesis = f"Table{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}" if numbers else ""
        return Section(self.mode, self.scored.manifest.modes[self.mode].summary, blocks, thesis)

    def scores(self, system: SystemId) -> Table:
        """A model that the thesis did not use has the counterpart of both its models' tables."""
        results, columns = self.scored.results, [*self.scored.pairs, ALL]
        own = self.score_numbers.get(self.scored.thesis_models.get(system.model, ""))
        numbers = [own] if own else sorted(self.score_numbers.values())
        rows: list[list[Cell | str]] = [
            [metric, *(with_interval(results.score(system, metric, pair)) for pair in columns)]
            for metric in results.metrics(system)
            if metric in SENTENCE_METRICS
        ]
        return Table(
            name=" ".join([*["table"] * bool(numbers), *(f"{number:02}" for number in numbers), str(system)]),
            title=f"{system_names([system])[system]}, protocol {system.protocol}",
            thesis=" and ".join(f"Table {number}" for number in numbers),
            header=["Metric", *columns],
            rows=rows,
            wide=len(columns) > 7,
        )

    def histograms(self) -> Chart:
        models = list(dict.fromkeys(system.model for system in self.systems))
        figure = new_figure(0.7 + 1.5 * len(models))
        panels = figure.subplots(len(models), sharex=True, sharey=True, squeeze=False)[:, 0]
        for system in self.systems:
            axes, shade = (
                panels[models.index(system.model)],
                colour(self.scored.protocols.index(system.protocol)),
            )
            counts, edges = np.histogram(self.scored.sheets[system].sentence_scores("BLEU-S"), 20, (0, 1))
            axes.stairs(
                counts,
                edges,
                fill=True,
                facecolor=f"{shade}40",
                edgecolor=shade,
                linewidth=1.2,
                label=short(system.protocol),
            )
            axes.set(title=short(system_names([system])[system], 60), ylabel="Sentences", xlim=(0, 1))
            axes.legend(loc="upper right")
        panels[-1].set_xlabel("A sentence's BLEU-S")
        thesis = "Figures 6–11" if self.score_numbers else ""
        name = f"{'figures 06-11 ' * bool(thesis)}histogram {self.mode}"
        return finish(figure, name, f"Sentence BLEU-S, {self.mode}", thesis)
