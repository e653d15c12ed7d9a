"""`secmt corpus import` and `secmt corpus add`, which read the same files."""

import argparse
from pathlib import Path
from typing import Any

from secmt_app.commands import Commands


def register(actions: Commands) -> None:
    parser = actions.add_parser(
        "import",
        help="make a corpus from your translation memory",
        description="Make a corpus from TMX, XLIFF, PO, MO, Qt, CSV, TSV, XLSX, JSON Lines, Parquet or "
        "line-aligned text files, or from Markdown, HTML, JSON, Android or properties files and their "
        "translations. Folders are searched, and several files are joined on their shared source text.",
    )
    parser.add_argument("--name", required=True, help="what to call the corpus")
    _add_reading_options(parser)
    parser.add_argument("--test-size", type=int, metavar="N", help="segments to hold out for testing")
    parser.add_argument(
        "--keep-near-duplicates",
        action="store_true",
        help="let training segments resemble test segments, to measure the memory's real leverage",
    )
    parser.add_argument("--replace", action="store_true", help="replace an imported corpus of this name")
    parser.set_defaults(execute=_import)

    parser = actions.add_parser(
        "add",
        help="take corrections into an imported corpus",
        description="Take the approved translations in any files that can be imported into a corpus. "
        "They replace older ones, the test set stays, and `translate --run` uses them at once.",
    )
    parser.add_argument("name", metavar="NAME", help="an imported corpus")
    _add_reading_options(parser)
    parser.set_defaults(execute=_add)


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    parser.add_argument(
        "--languages",
        type=lambda codes: codes.split(","),
        action="extend",
        default=[],
        metavar="SOURCE,TARGET,...",
        help="the languages to read, source first (default: all that the files name)",
    )
    parser.add_argument(
        "--map",
        type=_mapping,
        action="append",
        default=[],
        metavar="NAME=LANGUAGE",
        help="the language of a column (header or number), file, folder or language tag; may be repeated",
    )
    parser.add_argument("--encoding", help="of files that are not Unicode and do not say, such as cp1251")
    parser.add_argument("--delimiter", help="between a CSV file's cells (default: detected)")
    parser.add_argument("--sheet", help="the one sheet of a workbook to read (default: all)")


def _mapping(text: str) -> tuple[str, str]:
    name, equals, language = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=LANGUAGE, as in Source=en, not {text!r}")
    return name, language


def _reading_options(options: argparse.Namespace) -> dict[str, Any]:
    same_names = {name: getattr(options, name) for name in ("languages", "encoding", "delimiter", "sheet")}
    return {"labels": dict(options.map), **same_names}


def _import(options: argparse.Namespace) -> int:
    from secmt.corpus.importing import import_corpus

    result = import_corpus(
        options.paths,
        options.name,
        test_size=options.test_size,
        keep_near_duplicates=options.keep_near_duplicates,
        replace=options.replace,
        **_reading_options(options),
    )
    print(result)
    return 0


def _add(options: argparse.Namespace) -> int:
    from secmt.corpus.adding import add_files

    print(add_files(options.name, options.paths, **_reading_options(options)))
    return 0
