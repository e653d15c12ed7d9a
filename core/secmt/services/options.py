"""A plan from the options that a user gave, with defaults that suit them."""

from typing import Any

from msgspec import structs

from secmt.config.modes import modes
from secmt.config.plan import Plan
from secmt.config.protocol import toml_value
from secmt.events import Emit


def make_plan(base: Plan, emit: Emit, **options: Any) -> Plan:
    """An option that is None or empty was not given."""
    given: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in options.items()
        if value not in (None, [], (), {})
    }
    for name in ("models", "modes", "pairs", "protocols", "metrics"):
        if isinstance(given.get(name), str):
            given[name] = (given[name],)
    if "overrides" in given:
        given["overrides"] = {key: toml_value(value) for key, value in given["overrides"].items()}
    if "adapter" in given:
        from secmt.models.adapters import fetch_adapter

        base = fetch_adapter(given["adapter"], emit).plan()
        inherited = {} if "protocols" in given else base.overrides
        given["overrides"] = inherited | given.get("overrides", {})
    if "endpoint" in given:
        base = structs.replace(base, modes=tuple(name for name in base.modes if not modes()[name].adapter))
    return Plan(**structs.asdict(base) | given)
