"""Reading a glossary of any kind."""

from pathlib import Path

from secmt.errors import InputError
from secmt.formats.decoding import check_file
from secmt.formats.tables.grids import GRIDS
from secmt.formats.termbase.table import TAB_SEPARATED, read_term_table
from secmt.formats.termbase.tbx import read_tbx
from secmt.formats.termbase.terms import Terms

_LAYOUT = "Save the glossary as UTF-8, with one column for each language under a code such as en."


def read_terms(path: Path) -> Terms:
    check_file(path)
    if path.suffix.lower() not in (*GRIDS, *TAB_SEPARATED, ".tbx"):
        raise InputError(
            f"{path} is not a kind of glossary that can be read.", "Give a CSV, TSV, XLSX or TBX file."
        )
    try:
        terms = read_tbx(path) if path.suffix.lower() == ".tbx" else read_term_table(path)
    except InputError as error:
        if "--" not in error.hint:
            raise
        # The options that settle such doubts belong to `corpus import`.
        raise InputError(error.message, _LAYOUT) from error
    if not terms.entries and not terms.forbidden:
        raise InputError(f"{path} has no term in two languages.", _LAYOUT)
    return terms
