"""What the user asked a run to do. The command line, the TUI and the Python API all build a `Plan`."""

import re
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from secmt.common.directions import in_corpus_codes, usual_directions
from secmt.common.files import digest
from secmt.common.languages import Pair
from secmt.common.paths import checked_name
from secmt.config.modes import Mode, modes
from secmt.config.presets import presets
from secmt.config.protocol import Protocol, load_protocol
from secmt.errors import InputError

Quantization = Literal["auto", "nf4", "int8", "none"]
Dtype = Literal["auto", "float32", "bfloat16", "float16"]

NO_MODEL = "none"
"""The model of a mode that uses none."""

OUTPUTS = "outputs"
"""The mode of a system whose outputs were made elsewhere. Its name stands in place of a model."""

DEFAULT_MODES = tuple(name for name, mode in modes().items() if mode.examples != "random")
"""Random examples are there to reproduce the thesis. They cost as much as similar ones, and help less."""


class SystemId(Struct, frozen=True, order=True):
    """One way of translating, and the unit of work: a job runs one system in every direction."""

    protocol: str
    model: str
    mode: str

    def __str__(self) -> str:
        return " ".join(part for part in (self.protocol, self.model, self.mode) if part != NO_MODEL)


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=True):
    corpus: str = "security"
    models: tuple[str, ...] = ()
    modes: tuple[str, ...] = DEFAULT_MODES
    pairs: tuple[str, ...] = ()
    """Empty means the corpus's usual directions."""
    protocols: tuple[str, ...] = ("corrected",)
    overrides: dict[str, str] = {}
    """Protocol settings by dotted key, such as `training.learning_rate`."""
    limit: int | None = None
    steps: int | None = None
    shots: int | None = None
    seed: int = 0
    glossary: str | None = None
    adapter: str | None = None
    endpoint: str | None = None
    quantization: Quantization = "auto"
    trust_remote_code: bool = False
    metrics: tuple[str, ...] = ()
    name: str | None = None
    dtype: Dtype = "auto"
    more_seeds: tuple[int, ...] = ()
    outputs: dict[str, str] = {}
    """The file of each outside system, by its name."""
    rank_by: str | None = None
    style: str = ""

    def __post_init__(self) -> None:
        for mode in self.modes:
            if mode not in modes():
                raise InputError(f"There is no mode {mode!r}.", f"Choose from {', '.join(modes())}.")
        for option in ("limit", "steps", "shots"):
            if (value := getattr(self, option)) is not None and value < 1:
                raise InputError(f"--{option} is {value}.", "Give a number of 1 or more.")
        if min(self.seeds) < 0 or len(set(self.seeds)) < len(self.seeds):
            raise InputError("A seed is negative or given twice.", "Give different numbers of 0 or more.")
        for name in self.outputs:
            if checked_name(name) in (NO_MODEL, *self.labelled_models()):
                raise InputError(f"{name} is a model's name already.", "Give those outputs another.")
        if self.name is not None:
            checked_name(self.name)
        if self.endpoint is not None:
            checked_endpoint(self.endpoint)
        if self.adapter and not any(modes()[mode].adapter for mode in self.modes):
            raise InputError("None of these modes uses an adapter.", "Add --mode qlora, or drop --adapter.")
        if self.endpoint and any(modes()[mode].adapter for mode in self.modes):
            hint = "Have the server load the adapter, and give its served name as --model."
            raise InputError("An endpoint cannot train or load an adapter.", hint)

    @property
    def run_name(self) -> str:
        """The same plan gets the same name, so that repeating a command resumes its run."""
        if self.name:
            return self.name
        parts = [Path(self.corpus).stem, *(Path(model).name for model in self.models)]
        readable = re.sub(r"[^\w.]+", "-", "-".join(parts)).strip("-.")[:60]
        return f"{readable or 'run'}-{self._digest()[:6]}"

    def _digest(self) -> str:
        """An option that comes after `name` counts only where it is given, so that it renames no run."""
        options = msgspec.to_builtins(structs.replace(self, metrics=(), rank_by=None), order="deterministic")
        for field in structs.fields(self)[self.__struct_fields__.index("name") + 1 :]:
            if options[field.name] in (field.default, [], {}):
                del options[field.name]
        return digest(msgspec.Raw(msgspec.json.encode(options)))

    @property
    def seeds(self) -> tuple[int, ...]:
        return self.seed, *self.more_seeds

    def seeds_of(self, system: SystemId) -> tuple[int | None, ...]:
        """A job for each. None stands for the only seed, or for one that would change nothing."""
        mode = self.mode(system.mode)
        is_random = mode.examples == "random" or (mode.adapter and not self.adapter)
        return self.seeds if is_random and self.more_seeds else (None,)

    def labelled_models(self) -> dict[str, str]:
        return label_models(self.models)

    def labelled_protocols(self) -> dict[str, Protocol]:
        names = _labelled({name: Path(name).stem for name in self.protocols})
        return {label: load_protocol(name, self.overrides) for label, name in names.items()}

    def mode(self, name: str) -> Mode:
        if name == OUTPUTS:
            return Mode("Outputs that were made elsewhere.", model=False)
        mode = modes()[name]
        if self.shots and mode.model and mode.examples == "similar":
            return structs.replace(mode, shots=self.shots, training_shots=None)
        return mode

    def systems(self) -> list[SystemId]:
        """In the order of work: model by model, and training last."""
        chosen = sorted(dict.fromkeys(self.modes), key=lambda mode: modes()[mode].adapter)
        protocols = list(self.labelled_protocols())
        outside = [SystemId(protocols[0], name, OUTPUTS) for name in self.outputs]
        return outside + [
            SystemId(protocol, model, mode)
            for model in (NO_MODEL, *self.labelled_models())
            for mode in chosen
            if modes()[mode].model == (model != NO_MODEL)
            for protocol in protocols
        ]

    def directions(self, languages: tuple[str, ...]) -> list[Pair]:
        asked = (in_corpus_codes(Pair.parse(pair), languages) for pair in self.pairs)
        return list(dict.fromkeys(asked)) or usual_directions(languages)


def label_models(models: tuple[str, ...]) -> dict[str, str]:
    """Each model under the label that results carry; a folder's label leaves its path out."""
    return _labelled({model: _model_label(model) for model in models}, taken=NO_MODEL)


def _model_label(model: str) -> str:
    return Path(model).resolve().name if model not in presets() and Path(model).is_dir() else model


def _labelled(labels: dict[str, str], taken: str = "") -> dict[str, str]:
    """Turn name -> label into label -> name, numbering the labels that clash."""
    names: dict[str, str] = {}
    for name, label in labels.items():
        names[f"{label}-{len(names) + 1}" if label in names or label == taken else label] = name
    return names


def checked_endpoint(url: str) -> str:
    """The address is stored with the results, so it must hold no secret."""
    if not re.fullmatch(r"https?://[^\s@?#/]+[^\s?#@]*", url):
        hint = "Give it as http://HOST:PORT/v1, with no password or query; a key goes in SECMT_API_KEY."
        raise InputError("That is not an endpoint's address.", hint)
    return url.rstrip("/")
