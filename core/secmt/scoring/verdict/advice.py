"""The recommendation: which system to use, how much work its output leaves, and what it costs."""

from collections.abc import Iterator

from secmt.config.plan import OUTPUTS, SystemId
from secmt.records.results import Verdict
from secmt.scoring.verdict.contest import Contest
from secmt.scoring.wording import direction_name, format_bytes, format_seconds, format_share, listed

MOST_SYSTEMS_DESCRIBED = 3


def advise(contest: Contest, verdict: Verdict, used: list[SystemId]) -> Iterator[list[str]]:
    for system in used[:MOST_SYSTEMS_DESCRIBED]:
        pairs = [each.pair for each in verdict.directions if each.recommended == system]
        use = "Until a better test decides, use" if verdict.kind in ("too-few", "disputed") else "Use"
        if len(pairs) < len(verdict.directions):
            use = f"For {listed(list(map(direction_name, pairs)) if len(pairs) < 3 else pairs, 6)}, use"
        advice = f"{use} {contest.names[system]}: {_description(contest, system)}."
        yield [
            advice + _why_not_the_best(contest, system),
            _work_left(contest, system, pairs),
            _cost(contest, system),
        ]


def _description(contest: Contest, system: SystemId) -> str:
    if system.mode == OUTPUTS:
        return "the outside system whose translations were given under that name"
    mode = contest.manifest.modes[system.mode]
    if not mode.model:
        return "the closest match in the translation memory, with no model"
    ways = ["fine-tuned"] if mode.adapter else []
    if mode.shots:
        kind = "similar" if mode.examples == "similar" else "random"
        examples = f"{mode.shots} {kind} translations" if mode.shots > 1 else f"a {kind} translation"
        ways.append(f"shown {examples} from the corpus with each sentence")
    return f"the model {system.model}, {' and '.join(ways) or 'as it comes'}"


def _why_not_the_best(contest: Contest, system: SystemId) -> str:
    if system != contest.choice or system == contest.best:
        return ""
    return f" It is all but level with {contest.names[contest.best]}, in under half the time."


def _work_left(contest: Contest, system: SystemId, pairs: list[str]) -> str:
    unedited, flagged = map(format_share, contest.entries[system].shares(pairs))
    return (
        f"In the test, {unedited} of its translations need no edit (they equal the reference translation), "
        f"and {flagged} are flagged as faulty by the checks."
    )


def _cost(contest: Contest, system: SystemId) -> str:
    entry, manifest = contest.entries[system], contest.manifest
    if entry.seconds is None:
        return "Its cost is unknown, since it was not run here."
    costs = ["needs no training"]
    if entry.training_seconds is not None:
        costs = [f"takes {format_seconds(entry.training_seconds)} to train"]
    elif manifest.modes[system.mode].adapter:
        costs = ["uses an adapter that was trained before"]
    if entry.words_per_minute:
        costs.append(f"translates about {float(f'{entry.words_per_minute:.2g}'):,.0f} words a minute")
    model = manifest.models.get(system.model)
    if model and model.kind == "endpoint":
        return f"It {listed(costs)}, through a server whose machine, memory and price are unknown."
    if entry.peak_memory_bytes:
        costs.append(f"needs {format_bytes(entry.peak_memory_bytes)} of memory")
    hardware = next(job.hardware for job in manifest.jobs if job.system == system) or manifest.hardware
    return f"It {listed(costs)}, on {hardware}."
