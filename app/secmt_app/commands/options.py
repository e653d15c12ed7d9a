"""The options that several commands share."""

import argparse
from typing import Any


class Once(argparse.Action):
    """Stores an option's value. argparse's own action would drop the first of two without a word."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: Any,
        flag: str | None = None,
    ) -> None:
        given = vars(options).setdefault("_given", {})
        if given.setdefault(self.dest, value) != value:
            parser.error(f"{flag} was given twice, and takes one value")
        setattr(options, self.dest, value)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, Once)


class Mapping(argparse.Action):
    """Gathers a repeated NAME=VALUE option in a dict."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, text: Any, flag: str | None = None
    ) -> None:
        name, equals, value = text.partition("=")
        earlier = getattr(options, self.dest) or {}
        if not (name and equals):
            parser.error(f"write {flag} as {self.metavar}")
        if earlier.get(name, value) != value:
            parser.error(f"{flag} names {name} twice")
        setattr(options, self.dest, earlier | {name: value})


def add_outputs_option(parser: argparse._ActionsContainer, required: bool = False) -> None:
    parser.add_argument(
        "--outputs",
        action=Mapping,
        required=required,
        metavar="NAME=FILE",
        help="an outside system's translations of the test set, one a line; may be repeated",
    )


def add_metric_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--metric",
        dest="metrics",
        action="append",
        default=[],
        metavar="NAME",
        help="add comet, comet=MODEL, or a metric that the `evaluate` library can load; may be repeated",
    )
    parser.add_argument(
        "--rank-by", metavar="METRIC", help="the metric that decides the verdict; default chrF++"
    )


def add_choice_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run", metavar="RUN", help="use a system that this run scored")
    parser.add_argument("--model", metavar="M", help="a preset, a Hub id or a folder")
    parser.add_argument("--mode", metavar="M", help="without --run: zero-shot, or retrieval with --corpus")
    parser.add_argument("--protocol", metavar="P", help="corrected, thesis or a TOML file")
    parser.add_argument("--corpus", metavar="NAME|FILE", help="without --run: the memory to draw on")


def add_system_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("prompt and engine")
    group.add_argument("--shots", type=int, metavar="N", help="examples in the retrieval modes")
    group.add_argument(
        "--glossary", metavar="FILE", help="terms to put in prompts (CSV, TSV, XLSX, TBX or OmegaT)"
    )
    group.add_argument(
        "--style", default="", metavar="TEXT", help='an instruction for every prompt, such as "formal"'
    )
    group.add_argument("--adapter", metavar="ID|FOLDER", help="use this adapter instead of training one")
    group.add_argument("--endpoint", metavar="URL", help="generate through an OpenAI-compatible server")
    group.add_argument(
        "--quantization",
        choices=("auto", "nf4", "int8", "none"),
        default="auto",
        help="auto (the default) is nf4 on a GPU and none on a CPU",
    )
    group.add_argument(
        "--dtype",
        choices=("auto", "float32", "bfloat16", "float16"),
        default="auto",
        help="the precision to compute in; auto (the default) follows the hardware",
    )
    group.add_argument(
        "--trust-remote-code", action="store_true", help="run code from the model's repository"
    )
