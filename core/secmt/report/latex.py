"""A table as LaTeX, for `\\input` in a document that loads booktabs and graphicx."""

from collections.abc import Iterable

from secmt.report.document import Table, printable

LONG_TEXT = 45
"""Characters. A column with more is wrapped."""

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # they are options to the `\\` before a row
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
        "€": r"\texteuro{}",
    }
)


def escape(text: object) -> str:
    return printable(str(text)).translate(_ESCAPES)


def _row(cells: Iterable[object]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def to_latex(table: Table) -> str:
    columns = ""
    for index, cells in enumerate(zip(table.header, *table.rows, strict=True)):
        if index >= table.text_columns:
            columns += "r"
        elif max(len(str(cell)) for cell in cells) > LONG_TEXT:
            columns += rf"p{{{0.85 / len(table.header):.2f}\linewidth}}"
        else:
            columns += "l"
    caption = f"{table.title}{table.label and f' ({table.label})'}. {table.note}".strip()
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escape(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(table.header),
        r"\midrule",
        *map(_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
