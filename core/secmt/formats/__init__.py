"""The files that secmt reads units from, and writes drafts into."""

from pathlib import Path

from secmt.formats.android.document import AndroidDocument
from secmt.formats.decoding import check_file
from secmt.formats.document import Document, UnsupportedFileError
from secmt.formats.html.document import HtmlDocument
from secmt.formats.json.document import JsonDocument
from secmt.formats.markdown.document import MarkdownDocument
from secmt.formats.plain import PlainDocument
from secmt.formats.po.document import MoDocument, PoDocument
from secmt.formats.properties import PropertiesDocument
from secmt.formats.qt.document import QtDocument
from secmt.formats.routes import route_for
from secmt.formats.xliff.document import XliffDocument

_KINDS: tuple[type[Document], ...] = (
    PoDocument,
    MoDocument,
    XliffDocument,
    QtDocument,
    JsonDocument,
    AndroidDocument,
    PropertiesDocument,
    MarkdownDocument,
    HtmlDocument,
    PlainDocument,
)
DOCUMENTS = {extension: kind for kind in _KINDS for extension in kind.extensions}


def open_document(path: Path, encoding: str | None = None) -> Document:
    check_file(path)
    extension = path.suffix.lower()
    if extension not in DOCUMENTS:
        raise UnsupportedFileError(f"{path} is in no format that secmt translates.", route_for(extension))
    return DOCUMENTS[extension](path, encoding)
