"""`secmt translate`: files, folders or standard input, with a run's winner or a system of your choice."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from typing import TYPE_CHECKING

from secmt_app.commands import Commands
from secmt_app.commands.options import add_choice_options, add_system_options

if TYPE_CHECKING:
    from secmt.events import FilesTranslated

_MOST_LINES_LISTED = 20


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "translate",
        help="translate files, folders or standard input",
        description="Translate PO, XLIFF, Qt, JSON, Android, properties, Markdown, HTML or plain text. A "
        "second run translates only what has changed, and keeps what a person has edited. With --run, the "
        "run's best system for a direction does it, among those that --model, --mode and --protocol leave.",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="default: plain text from standard input")
    parser.add_argument(
        "--pair", required=True, action="append", metavar="en-ru", help="a direction; repeat it for more"
    )
    add_choice_options(parser)
    parser.add_argument(
        "--out",
        metavar="PATH",
        help="a file or folder, in which {lang} stands for the target language; "
        "default: NAME.TARGET.EXT beside each file, or standard output",
    )
    parser.add_argument("--strict", action="store_true", help="exit with 1 if anything is for review")
    parser.add_argument(
        "--force",
        action="store_true",
        help="translate secmt's own drafts anew, and replace a file that cannot be kept, saving a copy of it",
    )
    add_system_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    import msgspec

    from secmt.config.requests import SystemChoice, TranslateFiles
    from secmt.events import FilesTranslated
    from secmt_app.progress import perform

    choice = msgspec.convert(vars(options), SystemChoice)
    text = sys.stdin.buffer.read() if options.paths in ([], ["-"]) else None
    paths = options.paths if text is None else []
    done = perform(
        TranslateFiles(choice, options.pair, paths, options.out, options.force, text), FilesTranslated
    )
    if done.text is None:
        print("\n".join(file.out for file in done.files))
    else:
        sys.stdout.buffer.write(done.text)
    sys.stdout.flush()
    print("\n".join(_summary(done)), file=sys.stderr)
    if done.refused:
        return 2
    return int(options.strict and any(file.tally.for_review for file in done.files))


def _summary(done: FilesTranslated) -> list[str]:
    def total(field: str) -> int:
        return sum(getattr(file.tally, field) for file in done.files)

    lines = [
        f"{total('translated')} translated by {done.system}, {total('from_memory')} from the memory, "
        f"{total('already_translated')} translated already."
    ]
    others = {
        "out_of_date": "Out of date, and translated anew",
        "unreviewed": "Earlier drafts, left as they are",
        "locked": "Locked or not to be translated",
    }
    lines += [f"{label}: {total(field)}" for field, label in others.items() if total(field)]
    reasons = sum((Counter(file.tally.for_review) for file in done.files), Counter[str]())
    lines += [f"For review: {count}, {reason}" for reason, count in reasons.most_common()]
    places = done.files[0].tally.review_lines if len(done.files) == 1 else {}
    if len(places) <= _MOST_LINES_LISTED or not done.review_list:
        lines += [f"  line {number}: {reason}" for number, reason in places.items()]
    lines += [f"The review list is {done.review_list}"] if done.review_list else []
    return [*lines, *done.notes, *(f"error: {reason}" for reason in done.refused)]
