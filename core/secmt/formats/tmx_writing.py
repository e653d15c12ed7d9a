"""Writing TMX 1.4 that translators' tools read, and that imports again whole."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from xml.sax.saxutils import escape

from lxml import etree

from secmt.formats.reading import Entry
from secmt.formats.tmx import OWN, visible
from secmt.formats.xml.inline import TOKEN, Codes


def as_tmx(entries: Iterable[Entry], languages: Sequence[str], near_duplicates_kept: bool) -> bytes:
    source, properties = languages[0], _property("languages", " ".join(languages))
    if near_duplicates_kept:
        properties += _property("near-duplicates", "kept")
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="secmt" creationtoolversion="{metadata.version("secmt")}" segtype="sentence" '
        f'o-tmf="secmt" adminlang="en" srclang="{_tag(source)}" datatype="plaintext">'
        f"{properties}</header>\n<body>\n"
    )
    units = ("".join(_unit(entry, source)).encode() for entry in entries)
    return b"".join([head.encode(), *units, b"</body>\n</tmx>\n"])


def _unit(entry: Entry, source: str) -> Iterator[str]:
    languages = sorted(entry.texts, key=lambda code: code != source)
    own_source = f' srclang="{_tag(languages[0])}"' if languages[0] != source else ""
    uses = f' usagecount="{entry.uses}"' if entry.uses > 1 else ""
    # Many tools read a unit's date and ignore its variants'; but an undated variant would take it on.
    is_dated = len(entry.changed) >= len(languages) - 1 and languages[0] not in entry.changed
    yield f"<tu{own_source}{uses}{_date(max(entry.changed.values())) if is_dated else ''}>"
    properties = {
        "id": entry.id,
        "split": "" if entry.split == "train" else entry.split,
        "file": entry.origin,
        "licence": entry.licence,
        "context": entry.context,
        "correction": "yes" if entry.correction else "",
    }
    yield from (_property(name, text) for name, text in properties.items() if text)
    yield _exact(entry.context)
    texts = [entry.texts[code] for code in languages]
    for code, text, segment in zip(languages, texts, _segments(texts), strict=True):
        date = _date(entry.changed.get(code, ""))
        yield f'\n <tuv xml:lang="{_tag(code)}"{date}>{_exact(text)}{segment}</tuv>'
    yield "\n</tu>\n"


def _segments(texts: list[str]) -> list[str]:
    """Inline codes become TMX's own elements, unless those would be read back as other codes."""
    plain = [f"<seg>{_escaped(text)}</seg>" for text in texts]
    if not any(map(TOKEN.search, texts)):
        return plain
    tagged = [re.sub(r"&lt;(/?g\d+|x\d+/)&gt;", _element, segment) for segment in plain]
    codes = Codes()
    read_back = [codes.flatten(etree.fromstring(segment)) for segment in tagged]
    return tagged if read_back == list(map(visible, texts)) else plain


def _element(token: re.Match[str]) -> str:
    """It is empty, since a corpus keeps no native code."""
    number = token[1].strip("/gx")
    if token[1].startswith("x"):
        return f'<ph x="{number}"/>'
    if token[1].startswith("g"):
        return f'<bpt i="{number}" x="{number}"/>'
    return f'<ept i="{number}"/>'


def _exact(text: str) -> str:
    return _property("exact", json.dumps(text)) if visible(text) != text else ""


def _property(name: str, text: str) -> str:
    return f'<prop type="{OWN}{name}">{_escaped(text)}</prop>'


def _escaped(text: str) -> str:
    return escape(visible(text), {"\r": "&#13;"})


def _date(date: str) -> str:
    return f' changedate="{date.replace("-", "").replace(":", "")}"' if date else ""


def _tag(code: str) -> str:
    return code.replace("_", "-")
