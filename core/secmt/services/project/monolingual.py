"""Updating a translation that is a file of its own, where only the record tells who wrote what."""

from msgspec.structs import replace

from secmt.common.language_tags import agree
from secmt.errors import InputError
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.records.projects import Entry, OutputRecord, fingerprint, stored_path, text_fingerprint
from secmt.services.project.earlier import UNKNOWN_SOURCE, Earlier, attributed, placed
from secmt.services.project.jobs import Job
from secmt.services.project.outputs import FORCE_HINT, is_own
from secmt.services.project.update import Options, Slot, Update


class MonolingualUpdate(Update):
    """A catalogue has names for its texts. A page has none, so it can be built on only if it is on record."""

    document: MonolingualDocument

    def __init__(self, job: Job, existing: bytes, record: OutputRecord | None, options: Options) -> None:
        super().__init__(job, existing, record, options)
        assert isinstance(job.document, MonolingualDocument)
        self.document, self._originals = job.document, job.document.written()
        self.slots = [
            Slot(unit, unit.key, self._fingerprint(unit.key, unit.source))
            for unit in self.document.units(job.pair)
        ]
        self._sources = {key: self._fingerprint(key, "") for key in self._originals}
        self._sources |= {slot.name: slot.source for slot in self.slots}
        self._kept: dict[str, Earlier] = {}
        self._is_current = False
        """Whether the file holds a person's work on today's source, and need not be rewritten."""
        self._is_frozen = False
        """Whether that work cannot be carried into a new file."""
        if existing:
            self._build_on(type(self.document)(job.out))
        for slot in [] if self._is_frozen else self.slots:
            slot.entry = self._kept[slot.name].entry if slot.name in self._kept else None
            self.settle(slot, has_translation=slot.entry is not None and not slot.entry.is_withheld)

    def render(self) -> tuple[bytes, OutputRecord | None]:
        if self._is_frozen:
            return self.existing, None
        drafted = {slot.name: slot for slot in self.slots if slot.draft}
        kept = {
            key: each for key, each in self._kept.items() if not (key in drafted or each.entry.is_withheld)
        }
        text = self.document.render_text(self.job.pair, self.drafts(), {key: kept[key].text for key in kept})
        rendered = self.document.from_text(text)
        entries = {}
        for key, written in rendered.written().items():
            target, slot = text_fingerprint(written), drafted.get(key)
            if slot and slot.draft:
                entries[key] = self.entry_for(slot, target, is_withheld=not slot.draft.is_usable)
            elif key in kept:
                entries[key] = replace(kept[key].entry, target=target)
            else:
                entries[key] = Entry(self._sources.get(key, UNKNOWN_SOURCE), target, is_withheld=True)

        content = as_rendered = self.document.encoded(text)
        if self._is_current and not any(draft and draft.is_usable for draft in self.drafts()):
            content = self.existing
        return content, OutputRecord(
            out=stored_path(self.job.out),
            digest=fingerprint(content),
            frame=fingerprint(rendered.frame()),
            has_persons_work=content != as_rendered or any(entry.by_person for entry in entries.values()),
            entries=entries,
        )

    def _build_on(self, existing: MonolingualDocument) -> None:
        record, has_names = self.record, self.document.keys_are_names
        is_edited = not is_own(self.existing, record)
        self._check_origin(is_edited)
        written, entries = existing.written(), record.entries if record else {}
        if is_edited:
            self.needs_copy = record is None or record.frame != fingerprint(existing.frame())
            self._is_current = (
                record.source_digest == self.job.digest if record else written.keys() == self._sources.keys()
            )
        earlier = attributed(written, entries, self._originals, self._sources)
        self._kept, left = placed(earlier, self._sources, has_names)
        extra = [
            key for key, each in left.items() if each.entry.source == UNKNOWN_SOURCE and each.entry.by_person
        ]
        if has_names and extra and not self.options.force:
            self._freeze(f"has entries that its source lacks: {', '.join(extra[:5])}", "leave those out")
        elif not has_names and (self.needs_copy or written.keys() != entries.keys()):
            self._freeze("was edited outside its sentences, and its source has changed", "replace it")
        else:
            self.dropped = {key: each.text for key, each in left.items() if each.entry.by_person}
            self._is_current &= not self.dropped
        for slot in self.slots:
            slot.is_out_of_date = has_names and slot.name in left

    def _check_origin(self, is_edited: bool) -> None:
        record, out = self.record, self.job.out
        if record and not agree(record.pair.partition("-")[2], self.job.pair.target):
            raise InputError(f"{out} is not a translation into {self.job.pair.target}.", FORCE_HINT)
        if is_edited and not self.document.keys_are_names:
            if record is None or self.options.force:
                raise InputError(f"{out} exists, and secmt has no record of writing it.", FORCE_HINT)
            if record.source != self.job.source:
                raise InputError(f"{out} is an edited translation of another file.", FORCE_HINT)

    def _freeze(self, reason: str, remedy: str) -> None:
        if not self._is_current:
            raise InputError(f"{self.job.out} {reason}.", f"Add --force to {remedy}. A copy is then kept.")
        self._is_frozen = True

    def _fingerprint(self, key: str, text: str) -> str:
        """Of a source. Its markup counts too, or a translation would keep a link that has changed."""
        return fingerprint(f"{text}\0{' '.join(self._originals.get(key, '').split())}")
