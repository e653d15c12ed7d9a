"""The verdict, in plain words."""

from collections import Counter

from secmt.records.manifest import Manifest
from secmt.records.results import COPY, Results, Verdict, system_names
from secmt.records.results.scores import FEWEST_SEGMENTS
from secmt.records.results.verdict import Kind, shared_metric
from secmt.scoring.verdict import evidence
from secmt.scoring.verdict.advice import advise
from secmt.scoring.verdict.contest import Contest
from secmt.scoring.verdict.directions import direction_verdict, reversal_headline
from secmt.scoring.verdict.power import seeds_decide
from secmt.scoring.wording import listed

FAILURE = "No system beats copying the source."
NOTHING_SCORED = Verdict(kind="none", headline="No verdict: no job has finished.")


def reach_verdict(results: Results, manifest: Manifest) -> Verdict:
    if not results.entries:
        return NOTHING_SCORED
    if not results.entries[0].in_verdict:
        return _without_tests(results)
    contest = Contest(results, manifest)
    best, tied = contest.best, contest.tied()
    verdict = Verdict(*_overall(contest), list(evidence.details(contest)), best, tied)
    verdict.cheapest = min([best, *tied], key=lambda system: contest.entries[system].cost)
    if len(results.pairs) > 1:
        verdict.directions = [direction_verdict(contest, pair) for pair in results.pairs]
    if any(each.recommended != contest.choice for each in verdict.directions):
        if any(each.recommended for each in verdict.directions):
            verdict.kind, verdict.headline = "reversal", reversal_headline(contest, verdict.directions)
        else:
            verdict.kind, verdict.headline = "failure", FAILURE
    if verdict.kind == "failure":
        verdict.advice = [
            ["Use none of these systems.", "Try a larger model, or look at the faults for a cause."]
        ]
        verdict.details = list(evidence.failure(contest))
        return verdict
    by_direction = [each.recommended for each in verdict.directions if each.recommended]
    used = [system for system, _ in Counter(by_direction).most_common()] or [contest.choice]
    verdict.recommended = contest.choice if contest.choice in used else used[0]
    verdict.advice = list(advise(contest, verdict, used))
    return verdict


def _overall(contest: Contest) -> tuple[Kind, str]:
    name, tied = contest.names[contest.best], contest.tied()
    leads = [contest.lead(contest.best, other) for other in contest.others]
    if not contest.beats_copying(contest.best) and not contest.beats_copying_somewhere():
        return "failure", FAILURE
    if not leads:
        return (
            "one-system",
            f"{name} scores {contest.score(contest.best)} {contest.metric}, with no other system to compare.",
        )
    if leads[0].n < FEWEST_SEGMENTS:
        return "too-few", "Too few sentences to tell."
    if dissent := [each for each in evidence.dissents(contest) if each.significant]:
        other = f"{dissent[0].metric} prefers {contest.names[dissent[0].a]}"
        return "disputed", f"The metrics disagree: {contest.metric} puts {name} first, and {other}."
    if not tied and any(map(contest.is_within_seed_luck, leads)):
        return "winner", f"{name} is the best system on the one seed tried; another could undo its lead."
    if not tied:
        return "winner", f"{name} is the best system."
    if len(tied) < len(leads):
        end = "lowest" if contest.scale.lower_is_better else "highest"
        return "tie", f"{name} scores {end}, but cannot be told from {listed(contest.names_of(tied))}."
    if all((lead.high or 0) <= contest.negligible for lead in leads):
        return "no-difference", "No real difference between the systems."
    if seeds_decide(contest, contest.others[0]):
        return "too-few", "Too few seeds to tell."
    return "too-few", "Too few sentences to tell."


def _without_tests(results: Results) -> Verdict:
    best, metric = results.best(), shared_metric(results.entries)
    return Verdict(
        kind="none",
        headline=f"No verdict: the tests of protocol {best.protocol} cannot support one.",
        details=[
            f"The best score is {results.score(best, metric)} {metric}, by {system_names([best])[best]}; "
            f"copying the source scores {results.score(COPY, metric)}.",
            "Its U tests treat a segment's directions as independent, ignore that all systems translated the "
            "same sentences and do not allow for making many comparisons.",
            "For a verdict, run again with --protocol corrected.",
        ],
    )
