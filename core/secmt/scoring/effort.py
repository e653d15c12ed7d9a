"""What a system costs, and how much of its output needs work."""

from functools import cache
from statistics import fmean

from secmt.records.manifest import JobRecord
from secmt.records.results.verdict import RankedSystem, Tally
from secmt.records.runs import Translation
from secmt.scoring.formulas import count_words, lacks_spaces
from secmt.scoring.outputs import Outputs, target_language


@cache
def source_words(source: str, pair: str) -> int:
    return count_words(source, pair.partition("-")[0])


def needs_no_edit(row: Translation) -> bool:
    """Whether it equals the reference, but for spacing."""
    space = "" if lacks_spaces(target_language(row.pair)) else " "
    return space.join(row.translation.split()) == space.join(row.reference.split())


def ranked_system(
    outputs: Outputs, jobs: list[JobRecord], faults: list[list[str]], metric: str, in_verdict: bool
) -> RankedSystem:
    """`jobs` has one for each seed. Times are their means: a user trains once."""
    times = [job.seconds for job in jobs if job.seconds is not None]
    trainings = [job.training for job in jobs if job.training]
    translating = fmean(times) if times else None
    training = fmean(each.seconds for each in trainings) if trainings else None
    words = sum(source_words(row.source, row.pair) for row in outputs.rows)
    peaks = [job.peak_memory_bytes for job in jobs] + [each.peak_memory_bytes for each in trainings]
    return RankedSystem(
        outputs.system,
        metric,
        in_verdict,
        seconds=None if translating is None else translating + (training or 0),
        training_seconds=training,
        words_per_minute=60 * words / translating if translating else None,
        peak_memory_bytes=max(peaks) or None,
        tallies={pair: _tally(outputs.rows, faults, pair) for pair in outputs.pairs},
    )


def _tally(rows: list[Translation], faults: list[list[str]], pair: str) -> Tally:
    own = [index for index, row in enumerate(rows) if row.pair == pair]
    unedited = sum(needs_no_edit(rows[index]) for index in own)
    return Tally(len(own), unedited, flagged=sum(bool(faults[index]) for index in own))
