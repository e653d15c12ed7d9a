"""What model cards and dataset cards share."""

import re
from collections.abc import Sequence
from pathlib import PureWindowsPath

from huggingface_hub import CardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from secmt.common.languages import language_name
from secmt.config.presets import presets


def render_card(template: str, metadata: CardData, languages: Sequence[str], **fields: object) -> bytes:
    # The Hub takes only bare codes as `language`.
    metadata["language"] = list(dict.fromkeys(code.partition("_")[0] for code in languages))
    metadata["language_bcp47"] = sorted({code.replace("_", "-") for code in languages if "_" in code}) or None
    return f"---\n{metadata.to_yaml()}\n---\n\n{fill(template, **fields)}".encode()


def fill(template: str, **fields: object) -> str:
    templates = Environment(
        loader=PackageLoader("secmt.services.publish", "cards"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": _as_text, "fenced": _fenced, "python": repr, "language": language_name}
    templates.filters["tags_by_name"] = _tags_by_name
    return templates.get_template(template).render(fields, presets=presets())


def without_folder(name: str) -> str:
    """The last part of a local path of any system; any other text as it is."""
    return PureWindowsPath(name).name if re.match(r"(~|\.{0,2}|[A-Za-z]:|file:)[/\\]", name) else name


def _tags_by_name(pairs: Sequence[str]) -> dict[str, str]:
    return {language_name(code): code.replace("_", "-") for pair in pairs for code in pair.split("-")}


def _as_text(value: object) -> str:
    """Keep a user's words from acting as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|#&~$])", r"\\\1", " ".join(str(value).split()))


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
