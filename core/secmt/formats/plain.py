"""Plain text, line by line."""

from pathlib import Path

from secmt.common.languages import Pair
from secmt.events import Tally
from secmt.formats.decoding import read_text, split_lines
from secmt.formats.drafts import Translate, tally, translate_texts
from secmt.formats.editing import SAVE_AS_UTF8


def translate_plain(path: Path, pair: Pair, translate: Translate) -> tuple[bytes, Tally]:
    text, encoding = read_text(path, hint=SAVE_AS_UTF8)
    drafts = translate_texts(split_lines(text), translate)
    filled = {number: draft for number, draft in enumerate(drafts, 1) if draft.text.strip()}
    reasons = {number: draft.review for number, draft in filled.items() if draft.review}
    return "".join(draft.text for draft in drafts).encode(encoding), tally(filled.values(), 0, reasons)
