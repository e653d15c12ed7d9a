"""Characters that XML forbids. Word and CAT tools write them all the same, and one must not cost a memory."""

import json
import re

DAMAGED = "\x7f"
"""Stands for such a character. XML allows it, no text needs it, and it is one byte in any 8-bit encoding."""

FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_CONTROLS = bytes(code for code in range(32) if FORBIDDEN.match(chr(code)))
_MARKING = bytes.maketrans(_CONTROLS, DAMAGED.encode() * len(_CONTROLS))
_REFERENCE = re.compile(rb"&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,9}));")


def mark_forbidden(xml: bytes) -> bytes:
    """With DAMAGED in place of each forbidden character, and of each reference to one."""
    encoding = json.detect_encoding(xml)
    if not encoding.startswith("utf-8"):
        text = FORBIDDEN.sub(DAMAGED, xml.decode(encoding, "replace"))
        return _REFERENCE.sub(_marked, text.encode()).decode().encode(encoding)
    for noncharacter in "\ufffe\uffff":
        xml = xml.replace(noncharacter.encode(), DAMAGED.encode())
    return _REFERENCE.sub(_marked, xml.translate(_MARKING))


def _marked(reference: re.Match[bytes]) -> bytes:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return DAMAGED.encode() if code > 0x10FFFF or FORBIDDEN.match(chr(code)) else reference[0]
