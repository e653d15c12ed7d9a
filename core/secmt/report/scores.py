"""Every system's scores, and what it cost."""

from secmt.config.plan import SystemId
from secmt.records.results import ALL, COPY, Results, format_score
from secmt.report.cells import MISSING, Group, groups, heat_rows, muted
from secmt.report.document import Cell, Row, Section, Table
from secmt.scoring.metrics import BLEU_S, CORPUS_METRICS, SENTENCE_METRICS
from secmt.scoring.scored_run import ScoredRun, total_seconds
from secmt.scoring.wording import format_bytes, format_p, format_seconds


def scores_section(scored: ScoredRun) -> Section:
    results = scored.results
    tables = [_ranking(scored, group) for group in groups(results)]
    tables += [_by_direction(results, group) for group in groups(results) if len(results.pairs) > 1]
    for added in results.added:
        metrics = dict.fromkeys(score.metric for score in added.scores)
        tables += [_added(results, metric, added.notes) for metric in metrics]
    introduction = (
        "chrF++ measures the characters and words shared with a reference translation, and BLEU the phrases; "
        "both run from 0 to 100. TER counts the edits needed per 100 words, so lower is better. "
        "BLEU-S is the mean of each sentence's BLEU, from 0 to 1."
    )
    return Section("Scores", introduction, [*tables])


def _ranking(scored: ScoredRun, group: Group) -> Table:
    results, best = scored.results, next(iter(group.names))
    usual = (*CORPUS_METRICS, BLEU_S, *(() if group.in_verdict else SENTENCE_METRICS[:-1]))
    metrics = [each.name for each in usual if any(results.score(system, each.name) for system in group.names)]
    header, note = ["System", *metrics], "95% intervals are in brackets."
    if tested := group.in_verdict and len(group.names) > 1:
        header += [f"{group.metric} behind the best", "Corrected p"]
        note += " A corrected p above 0.05 means that a system cannot be told from the best."
    rows = []
    for system, name in (group.names | {COPY: str(COPY)}).items():
        row: Row = [Cell(name, style="muted") if system == COPY else name]
        for score in (results.score(system, metric) for metric in metrics):
            row.append(_with_interval(str(score), score.interval) if score else MISSING)
        if tested:
            row += _behind(scored, best, system)
        rows.append([*row, format_seconds(total_seconds(scored.jobs[system])) if system != COPY else ""])
    return group.table("ranking", "All directions together", [*header, "Time"], rows, note)


def _with_interval(figure: str, interval: str) -> Cell:
    return Cell(figure, f"({interval})" if interval else "")


def _behind(scored: ScoredRun, best: SystemId, system: SystemId) -> Row:
    if not (lead := scored.leads.get((best, system))):
        return [Cell("highest", style="good") if system == best else "", ""]
    p = Cell(format_p(lead.corrected_p), style="" if lead.significant else "good")
    return [_with_interval(format_score(lead.metric, lead.gap), lead.interval), p]


def _by_direction(results: Results, group: Group) -> Table:
    scores = results.pivot(group.metric)[results.pairs]
    rows = heat_rows(scores.loc[list(group.names)].rename(index=group.names), group.metric)
    rows.append(
        muted(str(COPY), *(format_score(group.metric, score) for score in scores.loc[[COPY]].iloc[0]))
    )
    note = "The highest in each direction is in bold. scores.csv has the intervals."
    return group.table("by direction", f"{group.metric} by direction", ["System", *results.pairs], rows, note)


def _added(results: Results, metric: str, notes: list[str]) -> Table:
    columns = [*results.pairs, ALL]
    rows: list[Row] = [
        [str(system), *(str(results.score(system, metric, pair) or MISSING) for pair in columns)]
        for system in results.ranked(metric) or [entry.system for entry in results.entries]
    ]
    title = f"{metric}, lower is better" if results.scale(metric).lower_is_better else metric
    return Table(f"metric {metric}", title, ["System", *columns], rows, " ".join(notes))


def cost_section(scored: ScoredRun) -> Section:
    introduction = f"Measured on {scored.manifest.hardware}. Times leave out downloading and loading."
    return Section("Cost", introduction, [_costs(scored, group) for group in groups(scored.results)])


def _costs(scored: ScoredRun, group: Group) -> Table:
    def place(system: SystemId) -> tuple[str, int, int]:
        return system.protocol, scored.models.index(system.model), scored.modes.index(system.mode)

    rows: list[Row] = []
    for system in sorted(group.names, key=place):
        job, mode = scored.jobs[system], scored.manifest.modes[system.mode]
        data, trained = [], [MISSING] * 3
        if training := job.training:
            data.append(f"{training.steps:,} steps over {training.examples:,} examples")
            sizes = map(format_bytes, (training.peak_memory_bytes, training.adapter_bytes))
            trained = [format_seconds(training.seconds), *sizes]
        if mode.shots:
            data.append(f"{mode.shots} {mode.examples} {'examples' if mode.shots > 1 else 'example'}")
        given = ", ".join(data) or ("a given adapter" if mode.adapter else "none")
        speed = f"{job.new_tokens / job.seconds:,.0f}" if job.new_tokens and job.seconds else MISSING
        memory = format_bytes(job.peak_memory_bytes) if job.peak_memory_bytes else MISSING
        rows.append([group.names[system], given, format_seconds(job.seconds), speed, memory, *trained])
    header = ["System", "Data", "Translating", "Tokens/s", "Peak memory"]
    header += ["Training", "Peak in training", "Adapter size"]
    return group.table("cost", "Data, time and memory", header, rows, text_columns=2)
