"""The grounds of a verdict, and what limits it. Each function gives the sentences that apply."""

from collections.abc import Iterator

from secmt.config.plan import OUTPUTS
from secmt.records.results import ALL, COPY, Comparison, format_score
from secmt.records.results.scores import FEWEST_SEGMENTS
from secmt.scoring.metrics import CHRF, character_metric
from secmt.scoring.verdict.contest import Contest
from secmt.scoring.verdict.power import size_needed
from secmt.scoring.wording import format_seconds, format_share, listed, standing

_MEANINGS = {
    "chrF++": "how closely its letters and words match a reference translation, from 0 to 100",
    "chrF": "how closely its characters match a reference translation, from 0 to 100",
    "BLEU": "how many of its phrases are the reference's, from 0 to 100",
    "BLEU-S": "how many of its phrases are the reference's, from 0 to 1",
    "TER": "the edits per 100 words that turn it into the reference, so lower is better",
    "comet": "a neural model's estimate of how people would rate it, from 0 to 1",
}


def details(contest: Contest) -> Iterator[str]:
    for part in (_metric, _lead, size_needed, _other_metrics, _cheapest, _fine_tuning, _seeds):
        yield from part(contest)


def failure(contest: Contest) -> Iterator[str]:
    """Which of several useless systems is ahead does not matter."""
    _, flagged = contest.entries[contest.best].shares()
    yield from _metric(contest)
    yield (
        f"The best system, {contest.names[contest.best]}, scores {contest.score(contest.best)}, "
        f"which is no real gain on that. The checks flag {format_share(flagged)} of its translations."
    )


def _lead(contest: Contest) -> Iterator[str]:
    best, tied = contest.best, contest.tied()
    scores = f"{contest.names[best]} scores {contest.score(best)} {contest.metric}"
    if len(contest.results.pairs) > 1:
        scores += " over all directions"
    if not contest.others:
        yield f"{scores}."
        return
    lead = contest.lead(best, contest.others[0])
    line = f"{scores}, {standing(lead, contest.names[contest.others[0]])}."
    if not tied:
        line += " Its lead over every other system is significant: too large to be chance."
        if (lead.high or 0) <= contest.negligible:
            line += " It is small, though, so cost may matter more."
    elif lead.n < FEWEST_SEGMENTS:
        line += f" A verdict needs at least {FEWEST_SEGMENTS} test segments, and this run has {lead.n}."
    elif not lead.significant and (lead.low or 0) > 0:
        line += " That could be chance, once the number of comparisons is allowed for."
    elif not lead.significant and lead.gap:
        line += " That could be chance."
    yield line
    if len(tied) > 3 and len(tied) < len(contest.others):
        yield f"It cannot be told from {listed(contest.names_of(tied), len(tied))}."


def dissents(contest: Contest) -> list[Comparison]:
    """For each other metric that puts another system first, that system's lead over the best."""
    results = contest.results
    metrics = dict.fromkeys(test.metric for test in results.comparisons if test.pair == ALL)
    # BLEU-S repeats BLEU, and the other two count the spaces of a script that has none.
    silent = {
        contest.metric,
        "BLEU-S",
        *(("chrF++", "TER") if character_metric(results.pairs) == CHRF else ()),
    }
    leads = []
    for metric in (metric for metric in metrics if metric not in silent):
        first = next(system for system in results.ranked(metric) if system in contest.entries)
        if (lead := results.lead(first, contest.best, metric)) and lead.gap > 1e-9:
            leads.append(lead)
    return leads


def _other_metrics(contest: Contest) -> Iterator[str]:
    leads = dissents(contest)
    for lead in (lead for lead in leads if lead.significant):
        ahead = f"{contest.names[lead.a]} is {standing(lead, contest.names[contest.best])}"
        yield f"The metrics disagree: {ahead}, a real lead. Read some of both; --rank-by chooses the judge."
    if slight := [
        f"{each.metric} puts {contest.names[each.a]} first" for each in leads if not each.significant
    ]:
        yield f"Other metrics disagree, though by no more than chance: {listed(slight, len(slight))}."


def _cheapest(contest: Contest) -> Iterator[str]:
    best = contest.entries[contest.best]
    tied = [contest.entries[system] for system in contest.tied()]
    cheapest = min([best, *tied], key=lambda entry: entry.cost)
    if (
        cheapest.system in (best.system, contest.choice)
        or contest.lead(best.system, cheapest.system).n < FEWEST_SEGMENTS
    ):
        return
    against = "an unknown cost" if best.seconds is None else format_seconds(best.seconds)
    yield (
        f"Of the systems that cannot be told from it, {contest.names[cheapest.system]} is cheapest: "
        f"{format_seconds(cheapest.cost)} to train and translate, against {against}."
    )


def _fine_tuning(contest: Contest) -> Iterator[str]:
    """For the best model that was run both ways: its best with an adapter against its best without."""
    systems = [system for system in contest.entries if system.mode != OUTPUTS]
    for model in dict.fromkeys(system.model for system in systems):
        ranked = [system for system in systems if system.model == model]
        tuned = [system for system in ranked if contest.manifest.modes[system.mode].adapter]
        plain = [system for system in ranked if system not in tuned]
        if not (tuned and plain) or (lead := contest.lead(tuned[0], plain[0])).n < FEWEST_SEGMENTS:
            continue
        if lead.significant:
            finding = "Fine-tuning helped" if lead.gap > 0 else "Fine-tuning did not help"
        elif (lead.high or 0) <= contest.negligible:
            finding = "Fine-tuning did not help enough to matter"
        else:
            finding = "Whether fine-tuning helps is not settled"
        yield f"{finding}: {contest.names[tuned[0]]} is {standing(lead, contest.names[plain[0]])}."
        return


def _seeds(contest: Contest) -> Iterator[str]:
    repeated = [score for system in contest.entries if (score := contest.score(system)).by_seed]
    if repeated:
        score = repeated[0]
        low, high = (format_score(contest.metric, end(score.by_seed)) for end in (min, max))
        yield (
            f"Across {len(score.by_seed)} seeds, {contest.names[score.system]} scored from {low} to {high}. "
            "Scores are means over seeds, and the tests allow for that spread."
        )
    if once := list(filter(contest.rests_on_one_seed, contest.entries)):
        yield (
            f"Only one seed was tried for {listed(contest.names_of(once))}: another could score a few points "
            "differently, and the tests do not allow for that. Repeat --seed to find out."
        )


def _metric(contest: Contest) -> Iterator[str]:
    meaning = _MEANINGS.get(contest.metric)
    judge = f"{contest.metric} scores a translation by {meaning}." if meaning else ""
    if not meaning and contest.scale.lower_is_better:
        judge = f"In {contest.metric}, lower is better."
    yield f"{judge} Copying the source would score {contest.score(COPY)}.".strip()
