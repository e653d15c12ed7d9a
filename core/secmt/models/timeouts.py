"""Time limits on talking to the Hugging Face Hub."""

from threading import Lock

from huggingface_hub import get_session, set_client_factory
from huggingface_hub.utils import httpx

SECONDS_TO_ANSWER = 15.0
SECONDS_TO_STORE = 60.0
"""A commit is answered only once the Hub has checked and stored its files."""

# Replacing the client closes the old one, which another thread may have begun to use.
_replacing_client = Lock()


def bound_every_request() -> None:
    """huggingface_hub sends most requests with no timeout, and some override the client's own."""
    with _replacing_client:
        if _add_timeout not in (usual := get_session().event_hooks["request"]):
            hooks = {"request": [*usual, _add_timeout]}
            set_client_factory(lambda: httpx.Client(event_hooks=hooks, follow_redirects=True, timeout=None))


def _add_timeout(request: httpx.Request) -> None:
    if request.extensions.get("timeout", {}).get("read") is None:
        only_asks = request.method in ("GET", "HEAD") or "/preupload/" in request.url.path
        seconds = SECONDS_TO_ANSWER if only_asks else SECONDS_TO_STORE
        request.extensions["timeout"] = httpx.Timeout(seconds, connect=SECONDS_TO_ANSWER).as_dict()
