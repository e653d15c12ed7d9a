"""Sending a publication: one commit, to a repository that is as private as the user asked."""

import hashlib
from collections.abc import Set

from huggingface_hub import CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import disable_progress_bars, validate_repo_id

from secmt.common.files import digest
from secmt.config.requests import Publish
from secmt.errors import InputError, SecmtError
from secmt.events import Emit
from secmt.models.hub import TOKENS_PAGE, account, talking_to_hub
from secmt.services.publish.licences import LLAMA_2_FILES, PUBLISHERS_FOLDER
from secmt.services.publish.progress import UploadProgress


def check_repo_name(repo: str) -> None:
    hint = "Write OWNER/NAME, as in acme/security-en-ru, with letters, digits, dots, dashes and underscores."
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise InputError(f"{repo!r} is not a repository's name.", hint) from error
    if "/" not in repo or not repo.isascii():
        raise InputError(f"{repo!r} is not a repository's full name.", hint)


def sign_in(token: str | None) -> HfApi:
    hint = f"Set HF_TOKEN to a token with write access, from {TOKENS_PAGE}, or run `hf auth login`."
    if not (token := (token or "").strip() or get_token()):
        raise InputError("Publishing needs a Hugging Face token, and there is none.", hint)
    if account(token).read_only:
        raise SecmtError("The Hugging Face token is read-only.", hint)
    return HfApi(token=token)


def send(api: HfApi, request: Publish, files: dict[str, bytes], emit: Emit) -> str:
    """Returns the repository's address. Files that it holds already are not sent again."""
    repo, kind = request.repo, "model" if request.kind == "adapter" else "dataset"
    url = f"{api.endpoint}/{'datasets/' if kind == 'dataset' else ''}{repo}"
    contents = digest({name: hashlib.sha256(content).hexdigest() for name, content in files.items()})
    title = f"Publish {request.kind} {contents[:12]} with secmt"
    progress = UploadProgress(f"Sending to {repo}", sum(map(len, files.values())), emit)
    with talking_to_hub(repo), disable_progress_bars():
        try:
            info = api.model_info(repo) if kind == "model" else api.dataset_info(repo)
            private, present = info.private, {file.rfilename for file in info.siblings or ()}
        except RepositoryNotFoundError:
            private, present = not request.public, set()
            # Not `exist_ok`: the Hub would leave the visibility of an existing repository as it is.
            api.create_repo(repo, repo_type=kind, private=private)
        if not private and not request.public:
            raise InputError(
                f"{repo} exists and is public, so nothing was sent.",
                "Choose another name, or add --public to publish for everyone to see.",
            )
        if opening := private and request.public:
            history = {commit.title for commit in api.list_repo_commits(repo, repo_type=kind)}
            if history - {"initial commit", title}:
                raise InputError(
                    f"{repo} is private, and making it public would also show its earlier commits.",
                    f"Choose another name, or make it public yourself at {url}/settings.",
                )
        additions = progress.additions(files)
        deletions = [CommitOperationDelete(name) for name in sorted(_licences(present) - files.keys())]
        api.create_commit(repo, [*additions, *deletions], commit_message=title, repo_type=kind)
        if opening:
            api.update_repo_settings(repo, private=False, repo_type=kind)
    progress.finish()
    return url


def _licences(names: Set[str]) -> Set[str]:
    """Those that an earlier publication left, which must not stay beside work that they do not cover."""
    publishers = {name for name in names if name.startswith(PUBLISHERS_FOLDER)}
    return publishers | (LLAMA_2_FILES if names >= LLAMA_2_FILES else set())
