"""Reviewing the flagged drafts of translated files."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.formats import open_document
from secmt.pipeline.checks import Checker
from secmt.records.projects import OutputRecord, all_records, fingerprint, read_record, restored_path
from secmt.services.project.jobs import Job
from secmt.services.project.saving import open_update, save
from secmt.services.project.update import Options, Slot, Update
from secmt.units import Draft, Unit


class Flagged(Struct, frozen=True):
    out: Path
    pair: Pair
    unit: Unit
    draft: Draft
    """Unless it `is_usable`, it is not in the file."""
    name: str


def files_for_review() -> list[Path]:
    """The translations that had a flagged draft when secmt last wrote them."""
    outs = (restored_path(record.out) for record in all_records() if _has_flagged(record))
    return sorted(filter(Path.is_file, outs))


def flagged_drafts(out: Path) -> list[Flagged]:
    """Those that nobody has edited or accepted since."""
    update = _open(out)
    drafts = [(slot, slot.standing) for slot in update.slots]
    return [
        Flagged(out, update.job.pair, slot.unit, draft, slot.name)
        for slot, draft in drafts
        if draft and draft.faults
    ]


def accept(flagged: Flagged, text: str) -> None:
    """Write `text` into the file as a person's finished work. One that would break the file is refused."""
    update = _open(flagged.out)
    for message in update.messages():
        for slot in message:
            if (slot.name, slot.unit.source) == (flagged.name, flagged.unit.source) and slot.standing:
                _accept(update, message, slot, text)
                save(update)
                return
    raise InputError(f"That draft in {flagged.out} has been changed since.", "List the drafts again.")


def _accept(update: Update, message: list[Slot], slot: Slot, text: str) -> None:
    source, pair = slot.unit.source, update.job.pair
    before, _, after = source.partition(source.strip())
    # A plural message is finished once none of its forms is flagged.
    for form in message:
        if draft := form.standing:
            form.draft = replace(draft, approved=not draft.faults)
    slot.draft = Draft(before + text.strip() + after, approved=True)
    faults = [fault for fault in Checker(pair).faults(slot.unit, slot.draft.text) if fault.breaking]
    faults += update.document.faults(pair, update.drafts()).values()
    if faults or not text.strip():
        raise InputError(f"That translation cannot go into the file: {faults[0] if faults else 'empty'}.")


def _open(out: Path) -> Update:
    record = read_record(out)
    if record is None or not record.pair:
        raise InputError(
            f"secmt has no record of translating {out}.", "`secmt check` lists any file's faults."
        )
    source = restored_path(record.source) if record.source else None
    if source is None or not source.is_file():
        raise InputError(f"The source of {out} is gone.", "Edit the file itself.")
    document = open_document(source)
    if document.is_bilingual:
        document = type(document)(out)
    elif fingerprint(source.read_bytes()) != record.source_digest:
        raise InputError(f"{source} has changed since it was translated.", "Translate it again first.")
    job = Job(document, Pair.parse(record.pair), out, record.source, record.source_digest)
    return open_update(job, Options(record.system))


def _has_flagged(record: OutputRecord) -> bool:
    return any(entry.draft and entry.draft.faults for entry in record.entries.values())
