"""What each system cost."""

from secmt.config.plan import OUTPUTS, SystemId
from secmt.report.cells import MISSING, UNKNOWN, Group, groups
from secmt.report.document import Row, Section, Table
from secmt.scoring.scored_run import ScoredRun
from secmt.scoring.wording import format_bytes, format_seconds

HEADER = ["System", "Data", "Translating", "Words/min", "Tokens/s", "Peak memory"]
TRAINING_HEADER = ["Training", "Peak in training", "Adapter size"]


def cost_section(scored: ScoredRun) -> Section:
    measured = {system: job for system, job in scored.jobs.items() if job.seconds is not None}
    if not measured:
        return Section("Cost", "It is unknown: these translations were made elsewhere.", [])
    machines = list(dict.fromkeys(job.hardware or scored.manifest.hardware for job in measured.values()))
    introduction = f"Measured on {machines[0]}." if len(machines) == 1 else "Measured on different machines."
    introduction += " Times leave out downloading and loading. Words are those of the source."
    tables = [_costs(scored, group, len(machines) > 1) for group in groups(scored.results)]
    return Section("Cost", introduction, [*tables])


def _costs(scored: ScoredRun, group: Group, with_machines: bool) -> Table:
    def place(system: SystemId) -> tuple[str, int, int]:
        return system.protocol, scored.models.index(system.model), scored.modes.index(system.mode)

    rows: list[Row] = []
    for system in sorted(group.names, key=place):
        job, data = scored.jobs[system], _data(scored, system)
        if with_machines and job.seconds is not None:
            data += f"; on {job.hardware or scored.manifest.hardware}"
        rows.append([group.names[system], data, *_figures(scored, system)])
    return group.table("cost", "Data, time and memory", HEADER + TRAINING_HEADER, rows, text_columns=2)


def _data(scored: ScoredRun, system: SystemId) -> str:
    if system.mode == OUTPUTS:
        return "made elsewhere"
    data, mode = [], scored.manifest.modes[system.mode]
    if training := scored.jobs[system].training:
        data.append(f"{training.steps:,} steps over {training.examples:,} examples")
    if mode.shots:
        data.append(f"{mode.shots} {mode.examples} {'examples' if mode.shots > 1 else 'example'}")
    return ", ".join(data) or ("a given adapter" if mode.adapter else "none")


def _figures(scored: ScoredRun, system: SystemId) -> list[str]:
    job, entry = scored.jobs[system], next(entry for entry in scored.entries if entry.system == system)
    if job.seconds is None or entry.seconds is None:
        return [UNKNOWN] * 7
    figures = [
        format_seconds(entry.seconds - (entry.training_seconds or 0)),
        f"{entry.words_per_minute:,.0f}" if entry.words_per_minute else MISSING,
        f"{job.new_tokens / job.seconds:,.0f}" if job.new_tokens and job.seconds else MISSING,
        format_bytes(job.peak_memory_bytes) if job.peak_memory_bytes else MISSING,
    ]
    if not job.training:
        return figures + [MISSING] * len(TRAINING_HEADER)
    sizes = map(format_bytes, (job.training.peak_memory_bytes, job.training.adapter_bytes))
    return [*figures, format_seconds(entry.training_seconds or 0), *sizes]
