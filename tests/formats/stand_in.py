"""A stand-in for the pipeline."""

from secmt.pipeline.checks import Checker
from secmt.units import Draft


class StandIn:
    """Answers from `memory`, else from `answers`, else with the text behind a Russian letter.

    A plural form with an example is looked up as `(source, example)`.
    """

    def __init__(self, answers=None, memory=None):
        self.answers, self.memory, self.calls = answers or {}, memory or {}, []

    def __call__(self, asked):
        self.calls.append(asked)
        return {pair: [self._draft(pair, unit) for unit in units] for pair, units in asked.items()}

    @property
    def units(self):
        return [unit for call in self.calls for units in call.values() for unit in units]

    def _draft(self, pair, unit):
        core = unit.source.strip()
        question = (core, unit.plural.example) if unit.plural and unit.plural.example is not None else core
        if question in self.memory:
            return Draft(self.memory[question], from_memory=True)
        answer = self.answers.get(question, f"Я {core}")
        if isinstance(answer, Draft):
            return answer
        text = unit.source.replace(core, answer)
        faults = Checker(pair).faults(unit, text) if question in self.answers else ()
        return Draft(text, faults=faults)


def never(asked):
    raise AssertionError(f"the system was asked for {asked}")
