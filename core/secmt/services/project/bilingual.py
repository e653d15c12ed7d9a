"""Updating a catalogue, which holds each target beside its source and marks its own drafts."""

from collections import Counter
from collections.abc import Iterable

from secmt.formats.document import Document
from secmt.records.projects import Entry, OutputRecord, fingerprint, stored_path, text_fingerprint
from secmt.services.project.jobs import Job
from secmt.services.project.outputs import is_own
from secmt.services.project.update import Options, Slot, Update
from secmt.units import Unit


class BilingualUpdate(Update):
    def __init__(self, job: Job, existing: bytes, record: OutputRecord | None, options: Options) -> None:
        super().__init__(job, existing, record, options)
        self.document = job.document
        self.slots = self._slots(self.document.units(job.pair))
        self._has_persons_work = bool(existing) and not is_own(existing, record)
        self._copied: set[tuple[str, str]] = set()
        """The targets that come from the file that is translated, by their slots' names."""
        if job.out != job.document.path:
            self._copied = {(slot.name, slot.unit.target) for slot in self.slots if slot.unit.target}
            if existing:
                self._merge(type(job.document)(job.out))
        for slot in self.slots:
            if slot.unit.status in ("missing", "stale") and slot.unit.source.strip():
                self.settle(slot, has_translation=False)
                slot.is_out_of_date |= slot.unit.status == "stale"
            elif slot.unit.status == "machine" and _is_own(slot):
                self.settle(slot, has_translation=True)

    def render(self) -> tuple[bytes, OutputRecord]:
        content, entries = self.document.render(self.job.pair, self.drafts()), {}
        for slots in self.messages():
            drafts = [slot.draft for slot in slots if slot.draft]
            is_withheld = not all(draft.is_usable for draft in drafts)
            is_final = all(draft.is_final for draft in drafts)
            for slot in slots:
                if slot.draft:
                    target = _state_of(slot.unit) if is_withheld else _state(slot.draft.text, is_final)
                    entries[slot.name] = self.entry_for(slot, target, is_withheld)
                elif slot.entry or (slot.name, slot.unit.target) in self._copied:
                    entries[slot.name] = slot.entry or Entry(slot.source, _state_of(slot.unit))
        return content, OutputRecord(
            out=stored_path(self.job.out),
            digest=fingerprint(content),
            has_persons_work=self._has_persons_work or any(entry.by_person for entry in entries.values()),
            entries=entries,
        )

    def _merge(self, catalogue: Document) -> None:
        earlier = [slot for slot in self._slots(catalogue.units(self.job.pair)) if slot.unit.target]
        persons = [slot for slot in earlier if slot.unit.status != "missing" and not _is_own(slot)]
        own = {slot.unit.key for slot in earlier if _is_own(slot)} - {slot.unit.key for slot in persons}
        self.document = self.document.merged(catalogue, self.job.pair, own)
        self.slots = self._slots(self.document.units(self.job.pair))
        self._copied -= {(slot.name, slot.unit.target) for slot in persons}
        sources, kept = {slot.name: slot.source for slot in earlier}, set()
        for slot in self.slots:
            slot.is_out_of_date = sources.get(slot.name, slot.source) != slot.source
            kept.add(slot.unit.target)
        self.dropped = {slot.unit.key: slot.unit.target for slot in persons if slot.unit.target not in kept}

    def _slots(self, units: Iterable[Unit]) -> list[Slot]:
        entries, slots, uses = self.record.entries if self.record else {}, [], Counter[str]()
        for unit in units:
            name = f"{unit.key}\0{unit.plural.name if unit.plural else ''}"
            uses[name] += 1
            slot = Slot(unit, fingerprint(f"{name}\0{uses[name]}"), fingerprint(unit.source))
            entry = entries.get(slot.name)
            if entry and (entry.source, entry.target) == (slot.source, _state_of(unit)):
                slot.entry = entry
            slots.append(slot)
        return slots


def _state(target: str, is_approved: bool) -> str:
    """To approve a draft as it stands is a person's work too."""
    return text_fingerprint(f"{is_approved} {target}")


def _state_of(unit: Unit) -> str:
    return _state(unit.target, unit.status == "approved")


def _is_own(slot: Slot) -> bool:
    return slot.entry is not None and not slot.entry.by_person and not slot.entry.is_withheld
