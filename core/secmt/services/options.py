"""A plan from the options that a user gave, with defaults that suit them."""

from os.path import abspath
from typing import Any

from msgspec import structs

from secmt.common.languages import Pair
from secmt.config.modes import modes
from secmt.config.plan import Plan
from secmt.config.protocol import toml_value
from secmt.config.requests import SystemChoice
from secmt.errors import InputError
from secmt.events import Emit, Log
from secmt.records.runs import Run

_AS_IF_NOT_GIVEN = [("quantization", "auto"), ("dtype", "auto"), ("trust_remote_code", False), ("style", "")]


def make_plan(base: Plan, emit: Emit, **options: Any) -> Plan:
    """An option that is None or empty was not given."""
    given: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in options.items()
        if value not in (None, [], (), {}) and (name, value) not in _AS_IF_NOT_GIVEN
    }
    for name in ("models", "modes", "pairs", "protocols", "metrics"):
        if isinstance(given.get(name), str):
            given[name] = (given[name],)
    if isinstance(given.get("seed"), tuple):
        given["seed"], given["more_seeds"] = given["seed"][0], given["seed"][1:]
    if "overrides" in given:
        given["overrides"] = {key: toml_value(value) for key, value in given["overrides"].items()}
    if "outputs" in given:
        given["outputs"] = {name: abspath(file) for name, file in given["outputs"].items()}  # noqa: PTH100
        if "name" in given and given.keys() <= {"name", "outputs", "metrics", "rank_by"}:
            base = _plan_of(Run.named(given["name"])) or base  # They join that run as it is.
            given["outputs"] = base.outputs | given["outputs"]
    if "adapter" in given:
        from secmt.models.adapters import fetch_adapter

        base = fetch_adapter(given["adapter"], emit).plan()
        inherited = {} if "protocols" in given else base.overrides
        given["overrides"] = inherited | given.get("overrides", {})
    if "endpoint" in given:
        base = structs.replace(base, modes=tuple(name for name in base.modes if not modes()[name].adapter))
    plan = Plan(**structs.asdict(base) | given)
    needs_model = any(modes()[name].model for name in plan.modes)
    return _with_default_model(plan, emit) if needs_model and not plan.models else plan


def _with_default_model(plan: Plan, emit: Emit) -> Plan:
    from secmt.models.default import default_model

    if plan.endpoint:
        raise InputError("Say which model the server should use.", "Give the name that it serves as --model.")
    choice = default_model()
    emit(Log(choice.reason))
    return structs.replace(plan, models=(choice.name,))


def _plan_of(run: Run) -> Plan | None:
    return run.manifest().plan_to_repeat() if run.manifest_path.exists() else None


def directions_of(choice: SystemChoice) -> list[Pair]:
    """Those of its run, or else of its corpus."""
    if choice.run:
        return [Pair.parse(pair) for pair in Run.open(choice.run).manifest().pairs]
    if not choice.corpus:
        raise InputError("Say what to serve.", "Give --run RUN, or --model M with --corpus or --pair.")
    from secmt.corpus.catalog import load_corpus

    return Plan().directions(load_corpus(choice.corpus).languages)
