"""`secmt doctor`: what would stop a run on this machine, and how to fix it."""

import argparse
import sys

from secmt_app.commands import Commands


def register(commands: Commands) -> None:
    summary = "check the GPU, 4-bit arithmetic, memory, disk, token, models and Docker"
    commands.add_parser("doctor", help=summary, description=summary).set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> int:
    from rich.console import Console
    from rich.text import Text

    from secmt.services.doctor import examine

    print("Checking; loading torch takes a moment.", file=sys.stderr)
    findings = examine()
    console = Console(soft_wrap=True)
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        colour = {"ok": "green", "warning": "yellow", "problem": "bold red"}[finding.status]
        line = f"{finding.subject:{width}}  {finding.detail}"
        console.print(Text.assemble((f"{finding.status:9}", colour), line))
        if finding.fix:
            console.print(Text(f"{'':{width + 11}}Fix: {finding.fix}"))
    return int(any(finding.status == "problem" for finding in findings))
