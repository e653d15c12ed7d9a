"""`secmt corpus`: list, build, show, export, import and add."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from secmt_app.commands import Commands, corpus_import

if TYPE_CHECKING:
    from secmt.corpus.segment import Corpus

_NAME_HELP = "security, security-full, sample, an imported corpus, or a JSON Lines file"


def register(commands: Commands) -> None:
    parser = commands.add_parser("corpus", help="build, import, inspect or export a corpus")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    actions.add_parser("list", help="name the corpora").set_defaults(execute=_list)
    for name, execute, summary in (
        ("build", _build, "download and prepare a corpus now, and not on first use"),
        ("show", _show, "describe a corpus: its size, sources, and what was dropped"),
        ("export", _export, "write a corpus as TMX or JSON Lines, or its test set as text"),
    ):
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument("name", metavar="NAME", help=_NAME_HELP)
        action.set_defaults(execute=execute)
    export = actions.choices["export"]
    export.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="a .tmx or .jsonl file; with --pair, also a .txt file, which gets one source a line",
    )
    export.add_argument("--split", choices=("train", "test"), help="only this part")
    export.add_argument("--pair", metavar="SOURCE-TARGET", help="only this direction")
    export.add_argument("--force", action="store_true", help="replace a file that secmt did not write")
    corpus_import.register(actions)


def _load(name: str) -> "Corpus":
    from secmt.corpus.catalog import load_corpus
    from secmt_app.progress import ProgressDisplay

    with ProgressDisplay() as show:
        return load_corpus(name, show)


def _list(options: argparse.Namespace) -> int:
    from secmt.corpus.catalog import list_corpora

    entries = list_corpora()
    width = max(len(entry.name) for entry in entries)
    for entry in entries:
        print(f"{entry.name:{width}}  {entry.summary}" + ("" if entry.on_disk else " (built on first use)"))
    return 0


def _build(options: argparse.Namespace) -> int:
    from secmt.corpus.describe import headline

    print(headline(_load(options.name)))
    return 0


def _show(options: argparse.Namespace) -> int:
    from secmt.corpus.describe import describe

    print(describe(_load(options.name)))
    return 0


def _export(options: argparse.Namespace) -> int:
    from secmt.common.languages import Pair
    from secmt.corpus.catalog import files_of
    from secmt.corpus.describe import headline
    from secmt.corpus.export import file_content, select
    from secmt.services.project.outputs import write_own

    pair = Pair.parse(options.pair) if options.pair else None
    corpus = select(_load(options.name), options.split, pair)
    content = file_content(corpus, options.out, has_direction=pair is not None)
    write_own(options.out, content, force=options.force, in_use=files_of(options.name))
    print(f"{headline(corpus)}\nWritten to {options.out}")
    return 0
