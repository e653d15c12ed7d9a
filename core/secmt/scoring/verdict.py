"""The verdict, in plain words."""

from collections.abc import Iterator

from secmt.config.modes import Mode
from secmt.config.plan import SystemId
from secmt.records.results import (
    COPY,
    FEWEST_SEGMENTS,
    Comparison,
    Results,
    Verdict,
    shared_metric,
    system_names,
)
from secmt.scoring.wording import format_seconds, listed, standing

Leads = dict[tuple[SystemId, SystemId | None], Comparison]
NOTHING_SCORED = Verdict(kind="none", headline="No verdict: no job has finished.")


def reach_verdict(results: Results, leads: Leads, modes: dict[str, Mode]) -> Verdict:
    if not results.entries:
        return NOTHING_SCORED
    if results.entries[0].in_verdict:
        return _VerdictWriter(results, leads, modes).verdict()
    best, metric = results.best(), shared_metric(results.entries)
    return Verdict(
        kind="none",
        headline=f"No verdict: the tests of protocol {best.protocol} cannot support one.",
        details=[
            f"The highest score is {results.score(best, metric)} {metric}, by {system_names([best])[best]}; "
            f"copying the source scores {results.score(COPY, metric)}.",
            "Its U tests treat a segment's directions as independent, ignore that all systems translated the "
            "same sentences and do not allow for making many comparisons.",
            "For a verdict, run again with --protocol corrected.",
        ],
    )


class _VerdictWriter:
    def __init__(self, results: Results, leads: Leads, modes: dict[str, Mode]) -> None:
        entries = [entry for entry in results.entries if entry.in_verdict]
        self.results, self.leads, self.modes, self.metric = results, leads, modes, shared_metric(entries)
        self.seconds = {entry.system: entry.seconds for entry in entries}
        self.names = system_names(self.seconds)
        self.best, *self.others = self.seconds
        self.negligible = results.scale(self.metric).negligible

    def verdict(self) -> Verdict:
        best, name = self.best, self.names[self.best]
        scores = f"{name} scores {self.results.score(best, self.metric)} {self.metric}"
        tied = [other for other in self.others if not self.leads[best, other].significant]
        cheapest = min([best, *tied], key=self.seconds.__getitem__)
        found = Verdict("one-system", f"{scores}, with no other system to compare.", [], best, tied, cheapest)
        if self.others:
            lead = self.leads[best, self.others[0]]
            found.details.append(f"{scores}, {standing(lead, self.names[self.others[0]])}.")
            if lead.n < FEWEST_SEGMENTS:
                found.kind, found.headline = "too-few", "Too few sentences to tell."
                found.details.append(
                    f"A verdict needs {FEWEST_SEGMENTS} test segments, and this run has {lead.n}."
                )
            else:
                self.decide(found)
                found.details += [*self.cost(found), *self.fine_tuning()]
        found.details.append(self.copying())
        return found

    def decide(self, found: Verdict) -> None:
        name, tied, margin = self.names[self.best], found.tied, self.negligible
        leads = [self.leads[self.best, other] for other in self.others]
        if not leads[0].significant and (leads[0].low or 0) > 0:
            found.details += ["That lead is not significant once the number of comparisons is allowed for."]
        if not tied:
            found.kind, found.headline = "winner", f"{name} is the best system."
            found.details.append("Its lead over every other system is significant.")
        elif len(tied) < len(self.others):
            rivals = [self.names[system] for system in tied]
            found.kind = "tie"
            found.headline = f"{name} scores highest, but cannot be told from {listed(rivals)}."
            if listed(rivals) != (in_full := listed(rivals, len(rivals))):
                found.details.append(f"It cannot be told from {in_full}.")
        elif all((lead.high or 0) <= margin for lead in leads):
            found.kind, found.headline = "no-difference", "No real difference between the systems."
            found.details.append(f"No lead is significant, or likely to exceed {margin:g} {self.metric}.")
        else:
            found.kind, found.headline = "too-few", "Too few sentences to tell."
            found.details.append(
                f"On {leads[0].n} segments no lead is significant, yet a real one may exist."
            )

    def cost(self, found: Verdict) -> Iterator[str]:
        if found.tied and (cheapest := found.cheapest):
            time, best_time = (format_seconds(self.seconds[system]) for system in (cheapest, self.best))
            name = self.names[cheapest]
            against = "" if cheapest == self.best else f", against {best_time} for {self.names[self.best]}"
            yield f"Of the systems that cannot be told apart, {name} is cheapest: {time}{against}."

    def fine_tuning(self) -> Iterator[str]:
        """For the best model that was run both ways: its best with an adapter against its best without."""
        for model in dict.fromkeys(system.model for system in self.seconds):
            ranked = [system for system in self.seconds if system.model == model]
            tuned = [system for system in ranked if self.modes[system.mode].adapter]
            plain = [system for system in ranked if system not in tuned]
            if tuned and plain:
                lead = self.leads[tuned[0], plain[0]]
                if lead.significant and lead.gap > 0:
                    finding = "helped"
                elif lead.gap > 0 and (lead.high or 0) > self.negligible:
                    finding = "did not clearly help"
                else:
                    finding = "did not help"
                name, other = self.names[tuned[0]], self.names[plain[0]]
                yield f"Fine-tuning {finding}: {name} is {standing(lead, other)}."
                return

    def copying(self) -> str:
        copy, best = self.results.score(COPY, self.metric), self.results.score(self.best, self.metric)
        assert copy and best
        if copy.score >= best.score:
            return f"No system beats copying the source, which scores {copy}."
        return f"Copying the source would score {copy}."
