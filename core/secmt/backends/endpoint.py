"""A model behind an OpenAI-compatible server."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openai

from secmt.backends.base import Output, token_budget
from secmt.config.plan import checked_endpoint
from secmt.config.presets import preset_name, repo_name
from secmt.config.protocol import Protocol
from secmt.errors import ModelError, SecmtError
from secmt.prompts.answer import read_answer
from secmt.prompts.prompter import Query
from secmt.records.runs import ModelRecord
from secmt.settings import Settings
from secmt.units import Stop

KEY_VARIABLE = "SECMT_API_KEY"
ENGINE = "OpenAI-compatible endpoint"
BYTES_PER_TOKEN = 2
"""A cautious guess, since the server's tokenizer is unknown."""

PREAMBLE_TOKENS = 32
_EXTRAS = {"repetition_penalty": 1.0, "chat_template_kwargs": {"enable_thinking": False}}
"""Not part of the API. Servers that know them would otherwise take both from the model's repository."""

# The server tokenises, so whatever looks like a control token gets an invisible break inside it.
_CONTROL = re.compile(r"(<(?=[|｜]|/?(?:s|bos|eos|unk|think|\w+_of_\w+)>)|\[(?=/?INST\]))")
_BREAK = "\u2060"
_TOO_LONG = re.compile(r"context (length|size|window)|too long", re.IGNORECASE)


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The stock ones include what OPENAI_ variables hold, which is not for other people's servers."""
        return {"Accept": "application/json", "Content-Type": "application/json", **self.auth_headers}


class EndpointBackend:
    def __init__(self, url: str, model: str, settings: Settings) -> None:
        self._url = checked_endpoint(url)
        self._concurrency = settings.endpoint_concurrency
        self._key = settings.api_key
        self._extras: dict[str, Any] = dict(_EXTRAS)
        self._client = _Client(
            base_url=url, api_key=self._key or "none", timeout=settings.endpoint_timeout, max_retries=4
        )
        name = repo_name(model)
        self.record = ModelRecord(source=name, kind="endpoint", revision=self._url, preset=preset_name(name))

    def load(self) -> None:
        """The server has done that."""

    def close(self) -> None:
        """It holds no memory, and may be used again."""

    def generate(
        self, queries: Sequence[Query], protocol: Protocol, adapter: Path | None
    ) -> Iterator[tuple[int, Output]]:
        # The API has neither, and servers ignore the fields that they do not know.
        for setting, used in {
            "end_prompt_with_eos": protocol.prompt.end_prompt_with_eos,
            "repetition_penalty": protocol.decoding.repetition_penalty != 1,
        }.items():
            if used:
                raise SecmtError(
                    f"An endpoint cannot honour the protocol's `{setting}`.",
                    "Use --protocol corrected, or run the model locally.",
                )
        yield 0, self._ask(queries[0], protocol)  # A wrong name or key then costs one request.
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            asked = {pool.submit(self._ask, queries[at], protocol): at for at in range(1, len(queries))}
            for answered in as_completed(asked):
                yield asked[answered], answered.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, query: Query, protocol: Protocol) -> Output:
        source, target = (len(text.encode()) for text in query.gauge or ("1", "22"))
        expected = len(query.source.encode()) * max(target / source, 1) / BYTES_PER_TOKEN
        budget = token_budget(protocol.decoding, expected)
        if protocol.decoding.new_tokens_per_expected_token:
            budget += PREAMBLE_TOKENS
        options: dict[str, Any] = {"model": self.record.source, "temperature": 0, "max_tokens": budget}
        options["extra_body"] = extras = self._extras
        reply: Any
        with self._errors():
            try:
                if protocol.prompt.use_chat_template:
                    turns: Any = [
                        {**turn, "content": _defuse(turn["content"])} for turn in query.prompt.messages
                    ]
                    reply = self._client.chat.completions.create(messages=turns, **options)
                    raw = reply.choices[0].message.content or ""
                else:
                    reply = self._client.completions.create(prompt=_defuse(query.prompt.text), **options)
                    raw = reply.choices[0].text
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if _TOO_LONG.search(error.message):
                    return Output("", "too-long", 0, 0, ENGINE, lasting=False)
                if not extras:
                    raise
                self._extras = {}
                return self._ask(query, protocol)
        raw = raw if _BREAK in query.source else raw.replace(_BREAK, "")
        stop: Stop = "length" if reply.choices[0].finish_reason == "length" else "eos"
        if read_answer(raw, query.source, protocol.decoding).ended:
            stop = "translation-ended"
        read, written = (reply.usage.prompt_tokens, reply.usage.completion_tokens) if reply.usage else (0, 0)
        return Output(raw, stop, read, written, ENGINE)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        again = "What was finished is stored: run the same command again."
        try:
            yield
        except openai.APITimeoutError as error:
            raise ModelError(
                f"{self._url} did not answer in time.",
                f"Raise SECMT_ENDPOINT_TIMEOUT if it is only slow. {again}",
            ) from error
        except openai.APIConnectionError as error:
            raise ModelError(
                f"Could not connect to {self._url}.", "Check the address, and that the server is up."
            ) from error
        except openai.APIStatusError as error:
            hints = {
                401: f"Put the server's key in {KEY_VARIABLE}.",
                404: "Check --model, and that the address ends in /v1.",
                429: f"Lower SECMT_ENDPOINT_CONCURRENCY. {again}",
            }
            said = error.message.replace(self._key, "***") if self._key else error.message
            raise SecmtError(
                f"{self._url} answered {error.status_code}: {said[:300]}", hints.get(error.status_code, again)
            ) from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise SecmtError(
                f"{self._url} does not answer as OpenAI's API does.", "Check that the address ends in /v1."
            ) from error


def _defuse(text: str) -> str:
    return _CONTROL.sub(rf"\1{_BREAK}", text)
