"""Every environment variable that secmt reads. No other module looks at the environment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from secmt.errors import InputError

Positive = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(ge=1)]


class Settings(Struct, frozen=True, kw_only=True):
    artifacts: str = field(name="SECMT_ARTIFACTS", default="artifacts")
    cache_home: str | None = field(name="XDG_CACHE_HOME", default=None)
    upstream: str | None = field(name="SECMT_UPSTREAM", default=None)
    """A mirror of the files that the built-in corpora are made from."""
    visible_gpus: str | None = field(name="CUDA_VISIBLE_DEVICES", default=None)
    gpu_memory_gib: Positive | None = field(name="SECMT_GPU_MEMORY_GIB", default=None)
    processes: Count | None = field(name="SECMT_PROCESSES", default=None)
    rank: int = field(name="RANK", default=0)
    world_size: Count = field(name="WORLD_SIZE", default=1)
    local_rank: int = field(name="LOCAL_RANK", default=0)
    master_address: str | None = field(name="MASTER_ADDR", default=None)
    """These four are set by `torchrun` and `accelerate launch`."""
    shard: bool = field(name="SECMT_SHARD", default=False)
    accelerate_fsdp: bool = field(name="ACCELERATE_USE_FSDP", default=False)
    serve_key: str | None = field(name="SECMT_SERVE_KEY", default=None)
    api_key: str | None = field(name="SECMT_API_KEY", default=None)
    endpoint_concurrency: Count = field(name="SECMT_ENDPOINT_CONCURRENCY", default=32)
    endpoint_timeout: Positive = field(name="SECMT_ENDPOINT_TIMEOUT", default=120)
    container: str = field(name="SECMT_CONTAINER", default="")
    debug: str = field(name="SECMT_DEBUG", default="")

    @property
    def artifacts_folder(self) -> Path:
        return Path(self.artifacts).absolute()


def child_environment(changes: Mapping[str, str]) -> dict[str, str]:
    return {**os.environ, **changes}


def read_settings() -> Settings:
    # An empty variable is an unset one, as compose passes them. To CUDA, though, empty means no GPU.
    variables = {
        name: value
        for name in Settings.__struct_encode_fields__
        if (value := os.environ.get(name)) or (value == "" and name == "CUDA_VISIBLE_DEVICES")
    }
    try:
        return msgspec.convert(variables, Settings, strict=False)
    except msgspec.ValidationError as error:
        message = f"An environment variable is wrong: {str(error).replace('$.', '')}."
        raise InputError(message, "Correct it, or unset it.") from error
