"""Models known by a short name."""

import tomllib
from functools import cache

import msgspec
from msgspec import structs

from secmt.config.protocol import BUILT_IN, Protocol, Table, Template, load_protocol
from secmt_data import DATA


class Preset(Table, frozen=True):
    repo: str
    summary: str
    parameters: float
    licence: str
    gated: bool = False
    template: str | None = None
    """The file in `templates/` with the wording that the model's makers ask for."""
    chat_template: str | None = None
    """In place of the model's own, where that takes no free text."""


@cache
def presets() -> dict[str, Preset]:
    return msgspec.convert(tomllib.loads((DATA / "presets.toml").read_text("utf-8")), dict[str, Preset])


def repo_name(model: str) -> str:
    """A preset's Hub id; any other name as it is."""
    return presets()[model].repo if model in presets() else model


def preset_name(model: str) -> str | None:
    """The preset that a name or Hub id stands for."""
    return next((name for name, preset in presets().items() if model in (name, preset.repo)), None)


def with_makers_template(protocol: Protocol, preset: str | None) -> Protocol:
    name = presets()[preset].template if preset else None
    if not name or not protocol.prompt.use_makers_template:
        return protocol
    if protocol.prompt.template != load_protocol(BUILT_IN[0]).prompt.template:  # The user's own wording wins.
        return protocol
    table = tomllib.loads((DATA / "templates" / f"{name}.toml").read_text("utf-8"))
    prompt = structs.replace(protocol.prompt, template=msgspec.convert(table, Template))
    return structs.replace(protocol, prompt=prompt)
