"""report.html: one file that needs no network."""

from base64 import b64encode
from hashlib import sha256

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from secmt.report.content import TRANSLATIONS, Content
from secmt.report.document import Cell, slug
from secmt.scoring.wording import direction_name

SHAREABLE_FILE = "report-to-share.html"


def to_html(content: Content) -> str:
    loader = PackageLoader("secmt.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(
        slug=slug, base64=_base64, cell=lambda cell: Cell(cell) if isinstance(cell, str) else cell
    )
    environment.filters["direction"] = direction_name
    scripts = ["print.js", "text.js", "page.js"] if content.side_by_side else ["print.js"]
    style, *parts = (loader.get_source(environment, name)[0] for name in ("page.css", *scripts))
    script = "".join(parts)
    return environment.get_template("page.html").render(
        content=content,
        translations=TRANSLATIONS,
        shareable_file=SHAREABLE_FILE,
        style=Markup(style),
        script=Markup(script),
        script_hash=_base64(sha256(script.encode()).digest()),
        # With no `<` in it, no text can end its element.
        data=Markup(msgspec.json.encode(content.side_by_side).decode().replace("<", r"\u003c")),
    )


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
