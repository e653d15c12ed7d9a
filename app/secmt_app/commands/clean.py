"""`secmt clean`: free what no run needs."""

import argparse

from secmt_app.commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "clean",
        help="free what no run needs",
        description="Delete the stored outputs, adapters and corpus copies that no run needs, and the text "
        "that interrupted work left. To free a run's, delete its folder first.",
    )
    parser.add_argument("--dry-run", action="store_true", help="list them and delete nothing")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    from rich.filesize import decimal

    from secmt.services.clean import clean

    unneeded = clean(options.dry_run)
    for kind in dict.fromkeys(each.kind for each in unneeded):
        print(f"{kind.capitalize()}:")
        for each in (each for each in unneeded if each.kind == kind):
            print(f"{decimal(each.bytes):>12}  {each.path}")
    total = decimal(sum(each.bytes for each in unneeded))
    if not unneeded:
        print("The store holds nothing that no run needs.")
    else:
        print(f"Dry run: {total} would be freed." if options.dry_run else f"Freed {total}.")
    return 0
