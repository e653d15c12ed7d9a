"""An HTML page, or with `from_text` a fragment of one."""

import re

from secmt.common.languages import Pair
from secmt.formats.decoding import read_text
from secmt.formats.editing import Edit
from secmt.formats.html.blocks import BlockReader
from secmt.formats.monolingual.document import Layout, MonolingualDocument
from secmt.formats.monolingual.outline import Block, keyed_passages

_CHARSET = re.compile(rb"""<meta\s[^>]*?charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_BYTES_WITH_CHARSET = 1024
_READ_AS_CP1252 = ("iso-8859-1", "latin1", "us-ascii")
"""As browsers do."""
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_]\w+)*")


class HtmlDocument(MonolingualDocument):
    extensions = (".html", ".htm", ".xhtml")
    keys_are_names = False

    def _decode(self) -> tuple[str, str]:
        with self.path.open("rb") as file:
            declared = _CHARSET.search(file.read(_BYTES_WITH_CHARSET))
        charset = declared[1].decode().lower() if declared else None
        return read_text(self.path, self.encoding or ("cp1252" if charset in _READ_AS_CP1252 else charset))

    def _read(self, pair: Pair | None) -> Layout:
        blocks: list[Block] = []
        reader = BlockReader(self.text, blocks)
        reader.read(self.text, 0, len(self.text))
        edits = []
        for name in ("lang", "xml:lang"):
            if pair and reader.root and _LANGUAGE_TAG.fullmatch(reader.root.get(name)):
                start, end, tag = reader.root.attributes[name]
                edits.append(
                    Edit(start, end, self.text[start:end].replace(tag, pair.target.replace("_", "-")))
                )
        return Layout(list(keyed_passages(blocks)), edits)
