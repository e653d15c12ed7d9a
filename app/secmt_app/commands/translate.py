"""`secmt translate`: a file or standard input, with a run's winner or a system of your choice."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from secmt_app.commands import Commands
from secmt_app.commands.options import add_system_options

if TYPE_CHECKING:
    from secmt.events import Tally


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "translate",
        help="translate text, PO or XLIFF",
        description="Translate plain text, PO or XLIFF. With --run, the run's best system for the direction "
        "does it, among those that --model, --mode and --protocol leave.",
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: plain text from standard input")
    parser.add_argument("--pair", required=True, metavar="en-ru", help="the direction")
    parser.add_argument("--run", metavar="RUN", help="use a system that this run scored")
    parser.add_argument("--model", metavar="M", help="a preset, a Hub id or a folder")
    parser.add_argument("--mode", metavar="M", help="without --run: zero-shot, or retrieval with --corpus")
    parser.add_argument("--protocol", metavar="P", help="corrected, thesis or a TOML file")
    parser.add_argument("--corpus", metavar="NAME|FILE", help="without --run: the memory to draw on")
    parser.add_argument(
        "--out", metavar="FILE", help="default: NAME.TARGET.EXT beside FILE, or standard output"
    )
    add_system_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    import msgspec

    from secmt.config.requests import SystemChoice, TranslateFile
    from secmt.events import FileTranslated
    from secmt_app.progress import perform

    choice = msgspec.convert(vars(options), SystemChoice)
    if options.file in (None, "-"):
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder, "standard input.txt"), Path(folder, "translation")
            source.write_bytes(sys.stdin.buffer.read())
            done = perform(
                TranslateFile(choice, options.pair, str(source), options.out or str(out), resumable=False),
                FileTranslated,
            )
            if not options.out:
                sys.stdout.buffer.write(out.read_bytes())
                sys.stdout.flush()
    else:
        done = perform(TranslateFile(choice, options.pair, options.file, options.out), FileTranslated)
        print(done.out)
    _print_tally(done.system, done.tally)
    return 0


def _print_tally(system: str, tally: Tally) -> None:
    lines = [
        f"{tally.translated} translated by {system}, {tally.from_memory} from the memory, "
        f"{tally.already_translated} translated already."
    ]
    lines += [f"For review: {count}, {reason}" for reason, count in tally.for_review.items()]
    lines += [f"  line {number}: {reason}" for number, reason in tally.review_lines.items()]
    print("\n".join(lines), file=sys.stderr)
