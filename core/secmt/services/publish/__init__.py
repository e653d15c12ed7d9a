"""Publishing adapters and datasets to the Hugging Face Hub."""

from secmt.config.requests import Publish
from secmt.events import Emit, Log, Published, ignore


def publish(request: Publish, emit: Emit = ignore) -> Published:
    """A dry run does everything but talk to the repository, so it needs no token."""
    from secmt.services.publish import adapter, dataset, upload

    upload.check_repo_name(request.repo)
    api = None if request.dry_run else upload.sign_in(request.token)
    files = (adapter if request.kind == "adapter" else dataset).files(request, emit)
    sizes = {name: len(content) for name, content in files.items()}
    if api is None:
        return Published(request.repo, not request.public, sizes, None)
    emit(Log(f"Sending {len(files)} files, {sum(sizes.values()) / 1e6:,.1f} MB, to {request.repo}"))
    return Published(request.repo, not request.public, sizes, upload.send(api, request, files, emit))
