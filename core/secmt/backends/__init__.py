"""Where a model runs: in this process, or behind an endpoint."""

from secmt.backends.base import Backend
from secmt.common.rank import ALONE, Rank
from secmt.config.plan import Plan
from secmt.events import Emit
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

    backend = LocalBackend(located, plan, settings, rank, emit)
    if adapter:
        adapter.check_base(backend.record)
    if located.folder is None:
        from secmt.backends.local.preflight import check_chat_template, check_model

        folder = fetch_settings(located, emit)
        check_model(folder, backend.record, plan)
        check_chat_template(folder, backend.record, plan)
    return backend
