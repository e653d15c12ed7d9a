"""Stand-ins for the pipeline, and translating a file with one."""

from pathlib import Path

from secmt.config.requests import SystemChoice, TranslateFiles
from secmt.pipeline.checks import Checker
from secmt.services.project import translate_files
from secmt.units import Draft, Fault

BROKEN = Fault("placeholders differ", breaking=True)
CUT_OFF = Fault("cut off")


class StandIn:
    """Answers from `memory`, else from `answers`, else with the text behind a Russian letter.

    A plural form with an example is looked up as `(source, example)`.
    """

    def __init__(self, answers=None, memory=None, is_checked=False):
        self.answers, self.memory, self.is_checked, self.calls = answers or {}, memory or {}, is_checked, []

    def __call__(self, asked):
        self.calls.append(asked)
        return {pair: [self._draft(pair, unit) for unit in units] for pair, units in asked.items()}

    @property
    def units(self):
        return [unit for call in self.calls for units in call.values() for unit in units]

    @property
    def sources(self):
        return [unit.source for unit in self.units]

    def _draft(self, pair, unit):
        core = unit.source.strip()
        question = (core, unit.plural.example) if unit.plural and unit.plural.example is not None else core
        if question in self.memory:
            return Draft(self.memory[question], from_memory=True)
        answer = self.answers.get(question, f"Я {core}")
        if isinstance(answer, Draft):
            return answer
        text = unit.source.replace(core, answer.strip())
        return Draft(text, faults=Checker(pair).faults(unit, text) if self.is_checked else ())


def never(asked):
    raise AssertionError(f"the system was asked for {asked}")


def translate(paths, system, out=None, pairs=("en-ru",), force=False, text=None, **choice):
    paths = [str(path) for path in (paths if isinstance(paths, list) else [paths])]
    request = TranslateFiles(
        SystemChoice(**choice), list(map(str, pairs)), paths, out and str(out), force, text
    )
    return translate_files(request, system)


def translate_file(path, out, pair, system):
    [file] = translate(path, system, out, [pair]).files
    return Path(file.out), file.tally
