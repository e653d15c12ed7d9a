"""Filling a template."""

from collections.abc import Sequence

from msgspec import Struct

from secmt.common.languages import Pair, language_fields
from secmt.config.protocol import Template


class Prompt(Struct, frozen=True):
    """The same prompt in both forms, since only the tokenizer knows whether there is a chat template."""

    text: str
    messages: list[dict[str, str]]


def render(
    template: Template,
    pair: Pair,
    text: str,
    examples: Sequence[tuple[str, str]] = (),
    terms: Sequence[tuple[str, str]] = (),
    hints: str = "",
) -> Prompt:
    names = language_fields(pair)
    instruction = template.instruction.format(**names)
    term_lines = "".join(template.term.format(source=source, target=target) for source, target in terms)
    opening = hints + (template.terms.format(terms=term_lines) if terms else "") + instruction

    blocks, messages = [], []
    for source, target in examples:
        block = template.segment.format(text=source, **names)
        blocks.append(block + target + template.separator)
        messages.append({"role": "user", "content": instruction + block})
        messages.append({"role": "assistant", "content": target})
    last = template.segment.format(text=text, **names)
    messages.append({"role": "user", "content": opening + last})
    return Prompt(opening + "".join(blocks) + last, messages)
