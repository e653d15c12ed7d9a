"""What it would take to settle a lead that is not significant."""

import math
from collections.abc import Iterator
from statistics import NormalDist, variance

from secmt.config.plan import SystemId
from secmt.records.results.scores import ALPHA, FEWEST_SEGMENTS
from secmt.scoring.verdict.contest import Contest

POWER = 0.8
"""The chance that a test of the suggested size finds the lead."""


def seeds_decide(contest: Contest, rival: SystemId) -> bool:
    """Whether the best's lead is unsure more because of the seeds than of the segments."""
    spreads = [
        score.by_seed for score in (contest.score(contest.best), contest.score(rival)) if score.by_seed
    ]
    lead = contest.lead(contest.best, rival)
    if not spreads or lead.low is None or lead.high is None:
        return False
    # So few seeds stretch their part of an interval to three standard errors or more.
    half_width = 3 * math.sqrt(sum(variance(scores) / len(scores) for scores in spreads))
    return half_width > (lead.high - lead.low) / 4


def size_needed(contest: Contest) -> Iterator[str]:
    """To settle the best's lead over its nearest rival, or to show that it is too small to matter."""
    if not (tied := contest.tied()):
        return
    lead, margin = contest.lead(contest.best, tied[0]), f"{contest.negligible:g} {contest.metric}"
    if lead.n >= FEWEST_SEGMENTS and (lead.high or 0) <= contest.negligible:
        yield f"Its lead over {contest.names[tied[0]]} is unlikely to exceed {margin}: too little to matter."
        return
    if seeds_decide(contest, tied[0]):
        yield "The seeds differ too much to settle it: run more of them, since more sentences will not."
        return
    comparisons, z = math.comb(len(contest.entries), 2), NormalDist().inv_cdf
    standard_error = ((lead.high or 0) - (lead.low or 0)) / 2 / z(1 - ALPHA / 2)
    detectable = (z(1 - ALPHA / 2 / comparisons) + z(POWER)) * standard_error
    segments = lead.n * (detectable / max(lead.gap, contest.negligible)) ** 2
    segments = max(segments, FEWEST_SEGMENTS, lead.n * 1.5 if lead.n >= FEWEST_SEGMENTS else 0)
    step = 10 ** max(1, int(math.log10(segments)) - 1)
    size = "of this size" if lead.gap > contest.negligible else f"of {margin}"
    rounded = math.ceil(segments / step) * step
    yield f"About {rounded:,} test segments would show whether a lead {size} is real."
