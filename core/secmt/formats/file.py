"""A file in, a new file out."""

import tempfile
from pathlib import Path

from secmt.common.files import write_file
from secmt.common.languages import Pair
from secmt.errors import InputError
from secmt.events import Tally
from secmt.formats.decoding import check_file
from secmt.formats.drafts import Translate
from secmt.formats.plain import translate_plain
from secmt.formats.po.write import translate_po
from secmt.formats.xliff import read as xliff
from secmt.formats.xliff.write import translate_xliff

MAX_BYTES = 50 * 2**20

_EDITORS = {".po": translate_po, ".pot": translate_po, **dict.fromkeys(xliff.EXTENSIONS, translate_xliff)}
# Translating these line by line would break their syntax.
_STRUCTURED = (
    ".csv .tsv .xlsx .json .jsonl .parquet .xml .tmx .tbx .mo .html .htm .yaml .yml .toml .ini .properties "
    ".resx .strings .ts .docx .odt .pdf .rtf .sdlxliff .mqxliff .mxliff"
)


def translate_file(
    path: Path | str, out: Path | str | None, pair: Pair, translate: Translate
) -> tuple[Path, Tally]:
    """Translate plain text, PO or XLIFF. Whatever can be refused is refused before `translate` is called."""
    path, extension = Path(path), Path(path).suffix.lower()
    check_file(path, MAX_BYTES)
    if extension in _STRUCTURED.split():
        raise InputError(
            f"{path} is not plain text, PO or XLIFF.", "Extract its text to one of those and translate that."
        )
    destination = _destination(path, out, pair)
    content, counts = _EDITORS.get(extension, translate_plain)(path, pair, translate)
    write_file(destination.resolve(), content)
    return destination, counts


def _destination(path: Path, out: Path | str | None, pair: Pair) -> Path:
    if out is None:
        extension = ".po" if path.suffix.lower() == ".pot" else path.suffix
        out = path.with_name(f"{path.stem}.{pair.target}{extension}")
        if out.exists() or out.is_symlink():
            raise InputError(f"{out} exists already.", "Give --out another name, or this one to replace it.")
    out = Path(out)
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the input, which is never overwritten.", "Give --out another name.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file.", "Give --out a file's name.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise InputError(
            f"{out} cannot be written: {error.strerror}.", "Give --out another place."
        ) from error
    return out
