"""The options that `run` and `translate` share."""

import argparse


def add_system_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("prompt and engine")
    group.add_argument("--shots", type=int, metavar="N", help="examples in the retrieval modes")
    group.add_argument("--glossary", metavar="FILE", help="terms to put in prompts (CSV, TSV, XLSX or TBX)")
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
