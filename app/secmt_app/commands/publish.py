"""`secmt publish`: send an adapter or a corpus to the Hugging Face Hub."""

import argparse

from secmt_app.commands import Commands


def register(commands: Commands) -> None:
    summary = "send an adapter or a corpus to the Hugging Face Hub, privately by default"
    parser = commands.add_parser("publish", help=summary, description=summary)
    parser.set_defaults(execute=execute, model=None, mode=None, protocol=None)
    kinds = parser.add_subparsers(dest="kind", required=True)
    adapter = kinds.add_parser("adapter", help="a run's best adapter, with its model card")
    adapter.add_argument("name", metavar="RUN")
    dataset = kinds.add_parser("dataset", help="a corpus's splits, with a card and its licences")
    dataset.add_argument("name", metavar="NAME|FILE")
    for kind in (adapter, dataset):
        kind.add_argument("--repo", required=True, metavar="OWNER/NAME", help="created if it does not exist")
        kind.add_argument("--public", action="store_true", help="let everyone see it")
        kind.add_argument("--dry-run", action="store_true", help="list the files and send nothing")
    for option in ("model", "mode", "protocol"):
        adapter.add_argument(f"--{option}", help=f"choose among the adapters of this {option}")


def execute(options: argparse.Namespace) -> int:
    import msgspec
    from rich.filesize import decimal

    from secmt.config.requests import Publish
    from secmt.services.publish import publish
    from secmt_app.progress import ProgressDisplay

    with ProgressDisplay() as show:
        published = publish(msgspec.convert(vars(options), Publish), show)
    for name, size in published.files.items():
        print(f"{decimal(size):>10}  {name}")
    visibility = "private" if published.private else "public"
    if published.url:
        print(f"Published, {visibility}: {published.url}")
    else:
        print(f"Dry run: nothing was sent. These files would go to {published.repo}, {visibility}.")
    return 0
