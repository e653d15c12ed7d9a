"""Reading a request, and refusing one that may not be served."""

import ipaddress
from contextlib import suppress
from hmac import compare_digest
from typing import Any, Literal
from urllib.parse import parse_qs

import msgspec
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

MOST_BYTES = 256 * 1024
MOST_TEXTS = 100
MOST_CHARACTERS = 20_000


class Question(Struct):
    q: str | list[str]
    source: str = "auto"
    target: str = ""
    format: Literal["text", "html"] = "text"
    alternatives: int = 0

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


def refuse_other_sites(request: Request, key: str | None) -> None:
    """A web page can send to loopback, and can read the answer if its own name is made to lead here."""
    origin, host = request.headers.get("origin"), request.headers.get("host", "")
    if origin is not None and origin.partition("://")[2] != host:
        raise HTTPException(403, "Requests from other sites' pages are refused")
    if not key and not _is_loopback(request.url.hostname or ""):
        raise HTTPException(403, "Without SECMT_SERVE_KEY, this server answers only as localhost")


async def read_question(request: Request, key: str | None) -> Question:
    refuse_other_sites(request, key)
    fields = await _fields(request)
    given = fields.get("api_key") or request.headers.get("authorization", "").removeprefix("Bearer ")
    if key and not compare_digest(str(given).encode(errors="replace"), key.encode(errors="replace")):
        raise HTTPException(403, "Invalid API key")
    try:
        filled = {name: value for name, value in fields.items() if name == "q" or value not in (None, "")}
        question = msgspec.convert(filled, Question, strict=False)
    except msgspec.ValidationError as error:
        raise HTTPException(400, f"Invalid request: {error}") from None
    if len(question.texts) > MOST_TEXTS or sum(map(len, question.texts)) > MOST_CHARACTERS:
        raise HTTPException(
            400, f"Invalid request: the limit is {MOST_TEXTS} texts and {MOST_CHARACTERS} characters"
        )
    return question


async def _fields(request: Request) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BYTES:
            raise HTTPException(413, f"Invalid request: the limit is {MOST_BYTES} bytes")
    content_type = request.headers.get("content-type", "").lower()
    try:
        if "json" in content_type:
            return {**request.query_params, **msgspec.json.decode(body, type=dict[str, Any])}
        if "multipart" in content_type:
            form = await _replayed(request, body).form(max_files=0)
            values: dict[str, list[Any]] = {name: form.getlist(name) for name in form}
        else:  # Starlette's own parser would take a form's unescaped UTF-8 for Latin-1.
            values = parse_qs(body.decode(), keep_blank_values=True, errors="strict")
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise HTTPException(400, "Invalid request: it is neither JSON nor a form in UTF-8") from None
    return {
        **request.query_params,
        **{name: each[0] if len(each) == 1 else each for name, each in values.items()},
    }


def _replayed(request: Request, body: bytes) -> Request:
    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    return Request(request.scope, receive)


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"
