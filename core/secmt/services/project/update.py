"""Bringing one translated file up to date: what stays, what is asked for, and what is written."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from secmt.events import Tally
from secmt.formats.document import Document
from secmt.formats.review_list import ReviewRow
from secmt.records.projects import Entry, OutputRecord, StoredDraft
from secmt.services.project.jobs import Job
from secmt.units import Draft, Fault, Unit

NO_TRANSLATION = Fault("no translation")
REPLACED = "a person's translation of a source that has changed or gone"


class Options(Struct, frozen=True):
    system: str
    """A fingerprint of it."""
    force: bool = False


class Slot(Struct):
    """A unit, and what becomes of it."""

    unit: Unit
    name: str
    """Of its entry in the record."""
    source: str
    """The fingerprint of all that its translation depends on."""
    entry: Entry | None = None
    """From the last run, if the file still has what this describes."""
    has_translation: bool = False
    is_wanted: bool = False
    is_out_of_date: bool = False
    draft: Draft | None = None
    """To write now."""

    @property
    def standing(self) -> Draft | None:
        """The draft to write, or else an earlier one that is for review."""
        return self.draft or (self.entry.draft.restored() if self.entry and self.entry.draft else None)


class Update(ABC):
    """Raises `InputError` if the `existing` file holds a person's work that cannot be kept."""

    document: Document
    slots: list[Slot]

    def __init__(self, job: Job, existing: bytes, record: OutputRecord | None, options: Options) -> None:
        self.job, self.existing, self.record, self.options = job, existing, record, options
        self.dropped: dict[str, str] = {}
        """By key, a person's translations that have no place in the new file."""
        self.needs_copy = False
        """Whether anything else that a person wrote may be lost."""

    @abstractmethod
    def render(self) -> tuple[bytes, OutputRecord | None]:
        """The file, and its record if that changes."""

    def settle(self, slot: Slot, has_translation: bool) -> None:
        """Decide whether to ask for a unit. A draft that failed is not asked of the same system again."""
        entry, record, slot.has_translation = slot.entry, self.record, has_translation
        if has_translation:
            slot.is_wanted = self.options.force and entry is not None and not entry.by_person
        elif entry and entry.was_answered and entry.draft and record:
            slot.is_wanted = self.options.force or record.system != self.options.system
            slot.draft = None if slot.is_wanted else entry.draft.restored()
        else:
            slot.is_wanted = True

    def offer(self, drafts: dict[tuple[str, str], Draft]) -> None:
        """Take drafts, by a slot's name and source."""
        for slot in self.slots:
            if not slot.is_wanted or not (draft := drafts.get((slot.name, slot.source))):
                continue
            if slot.has_translation and not draft.is_usable:
                slot.is_wanted = False  # the earlier draft is better than none
            else:
                slot.draft = draft if draft.text or draft.faults else replace(draft, faults=(NO_TRANSLATION,))
        for index, fault in self.document.faults(self.job.pair, self.drafts()).items():
            if draft := self.slots[index].draft:
                self.slots[index].draft = replace(draft, faults=(*draft.faults, fault))

    def drafts(self) -> list[Draft | None]:
        return [slot.draft for slot in self.slots]

    def messages(self) -> Iterator[list[Slot]]:
        """Each slot alone, but the forms of a plural message together."""
        for _, group in groupby(self.slots, lambda slot: slot.unit.key if slot.unit.plural else id(slot)):
            yield list(group)

    def entry_for(self, slot: Slot, target: str, is_withheld: bool) -> Entry:
        """Of a slot that has a draft."""
        assert slot.draft
        stored = StoredDraft.of(slot.draft) if slot.draft.faults or is_withheld else None
        is_repeated = slot.entry is not None and slot.entry.was_answered and not slot.is_wanted
        was_answered = is_withheld and bool(slot.draft.text or slot.draft.raw or is_repeated)
        return Entry(slot.source, target, slot.draft.approved, stored, is_withheld, was_answered)

    def tally(self) -> Tally:
        counts, reasons, lines = Counter[str](), Counter[str](), {}
        for slots in self.messages():
            new = [slot.draft for slot in slots if slot.is_wanted and slot.draft and slot.draft.text]
            statuses = {slot.unit.status for slot in slots}
            if new:
                counts["memory" if all(draft.from_memory for draft in new) else "translated"] += 1
                counts["out of date"] += any(slot.is_out_of_date for slot in slots)
            elif "locked" in statuses:
                counts["locked"] += 1
            elif statuses & {"draft", "machine", "rejected", "stale"}:
                counts["unreviewed"] += 1
            elif slots[0].unit.source.strip() and not any(slot.is_wanted or slot.draft for slot in slots):
                counts["already"] += 1
            whole = Draft.combined("", [draft for slot in slots if (draft := slot.standing)])
            if whole.faults:
                reasons[whole.faults[0].kind] += 1
                lines[slots[0].unit.line] = whole.review
        reasons[REPLACED] = len(self.dropped)
        return Tally(
            counts["translated"],
            counts["memory"],
            counts["already"],
            dict(+reasons),
            {} if self.document.is_bilingual else lines,
            out_of_date=counts["out of date"],
            unreviewed=counts["unreviewed"],
            locked=counts["locked"],
        )

    def review_rows(self) -> Iterator[ReviewRow]:
        """Once the file is saved, since they give its lines."""
        out = str(self.job.out)
        if flagged := [
            (slot.unit, draft) for slot in self.slots if (draft := slot.standing) and draft.faults
        ]:
            saved = type(self.document)(self.job.out)
            lines = {
                unit.key: unit.line for unit in saved.units(self.job.pair if saved.is_bilingual else None)
            }
            for unit, draft in flagged:
                line = lines.get(unit.key, 0)
                yield ReviewRow(out, line, self._shown(unit.key), unit.source, draft.text, draft.review)
        yield from (
            ReviewRow(out, 0, self._shown(key), "", text, REPLACED) for key, text in self.dropped.items()
        )

    def _shown(self, key: str) -> str:
        return key if self.document.keys_are_names else ""
