"""Protocols: every choice of method that a study makes, read from a TOML file."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from secmt.common.languages import Pair, language_fields
from secmt.errors import InputError
from secmt_data import DATA

BUILT_IN = ("corrected", "thesis")

Count = Annotated[int, Meta(ge=1)]
CountOrOff = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table that allows no unknown key.

    Files, runs and adapters store protocols, so a new setting needs a default: the behaviour before it.
    """


class Template(Table, frozen=True):
    instruction: str
    terms: str
    term: str
    segment: str
    separator: str

    def __post_init__(self) -> None:
        languages = set(language_fields(Pair("en", "ru")))
        for name, fields in {
            "instruction": languages,
            "terms": {"terms"},
            "term": {"source", "target"},
            "segment": languages | {"text"},
        }.items():
            used = {field for _, field, _, _ in Formatter().parse(getattr(self, name)) if field is not None}
            if not fields - languages <= used <= fields:
                raise ValueError(f"`{name}` takes the fields {', '.join(sorted(fields))}")


class Prompting(Table, frozen=True):
    template: Template
    use_chat_template: bool
    use_makers_template: bool
    end_prompt_with_eos: bool


class Decoding(Table, frozen=True):
    new_tokens: Count
    new_tokens_per_expected_token: Annotated[float, Meta(ge=0, le=100)]
    repetition_penalty: Annotated[float, Meta(gt=0, le=10)]
    stop_when_translation_ends: bool
    drop_prefix: str


class Lora(Table, frozen=True):
    rank: Count
    alpha: Count
    dropout: Share
    adapt_lm_head: bool


class Training(Table, frozen=True):
    lora: Lora
    max_examples: CountOrOff
    epochs: CountOrOff
    steps: CountOrOff
    batch_size: Count
    learning_rate: Annotated[float, Meta(gt=0)]
    warmup_share: Share
    optimizer: Literal["adamw", "paged_adamw_8bit"]
    loss_on: Literal["target", "text"]
    cut_words: CountOrOff
    cut_tokens: CountOrOff
    validation_share: Share
    log_steps: Count
    checkpoint_steps: Count
    keep: Literal["lowest-validation-loss", "lowest-training-loss"]

    def __post_init__(self) -> None:
        if not (self.epochs or self.steps):
            raise ValueError("set `epochs` or `steps`")
        if self.keep == "lowest-validation-loss" and not self.validation_share:
            raise ValueError("choosing by validation loss needs a `validation_share` above 0")


class Evaluation(Table, frozen=True):
    corpus_metrics: bool
    tests: Literal["paired-resampling", "mann-whitney"]


class Examples(Table, frozen=True):
    split: Literal["training", "test"] = "training"
    """Where random examples are drawn from."""


class Hints(Table, frozen=True):
    """The lines that tell a model about a unit. An empty one is left out."""

    style: str = "Style: {text}"
    context: str = "Context: {text}"
    note: str = "Note: {text}"
    max_length: str = "Use at most {text} characters."

    def __post_init__(self) -> None:
        if any(line and "{text}" not in line for line in msgspec.structs.astuple(self)):
            raise ValueError("a hint is empty, or holds {text}")


class Repair(Table, frozen=True):
    enabled: bool = False


class Protocol(Table, frozen=True):
    prompt: Prompting
    decoding: Decoding
    training: Training
    evaluation: Evaluation
    examples: Examples = Examples()
    hints: Hints = Hints()
    repair: Repair = Repair()


def load_protocol(name: str, overrides: Mapping[str, str] | None = None) -> Protocol:
    """Read a built-in protocol or a file. `overrides` maps dotted keys to TOML values."""
    path = DATA / "protocols" / f"{name}.toml" if name in BUILT_IN else Path(name)
    if not path.is_file():
        raise InputError(f"There is no protocol {name!r}.", f"Use {', '.join(BUILT_IN)} or a TOML file.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        table = msgspec.to_builtins(msgspec.convert(table, Protocol))  # with the settings that it leaves out
        for key, value in (overrides or {}).items():
            _override(table, key, value)
        return msgspec.convert(table, Protocol)
    except ValueError as error:
        raise InputError(
            f"Protocol {name}: {error}.", "docs/protocols.md lists every setting and its values."
        ) from error


def differences(changed: Table, base: Table, prefix: str = "") -> dict[str, str]:
    """The overrides that turn `base` into `changed`."""
    found: dict[str, str] = {}
    for name, value in msgspec.structs.asdict(changed).items():
        if isinstance(value, Table):
            found |= differences(value, getattr(base, name), f"{prefix}{name}.")
        elif value != getattr(base, name):
            found[prefix + name] = toml_value(value)
    return found


def toml_value(value: object) -> str:
    """As an override spells it: text needs no quotes."""
    return value if isinstance(value, str) else str(value).lower()


def _override(table: Any, key: str, value: str) -> None:
    for part in key.split("."):
        if not isinstance(table, dict) or part not in table:
            raise ValueError(f"there is no setting `{key}`")
        parent, table = table, table[part]
    try:
        parent[part] = value if isinstance(table, str) else tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        raise ValueError(f"{value!r} is not a value for `{key}`") from None
