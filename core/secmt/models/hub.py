"""Talking to the Hub in bounded time, with its failures worded for a user."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import HfApi, constants
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import disable_progress_bars, httpx
from msgspec import Struct

from secmt.errors import InputError, SecmtError
from secmt.models.timeouts import bound_every_request

TOKENS_PAGE = "https://huggingface.co/settings/tokens"


class Account(Struct, frozen=True):
    name: str
    read_only: bool


def account(token: str) -> Account:
    # The HTTP library would quote such a token in its error.
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError("The token holds characters that no token has.", f"Copy it again from {TOKENS_PAGE}")
    with talking_to_hub():
        answer = HfApi().whoami(token)
    return Account(answer["name"], answer.get("auth", {}).get("accessToken", {}).get("role") == "read")


@contextmanager
def talking_to_hub() -> Iterator[None]:
    bound_every_request()
    hub, retry = constants.ENDPOINT, "Check the network and HF_ENDPOINT, then run the same command again."
    try:
        with disable_progress_bars():
            yield
    except OfflineModeIsEnabled as error:
        raise SecmtError("The Hub cannot be reached in offline mode.", "Unset HF_HUB_OFFLINE.") from error
    except HfHubHTTPError as error:
        raise _refusal(error) from error
    except httpx.TimeoutException as error:
        raise SecmtError(f"The Hub at {hub} did not answer in time.", retry) from error
    except httpx.HTTPError as error:
        raise SecmtError(f"The Hub at {hub} cannot be reached: {error}.", retry) from error
    except RuntimeError as error:  # how huggingface_hub reports the failure of a large file
        raise SecmtError(f"The upload to {hub} failed: {error.__cause__ or error}.", retry) from error
    except json.JSONDecodeError as error:
        raise SecmtError(f"The server at {hub} does not answer as a Hub does.", retry) from error


def _refusal(error: HfHubHTTPError) -> SecmtError:
    status = error.response.status_code
    said = (error.server_message or error.response.reason_phrase).rstrip(".")
    if status == 401:
        return SecmtError(
            "The Hub does not accept the token.", f"Set HF_TOKEN to a new one from {TOKENS_PAGE}."
        )
    if status == 403:
        return SecmtError(
            f"The Hub refused: {said}.",
            f"Check the owner's name, and that the token may write there: {TOKENS_PAGE}",
        )
    hint = "Run the same command again later." if status == 429 or status >= 500 else ""
    return SecmtError(f"The Hub answered {status}: {said}.", hint)
