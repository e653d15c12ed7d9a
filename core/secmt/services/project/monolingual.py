"""Updating a translation that is a file of its own, where only the record tells who wrote what."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from secmt.errors import InputError
from secmt.formats.monolingual.document import MonolingualDocument
from secmt.formats.stand_ins import is_stand_in
from secmt.records.projects import Entry, OutputRecord, fingerprint, stored_path, text_fingerprint
from secmt.services.project.jobs import Job
from secmt.services.project.outputs import FORCE_HINT, is_own
from secmt.services.project.update import Options, Slot, Update


class _Earlier(NamedTuple):
    """A text in the existing file."""

    text: str
    entry: Entry


class MonolingualUpdate(Update):
    document: MonolingualDocument

    def __init__(self, job: Job, existing: bytes, record: OutputRecord | None, options: Options) -> None:
        super().__init__(job, existing, record, options)
        assert isinstance(job.document, MonolingualDocument)
        self.document, self._originals = job.document, job.document.written()
        self.slots = [
            Slot(unit, unit.key, self._source_fingerprint(unit.key, unit.source))
            for unit in self.document.units(job.pair)
        ]
        self._kept: dict[str, _Earlier] = {}
        self._is_restructured = self._is_source_unchanged = False
        if existing:
            self._keep(type(self.document)(job.out))
        for slot in self.slots:
            slot.entry = earlier.entry if (earlier := self._kept.get(slot.name)) else None
            if not self._is_restructured:
                self.settle(slot, has_translation=slot.entry is not None and not slot.entry.is_withheld)

    def render(self) -> tuple[bytes, OutputRecord | None]:
        if self._is_restructured:
            return self.existing, None
        drafts = {slot.name: slot for slot in self.slots if slot.draft}
        kept = {key: earlier for key, earlier in self._kept.items() if key not in drafts}
        kept = {key: earlier for key, earlier in kept.items() if not earlier.entry.is_withheld}
        texts = {key: earlier.text for key, earlier in kept.items()}
        text = self.document.render_text(self.job.pair, self.drafts(), texts)
        rendered, as_rendered = self.document.from_text(text), self.document.encoded(text)
        content = as_rendered
        if self._is_source_unchanged and not any(
            slot.draft and slot.draft.is_usable for slot in drafts.values()
        ):
            content, self.needs_copy = self.existing, False

        entries, wanted = {}, {slot.name: slot for slot in self.slots if slot.is_wanted}
        for key, written in rendered.written().items():
            target = text_fingerprint(written)
            if (slot := drafts.get(key)) and slot.draft:
                entries[key] = self.entry_for(slot, target, not slot.draft.is_usable)
            elif key in kept:
                entries[key] = replace(kept[key].entry, target=target)
            else:
                source = wanted[key].source if key in wanted else self._source_fingerprint(key, "")
                entries[key] = Entry(source, target, is_withheld=True)
        return content, OutputRecord(
            out=stored_path(self.job.out),
            digest=fingerprint(content),
            frame=fingerprint(rendered.frame()),
            has_persons_work=content != as_rendered or any(entry.by_person for entry in entries.values()),
            entries=entries,
        )

    def _keep(self, existing: MonolingualDocument) -> None:
        record, out, has_names = self.record, self.job.out, self.document.keys_are_names
        is_edited = not is_own(self.existing, record)
        if record and record.pair != str(self.job.pair):
            raise InputError(f"{out} is not a translation for {self.job.pair}.", FORCE_HINT)
        if not has_names and is_edited and (record is None or self.options.force):
            raise InputError(f"{out} exists, and secmt did not write it.", FORCE_HINT)
        if not has_names and is_edited and record and record.source != self.job.source:
            raise InputError(f"{out} is an edited translation of another file.", FORCE_HINT)
        self._is_source_unchanged = (
            is_edited and record is not None and record.source_digest == self.job.digest
        )
        written = existing.written()
        if is_edited and (record is None or record.frame != fingerprint(existing.frame())):
            self.needs_copy = True
        if not has_names and record and (self.needs_copy or written.keys() != record.entries.keys()):
            if not self._is_source_unchanged:
                message = f"{out} was edited outside its sentences, so it cannot follow its changed source."
                raise InputError(message, f"Edit it yourself, or move it away. {FORCE_HINT}")
            self._is_restructured, self.needs_copy = True, False
            return
        self._place(self._earlier_texts(written))

    def _earlier_texts(self, written: dict[str, str]) -> dict[str, _Earlier]:
        """What the record does not know is taken for a person's translation of today's source."""
        entries, sources, earlier = self.record.entries if self.record else {}, self._sources(), {}
        copies = {
            key for key, text in written.items() if key not in entries and text == self._originals.get(key)
        }
        is_a_copy = 2 * len(copies) > len(written)
        for key, text in written.items():
            entry, target = entries.get(key), text_fingerprint(text)
            if entry and entry.target == target:
                earlier[key] = _Earlier(text, entry)
            elif entry or not (
                is_stand_in(self._originals.get(key, ""), text) or (is_a_copy and key in copies)
            ):
                source = entry.source if entry else sources.get(key, "")
                if text.strip() or not self.document.keys_are_names:
                    earlier[key] = _Earlier(text, Entry(source, target, by_person=True))
        return earlier

    def _place(self, earlier: dict[str, _Earlier]) -> None:
        """A text goes to the unit with its key and source, or else to one with its source."""
        sources, has_names = self._sources(), self.document.keys_are_names
        moved: dict[str, list[str]] = defaultdict(list)
        for key, (_, entry) in earlier.items():
            if has_names and sources.get(key) == entry.source:
                self._kept[key] = earlier[key]
            else:
                moved[entry.source].append(key)
        for key, source in sources.items():
            if key not in self._kept and moved[source]:
                self._kept[key] = earlier[moved[source].pop(0)]
        for slot in self.slots:
            slot.is_out_of_date = has_names and slot.name in earlier and slot.name not in self._kept
        if (strangers := moved[""]) and not self.options.force:
            raise InputError(
                f"{self.job.out} has entries that its source lacks: {', '.join(strangers[:5])}.",
                "Add --force to leave those out and keep the rest. A copy is then kept.",
            )
        left = (key for keys in moved.values() for key in keys)
        self.dropped = {key: earlier[key].text for key in left if earlier[key].entry.by_person}

    def _sources(self) -> dict[str, str]:
        """For each place that a text can have, in order, the fingerprint of its source."""
        wordless = {key: self._source_fingerprint(key, "") for key in self._originals}
        return wordless | {slot.name: slot.source for slot in self.slots}

    def _source_fingerprint(self, key: str, text: str) -> str:
        """Its markup counts too, or a translation would keep a link that the source has changed."""
        return fingerprint(f"{text}\0{' '.join(self._originals.get(key, '').split())}")
