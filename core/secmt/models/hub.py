"""Talking to the Hugging Face Hub in bounded time, with its failures worded for a user."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from huggingface_hub.utils import httpx, tqdm
from msgspec import Struct

from secmt.errors import InputError, SecmtError
from secmt.events import Emit, Progress

TOKENS_PAGE = "https://huggingface.co/settings/tokens"
SECONDS_TO_ANSWER = 15.0
SECONDS_TO_STORE = 60.0
"""A commit is answered only once the Hub has checked and stored its files."""

# Replacing the client closes the old one, which another thread may have begun to use.
_replacing_client = Lock()


class HubUnavailableError(SecmtError):
    """The Hub said nothing of the repository, so a copy in the cache may stand in for it."""


class Account(Struct, frozen=True):
    name: str
    read_only: bool


def account(token: str) -> Account:
    # The HTTP library would quote such a token in its error.
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError("The token holds characters that no token has.", f"Copy it again from {TOKENS_PAGE}")
    with talking_to_hub("your account"):
        answer = hub.HfApi().whoami(token)
    return Account(answer["name"], answer.get("auth", {}).get("accessToken", {}).get("role") == "read")


def download(repo: str, revision: str | None, patterns: Sequence[str], emit: Emit) -> Path:
    """Fetch the matching files into the Hub's cache: top-level ones, unless a pattern names a folder."""

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            is_snapshot = options.get("name") == "huggingface_hub.snapshot_download"
            self.counts_bytes = is_snapshot and "unit" in options
            self.reported_at = 0.0
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            due = time.monotonic() - self.reported_at > 0.2 or self.n == self.total
            if self.counts_bytes and self.total and self.n and due:
                self.reported_at = time.monotonic()
                emit(Progress(f"Downloading {repo}", int(self.n), int(self.total), "bytes"))

    nested = None if any("/" in pattern for pattern in patterns) else "*/*"
    with talking_to_hub(repo):
        folder = hub.snapshot_download(
            repo,
            revision=revision,
            allow_patterns=list(patterns),
            ignore_patterns=nested,
            tqdm_class=Reporter,
        )
    return Path(folder)


@contextmanager
def talking_to_hub(repo: str) -> Iterator[None]:
    """Every call to the Hub is made inside this."""
    _bound_every_request()
    try:
        yield
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise _not_found(repo, error) from error
    except errors.HfHubHTTPError as error:
        raise _refusal(repo, error) from error
    except errors.LocalEntryNotFoundError as error:  # A download wraps even a refusal in this.
        cause = error.__cause__ or error
        raise (
            _refusal(repo, cause) if isinstance(cause, errors.HfHubHTTPError) else _silence(cause)
        ) from error
    except (httpx.HTTPError, ConnectionError, json.JSONDecodeError) as error:
        raise _silence(error) from error
    except RuntimeError as error:  # This is how huggingface_hub reports the failure of a large file.
        raise _silence(error.__cause__ or error) from error


def _not_found(repo: str, error: Exception) -> SecmtError:
    log_in = f"set HF_TOKEN to a token from {TOKENS_PAGE}"
    if not isinstance(error, errors.GatedRepoError):
        hint = f"Check the spelling. If it is private, {log_in}."
        return SecmtError(f"There is no folder, preset or Hub repository {repo!r}.", hint)
    accept = f"Accept its licence at https://huggingface.co/{repo}"
    if hub.get_token() is None:
        return SecmtError(
            f"{repo} is gated, and there is no Hugging Face token.", f"{accept}, then {log_in}."
        )
    if error.response.status_code == 401:
        return _refusal(repo, error)
    hint = f"{accept} with the token's account, and wait for approval."
    return SecmtError(f"The licence of {repo} has not been accepted.", hint)


def _refusal(repo: str, error: errors.HfHubHTTPError) -> SecmtError:
    status = error.response.status_code
    said = (error.server_message or error.response.reason_phrase).rstrip(".")
    hints = {
        401: f"It does not accept the token: set HF_TOKEN to a new one from {TOKENS_PAGE}.",
        403: f"Check the owner's name and the token's permissions: {TOKENS_PAGE}",
    }
    later = "Run the same command again later." if status == 429 or status >= 500 else ""
    return HubUnavailableError(f"The Hub answered {status} for {repo}: {said}.", hints.get(status, later))


def _silence(error: BaseException) -> SecmtError:
    if isinstance(error, errors.OfflineModeIsEnabled):
        return HubUnavailableError("The Hub cannot be reached in offline mode.", "Unset HF_HUB_OFFLINE.")
    if isinstance(error, httpx.TimeoutException):
        what = "did not answer in time"
    elif isinstance(error, json.JSONDecodeError):
        what = "does not answer as a Hub does"
    else:
        what = f"cannot be reached: {error}"
    hint = "Check the network, any proxy and HF_ENDPOINT, then run the same command again."
    return HubUnavailableError(f"The Hub at {hub.constants.ENDPOINT} {what}.", hint)


def _bound_every_request() -> None:
    """huggingface_hub sends most requests with no timeout, and some override the client's own."""
    with _replacing_client:
        usual = hub.get_session().event_hooks["request"]
        if _add_timeout not in usual:
            hooks = {"request": [*usual, _add_timeout]}
            hub.set_client_factory(
                lambda: httpx.Client(event_hooks=hooks, follow_redirects=True, timeout=None)
            )


def _add_timeout(request: httpx.Request) -> None:
    if request.extensions.get("timeout", {}).get("read") is None:
        only_asks = request.method in ("GET", "HEAD") or "/preupload/" in request.url.path
        seconds = SECONDS_TO_ANSWER if only_asks else SECONDS_TO_STORE
        request.extensions["timeout"] = httpx.Timeout(seconds, connect=SECONDS_TO_ANSWER).as_dict()
