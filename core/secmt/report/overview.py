"""The charts under the verdict."""

from collections.abc import Iterator

from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from secmt.config.plan import NO_MODEL, SystemId
from secmt.records.results import COPY, Score
from secmt.report.cells import Group
from secmt.report.document import Chart
from secmt.report.drawing import INK, MUTED, colour, finish, new_figure, short
from secmt.scoring.scored_run import ScoredRun

MARKERS = "osD^P*Xv"
SHORTEST_TIME = 0.1


class Overview:
    """A system has its model's colour and its mode's marker in both charts."""

    def __init__(self, scored: ScoredRun, group: Group) -> None:
        self.scored, self.group = scored, group
        self.scores = {system: self._score(system) for system in group.names}
        self.copy, self.scale = self._score(COPY), scored.results.scale(group.metric)
        self.families = list(dict.fromkeys(map(self._family, group.names)))
        self.modes = [mode for mode in scored.modes if any(system.mode == mode for system in group.names)]
        self.height = max(2.8, 0.7 + 0.24 * len(self.scores))

    def _score(self, system: SystemId) -> Score:
        score = self.scored.results.score(system, self.group.metric)
        assert score
        return score

    def _family(self, system: SystemId) -> str:
        model = "no model" if system.model == NO_MODEL else system.model
        return f"{system.protocol} {model}" if len(self.group.protocols) > 1 else model

    def _dot(self, system: SystemId) -> tuple[str, str]:
        return colour(self.families.index(self._family(system))), self._marker(system.mode)

    def _marker(self, mode: str) -> str:
        return MARKERS[self.modes.index(mode) % len(MARKERS)]

    def _beats_copying(self, system: SystemId) -> bool:
        return self.scale.merit(self.scores[system].score) > self.scale.merit(self.copy.score)

    def ranking(self) -> Chart:
        figure, verdict = new_figure(self.height), self.scored.results.verdict
        axes = figure.subplots()
        leaders = [verdict.best, *verdict.tied] if verdict.kind in ("winner", "tie") else []
        leaders = [each for each in leaders if each and self._beats_copying(each)]
        for row, (system, score) in enumerate(self.scores.items()):
            shade, marker = self._dot(system)
            if system in leaders:
                axes.axhspan(row - 0.5, row + 0.5, color="#e4f3ec", linewidth=0, zorder=0)
            if score.low is not None and score.high is not None:
                axes.plot([score.low, score.high], [row, row], color=shade, linewidth=2, alpha=0.6)
            axes.plot(score.score, row, color=shade, marker=marker, markersize=8 if marker == "*" else 5.5)
            axes.text(1.015, row, str(score), transform=axes.get_yaxis_transform(), va="center")
        left, right = axes.get_xlim()
        # Further off, it would squeeze the intervals to dots.
        in_view = (
            not self._beats_copying(next(iter(self.scores)))
            or max(left - self.copy.score, self.copy.score - right) < right - left
        )
        if in_view:
            axes.axvline(self.copy.score, color=MUTED, linestyle="--", linewidth=1)
        axes.set_yticks(range(len(self.scores)), map(short, self.group.names.values()), color=INK)
        better = "lower" if self.scale.lower_is_better else "higher"
        axes.set(ylim=(len(self.scores) - 0.5, -0.5), xlabel=f"{self.group.metric}, {better} is better")
        axes.grid(axis="y", visible=False)
        axes.spines.left.set_visible(False)
        place = "dashed" if in_view else "off the chart"
        note = f"Lines are 95% intervals. Copying the source scores {self.copy} ({place})."
        if leaders:
            note += " Green: the best and any that cannot be told from it."
        return finish(figure, "systems", self.group.title("All systems"), note=note)

    def quality_and_time(self) -> Iterator[Chart]:
        """None unless two systems have a known cost."""
        points = {
            entry.system: (max(entry.seconds, SHORTEST_TIME), self.scores[entry.system].score)
            for entry in self.scored.entries
            if entry.system in self.scores and entry.seconds is not None
        }
        if len(points) < 2:
            return
        figure, merit = new_figure(self.height), self.scale.merit
        axes = figure.subplots()
        frontier: list[tuple[float, float]] = []
        for point in sorted(points.values(), key=lambda point: (point[0], -merit(point[1]))):
            if not frontier or merit(point[1]) > merit(frontier[-1][1]):
                frontier.append(point)
        axes.plot(*zip(*frontier, strict=True), color="#b9c1cc", linewidth=1.2, drawstyle="steps-post")
        for system, point in points.items():
            (shade, marker), score = self._dot(system), self.scores[system]
            if score.low is not None and score.high is not None:
                axes.vlines(point[0], score.low, score.high, color=shade, linewidth=2, alpha=0.3)
            size = 12 if marker == "*" else 8
            axes.plot(*point, color=shade, marker=marker, markersize=size, markeredgecolor="white", mew=0.6)
        times = [seconds for seconds, _ in points.values()]
        axes.set(xscale="log", xlim=(min(times) / 1.6, max(times) * 1.6))
        axes.set(ylabel=self.group.metric, xlabel="Seconds to train and translate")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(times) < 100 * min(times) else (1,)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:,g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        modes = [mode for mode in self.modes if any(system.mode == mode for system in points)]
        families = {self._family(system): self._dot(system)[0] for system in points}
        keys = [Line2D([], [], color=MUTED, marker=self._marker(mode), linestyle="") for mode in modes]
        keys += [Line2D([], [], color=shade, linewidth=5) for shade in families.values()]
        labels = [short(label, 22) for label in (*modes, *families)]
        figure.legend(keys, labels, loc="outside right upper", handlelength=1)
        note = f"{'Lower' if self.scale.lower_is_better else 'Higher'} and further left is better."
        if len(points) < len(self.scores):
            note += " Systems of unknown cost are left out."
        if len(frontier) > 1:
            note += " The grey line is the best score for the time."
        yield finish(figure, "quality-and-time", "Quality against time", note=note)
