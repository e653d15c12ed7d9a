"""The corpus, and what each adapter learnt from it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from secmt.common.languages import Pair, language_name
from secmt.config.plan import SystemId
from secmt.corpus.segment import Corpus, Segment
from secmt.records.runs import TrainingRecord
from secmt.report.cells import MISSING
from secmt.report.document import Cell, Chart, Section, Table
from secmt.report.drawing import MUTED, colour, finish, new_figure, short
from secmt.scoring.metrics import count_words
from secmt.scoring.published import facts
from secmt.scoring.scored_run import ScoredRun

MOST_LANGUAGES = 6
BINS = 30

Trainings = dict[SystemId, TrainingRecord]


def training_section(scored: ScoredRun, corpus: Corpus) -> Section:
    trainings = {system: job.training for system, job in scored.jobs.items() if job.training}
    blocks: list[Table | Chart | Section] = [*_sentence_lengths(scored, corpus)]
    if trainings:
        blocks += [_token_lengths(trainings), _parameters(scored, trainings), *_losses(scored, trainings)]
    record = scored.manifest.corpus
    introduction = (
        f"The corpus has {record.train:,} segments for training and {record.test:,} for testing; "
        f"the thesis had {facts().train_segments} and {facts().test_segments}."
    )
    return Section(
        "Data and training", introduction + " This run trained no adapter." * (not trainings), blocks
    )


def _sentence_lengths(scored: ScoredRun, corpus: Corpus) -> Iterator[Chart]:
    used = {language for pair in scored.pairs for language in Pair.parse(pair)}
    languages = [language for language in corpus.languages if language in used][:MOST_LANGUAGES]

    def lengths(segments: list[Segment]) -> dict[str, list[int]]:
        return {
            language_name(code): [count_words(s.texts[code], code) for s in segments if code in s.texts]
            for code in languages
        }

    def chart(number: int, split: str, values: dict[str, list[int]], note: str = "") -> Chart:
        name, title = f"figure {number:02} words {split}", f"Words per sentence, {split}"
        return finish(_histogram(values, "Words", "Sentences"), name, title, f"Figure {number}", note)

    train = lengths(corpus.train)
    yield chart(1, "training split", train)
    yield chart(2, "test split", lengths(corpus.test))
    cuts = {
        name: protocol.training.cut_words
        for name, protocol in scored.manifest.protocols.items()
        if protocol.training.cut_words
    }
    for name, most in (cuts or {"": facts().cut_words}).items():
        longer = sum(length > most for values in train.values() for length in values)
        who = f"Protocol {name} cuts" if name else "No protocol here cuts sentences. The thesis would cut"
        cut = {language: [min(length, most) for length in values] for language, values in train.items()}
        yield chart(
            3,
            f"training split cut to {most}",
            cut,
            f"{who} {longer:,} of {sum(map(len, cut.values())):,} training sentences.",
        )


def _histogram(series: dict[str, list[int]], measure: str, things: str) -> Figure:
    figure = new_figure(2.6)
    axes = figure.subplots()
    longest = max((value for values in series.values() for value in values), default=1)
    width = longest // BINS + 1
    edges = np.arange(0, longest + width + 1, width)
    steps = [
        axes.stairs(
            np.histogram(values, edges)[0],
            edges,
            fill=True,
            facecolor=f"{colour(index)}12",
            edgecolor=colour(index),
            linewidth=1.2,
        )
        for index, values in enumerate(series.values())
    ]
    axes.legend(steps, [short(name) for name in series], loc="upper right")
    axes.set(xlabel=measure, ylabel=things, xlim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def _token_lengths(trainings: Trainings) -> Chart:
    series = {
        str(system): list(Counter(record.examples_by_tokens).elements())
        for system, record in trainings.items()
    }
    figure = _histogram(series, "Tokens, before any cut", "Examples")
    return finish(figure, "figure 04 tokens", "Tokens per training example", "Figure 4")


def _parameters(scored: ScoredRun, trainings: Trainings) -> Table:
    def counts(trainable: int, total: int) -> list[str]:
        return [f"{trainable:,}", f"{total:,}", f"{trainable / total:.2%}" if total else MISSING]

    rows: list[list[Cell | str]] = [
        [
            str(system),
            *counts(r.trainable_parameters, r.total_parameters),
            *(f"{n:,}" for n in (r.examples, r.examples_cut, r.examples_too_long)),
            f"{r.chosen_step} of {r.steps}",
        ]
        for system, r in trainings.items()
    ]
    for label, preset in scored.thesis_models.items():
        model = facts().models[preset]
        published = [f"published {label} qlora", *counts(model.trainable_parameters, model.total_parameters)]
        published += [
            f"{facts().examples:,}",
            str(facts().examples_cut),
            MISSING,
            f"{model.chosen_step} of {facts().steps}",
        ]
        rows.append([Cell(text, style="muted") for text in published])
    return Table(
        name="table 16 parameters",
        title="Trainable parameters and training examples",
        thesis="Table 16",
        header=["System", "Trainable", "Total", "Share", "Examples", "Cut", "Too long", "Step kept"],
        rows=rows,
        wide=True,
        note="With 4-bit weights, the total counts two packed weights as one, as the thesis's does.",
    )


def _losses(scored: ScoredRun, trainings: Trainings) -> Iterator[Chart]:
    for system in sorted(trainings, key=lambda system: scored.models.index(system.model)):
        record, figure = trainings[system], new_figure(2.6)
        axes = figure.subplots()
        for index, (label, losses) in enumerate(
            {"training": record.losses, "validation": record.validation_losses}.items()
        ):
            if (
                label == "validation"
                and not scored.manifest.protocols[system.protocol].training.validation_share
            ):
                label = "test split, only logged"
            if losses:
                axes.plot(
                    *zip(*losses, strict=True), color=colour(index), marker="o", markersize=3, label=label
                )
        axes.axvline(record.chosen_step, color=MUTED, linestyle="--", linewidth=1, label="checkpoint kept")
        axes.set(xlabel="Step", ylabel="Loss", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        figure.legend(loc="outside upper right", ncols=3)
        model = facts().models.get(scored.thesis_models.get(system.model, ""))
        numbers = [each.loss_figure for each in ([model] if model else facts().models.values())]
        name, thesis = (
            f"figure {' '.join(map(str, numbers))} loss {system}",
            " and ".join(f"Figure {n}" for n in numbers),
        )
        yield finish(figure, name, f"Loss, {system.model} {system.mode}, protocol {system.protocol}", thesis)
