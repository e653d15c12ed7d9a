"""`secmt serve`: a run's winner, for translators' own tools."""

import argparse

from secmt_app.commands import Commands
from secmt_app.commands.options import add_choice_options, add_system_options


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "serve",
        help="answer Weblate, OmegaT and others through LibreTranslate's API",
        description="Serve a run's best system in each direction through LibreTranslate's API. "
        "On any address but loopback, clients need the key in SECMT_SERVE_KEY.",
    )
    parser.add_argument(
        "--pair", action="append", default=[], metavar="en-ru", help="default: those of the run or corpus"
    )
    add_choice_options(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default 127.0.0.1")
    parser.add_argument("--port", type=int, default=5000, help="default 5000; 0 takes a free one")
    add_system_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    import msgspec

    from secmt.common.languages import Pair
    from secmt.config.requests import SystemChoice
    from secmt.services.options import directions_of
    from secmt.settings import read_settings
    from secmt_app.server import serve

    choice = msgspec.convert(vars(options), SystemChoice)
    pairs = list(dict.fromkeys(map(Pair.parse, options.pair))) or directions_of(choice)
    try:
        serve(choice, pairs, options.host, options.port, read_settings().serve_key)
    except KeyboardInterrupt:  # That is how a server ends.
        return 0
    return 0
