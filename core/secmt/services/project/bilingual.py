"""Updating a catalogue, which holds each target beside its source and marks its own drafts."""

from collections import Counter
from collections.abc import Iterable

from secmt.records.projects import Entry, OutputRecord, fingerprint, stored_path, text_fingerprint
from secmt.services.project.jobs import Job
from secmt.services.project.update import Options, Slot, Update
from secmt.units import Unit


class BilingualUpdate(Update):
    def __init__(self, job: Job, existing: bytes, record: OutputRecord | None, options: Options) -> None:
        super().__init__(job, existing, record, options)
        self.document, earlier = job.document, []
        if existing and job.out != job.document.path:
            catalogue = type(job.document)(job.out)
            earlier = self._slots(catalogue.units(job.pair))
            others = {slot.unit.key for slot in earlier if slot.unit.target and not _is_own_draft(slot)}
            own = {slot.unit.key for slot in earlier if _is_own_draft(slot)} - others
            self.document = job.document.merged(catalogue, job.pair, own)
        self.slots = self._slots(self.document.units(job.pair))

        earlier_sources = {slot.name: slot.source for slot in earlier if slot.unit.target}
        for slot in self.slots:
            status = slot.unit.status
            if status in ("missing", "stale") and slot.unit.source.strip():
                self.settle(slot, has_translation=False)
                slot.is_out_of_date = (
                    status == "stale" or earlier_sources.get(slot.name, slot.source) != slot.source
                )
            elif _is_own_draft(slot):
                self.settle(slot, has_translation=True)

        persons = [slot.unit for slot in earlier if slot.unit.status != "missing" and not _is_own(slot)]
        kept = {slot.unit.target for slot in self.slots}
        self.dropped = {unit.key: unit.target for unit in persons if unit.target and unit.target not in kept}
        self._has_persons_work = any(unit.target for unit in persons) or bool(
            existing and (not record or record.has_persons_work or record.digest != fingerprint(existing))
        )

    def render(self) -> tuple[bytes, OutputRecord]:
        content, entries = self.document.render(self.job.pair, self.drafts()), {}
        for slots in self.messages():
            is_withheld = any(slot.draft and not slot.draft.is_usable for slot in slots)
            for slot in slots:
                if slot.draft:
                    target = text_fingerprint(slot.unit.target if is_withheld else slot.draft.text)
                    entries[slot.name] = self.entry_for(slot, target, is_withheld)
                elif slot.entry:
                    entries[slot.name] = slot.entry
        has_persons_work = self._has_persons_work or any(entry.by_person for entry in entries.values())
        return content, OutputRecord(
            out=stored_path(self.job.out),
            digest=fingerprint(content),
            has_persons_work=has_persons_work,
            entries=entries,
        )

    def _slots(self, units: Iterable[Unit]) -> list[Slot]:
        entries, slots, uses = self.record.entries if self.record else {}, [], Counter[str]()
        for unit in units:
            name = f"{unit.key}\0{unit.plural.name if unit.plural else ''}"
            uses[name] += 1
            slot = Slot(unit, fingerprint(f"{name}\0{uses[name]}"), fingerprint(unit.source))
            entry = entries.get(slot.name)
            slot.entry = entry if entry and _still_stands(entry, slot) else None
            slots.append(slot)
        return slots


def _still_stands(entry: Entry, slot: Slot) -> bool:
    is_unchanged = (entry.source, entry.target) == (slot.source, text_fingerprint(slot.unit.target))
    # A person who marks a flagged draft as finished has reviewed it.
    return is_unchanged and not (entry.draft and slot.unit.status == "approved")


def _is_own(slot: Slot) -> bool:
    return slot.entry is not None and not slot.entry.by_person and not slot.entry.is_withheld


def _is_own_draft(slot: Slot) -> bool:
    return _is_own(slot) and slot.unit.status in ("machine", "draft")
