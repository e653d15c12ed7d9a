"""The thesis's conclusions and its summary table, beside this run's."""

from itertools import groupby

from secmt.config.plan import SystemId
from secmt.report.cells import with_interval
from secmt.report.document import Cell, Section, Table
from secmt.scoring.results import ALL, PUBLISHED, system_names
from secmt.scoring.scored_run import ScoredRun

STYLES = {"held": "pill good", "not held": "pill bad", "undecided": "pill unsure", "not tested": "pill"}


def reproduction_section(scored: ScoredRun) -> Section:
    introduction = (
        "The study is T. A. Molchanova, Fine-tuning large language models for specialised tasks "
        "(master's thesis, Ural Federal University, 2024). Its corpus, of four vendors' documentation, is "
        "not public. This run's corpus differs, so the scores are not expected to be equal."
    )
    if not scored.thesis_models:
        introduction += (
            " This run has neither of its models, Mistral 7B and Llama 2 7B, so no published score is shown."
        )
    return Section("Reproduction", introduction, [_claims(scored), _grid(scored)])


def _claims(scored: ScoredRun) -> Table:
    claims = sorted(scored.results.claims, key=lambda claim: claim.number)
    return Table(
        name="conclusions",
        title="The thesis's eight conclusions",
        header=["Conclusion", *(f"Protocol {protocol}" for protocol in scored.protocols)],
        rows=[
            [
                f"{number}. {text}",
                *(Cell(claim.finding, claim.evidence, STYLES[claim.finding]) for claim in each),
            ]
            for (number, text), each in groupby(claims, lambda claim: (claim.number, claim.text))
        ],
        text_columns=1 + len(scored.protocols),
        wide=True,
        note="Held: every comparison agrees significantly. Not held: at least one significantly disagrees. "
        "Under every protocol, these tests are paired and corrected for their number.",
    )


def _grid(scored: ScoredRun) -> Table:
    results, columns = scored.results, [*scored.pairs, ALL]
    rows: list[list[Cell | str]] = []
    for model in scored.models:
        for mode in scored.modes:
            systems = [
                SystemId(protocol, model, mode) for protocol in (PUBLISHED, *reversed(scored.protocols))
            ]
            if any(system in scored.sheets for system in systems):
                found = [system for system in systems if results.score(system, "BLEU-S")]
                for system in found:
                    name = Cell(system_names([system])[system], style="" if system == found[0] else "repeat")
                    rows.append(
                        [
                            name,
                            system.protocol,
                            *(with_interval(results.score(system, "BLEU-S", pair)) for pair in columns),
                        ]
                    )
    note = "Means over sentences, with the half-width of the 95% interval."
    if scored.thesis_models:
        note += " A published figure for all directions covers six, and is not always their mean."
    return Table(
        name="table 21 bleu-s",
        title="BLEU-S of the whole grid",
        thesis="Table 21",
        header=["System", "Figures", *columns],
        rows=rows,
        text_columns=2,
        wide=True,
        note=note,
    )
