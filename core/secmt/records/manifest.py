"""`manifest.json`: what a run was asked to do, with what, and what each job cost."""

from pathlib import Path
from typing import Any, Literal, Self

from msgspec import Struct, structs

from secmt.common.paths import store_folder
from secmt.config.modes import Mode
from secmt.config.plan import Plan, SystemId, label_models
from secmt.config.protocol import Protocol
from secmt.errors import InputError

FORMAT = 2


class TrainingRecord(Struct, kw_only=True):
    steps: int
    chosen_step: int
    losses: list[tuple[int, float]]
    """(step, mean training loss since the entry before)."""
    validation_losses: list[tuple[int, float]]
    trainable_parameters: int
    total_parameters: int
    examples: int
    examples_cut: int
    examples_too_long: int
    examples_by_tokens: dict[int, int]
    """How many training examples have each length, before any cut."""
    seconds: float
    peak_memory_bytes: int
    adapter_bytes: int
    tokenizer: str = ""
    """The file that defined the tokens, or `class`. Empty if transformers rebuilt them in its own way."""


class JobRecord(Struct, kw_only=True):
    system: SystemId
    seed: int | None = None
    """Set only where a run repeats a system with several seeds."""
    status: Literal["pending", "done", "failed"] = "pending"
    error: str = ""
    hint: str = ""
    engine: str = ""
    """How the translations were generated."""
    seconds: float | None = 0.0
    """Time to translate, without loading or training, summed over the runs that did it. None if unknown."""
    peak_memory_bytes: int = 0
    prompt_tokens: int = 0
    new_tokens: int = 0
    adapter: str | None = None
    """The adapter's key in the store."""
    training: TrainingRecord | None = None
    hardware: str = ""
    """Where that is not the manifest's."""
    origin: tuple[str, SystemId] | None = None
    """In a comparison of runs: the run that did this job, and its name there."""

    @property
    def adapter_folder(self) -> Path | None:
        """Holds `adapter_config.json` and `adapter_model.safetensors`."""
        return adapter_folder(self.adapter) if self.adapter else None


def adapter_folder(key: str) -> Path:
    return store_folder() / "adapters" / key


class ModelRecord(Struct, frozen=True, kw_only=True):
    source: str
    """A Hub id, a folder's absolute path, or the name that an endpoint serves."""
    kind: Literal["hub", "folder", "endpoint"]
    revision: str
    """A commit, a hash of the folder's files, or the endpoint's address."""
    preset: str | None = None
    model_type: str = ""
    licence: str = ""
    quantization: Literal["nf4", "int8", "none", "unknown"] = "unknown"
    dtype: str = "unknown"
    server_options: dict[str, Any] = {}
    """The request fields that an endpoint was found to accept."""

    def with_its_precision(self, plan: Plan) -> Plan:
        if self.kind == "endpoint":
            return plan
        return structs.replace(plan, quantization=self.quantization, dtype=self.dtype)


class CorpusRecord(Struct, frozen=True):
    name: str
    hash: str
    languages: tuple[str, ...]
    train: int
    test: int
    model_written: bool


class PlanRecord(Struct, frozen=True, kw_only=True):
    """The options that a run was given. Unlike a `Plan`, it opens whether or not they could be run today."""

    corpus: str
    models: tuple[str, ...]
    modes: tuple[str, ...]
    pairs: tuple[str, ...] = ()
    protocols: tuple[str, ...]
    overrides: dict[str, str] = {}
    limit: int | None = None
    steps: int | None = None
    shots: int | None = None
    seed: int = 0
    glossary: str | None = None
    adapter: str | None = None
    endpoint: str | None = None
    quantization: str = "auto"
    trust_remote_code: bool = False
    metrics: tuple[str, ...] = ()
    name: str | None = None
    dtype: str = "auto"
    more_seeds: tuple[int, ...] = ()
    outputs: dict[str, str] = {}
    rank_by: str | None = None
    style: str = ""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(**structs.asdict(plan))

    @property
    def seeds(self) -> tuple[int, ...]:
        return self.seed, *self.more_seeds

    def to_plan(self) -> Plan:
        return Plan(**structs.asdict(self))


class Manifest(Struct, kw_only=True):
    format: int = FORMAT
    name: str
    started: str
    """ISO 8601, UTC."""
    plan: PlanRecord
    corpus: CorpusRecord
    glossary: str | None = None
    adapter: str | None = None
    """Hashes of the glossary and of the adapter that the plan names."""
    outputs: dict[str, str] = {}
    """A hash of each outside system's outputs."""
    glossary_file: str | None = None
    """Its absolute path, where terms that are added later are looked for."""
    pairs: list[str]
    protocols: dict[str, Protocol]
    modes: dict[str, Mode]
    models: dict[str, ModelRecord]
    """By label; a model that could not be reached is absent."""
    jobs: list[JobRecord]
    hardware: str
    versions: dict[str, str]
    notes: list[str] = []
    """What was left out, and whatever else a reader of the scores must know."""
    made_by: Literal["run", "score", "compare"] = "run"

    def plan_to_repeat(self) -> Plan:
        if self.made_by != "run":
            message = f"Run {self.name} was made by `secmt {self.made_by}`."
            raise InputError(message, "Repeat that command to change it.")
        return self.plan.to_plan()

    @property
    def status(self) -> Literal["done", "failed", "unfinished"]:
        statuses = {job.status for job in self.jobs}
        return "unfinished" if "pending" in statuses else "failed" if "failed" in statuses else "done"

    def jobs_matching(
        self, model: str | None, mode: str | None, protocol: str | None
    ) -> dict[SystemId, JobRecord]:
        """None matches any. A folder or file may be named by its path, as for the run, or by its label.

        Of a system's seeds, the first stands for it.
        """
        labels = {name: label for label, name in label_models(self.plan.models).items()}
        return {
            job.system: job
            for job in reversed(self.jobs)
            if (model is None or job.system.model in (model, labels.get(model)))
            and mode in (None, job.system.mode)
            and (protocol is None or job.system.protocol in (protocol, Path(protocol).stem))
        }
