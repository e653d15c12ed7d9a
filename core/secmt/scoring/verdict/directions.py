"""The verdict in each direction."""

from secmt.config.plan import SystemId
from secmt.records.results import COPY
from secmt.records.results.scores import FEWEST_SEGMENTS
from secmt.records.results.verdict import DirectionVerdict
from secmt.scoring.verdict.contest import Contest
from secmt.scoring.wording import direction_name, listed, standing


def direction_verdict(contest: Contest, pair: str) -> DirectionVerdict:
    choice, names = contest.results.best(pair), contest.names
    name, score = names[choice], f"{contest.score(choice, pair)} {contest.metric}"
    if not contest.beats_copying(choice, pair):
        text = f"Use none. {name} scores {score}, and copying the source {contest.score(COPY, pair)}."
        return DirectionVerdict(pair, "failure", None, text)
    if choice != contest.choice:
        ahead = standing(contest.lead(choice, contest.choice, pair), names[contest.choice])
        return DirectionVerdict(pair, "reversal", choice, f"Use {name}: here it is {ahead}.")
    leads = {other: contest.lead(choice, other, pair) for other in contest.ranked(pair) if other != choice}
    if not leads:
        return DirectionVerdict(pair, "one-system", choice, f"{name} scores {score}.")
    nearest, lead = next(iter(leads.items()))
    if all(each.significant for each in leads.values()):
        return DirectionVerdict(
            pair, "winner", choice, f"Use {name}: it is {standing(lead, names[nearest])}."
        )
    if lead.n < FEWEST_SEGMENTS:
        return DirectionVerdict(pair, "too-few", choice, f"Too few sentences to tell; {name} scores {score}.")
    tied = listed([names[other] for other, each in leads.items() if not each.significant])
    return DirectionVerdict(pair, "tie", choice, f"Use {name} ({score}), which cannot be told from {tied}.")


def reversal_headline(contest: Contest, directions: list[DirectionVerdict]) -> str:
    """For a run in which one system does not do for every direction."""
    pairs: dict[SystemId | None, list[str]] = {}
    for each in directions:
        pairs.setdefault(each.recommended, []).append(each.pair)
    most_used = sorted(pairs, key=lambda system: (system is None, -len(pairs[system])))
    if len(most_used) > 3:
        return "The best system depends on the direction."
    parts = []
    for system in most_used:
        own = pairs[system]
        where = listed(list(map(direction_name, own))) if len(own) <= 2 else f"{len(own)} directions"
        parts.append(f"{contest.names[system] if system else 'none of these systems'} for {where}")
    return f"Use {parts[0]}, but {' and '.join(parts[1:])}."
