"""The real pipeline around a system whose answers a test writes."""

from secmt.common.languages import Pair
from secmt.corpus.segment import Segment
from secmt.pipeline.direction import Direction, Task
from secmt.pipeline.systems import Cost
from secmt.pipeline.translate import translate
from secmt.units import Draft, Unit

EN_RU = Pair("en", "ru")


class Scripted:
    """Answers from a table, or else with `Я ` and the source."""

    def __init__(self, answers=(), repairs=False):
        self.answers, self.calls, self.cost, self.repairs = dict(answers), [], Cost(), repairs

    def translate(self, tasks):
        self.calls.append([task.unit.source for task in tasks])
        answers = [self.answers.get(source, f"Я {source.strip()}") for source in self.calls[-1]]
        return [answer if isinstance(answer, Draft) else Draft(answer) for answer in answers]


def translated(units, system, memory=()):
    segments = [Segment(source, {"en": source, "ru": target}) for source, target in memory]
    direction = Direction(EN_RU, segments, None)
    return translate(
        [Task(direction, Unit(unit) if isinstance(unit, str) else unit) for unit in units], system
    )
