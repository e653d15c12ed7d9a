"""The routes, with LibreTranslate's fields and errors."""

import asyncio
from collections.abc import Sequence
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from secmt.common.languages import Pair
from secmt.events import Failed, TextsTranslated
from secmt.pipeline.checks.identify import likeliest_language
from secmt.units import Draft
from secmt_app.server.languages import find_direction, list_languages, listed_code
from secmt_app.server.requests import Question, read_question, refuse_other_sites
from secmt_app.server.supervisor import Supervisor

MOST_WAITING = 64
"""Requests that are being translated. More would only make each of them slower."""
_RETRY = {"Retry-After": "1"}


def make_app(supervisor: Supervisor, pairs: Sequence[Pair], key: str | None) -> Starlette:
    api = _Api(supervisor, pairs, key)
    return Starlette(
        routes=[
            Route("/health", api.health),
            Route("/languages", api.languages, methods=["GET", "POST"]),
            Route("/detect", api.detect, methods=["POST"]),
            Route("/translate", api.translate, methods=["POST"]),
        ],
        exception_handlers={
            HTTPException: _refusal,
            ClientDisconnect: lambda request, error: Response(None, 499),
        },
    )


class _Api:
    def __init__(self, supervisor: Supervisor, pairs: Sequence[Pair], key: str | None) -> None:
        self._supervisor, self._pairs, self._key = supervisor, pairs, key
        self._waiting = 0

    async def health(self, request: Request) -> Response:
        self._require_a_worker()
        return JSONResponse({"status": "ok"})

    async def languages(self, request: Request) -> Response:
        """It takes no key, since Weblate sends none here."""
        refuse_other_sites(request, self._key)
        return JSONResponse(list_languages(self._pairs))

    async def detect(self, request: Request) -> Response:
        question = await read_question(request, self._key)
        return JSONResponse([_detected(question, [code for pair in self._pairs for code in pair])])

    async def translate(self, request: Request) -> Response:
        question = await read_question(request, self._key)
        source, extras = question.source, dict[str, Any]()
        if source == "auto":
            sources = [
                pair.source for pair in self._pairs if find_direction(pair.source, question.target, [pair])
            ]
            extras["detectedLanguage"] = detected = _detected(question, sources or [self._pairs[0].source])
            source = detected["language"]
        if not (pair := find_direction(source, question.target, self._pairs)):
            served = ", ".join(map(str, self._pairs))
            raise HTTPException(
                400, f"{source[:20]} to {question.target[:20]} is not supported: choose among {served}"
            )
        if question.alternatives:
            extras["alternatives"] = []

        drafts = await self._drafts(request, pair, question)
        answers = [
            # A broken placeholder must not reach a tool that shows no review reasons: the source stands in.
            {
                "translatedText": draft.text if draft.is_usable else text,
                "draft": draft.text,
                "review": draft.review,
                "fromMemory": draft.from_memory,
                **extras,
            }
            for text, draft in zip(question.texts, drafts, strict=True)
        ]
        if isinstance(question.q, str):
            return JSONResponse(answers[0])
        fields = ("translatedText", "draft", "review", "fromMemory", *extras)
        return JSONResponse({field: [answer[field] for answer in answers] for field in fields})

    async def _drafts(self, request: Request, pair: Pair, question: Question) -> list[Draft]:
        self._require_a_worker()
        if self._waiting >= MOST_WAITING:
            raise HTTPException(429, f"Slow down: {MOST_WAITING} requests are waiting already", _RETRY)
        self._waiting += 1
        work = asyncio.create_task(
            self._supervisor.translate(pair, question.texts, question.format == "html")
        )
        leaving = asyncio.ensure_future(request.receive())  # With the body read, the next message is the end.
        try:
            done, _ = await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._waiting -= 1
            work.cancel()
            leaving.cancel()
        if work not in done:
            raise ClientDisconnect
        if isinstance(outcome := work.result(), Failed):
            self._require_a_worker()
            raise HTTPException(
                400 if outcome.bad_input else 500, f"Cannot translate text: {outcome.message}"
            )
        assert isinstance(outcome, TextsTranslated)
        return outcome.drafts

    def _require_a_worker(self) -> None:
        if not self._supervisor.is_ready:
            raise HTTPException(503, "The model is being loaded again", _RETRY)


def _detected(question: Question, among: Sequence[str]) -> dict[str, Any]:
    code, probability = likeliest_language(" ".join(question.texts), list(dict.fromkeys(among)))
    return {"language": listed_code(code), "confidence": round(100 * probability, 1)}


def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)
