"""The files that secmt reads units from, and writes drafts into."""

from pathlib import Path

from secmt.errors import InputError
from secmt.formats.decoding import check_file
from secmt.formats.document import Document
from secmt.formats.plain import PlainDocument
from secmt.formats.po.document import MoDocument, PoDocument
from secmt.formats.xliff.document import XliffDocument

_KINDS: tuple[type[Document], ...] = (PoDocument, MoDocument, XliffDocument, PlainDocument)
DOCUMENTS = {extension: kind for kind in _KINDS for extension in kind.extensions}

# Translating these line by line would break their syntax.
_STRUCTURED = (
    ".csv .tsv .xlsx .json .jsonl .parquet .xml .tmx .tbx .html .htm .yaml .yml .toml .ini .properties "
    ".resx .strings .ts .docx .odt .pdf .rtf .sdlxliff .mqxliff .mxliff"
)


def open_document(path: Path, encoding: str | None = None) -> Document:
    check_file(path)
    extension = path.suffix.lower()
    if extension in _STRUCTURED.split():
        raise InputError(
            f"{path} is not plain text, PO or XLIFF.", "Extract its text to one of those and translate that."
        )
    return DOCUMENTS.get(extension, PlainDocument)(path, encoding)
