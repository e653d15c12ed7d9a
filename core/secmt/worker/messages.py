"""What passes between a worker and its parent, a JSON line each. A request's events carry its id."""

from msgspec import Struct

from secmt.config.requests import Request
from secmt.events import Event


class Call(Struct, array_like=True):
    id: int
    request: Request | None
    """None cancels the request with this id."""


class Reply(Struct, array_like=True):
    id: int
    event: Event
