"""Every system's scores."""

from collections.abc import Iterator

from secmt.config.plan import SystemId
from secmt.records.results import ALL, COPY, Results, format_score, system_names
from secmt.report.cells import MISSING, UNKNOWN, Group, groups, heat_rows, muted
from secmt.report.document import Cell, Row, Section, Table
from secmt.scoring.scored_run import UNTESTED_METRICS, ScoredRun
from secmt.scoring.wording import format_p, format_seconds, format_share

INTRODUCTION = (
    "chrF++ measures the characters and words shared with a reference translation, and BLEU the phrases; "
    "both run from 0 to 100. TER counts the edits needed per 100 words, so lower is better. "
    "BLEU-S is the mean of each sentence's BLEU, from 0 to 1."
)


def scores_section(scored: ScoredRun) -> Section:
    results, introduction = scored.results, INTRODUCTION
    tables = [_ranking(results, group) for group in groups(results)]
    tables += [_metrics(scored, group) for group in groups(results)]
    tables += [_by_direction(results, group) for group in groups(results) if len(results.pairs) > 1]
    tables += [table for group in groups(results) for table in _by_seed(scored, group)]
    for added in results.added:
        metrics = dict.fromkeys([*added.scales, *(score.metric for score in added.scores)])
        tables += [_added(results, metric, added.notes) for metric in metrics]
    if "chrF" in scored.metrics:
        introduction += (
            " chrF compares characters alone, so it suits scripts that put no spaces between words."
        )
    return Section("Scores", introduction, [*tables])


def _with_interval(figure: str, interval: str) -> Cell:
    return Cell(figure, f"({interval})" if interval else "")


def _score(results: Results, system: SystemId, metric: str, pair: str = ALL) -> Cell:
    score = results.score(system, metric, pair)
    return _with_interval(str(score), score.interval) if score else Cell(MISSING)


def _ranking(results: Results, group: Group) -> Table:
    best, entries = next(iter(group.names)), {entry.system: entry for entry in results.entries}
    header, note = ["System", group.metric], "95% intervals are in brackets."
    if tested := group.in_verdict and len(group.names) > 1:
        header += ["Behind the best", "Corrected p", "Really behind?"]
        note += " A corrected p above 0.05 means that a system cannot be told from the best."
    header += ["No edit", "Flagged", "Time"]
    note += (
        " No edit: equal to the reference. Flagged: the checks found a fault. Time: to train and translate."
    )
    rows: list[Row] = []
    for system, name in group.names.items():
        entry = entries[system]
        behind = _behind(results, best, system, group.metric) if tested else []
        shares = map(format_share, entry.shares())
        time = UNKNOWN if entry.seconds is None else format_seconds(entry.seconds)
        rows.append([name, _score(results, system, group.metric), *behind, *shares, time])
    rows.append([*muted(str(COPY)), _score(results, COPY, group.metric), *[""] * (len(header) - 2)])
    return group.table("ranking", "Ranking over all directions", header, rows, note)


def _behind(results: Results, best: SystemId, system: SystemId, metric: str) -> Row:
    if not (lead := results.lead(best, system, metric)):
        return ["", "", ""]
    gap = _with_interval(format_score(metric, lead.gap), lead.interval)
    return [gap, format_p(lead.corrected_p), "yes" if lead.significant else Cell("unclear", style="muted")]


def _metrics(scored: ScoredRun, group: Group) -> Table:
    results = scored.results
    shown = [
        each.name for each in scored.metrics.values() if not (group.in_verdict and each in UNTESTED_METRICS)
    ]
    metrics = [metric for metric in shown if any(results.score(system, metric) for system in group.names)]
    rows: list[Row] = [
        [
            Cell(name, style="muted" if system == COPY else ""),
            *(_score(results, system, each) for each in metrics),
        ]
        for system, name in (group.names | {COPY: str(COPY)}).items()
    ]
    return group.table("metrics", "Every metric", ["System", *metrics], rows)


def _by_direction(results: Results, group: Group) -> Table:
    scores = results.pivot(group.metric)[results.pairs]
    own = scores.loc[list(group.names)].rename(index=group.names)
    copying = [format_score(group.metric, score) for score in scores.loc[[COPY]].iloc[0]]
    rows = [*heat_rows(own, group.metric, results.scale(group.metric)), muted(str(COPY), *copying)]
    note = "The best score in each direction is in bold, real lead or not. scores.csv has the intervals."
    return group.table("by direction", f"{group.metric} by direction", ["System", *results.pairs], rows, note)


def _by_seed(scored: ScoredRun, group: Group) -> Iterator[Table]:
    rows: list[Row] = []
    for system, name in group.names.items():
        if (score := scored.results.score(system, group.metric)) and score.by_seed:
            by_seed = zip(scored.outputs[system].seeds, score.by_seed, strict=True)
            each = ", ".join(f"{seed}: {score.format(value)}" for seed, value in by_seed)
            rows.append([name, each, str(score), score.format(max(score.by_seed) - min(score.by_seed))])
    if rows:
        note = "Faults, the shares that need no edit and the listed translations are those of the first seed."
        header = ["System", "Seed: score", "Mean", "Range"]
        yield group.table("by seed", f"{group.metric} by seed", header, rows, note, text_columns=2)


def _added(results: Results, metric: str, notes: list[str]) -> Table:
    columns = [*results.pairs, ALL] if len(results.pairs) > 1 else [ALL]
    names = system_names(entry.system for entry in results.entries)
    rows: list[Row] = [
        [names[system], *(_score(results, system, metric, pair) for pair in columns)]
        for system in dict.fromkeys([*results.ranked(metric), *names])
    ]
    title = f"{metric}, lower is better" if results.scale(metric).lower_is_better else metric
    return Table(f"metric {metric}", title, ["System", *columns], rows, " ".join(notes))
