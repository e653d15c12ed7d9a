"""Reading from the Hugging Face Hub, with a message for each way that it fails."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils import tqdm

from secmt.errors import SecmtError
from secmt.events import Emit, Progress
from secmt.models.timeouts import bound_every_request

TIMEOUT_SECONDS = 10


class HubUnreachableError(SecmtError):
    pass


@contextmanager
def hub_errors(repo: str) -> Iterator[None]:
    page = f"https://huggingface.co/{repo}"
    log_in = "set HF_TOKEN to a token from https://huggingface.co/settings/tokens"
    bound_every_request()
    try:
        yield
    except errors.GatedRepoError as error:
        if hub.get_token() is None:
            hint = f"Accept its licence at {page}, then {log_in}."
            raise SecmtError(f"{repo} is gated, and there is no Hugging Face token.", hint) from error
        if error.response.status_code == 401:
            raise SecmtError(f"The Hub rejected the token for {repo}.", f"Please {log_in}.") from error
        hint = f"Accept it at {page} with the token's account, and wait for approval."
        raise SecmtError(f"The licence of {repo} has not been accepted.", hint) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        hint = f"Check the spelling. If it is private, {log_in}."
        raise SecmtError(f"There is no folder, preset or Hub repository {repo!r}.", hint) from error
    except errors.HfHubHTTPError as error:
        message = f"The Hub answered {error.response.status_code} for {repo}."
        raise HubUnreachableError(message, f"Check that {page} opens from here, or give a folder.") from error
    except Exception as error:
        # The HTTP library differs between huggingface_hub versions, and its errors are no OSErrors.
        if isinstance(error, SecmtError) or (isinstance(error, OSError) and error.errno):
            raise
        message = f"Could not reach the Hugging Face Hub for {repo}: {error or type(error).__name__}."
        raise HubUnreachableError(message, "Check the network and any proxy, or give a folder.") from error


def download(repo: str, revision: str | None, patterns: Sequence[str], emit: Emit) -> Path:
    """Fetch the matching top-level files into the Hub's cache, and return their folder."""

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self.counts_bytes = (
                options.get("name") == "huggingface_hub.snapshot_download" and "unit" in options
            )
            self.reported_at = 0.0
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            due = time.monotonic() - self.reported_at > 0.2 or self.n == self.total
            if self.counts_bytes and self.total and self.n and due:
                self.reported_at = time.monotonic()
                emit(Progress(f"Downloading {repo}", int(self.n), int(self.total), "bytes"))

    with hub_errors(repo):
        folder = hub.snapshot_download(
            repo, revision=revision, allow_patterns=list(patterns), ignore_patterns="*/*", tqdm_class=Reporter
        )
    return Path(folder)
