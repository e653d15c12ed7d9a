"""The thesis's numbers and figures, on the tables and charts that every report has."""

from collections.abc import Iterator
from typing import TypeVar

from secmt.report.cells import MISSING, muted
from secmt.report.document import Chart, Section, Table, exhibits
from secmt.report.training import parameter_counts, sentence_lengths, words_chart
from secmt.scoring.scored_run import ScoredRun
from secmt.thesis.published import FACTS, thesis_models

Exhibit = TypeVar("Exhibit", bound=Table | Chart)


def numbered(exhibit: Exhibit, *numbers: int) -> Exhibit:
    """Give a table or chart the numbers of its counterparts in the thesis, if it has any."""
    if numbers:
        kind = "Table" if isinstance(exhibit, Table) else "Figure"
        exhibit.name = " ".join([kind, *(f"{number:02}" for number in numbers), exhibit.name])
        exhibit.label = "Thesis " + " and ".join(f"{kind} {number}" for number in numbers)
    return exhibit


def mark_counterparts(costs: Section, training: Section, scored: ScoredRun) -> None:
    for table in exhibits([costs]):
        table.note = "The thesis gives up to 8 GB to load a 7B model, and 1.5 GB more per batch to train it."
        numbered(table, 20)
    training.introduction += f" The thesis had {FACTS['train_segments']} and {FACTS['test_segments']}."
    models = {label: FACTS["models"][preset] for label, preset in thesis_models(scored.manifest).items()}
    numbers = {"words training split": [1], "words test split": [2], "tokens": [4], "parameters": [16]}
    for system in scored.jobs:
        own = [models[system.model]] if system.model in models else FACTS["models"].values()
        numbers[f"loss {system}"] = [model["loss_figure"] for model in own]
    for exhibit in exhibits([training]):
        numbered(exhibit, *numbers.get(exhibit.name, ()))
        for label, model in models.items() if isinstance(exhibit, Table) else ():
            counts = parameter_counts(model["trainable_parameters"], model["total_parameters"])
            counts += [f"{FACTS['examples']:,}", str(FACTS["examples_cut"]), MISSING]
            step = f"{model['chosen_step']} of {FACTS['steps']}"
            exhibit.rows.append(muted(f"published {label} qlora", *counts, step))  # type: ignore[union-attr]
    training.blocks[2:2] = _cut_lengths(scored)


def _cut_lengths(scored: ScoredRun) -> Iterator[Chart]:
    if not (lengths := sentence_lengths(scored).get("training split")):
        return
    protocols = scored.manifest.protocols.items()
    cuts = {
        f"Protocol {name} cuts": each.training.cut_words
        for name, each in protocols
        if each.training.cut_words
    }
    cuts = cuts or {"No protocol here cuts sentences. The thesis would cut": FACTS["cut_words"]}
    for who, most in cuts.items():
        longer = [length > most for values in lengths.values() for length in values]
        cut = {language: [min(length, most) for length in values] for language, values in lengths.items()}
        note = f"{who} {sum(longer):,} of {len(longer):,} training sentences."
        yield numbered(words_chart(f"training split cut to {most}", cut, note), 3)
