"""The `secmt` command. Commands import the core only when they run, so that help is instant."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from secmt.errors import InputError, explain, show_tracebacks
from secmt_app.commands import check, clean, corpus, doctor, publish, report, run, score, serve, translate
from secmt_app.commands.options import Parser


def parser() -> argparse.ArgumentParser:
    root = Parser(
        prog="secmt",
        usage="secmt [--all [options] | COMMAND ...]",
        description="Find out which way of adapting an open model translates your text best, "
        "then translate with it. With no arguments, secmt opens its terminal UI.",
    )
    root.add_argument(
        "--all",
        action="store_true",
        help="run the thesis's whole grid under both protocols; the options of `run` narrow it",
    )
    commands = root.add_subparsers(title="commands", metavar="COMMAND", prog="secmt", required=True)
    for command in (run, score, report, corpus, translate, check, serve, publish, clean, doctor):
        command.register(commands)
    return root


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if "--all" in arguments and arguments[0].startswith("-"):
        arguments.insert(0, "run")
    # `docker stop` then ends a run as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal that cannot show Cyrillic is no error. Windows would write a pipe in its code page.
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    try:
        options = parser().parse_args(arguments) if arguments else None
        from secmt.settings import read_settings

        if read_settings().debug:
            show_tracebacks()
        if options is None:
            from secmt_app.tui import open_tui

            return open_tui()
        status = int(options.execute(options))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("\nStopped. What was finished is stored: the same command goes on from there.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # A reader such as `head` has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141  # As after SIGPIPE, which Windows lacks.
    except Exception as error:
        failure = explain(error)
        print(f"error: {failure.message}\n{failure.hint}".strip(), file=sys.stderr)
        return 2 if isinstance(failure, InputError) else 1
