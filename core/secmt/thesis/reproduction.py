"""What the thesis adds to a run's results and to its report."""

from itertools import groupby

from msgspec import structs

from secmt.config.plan import SystemId
from secmt.records.results import ALL, system_names
from secmt.records.results.scores import PUBLISHED
from secmt.report.document import Cell, Row, Section, Table
from secmt.scoring.scored_run import ScoredRun
from secmt.thesis.by_mode import by_mode_section, with_half_width
from secmt.thesis.claims import ClaimChecker
from secmt.thesis.counterparts import mark_counterparts, numbered
from secmt.thesis.published import FACTS, counterparts, thesis_models
from secmt.thesis.u_tests import thesis_tests

STYLES = {"held": "pill good", "not held": "pill bad", "undecided": "pill unsure", "not tested": "pill"}


def add_findings(scored: ScoredRun) -> None:
    """Its tests, its published scores, and whether its conclusions hold. Its models come first."""
    models = thesis_models(scored.manifest)
    scored.models = list(dict.fromkeys([*models, *scored.models]))
    scored.results = structs.replace(
        scored.results,
        comparisons=[*scored.results.comparisons, *thesis_tests(scored)],
        published=counterparts(models),
        claims=[claim for protocol in scored.protocols for claim in ClaimChecker(scored, protocol).claims()],
    )


def add_exhibits(sections: list[Section], scored: ScoredRun) -> None:
    introduction = (
        "The study is T. A. Molchanova, Fine-tuning large language models for specialised tasks "
        "(master's thesis, Ural Federal University, 2024). Its corpus, of four vendors' documentation, is "
        "not public. This run's corpus differs, so the scores are not expected to be equal."
    )
    if not scored.results.published:
        introduction += (
            " This run has neither of its models, Mistral 7B and Llama 2 7B, so no published score is shown."
        )
    titled = {section.title: section for section in sections}
    mark_counterparts(titled["Cost"], titled["Data and training"], scored)
    reproduction = Section("Reproduction", introduction, [_claims(scored), _grid(scored), _flaws()])
    sections.insert(sections.index(titled["Diagnosis"]), reproduction)
    sections.insert(sections.index(titled["Data and training"]), by_mode_section(scored))


def _claims(scored: ScoredRun) -> Table:
    claims = sorted(scored.results.claims, key=lambda claim: claim.number)
    rows: list[Row] = [
        [conclusion, *(Cell(claim.finding, claim.evidence, STYLES[claim.finding]) for claim in each)]
        for conclusion, each in groupby(claims, lambda claim: f"{claim.number}. {claim.text}")
    ]
    header = ["Conclusion", *(f"Protocol {protocol}" for protocol in scored.protocols)]
    note = (
        "Held: every comparison agrees significantly. Not held: at least one significantly disagrees. "
        "Under every protocol, these tests are paired and corrected for their number."
    )
    return Table("conclusions", "The thesis's eight conclusions", header, rows, note, len(header))


def _flaws() -> Table:
    rows: list[Row] = [[flaw["step"], flaw["thesis"], flaw["corrected"]] for flaw in FACTS["flaws"]]
    note = "Protocol thesis keeps these flaws, so that their effect can be measured."
    return Table(
        "flaws", "The thesis's flaws", ["Step", "Protocol thesis", "Protocol corrected"], rows, note, 3
    )


def _grid(scored: ScoredRun) -> Table:
    results, columns = scored.results, [*scored.pairs, ALL]
    rows: list[Row] = []
    for model, mode in ((model, mode) for model in scored.models for mode in scored.modes):
        systems = [SystemId(protocol, model, mode) for protocol in (PUBLISHED, *reversed(scored.protocols))]
        found = [system for system in systems if results.score(system, "BLEU-S")]
        for system in found if scored.outputs.keys() & found else ():
            name = Cell(system_names([system])[system], style="" if system == found[0] else "repeat")
            scores = [with_half_width(results.score(system, "BLEU-S", pair)) for pair in columns]
            rows.append([name, system.protocol, *scores])
    note = "Means over sentences, with the half-width of the 95% interval."
    if results.published:
        note += " A published figure for all directions covers six, and is not always their mean."
    table = Table("bleu-s", "BLEU-S of the whole grid", ["System", "Figures", *columns], rows, note, 2)
    return numbered(table, 21)
