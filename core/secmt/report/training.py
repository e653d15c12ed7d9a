"""The corpus, and what each adapter learnt from it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from secmt.common.languages import Pair, language_name
from secmt.config.plan import SystemId
from secmt.records.manifest import TrainingRecord
from secmt.report.cells import MISSING
from secmt.report.document import Chart, Row, Section, Table
from secmt.report.drawing import MUTED, colour, finish, new_figure, short
from secmt.scoring.formulas import count_words
from secmt.scoring.scored_run import ScoredRun

MOST_LANGUAGES = 6
BINS = 30

Trainings = dict[SystemId, TrainingRecord]
Lengths = dict[str, list[int]]


def training_section(scored: ScoredRun) -> Section:
    record = scored.manifest.corpus
    introduction = f"The corpus has {record.train:,} segments for training and {record.test:,} for testing."
    blocks: list[Table | Chart | Section] = [words_chart(*each) for each in sentence_lengths(scored).items()]
    if trainings := {system: job.training for system, job in scored.jobs.items() if job.training}:
        blocks += [_token_lengths(trainings), _parameters(trainings), *_losses(scored, trainings)]
    else:
        introduction += " This run trained no adapter."
    return Section("Data and training", introduction, blocks)


def sentence_lengths(scored: ScoredRun) -> dict[str, Lengths]:
    """In words, by split and then by language."""
    if (corpus := scored.corpus) is None:
        return {}
    used = {language for pair in scored.pairs for language in Pair.parse(pair)}
    languages = [language for language in corpus.languages if language in used][:MOST_LANGUAGES]
    return {
        split: {
            language_name(code): [count_words(s.texts[code], code) for s in segments if code in s.texts]
            for code in languages
        }
        for split, segments in {"training split": corpus.train, "test split": corpus.test}.items()
        if segments
    }


def words_chart(split: str, lengths: Lengths, note: str = "") -> Chart:
    return finish(
        _histogram(lengths, "Words", "Sentences"), f"words {split}", f"Words per sentence, {split}", note
    )


def _histogram(series: Lengths, measure: str, things: str) -> Figure:
    figure = new_figure(2.6)
    axes = figure.subplots()
    longest = max((value for values in series.values() for value in values), default=1)
    width = longest // BINS + 1
    edges = np.arange(0, longest + width + 1, width)
    steps = []
    for index, values in enumerate(series.values()):
        counts, shade = np.histogram(values, edges)[0], colour(index)
        steps.append(axes.stairs(counts, edges, fill=True, facecolor=f"{shade}12", edgecolor=shade, lw=1.2))
    axes.legend(steps, [short(name) for name in series], loc="upper right")
    axes.set(xlabel=measure, ylabel=things, xlim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def _token_lengths(trainings: Trainings) -> Chart:
    series = {
        str(system): [*Counter(each.examples_by_tokens).elements()] for system, each in trainings.items()
    }
    figure = _histogram(series, "Tokens, before any cut", "Examples")
    return finish(figure, "tokens", "Tokens per training example")


def parameter_counts(trainable: int, total: int) -> list[str]:
    return [f"{trainable:,}", f"{total:,}", f"{trainable / total:.2%}" if total else MISSING]


def _parameters(trainings: Trainings) -> Table:
    rows: list[Row] = []
    for system, record in trainings.items():
        counts = parameter_counts(record.trainable_parameters, record.total_parameters)
        counts += [f"{count:,}" for count in (record.examples, record.examples_cut, record.examples_too_long)]
        rows.append([str(system), *counts, f"{record.chosen_step} of {record.steps}"])
    header = ["System", "Trainable", "Total", "Share", "Examples", "Cut", "Too long", "Step kept"]
    note = "With 4-bit weights, the total counts two packed weights as one."
    return Table("parameters", "Trainable parameters and training examples", header, rows, note)


def _losses(scored: ScoredRun, trainings: Trainings) -> Iterator[Chart]:
    for system in sorted(trainings, key=lambda system: scored.models.index(system.model)):
        record, figure = trainings[system], new_figure(2.6)
        axes = figure.subplots()
        validated = scored.manifest.protocols[system.protocol].training.validation_share
        held_out = "validation" if validated else "test split, only logged"
        curves = {"training": record.losses, held_out: record.validation_losses}
        for index, (label, losses) in enumerate(curves.items()):
            if losses:
                axes.plot(*np.transpose(losses), color=colour(index), marker="o", markersize=3, label=label)
        axes.axvline(record.chosen_step, color=MUTED, linestyle="--", linewidth=1, label="checkpoint kept")
        axes.set(xlabel="Step", ylabel="Loss", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        figure.legend(loc="outside upper right", ncols=3)
        yield finish(
            figure, f"loss {system}", f"Loss, {system.model} {system.mode}, protocol {system.protocol}"
        )
