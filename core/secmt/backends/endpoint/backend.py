"""Generating on a server: budgets, concurrency, and keeping one segment's trouble to that segment."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from secmt.backends.base import Output, token_budget
from secmt.backends.endpoint.client import BREAK, Client, RejectedError, Reply
from secmt.backends.endpoint.dialect import REASONING_TOKENS, ask_trial, find_dialect
from secmt.config.presets import preset_name, repo_name
from secmt.config.protocol import Decoding, Prompting, Protocol
from secmt.errors import SecmtError
from secmt.prompts.prompter import Query
from secmt.prompts.render import Prompt
from secmt.records.manifest import ModelRecord
from secmt.settings import Settings

ENGINE = "OpenAI-compatible endpoint"
BYTES_PER_TOKEN = 2
"""A cautious guess, since the server's tokenizer is unknown."""
UNKNOWN_GROWTH = 22
"""Bytes allowed per byte of the source, where there is no corpus to measure it on."""
PREAMBLE_TOKENS = 32

_NORMAL_ENDINGS = ("stop", "eos", "eos_token", "end_turn", "stop_sequence")
_TOO_LONG = re.compile(r"context (length|size|window)|too long", re.IGNORECASE)


class EndpointBackend:
    """Safe to use from many threads, which share its limit on requests at a time."""

    def __init__(self, url: str, model: str, chat: bool, settings: Settings) -> None:
        """`chat` is False if no protocol uses a chat template; the model may then have none."""
        name = repo_name(model)
        self._client = Client(url, name, settings)
        self._dialect = find_dialect(self._client, chat)
        self._pool = ThreadPoolExecutor(settings.endpoint_concurrency)
        self.record = ModelRecord(
            source=name,
            kind="endpoint",
            revision=self._client.url,
            preset=preset_name(name),
            server_options=self._dialect.described(),
        )

    def load(self) -> None:
        """The server has done that."""

    def close(self) -> None:
        """It holds no memory, and may be used again."""

    def was_mistokenised(
        self, prompts: Sequence[Prompt], prompting: Prompting, targets: Sequence[str] = ()
    ) -> list[bool]:
        return [False] * len(prompts)

    def generate(
        self, queries: Sequence[Query], protocol: Protocol, adapter: Path | None
    ) -> Iterator[tuple[int, Output]]:
        _check_protocol(protocol)
        asked = {self._pool.submit(self._output, query, protocol): at for at, query in enumerate(queries)}
        try:
            for answered in as_completed(asked):
                yield asked[answered], answered.result()
        finally:
            for waiting in asked:
                waiting.cancel()

    def _output(self, query: Query, protocol: Protocol) -> Output:
        chat = protocol.prompt.use_chat_template
        try:
            reply = self._ask(query.prompt, chat, _budget(query, protocol.decoding))
        except RejectedError as error:
            if _TOO_LONG.search(error.said):
                return Output("", "too-long", 0, 0, ENGINE, lasting=False)
            ask_trial(self._client, self._dialect, chat)  # If this fails too, the segment is not to blame.
            return Output("", "refused", 0, 0, ENGINE, lasting=False, reason=error.said)
        raw = reply.text if BREAK in query.source else reply.text.replace(BREAK, "")
        tokens = reply.prompt_tokens, reply.new_tokens
        if reason := self._abnormality(reply):
            return Output(raw, "refused", *tokens, ENGINE, lasting=False, reason=reason)
        return Output(raw, "length" if reply.finish_reason == "length" else "eos", *tokens, ENGINE)

    def _ask(self, prompt: Prompt, chat: bool, budget: int) -> Reply:
        """The budget is for the translation, so a model's reasoning gets tokens of its own."""
        if not self._dialect.thinks:
            reply = self._client.ask(prompt, chat, self._dialect.request(budget, chat))
            if not (reply.thought and reply.finish_reason == "length"):
                return reply
        try:
            return self._client.ask(prompt, chat, self._dialect.request(budget + REASONING_TOKENS, chat))
        except RejectedError as error:
            if not _TOO_LONG.search(error.said):
                raise
        # The context is smaller than that, and so is limit enough.
        return self._client.ask(prompt, chat, self._dialect.request(None, chat))

    def _abnormality(self, reply: Reply) -> str:
        if reply.refusal:
            return reply.refusal
        if reply.finish_reason is None:
            return "the answer broke off" if self._dialect.gives_finish_reason else ""
        return "" if reply.finish_reason.lower() in (*_NORMAL_ENDINGS, "length") else reply.finish_reason


def _check_protocol(protocol: Protocol) -> None:
    """The API has neither setting, and servers ignore the fields that they do not know."""
    hint = "Use --protocol corrected, or run the model locally."
    if protocol.prompt.end_prompt_with_eos:
        raise SecmtError("An endpoint cannot honour the protocol's `end_prompt_with_eos`.", hint)
    if protocol.decoding.repetition_penalty != 1:
        raise SecmtError("An endpoint cannot honour the protocol's `repetition_penalty`.", hint)


def _budget(query: Query, decoding: Decoding) -> int:
    growth: float = UNKNOWN_GROWTH
    if query.gauge:
        source, target = query.gauge
        growth = max(len(target.encode()) / len(source.encode()), 1)
    budget = token_budget(decoding, len(query.source.encode()) * growth / BYTES_PER_TOKEN)
    return budget + PREAMBLE_TOKENS if decoding.new_tokens_per_expected_token else budget
