"""Opening an XML catalogue whose extension it shares with other kinds of file."""

import re
from pathlib import Path

from secmt.formats.decoding import read_text
from secmt.formats.document import UnsupportedFileError
from secmt.formats.xml.parse import Element, elements

_FIRST_TAG = re.compile(
    rb"\W{0,3}?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\])?\s*>)*+<([\w:]+)", re.DOTALL
)


def read_xml(path: Path, encoding: str | None, root_name: str, refusal: str) -> tuple[Element, str, str]:
    """The root, the text and its encoding. `refusal` says what a file with another root is not."""
    first = _FIRST_TAG.match(path.read_bytes().replace(b"\0", b""))  # The nulls are UTF-16's.
    if not first or first[1].decode() != root_name:
        raise UnsupportedFileError(
            f"{path} is not {refusal}.", "Extract its text to XLIFF or PO, and translate that."
        )
    *_, root = elements(path, (root_name,), (root_name,), encoding)
    return root, *read_text(path, encoding or root.getroottree().docinfo.encoding)
