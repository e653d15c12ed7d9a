"""From units to checked drafts. Runs, files, the API and the TUI all come this way."""

import re
from collections.abc import Iterable, Sequence

from msgspec import structs

from secmt.corpus.clean import normalise
from secmt.formats.placeholders import has_words
from secmt.pipeline.direction import Task
from secmt.pipeline.icu import split_message
from secmt.pipeline.parts import Split, split_long_text
from secmt.pipeline.plurals import plural_form, plural_questions
from secmt.pipeline.repair import ATTEMPTS, is_better, is_repairable
from secmt.pipeline.systems import System
from secmt.units import Draft, Fault, Unit

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")


def translate(tasks: Sequence[Task], system: System) -> list[Draft]:
    """A draft for each task. Whatever the memory cannot answer goes to the system in one batch."""
    batch = _Batch()
    for task in tasks:
        batch.add(task)
    batch.ask(system)
    if system.repairs:
        batch.repair(system)
    return [batch.draft(task) for task in tasks]


class _Batch:
    """Each distinct unit is answered at once, taken apart, or left as a question for the system."""

    def __init__(self) -> None:
        self._questions: dict[Task, None] = {}
        self._drafts: dict[Task, Draft] = {}
        self._splits: dict[Task, Split] = {}

    def add(self, task: Task) -> None:
        direction, unit = task = _essentials(task)
        if task in self._drafts or task in self._splits or task in self._questions:
            return
        parts = []
        if _needs_a_number(unit):
            parts = plural_questions(unit)
        elif any(map(str.isalpha, unit.source)) and (match := direction.memory.exact(unit)):
            self._drafts[task] = _checked(task, match)
        elif not has_words(unit.source):  # No model can improve on "%s: %s".
            self._drafts[task] = Draft(unit.source)
        elif split := split_message(unit, direction.pair) or split_long_text(unit):
            self._splits[task], parts = split, split.parts
        else:
            self._questions[task] = None
        for part in parts:
            self.add(Task(direction, part))

    def ask(self, system: System) -> None:
        drafts = system.translate(list(self._questions)) if self._questions else []
        for task, draft in zip(self._questions, drafts, strict=True):
            self._drafts[task] = _checked(task, _without_stray_controls(draft, task.unit.source))

    def repair(self, system: System) -> None:
        """Ask in other ways, the least harmful first. A draft is replaced only by one with fewer faults."""
        for attempt in ATTEMPTS:
            faulty = [task for task in self._questions if is_repairable(self._drafts[task])]
            splits = {task: split for task in faulty if (split := attempt(task.unit, self._drafts[task]))}
            again = _Batch()
            for task, split in splits.items():
                for part in split.parts:
                    again.add(Task(task.direction, part))
            again.ask(system)
            for task, split in splits.items():
                parts = [again.draft(Task(task.direction, part)) for part in split.parts]
                # What would break is judged anew, on the whole.
                candidate = _checked(task, _joined(split, [_without_breaking_faults(part) for part in parts]))
                if is_better(candidate, self._drafts[task], task.unit):
                    self._drafts[task] = structs.replace(candidate, from_memory=False, repaired=True)

    def draft(self, task: Task) -> Draft:
        essentials = _essentials(task)
        if essentials not in self._drafts:
            self._drafts[essentials] = _checked(essentials, self._put_together(essentials))
        return _spaced_like(task.unit.source, self._drafts[essentials])

    def _put_together(self, task: Task) -> Draft:
        direction, unit = task
        if _needs_a_number(unit):
            return plural_form(unit, *(self.draft(Task(direction, part)) for part in plural_questions(unit)))
        split = self._splits[task]
        return _joined(split, [self.draft(Task(direction, part)) for part in split.parts])


def _joined(split: Split, parts: Sequence[Draft]) -> Draft:
    """A part with no translation keeps its source, so that the others are not lost with it."""
    texts = [draft.text or part.source for draft, part in zip(parts, split.parts, strict=True)]
    stops = [part.stop for part in parts] or ["eos"]
    return Draft(
        split.join(texts) if any(part.text for part in parts) else "",
        from_memory=all(part.from_memory for part in parts),
        faults=_one_of_each_kind([*split.faults, *(fault for part in parts for fault in part.faults)]),
        raw="\n".join(part.raw for part in parts),
        stop=next((stop for stop in stops if stop in ("length", "too-long", "refused")), stops[-1]),
        repaired=any(part.repaired for part in parts),
    )


def _essentials(task: Task) -> Task:
    """What decides a translation, with the source spelled as a memory holds it, so that exact matches hit."""
    unit = task.unit
    essentials = Unit(
        normalise(unit.source),
        context=unit.context,
        notes=unit.notes,
        max_length=unit.max_length,
        syntax=unit.syntax,
        plural=unit.plural if _needs_a_number(unit) or (unit.plural and unit.plural.is_exact) else None,
    )
    return Task(task.direction, essentials)


def _needs_a_number(unit: Unit) -> bool:
    return unit.plural is not None and unit.plural.example is not None


def _checked(task: Task, draft: Draft) -> Draft:
    if draft.faults and not draft.text:  # They say why there is nothing.
        return draft
    found = task.direction.checker.faults(task.unit, draft.text)
    return structs.replace(draft, faults=_one_of_each_kind([*draft.faults, *found]))


def _one_of_each_kind(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    by_kind: dict[str, Fault] = {}
    for fault in faults:
        if fault.kind not in by_kind or (fault.breaking and not by_kind[fault.kind].breaking):
            by_kind[fault.kind] = fault
    return tuple(by_kind.values())


def _without_breaking_faults(draft: Draft) -> Draft:
    return structs.replace(draft, faults=tuple(fault for fault in draft.faults if not fault.breaking))


def _without_stray_controls(draft: Draft, source: str) -> Draft:
    """They would spoil a file: gettext ends a string at a null, and so does C."""
    text = _CONTROL.sub(lambda found: found[0] if found[0] in source else "", draft.text)
    return structs.replace(draft, text=text.strip())


def _spaced_like(source: str, draft: Draft) -> Draft:
    """With the source's line ends, and the white space around it."""
    core, text = source.strip(), draft.text.strip()
    if not core:
        return Draft(source)
    if not text:
        return draft
    if "\r\n" in core:
        text = re.sub(r"\r?\n", "\r\n", text)
    before, _, after = source.partition(core)
    return structs.replace(draft, text=before + text + after)
