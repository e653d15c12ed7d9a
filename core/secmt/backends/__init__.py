"""Where a model runs: in this process, or behind an endpoint."""

from secmt.backends.base import Backend
from secmt.common.rank import ALONE, Rank
from secmt.config.plan import Plan
from secmt.events import Emit, ignore
from secmt.models.locate import fetch_settings, locate
from secmt.records.adapters import Adapter
from secmt.settings import Settings


def open_backend(
    model: str,
    plan: Plan,
    settings: Settings,
    emit: Emit,
    *,
    rank: Rank = ALONE,
    adapter: Adapter | None = None,
    revision: str | None = None,
) -> Backend:
    """Check the model without loading it. Each kind imports a heavy library, so only one is imported."""
    if plan.endpoint:
        from secmt.backends.endpoint.backend import EndpointBackend

        chat = any(protocol.prompt.use_chat_template for protocol in plan.labelled_protocols().values())
        return EndpointBackend(plan.endpoint, model, chat, settings)

    located = locate(model, revision or (adapter.revision_of(model) if adapter else None))
    from secmt.backends.local.backend import LocalBackend

    kind = LocalBackend
    if rank.sharded:
        from secmt.backends.local.sharded import ShardedBackend

        kind = ShardedBackend
    backend = kind(located, plan, settings, rank, emit)
    if adapter:
        adapter.check_base(backend.record)
    if located.folder is None:
        from secmt.backends.local.preflight import check_chat_template, check_model

        folder = fetch_settings(located, emit)
        check_model(folder, backend.record, plan, max(settings.world_size, len(run_devices(settings))))
        check_chat_template(folder, backend.record, plan)
    return backend


def run_devices(settings: Settings) -> list[int]:
    """The GPUs of this machine that a run may use, or a number for each process that it has on a CPU."""
    from secmt.backends.local.device import matching_gpus

    gpus = matching_gpus()
    return gpus[: settings.processes] if gpus else list(range(settings.processes or 1))


def needs_sharding(model: str, plan: Plan, settings: Settings, rank: Rank) -> bool:
    if settings.shard or settings.accelerate_fsdp:
        return True
    from secmt.backends.local.backend import LocalBackend
    from secmt.backends.local.device import on_gpu

    if not on_gpu():  # Processes on a CPU share one memory.
        return False
    from secmt.backends.local.preflight import fits_one_card

    located = locate(model)
    record = LocalBackend(located, plan, settings, rank, ignore).record
    return not fits_one_card(fetch_settings(located, ignore), record, plan)
