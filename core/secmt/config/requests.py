"""What an interface can ask of the worker process, besides running a `Plan`."""

from typing import Literal

from msgspec import Struct

from secmt.common.rank import Rank
from secmt.config.plan import Dtype, Plan, Quantization


class SystemChoice(Struct, frozen=True, kw_only=True):
    """A system of a run (its winner, among those that `model`, `mode` and `protocol` leave), or a new one."""

    run: str | None = None
    model: str | None = None
    mode: str | None = None
    protocol: str | None = None
    adapter: str | None = None
    corpus: str | None = None
    glossary: str | None = None
    shots: int | None = None
    endpoint: str | None = None
    quantization: Quantization = "auto"
    dtype: Dtype = "auto"
    trust_remote_code: bool = False
    style: str = ""


class TranslateTexts(Struct, frozen=True, tag=True):
    system: SystemChoice
    pair: str
    texts: list[str]
    is_html: bool = False


class PrepareToTranslate(Struct, frozen=True, tag=True):
    """Load all that the first translation in each direction would wait for."""

    system: SystemChoice
    pairs: list[str]


class TranslateFiles(Struct, frozen=True, tag=True):
    system: SystemChoice
    pairs: list[str]
    paths: list[str]
    out: str | None = None
    force: bool = False
    text: bytes | None = None
    """Standard input, in place of `paths`. Nothing of it is kept in the store."""


class Publish(Struct, frozen=True, kw_only=True, tag=True):
    kind: Literal["adapter", "dataset"]
    name: str
    """A run for an adapter, a corpus for a dataset."""
    repo: str
    public: bool = False
    dry_run: bool = False
    model: str | None = None
    mode: str | None = None
    protocol: str | None = None
    token: str | None = None
    """None means the token that huggingface_hub finds."""


class Share(Struct, frozen=True, tag=True):
    """One process's part in a run on several GPUs."""

    plan: Plan
    models: list[str]
    rank: Rank


Request = Plan | PrepareToTranslate | TranslateTexts | TranslateFiles | Publish | Share
