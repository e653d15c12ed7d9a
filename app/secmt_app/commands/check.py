"""`secmt check`: find faults in translated files, with no model."""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from secmt_app.commands import Commands

if TYPE_CHECKING:
    from secmt.services.check import Checked, Finding

LONGEST_QUOTATION = 200


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="find faults in translated files, with no model",
        description="Check the translations in files and folders: placeholders, markup, numbers, terms, "
        "language and more. The exit status is 1 if there is a fault.",
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument("--pair", metavar="en-ru", help="only this direction; default: those the files name")
    parser.add_argument("--glossary", type=Path, metavar="FILE", help="terms to use and to avoid")
    parser.add_argument("--out", type=Path, metavar="review.csv", help="write the faults here, not on screen")
    parser.add_argument("--force", action="store_true", help="replace an --out that somebody has edited")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    from secmt.common.languages import Pair
    from secmt.services.check import check_files

    pair = Pair.parse(options.pair) if options.pair else None
    checked = check_files(options.paths, pair, options.glossary, options.out, options.force)
    if not options.out:
        for finding in checked.findings:
            _print_finding(finding)
    sys.stdout.flush()
    print(*map(_printable, _summary(checked)), sep="\n", file=sys.stderr)
    return 1 if checked.findings else 0


def _print_finding(finding: Finding) -> None:
    """As compilers do, so that an editor can go to the line."""
    unit = finding.unit
    place = f"{finding.path}:{unit.line}" if unit.line else str(finding.path)
    key = f" [{unit.key}]" if unit.key and not unit.line and unit.source not in unit.key else ""
    level = "error" if any(fault.breaking for fault in finding.faults) else "warning"
    print(_printable(f"{place}: {level}: {finding.review}{key}"))
    for text in filter(None, (unit.source, unit.target)):
        print(f"    {_printable(text[:LONGEST_QUOTATION])}{'…' * (len(text) > LONGEST_QUOTATION)}")


def _summary(checked: Checked) -> list[str]:
    kinds = Counter(fault.kind for finding in checked.findings for fault in finding.faults)
    return [
        f"{checked.total:,} checked, {len(checked.findings):,} for review.",
        *(f"  {count:,} {kind}" for kind, count in kinds.most_common()),
        *(f"Not checked: {count:,} {reason}." for reason, count in checked.left_out.items()),
        *checked.notes,
    ]


def _printable(text: str) -> str:
    """A file's control characters must not reach the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
