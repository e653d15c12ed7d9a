"""Colours, and the wording of numbers. Layout is in secmt.tcss."""

import re
from pathlib import Path

from rich.text import Text
from textual.theme import Theme

from secmt.config.plan import SystemId
from secmt.errors import SecmtError
from secmt.events import Failed, JobFailed
from secmt.records.results import system_names

BLUE, AMBER, GREEN, RED, GREY = "#7aa2f7", "#e0af68", "#9ece6a", "#f7768e", "#8a92b2"

THEME = Theme(
    name="secmt",
    primary=BLUE,
    secondary="#3d59a1",
    accent=AMBER,
    warning=AMBER,
    success=GREEN,
    error=RED,
    foreground="#c8d0f0",
    background="#16161e",
    surface="#16161e",
    panel="#272b40",
    variables={
        "border-blurred": "#3b4261",
        "foreground-muted": GREY,
        "block-cursor-background": "#2f3f6e",
        "block-cursor-foreground": "#ffffff",
        "block-cursor-blurred-background": "#22263a",
        "button-color-foreground": "#16161e",
        "button-focus-text-style": "bold",
        "footer-background": "#16161e",
        "footer-key-foreground": AMBER,
        "scrollbar": "#3b4261",
        "scrollbar-background": "#16161e",
    },
)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: Text | str) -> Text:
    """Text to be shown as it is: neither markup to Textual nor a command to the terminal."""
    shown = Text(text) if isinstance(text, str) else text.copy()
    shown.plain = _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", shown.plain)
    return shown


def lines(*parts: Text | str) -> Text:
    return Text("\n").join(Text(part) if isinstance(part, str) else part for part in parts)


def muted(text: str) -> Text:
    return Text(text, GREY)


def problem(error: SecmtError | Failed | JobFailed) -> Text:
    return Text.assemble((error.message, RED), f" {error.hint}".rstrip())


def arrow(pair: object) -> str:
    return str(pair).replace("-", "→")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def short_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def system_name(system: SystemId, among: list[SystemId]) -> str:
    return system_names([system, *among])[system]
