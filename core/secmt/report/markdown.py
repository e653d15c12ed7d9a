"""report.md."""

import re
from collections.abc import Iterator

from secmt.report.content import TRANSLATIONS, Content
from secmt.report.document import Row, Section, Table, printable
from secmt.report.side_by_side import SideBySide

SENTENCES_SHOWN = 5

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# What starts markup anywhere, what makes a bare link, and what starts a list at a line's start.
_MARKUP = re.compile(r"[\\`*_\[\]|#~$<>&@]|:(?=//)|(?<=www)\.|^[-+=](?!\d)|^\d+[.)](?= )")


def escape(text: object) -> str:
    return _MARKUP.sub(_inert, printable(str(text)).strip())


def _inert(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0], f"{found[0][:-1]}\\{found[0][-1]}")


def to_markdown(content: Content) -> str:
    parts = [
        f"# secmt report: {escape(content.name)}",
        " · ".join(f"**{name}:** {escape(value)}" for name, value in content.summary.items()),
        "## Verdict",
        f"**{escape(content.verdict.headline)}**",
        *(escape(" ".join(lines)) for lines in content.verdict.advice),
        "\n".join(f"- {escape(line)}" for line in (*content.verdict.directions, *content.verdict.details)),
        *(f"> {escape(note)}" for note in content.notes),
    ]
    for section in content.sections:
        if section is not content.sections[0]:  # The verdict's heading is already there.
            parts.append(f"## {escape(section.title)}")
        parts += _section(section, 2)
        if section.title == TRANSLATIONS and content.side_by_side:
            parts += _sentences(content.side_by_side)
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(section: Section, level: int) -> Iterator[str]:
    yield escape(section.introduction)
    for block in section.blocks:
        if isinstance(block, Section):
            yield f"{'#' * (level + 1)} {escape(block.title)}"
            yield from _section(block, level + 1)
            continue
        if block.title != section.title:
            yield f"**{escape(block.title)}**" + (block.label and f" ({block.label})")
        yield (
            _table(block)
            if isinstance(block, Table)
            else f"![{escape(block.title)}](figures/{block.name}.svg)"
        )
        yield escape(block.note)


def _table(table: Table) -> str:
    rule = [":--" if index < table.text_columns else "--:" for index in range(len(table.header))]
    lines = [map(escape, table.header), rule, *(map(escape, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _sentences(view: SideBySide) -> Iterator[str]:
    yield "These are the first few. report.html can search them, and translations.jsonl has them all."
    for sentence in view.sentences[:SENTENCES_SHOWN]:
        rows: list[Row] = [["source", sentence.source, ""], ["reference", sentence.reference, ""]]
        for index in next(iter(view.views.values())):
            rows.append(
                [view.systems[index], sentence.outputs[index].text, str(sentence.outputs[index].score)]
            )
        yield _table(Table("", "", [sentence.pair, sentence.id, view.metric], rows, text_columns=2))
