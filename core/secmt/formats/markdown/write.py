"""Writing a translation as Markdown that reads back as exactly those words and codes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from secmt.formats.markdown.dialects import Masked
from secmt.formats.markdown.events import events
from secmt.formats.markdown.runs import EMPHASIS, INLINE, LINE_BREAK, RunReader
from secmt.formats.monolingual.inline import Unfit
from secmt.formats.monolingual.passage import joined
from secmt.formats.monolingual.pieces import Piece, signature

PARAGRAPH = "{}"
ITEM = "- {}"
HEADING = "# {}"
UNDERLINED_HEADING = "{}\n==="
CELL = "|{}|\n|-|"
"""Settings: the smallest documents in which a text means what it does in its file."""

_BLOCKS_OF = {
    PARAGRAPH: ["Paragraph"],
    ITEM: ["List", "Item"],
    HEADING: ["Heading"],
    UNDERLINED_HEADING: ["Heading"],
    CELL: ["Table", "TableHead", "TableCell"],
}
_PLAIN = re.compile(r"[^\W\d_][^\\`*_\[\]<&|~${#:]*+(?<!\s)")
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")
_SYNTAX = re.compile(
    r"[\\`*\[\]<|~${]|(?<!\w)_|_(?![^\W_])|&(?=#?\w+;)|!\Z|#(?=\s*\Z)|\A[-+>#=(:]|(?<=\d)[.)](?!\S)"
)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_ESCAPED = (_TAG_START, _SYNTAX, _PUNCTUATION)
"""What is escaped, from the least that may do to all that can be."""
_LINE_BREAK = re.compile(r"(?:\r\n?|\n)[ \t>]*")
_BRACKETED = re.compile(r"\[((?:[^\[\]\\]|\\.){1,999}+)\]")


def label_key(label: str) -> str:
    return " ".join(label.split()).casefold()


def write(setting: str, labels: Mapping[str, str], pieces: Sequence[Piece]) -> str:
    """`labels` has the file's definitions of links and footnotes, by `label_key`."""
    if len(pieces) == 1 and _PLAIN.fullmatch(pieces[0].value) and not pieces[0].value.startswith("import "):
        return pieces[0].value
    expected = signature(pieces)
    for spelling in _spellings(_with_spaces_outside(pieces)):
        for escaped in _ESCAPED:
            text = joined(spelling, _escaper(escaped))
            if _signature_of(text, setting, labels) == expected:
                return text
    raise Unfit("Markdown would read it otherwise")


def _escaper(pattern: re.Pattern[str]) -> Callable[[str], str]:
    # In a table, a bar counts as escaped after any number of backslashes.
    return lambda words: re.sub(r"\\\\(?=\Z|\\\|)", "&#92;", pattern.sub(r"\\\g<0>", words))


def _is_emphasis(piece: Piece) -> bool:
    return piece.name in EMPHASIS.values() and bool(_marks(piece))


def _with_spaces_outside(pieces: Sequence[Piece]) -> list[Piece]:
    """`** bold **` is not bold, and a line break needs no space after it."""
    result = list(pieces)
    for at, piece in enumerate(result):
        step = {"open": 1, "close": -1}.get(piece.role, 0) * _is_emphasis(piece)
        if piece.value == LINE_BREAK and at + 1 < len(result) and result[at + 1].role == "text":
            if not (piece.markup or "").startswith("<"):
                result[at + 1] = replace(result[at + 1], value=result[at + 1].value.lstrip(" "))
        elif step and (inner := result[at + step]).role == "text":
            words = inner.value.lstrip() if step > 0 else inner.value.rstrip()
            if words != inner.value:
                outer = result[at - step] if 0 <= at - step < len(result) else None
                is_spaced = not outer or (outer.value[-1:] if step > 0 else outer.value[:1]).isspace()
                space = "" if is_spaced else " "
                markup = f"{space}{piece.markup}" if step > 0 else f"{piece.markup}{space}"
                result[at], result[at + step] = replace(piece, markup=markup), replace(inner, value=words)
    return result


def _spellings(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Underscores do not work inside a word, nor asterisks between a letter and a punctuation mark."""
    yield pieces
    marked = [at for at, piece in enumerate(pieces) if _is_emphasis(piece)]
    if not marked:
        return
    with_asterisks, with_tags = list(pieces), list(pieces)
    for at in marked:
        piece, marks = pieces[at], _marks(pieces[at])
        tag = f"<{'/' * (piece.role == 'close')}{piece.name}>"
        markup = piece.markup or ""
        with_asterisks[at] = replace(piece, markup=markup.replace(marks, marks.replace("_", "*"), 1))
        with_tags[at] = replace(piece, markup=markup.replace(marks, tag, 1))
    yield from (with_asterisks, with_tags)


def _marks(piece: Piece) -> str:
    found = re.match(r" ?([*_~]*)", piece.markup or "")
    return found[1] if found else ""


def _signature_of(text: str, setting: str, labels: Mapping[str, str]) -> str | None:
    """None if the text would make other blocks than the one that it is for."""
    used = [label for label in _BRACKETED.findall(text) if label_key(label) in labels]
    page = setting.format(_LINE_BREAK.sub("\n", text))
    end = len(page)
    page += "".join(f"\n\n[{label}]: {labels[label_key(label)]}" for label in used)
    masked = Masked(page)
    blocks, inline = [], []
    for event in events(masked.text):
        if event.start > end:
            break
        if event.name in INLINE or event.kind not in ("Start", "End", "Rule", "TaskListMarker", "Html"):
            inline.append(event)
        elif event.kind != "End":
            blocks.append(event.name)
    if blocks != _BLOCKS_OF[setting] or not inline:
        return None
    runs = RunReader(page, masked).read(inline)
    return signature(runs[0].pieces) if len(runs) == 1 else None
