"""TMX, streamed."""

from pathlib import Path

from secmt.common.language_tags import agree
from secmt.formats.reading import Entry, Reading
from secmt.formats.xml.inline import Codes
from secmt.formats.xml.parse import XML_LANG, name_of, streamed


def read_tmx(path: Path, reading: Reading) -> None:
    source, origin = "", path.name
    for element in streamed(path, ("tmx",), ("header", "tu"), reading.encoding):
        if name_of(element) == "header":
            tag = element.get("srclang") or "*all*"
            source = "" if tag.lower() == "*all*" else reading.tag_language(tag, path)
            continue
        segments = [
            (reading.tag_language(variant.get(XML_LANG) or variant.get("lang") or "", path), segment)
            for variant in element.iterchildren("{*}tuv")
            for segment in variant.iterchildren("{*}seg")
        ]
        if segments and segments[0][0] != source:
            segments.sort(key=lambda item: (item[0] != source, not agree(item[0], source)))
        codes, texts = Codes(), dict[str, str]()
        for language, segment in segments:
            if language and language in texts:
                reading.dropped["second translation in one unit"] += 1
            else:
                texts[language] = codes.flatten(segment)
        reading.add(Entry(texts, origin))
