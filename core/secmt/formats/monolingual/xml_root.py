"""Opening an XML catalogue whose extension it shares with other kinds of file."""

import re
from pathlib import Path

from secmt.formats.document import UnsupportedFileError
from secmt.formats.xml.spans import Markup

_FIRST_TAG = re.compile(
    rb"\W{0,3}?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\])?\s*>)*+<([\w:]+)", re.DOTALL
)


def read_xml(path: Path, encoding: str | None, root_name: str, refusal: str) -> Markup:
    """`refusal` says what a file with another root is not."""
    if not (content := path.read_bytes().replace(b"\0", b"")):  # The nulls are UTF-16's.
        raise UnsupportedFileError(f"{path} is empty.")
    first = _FIRST_TAG.match(content)
    if not first or first[1].decode() != root_name:
        raise UnsupportedFileError(
            f"{path} is not {refusal}.", "Extract its text to XLIFF or PO, and translate that."
        )
    return Markup.read(path, root_name, encoding)
