"""Opening the update of a translated file, and saving it."""

from pathlib import Path

from msgspec.structs import replace

from secmt.errors import InputError
from secmt.records.projects import read_record, write_record
from secmt.services.project.bilingual import BilingualUpdate
from secmt.services.project.jobs import Job
from secmt.services.project.monolingual import MonolingualUpdate
from secmt.services.project.outputs import FORCE_HINT, is_own, keep_copy, read_existing, write_output
from secmt.services.project.update import Options, Update


def open_update(job: Job, options: Options) -> Update:
    """A file that cannot be built on is replaced if it is all secmt's own, or if the user forces it."""
    kind = BilingualUpdate if job.document.is_bilingual else MonolingualUpdate
    existing = read_existing(job.out)
    record = read_record(job.out) if existing else None
    try:
        return kind(job, existing, record, options)
    except InputError as error:
        if not (options.force or is_own(existing, record)):
            raise InputError(error.message, error.hint if "--force" in error.hint else FORCE_HINT) from error
    update = kind(job, b"", None, options)
    update.existing, update.needs_copy = existing, not is_own(existing, record)
    return update


def save(update: Update) -> Path | None:
    """Gives the copy of the earlier file, if one had to be kept."""
    (content, record), job, copy = update.render(), update.job, None
    if content != update.existing or not job.out.exists():
        if update.dropped or update.needs_copy:
            copy = keep_copy(job.out, update.existing)
        write_output(job.out, content)
    if record:
        system = update.options.system
        record = replace(
            record, source=job.source, source_digest=job.digest, pair=str(job.pair), system=system
        )
        if record != update.record:
            write_record(record)
    return copy
