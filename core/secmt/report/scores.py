"""Every system's scores, and what it cost."""

from collections.abc import Iterator
from functools import partial

from secmt.config.plan import SystemId
from secmt.report.cells import MISSING, Group, groups, heat_rows, p_value
from secmt.report.document import Cell, Section, Table
from secmt.scoring.costs import format_bytes, total_seconds
from secmt.scoring.results import ALL, COPY, CORPUS_METRICS, SENTENCE_METRICS, format_score, format_seconds
from secmt.scoring.scored_run import ScoredRun


def scores_section(scored: ScoredRun) -> Section:
    tables = [table(scored, group) for table in (_ranking, _by_direction) for group in groups(scored.results)]
    introduction = (
        "chrF++ measures the characters and words shared with a reference translation, and BLEU the phrases; "
        "both run from 0 to 100. TER counts the edits needed per 100 words, so lower is better. "
        "BLEU-S is the thesis's metric: the mean of each sentence's BLEU, from 0 to 1."
    )
    return Section("Scores", introduction, [*filter(None, tables), *_added(scored)])


def _ranking(scored: ScoredRun, group: Group) -> Table:
    results, best = scored.results, next(iter(group.names))
    usual = (
        (*CORPUS_METRICS, "BLEU-S")
        if group.in_verdict
        else (*CORPUS_METRICS, "BLEU-S", *SENTENCE_METRICS[:-1])
    )
    metrics = [metric for metric in usual if any(results.score(system, metric) for system in group.names)]
    tested = group.in_verdict and len(group.names) > 1
    rows: list[list[Cell | str]] = []
    for system, name in (group.names | {COPY: str(COPY)}).items():
        scores = [results.score(system, metric) for metric in metrics]
        cells = [
            Cell(str(score), score.interval and f"({score.interval})") if score else Cell(MISSING)
            for score in scores
        ]
        time = format_seconds(total_seconds(scored.jobs[system])) if system != COPY else ""
        rows.append(
            [
                Cell(name, style="muted" * (system == COPY)),
                *cells,
                *(_behind(scored, best, system) if tested else ()),
                time,
            ]
        )
    return Table(
        name=group.file("ranking"),
        title=f"All directions together, {group.label}",
        header=["System", *metrics, *([f"{group.metric} behind the best", "Corrected p"] * tested), "Time"],
        rows=rows,
        note="95% intervals are in brackets."
        + " A corrected p above 0.05 means that a system cannot be told from the best." * tested,
        wide=True,
    )


def _behind(scored: ScoredRun, best: SystemId, system: SystemId) -> list[Cell | str]:
    if not (lead := scored.leads.get((best, system))):
        return [Cell("highest", style="good") if system == best else "", ""]
    interval = f"({lead.interval})" if lead.interval else ""
    return [
        Cell(format_score(lead.metric, lead.value), interval),
        Cell(p_value(lead.corrected_p), style="" if lead.significant else "good"),
    ]


def _by_direction(scored: ScoredRun, group: Group) -> Table | None:
    if len(scored.pairs) < 2:
        return None
    names = group.names | {COPY: str(COPY)}
    scores = [[scored.results.score(system, group.metric, pair) for pair in scored.pairs] for system in names]
    values = [[score.score for score in row if score] for row in scores]
    rows = heat_rows(list(group.names.values()), values[:-1], partial(format_score, group.metric))
    rows.append([Cell(str(cell), style="muted") for cell in (COPY, *scores[-1])])
    return Table(
        name=group.file("by direction"),
        title=f"{group.metric} by direction, {group.label}",
        header=["System", *scored.pairs],
        rows=rows,
        note="The highest in each direction is in bold. scores.csv has the intervals.",
        wide=len(scored.pairs) > 6,
    )


def _added(scored: ScoredRun) -> Iterator[Table]:
    results, columns = scored.results, [*scored.pairs, ALL]
    for added in results.added:
        for metric in dict.fromkeys(score.metric for score in added.scores):
            rows: list[list[Cell | str]] = [
                [
                    str(entry.system),
                    *(str(results.score(entry.system, metric, pair) or MISSING) for pair in columns),
                ]
                for entry in results.entries
            ]
            yield Table(
                name=f"metric {metric}",
                title=metric,
                header=["System", *columns],
                rows=rows,
                note=" ".join(added.notes),
            )


def cost_section(scored: ScoredRun) -> Section:
    tables = [_costs(scored, group) for group in groups(scored.results)]
    return Section(
        "Cost", f"Measured on {scored.manifest.hardware}. Times leave out downloading and loading.", [*tables]
    )


def _costs(scored: ScoredRun, group: Group) -> Table:
    rows: list[list[Cell | str]] = []
    for system in sorted(
        group.names, key=lambda s: (s.protocol, scored.models.index(s.model), scored.modes.index(s.mode))
    ):
        job, mode = scored.jobs[system], scored.manifest.modes[system.mode]
        data = [f"{mode.shots} {mode.examples} example{'s' * (mode.shots > 1)}"] * bool(mode.shots)
        trained = [MISSING] * 3
        if training := job.training:
            data.insert(0, f"{training.steps:,} steps over {training.examples:,} examples")
            trained = [
                format_seconds(training.seconds),
                format_bytes(training.peak_memory_bytes),
                format_bytes(training.adapter_bytes),
            ]
        rows.append(
            [
                group.names[system],
                ", ".join(data) or ("a given adapter" if mode.adapter else "none"),
                format_seconds(job.seconds),
                f"{job.new_tokens / job.seconds:,.0f}" if job.new_tokens and job.seconds else MISSING,
                format_bytes(job.peak_memory_bytes) if job.peak_memory_bytes else MISSING,
                *trained,
            ]
        )
    return Table(
        name=group.file("table 20 cost"),
        title=f"Data, time and memory, {group.label}",
        thesis="Table 20",
        header=[
            "System",
            "Data",
            "Translating",
            "Tokens/s",
            "Peak memory",
            "Training",
            "Peak in training",
            "Adapter size",
        ],
        rows=rows,
        text_columns=2,
        wide=True,
        note="The thesis gives up to 8 GB to load a 7B model, and 1.5 GB more per batch to train it.",
    )
