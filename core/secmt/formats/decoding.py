"""Opening a user's file: its size and its encoding."""

import codecs
import io
import json
from pathlib import Path

from secmt.errors import InputError

MAX_BYTES = 2**30

ENCODING_HINT = "Save it as UTF-8. To import it as it is, name its encoding, as in --encoding cp1251."


def check_file(path: Path, limit: int = MAX_BYTES) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
    check_size(path, path.stat().st_size, limit)


def check_size(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{path} holds {size / 2**20:,.0f} MiB, and the limit is {limit / 2**20:,.0f} MiB.",
            "Use a part of it.",
        )


def read_text(
    path: Path, encoding: str | None = None, hint: str = ENCODING_HINT, allow_nulls: bool = False
) -> tuple[str, str]:
    return decode(path.read_bytes(), path, encoding, hint, allow_nulls)


def decode(
    data: bytes, path: Path, encoding: str | None = None, hint: str = ENCODING_HINT, allow_nulls: bool = False
) -> tuple[str, str]:
    """The text, and its encoding: that of its byte-order mark, else the one given, else UTF-8."""
    marked = json.detect_encoding(data)
    try:
        encoding = codecs.lookup(encoding if encoding and marked == "utf-8" else marked).name
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not the name of an encoding.", hint) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} of {path} is not valid {encoding}.", hint) from error
    if "\0" in text and not allow_nulls:
        raise InputError(f"{path} is not text in {encoding}: it holds null bytes.", hint)
    return text, encoding


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, a form feed or U+2028 ends none."""
    return io.StringIO(text, newline="").readlines()
