"""Translating a user's files and folders, again and again, without losing a person's work."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import asdict

from secmt.common.files import digest, write_file
from secmt.common.languages import Pair
from secmt.common.paths import artifacts_folder
from secmt.config.requests import SystemChoice, TranslateFiles
from secmt.errors import InputError
from secmt.events import FilesTranslated, WrittenFile
from secmt.formats.decoding import check_size
from secmt.formats.plain import PlainDocument
from secmt.formats.review_list import ReviewRow, review_list
from secmt.services.project.jobs import LANGUAGE, MAX_BYTES, Job, Plan
from secmt.services.project.monolingual import MonolingualUpdate
from secmt.services.project.outputs import Guard, read_existing
from secmt.services.project.saving import open_update, save
from secmt.services.project.update import Options, Update
from secmt.units import Draft, Unit

Translate = Callable[[dict[Pair, list[Unit]]], dict[Pair, list[Draft]]]
Answers = dict[tuple[str, str], Draft]

# Where a system runs does not change what it is.
_NOT_OF_THE_SYSTEM = ("endpoint", "trust_remote_code")


def translate_files(request: TranslateFiles, translate: Translate) -> FilesTranslated:
    """`translate` is called once at most, after all that can be refused has been."""
    pairs = list(dict.fromkeys(map(Pair.parse, request.pairs)))
    chosen = {name: value for name, value in asdict(request.system).items() if name not in _NOT_OF_THE_SYSTEM}
    options = Options(digest({name: value for name, value in chosen.items() if value}), request.force)
    check_size(Path("Standard input"), len(request.text or b""), MAX_BYTES)
    if request.text is not None and request.out is None:
        return _to_standard_output(request.text, pairs, options, translate)
    plan = _plan(request, pairs)
    guard = Guard([*_in_use(request.system), *(job.document.path for job in plan.jobs if job.source)])
    updates = []
    for job in plan.jobs:
        guard.check(job.out)
        try:
            updates.append(open_update(job, options))
        except InputError as error:
            plan.refused.append(error)
    notes = [f"Passed over, as {reason}: {count}" for reason, count in plan.passed_over.items()]
    if not updates:
        nothing = InputError(
            f"There is nothing to translate in {', '.join(request.paths)}.", ". ".join(notes)
        )
        raise plan.refused[0] if plan.refused else nothing
    if any(_has_other_systems_drafts(update) for update in updates):
        notes.append("Drafts that another system made were kept. --force translates them anew.")

    files, rows = [], list[ReviewRow]()
    for update, answers in zip(updates, _ask(updates, translate), strict=True):
        try:
            if read_existing(update.job.out) != update.existing:  # someone saved it while the model worked
                update = open_update(update.job, options)
        except InputError as error:
            plan.refused.append(error)
            continue
        update.offer(answers)
        if copy := save(update):
            notes.append(f"{update.job.out} was written anew. The file as a person left it is kept in {copy}")
        files.append(WrittenFile(str(update.job.out), update.tally()))
        rows += update.review_rows()
    listing = artifacts_folder() / "review.csv"
    listing.unlink(missing_ok=True)
    if rows:
        write_file(listing, review_list(rows))
    refused = [str(error) for error in plan.refused]
    return FilesTranslated(files, notes=notes, refused=refused, review_list=str(listing) if rows else None)


def _plan(request: TranslateFiles, pairs: Sequence[Pair]) -> Plan:
    plan = Plan(pairs, request.out)
    if request.text is None:
        plan.add_paths([Path(path) for path in request.paths])
    else:
        plan.add_text(PlainDocument.from_input(request.text))
    return plan


def _to_standard_output(
    text: bytes, pairs: Sequence[Pair], options: Options, translate: Translate
) -> FilesTranslated:
    """Nothing is written to any file."""
    if len(pairs) > 1:
        raise InputError("Standard output can hold only one language.", f"Give --out with {LANGUAGE} in it.")
    update = MonolingualUpdate(Job(PlainDocument.from_input(text), pairs[0], Path("-")), b"", None, options)
    update.offer(_ask([update], translate)[0])
    return FilesTranslated([WrittenFile("-", update.tally())], text=update.render()[0])


def _ask(updates: Sequence[Update], translate: Translate) -> list[Answers]:
    wanted = [[slot for slot in update.slots if slot.is_wanted] for update in updates]
    units: dict[Pair, list[Unit]] = defaultdict(list)
    for update, slots in zip(updates, wanted, strict=True):
        for slot in slots:
            units[update.job.pair].append(slot.unit)
    drafts = {pair: iter(each) for pair, each in (translate(dict(units)) if units else {}).items()}
    return [
        {(slot.name, slot.source): next(drafts[update.job.pair]) for slot in slots}
        for update, slots in zip(updates, wanted, strict=True)
    ]


def _in_use(choice: SystemChoice) -> list[Path]:
    names = (choice.run, choice.model, choice.protocol, choice.adapter, choice.corpus, choice.glossary)
    return [Path(name) for name in names if name and Path(name).exists()]


def _has_other_systems_drafts(update: Update) -> bool:
    is_other = update.record is not None and update.record.system != update.options.system
    return is_other and any(
        slot.entry and not (slot.entry.by_person or slot.is_wanted) for slot in update.slots
    )
