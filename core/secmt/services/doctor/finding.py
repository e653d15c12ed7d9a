from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """A `problem` stops ordinary runs; a `warning` rules out only some of them."""

    subject: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""


def gibibytes(count: int) -> str:
    return f"{count / 2**30:.1f} GiB"
