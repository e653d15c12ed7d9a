"""Finding out, once and on a harmless sentence, which request fields a server accepts."""

from typing import Any

from msgspec import Struct

from secmt.backends.endpoint.client import Client, RejectedError, Reply
from secmt.common.languages import Pair
from secmt.config.protocol import BUILT_IN, load_protocol
from secmt.prompts.render import render

TRIAL_TOKENS = 128
REASONING_TOKENS = 4096
"""Added to the budget of a model that thinks although it was asked not to."""

_BUDGET_FIELDS = ("max_tokens", "max_completion_tokens")
"""OpenAI's reasoning models refuse the first, and Ollama ignores the second."""
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
"""For OpenAI and Ollama, and for vLLM, SGLang and llama.cpp."""
_GREEDY = {"temperature": 0, "repetition_penalty": 1.0}
"""Servers would otherwise take both from the model's repository."""


class Dialect(Struct, frozen=True):
    fields: dict[str, Any]
    budget_field: str = _BUDGET_FIELDS[0]
    thinks: bool = False
    gives_finish_reason: bool = True

    def request(self, budget: int | None, chat: bool) -> dict[str, Any]:
        if chat:
            return self.fields | ({self.budget_field: budget} if budget else {})
        fields = {name: value for name, value in self.fields.items() if name not in _NO_THINKING}
        return fields | {"max_tokens": budget}

    def described(self) -> dict[str, Any]:
        """For the run's manifest."""
        return self.fields | {self.budget_field: f"budget + {REASONING_TOKENS}" if self.thinks else "budget"}


def ask_trial(client: Client, dialect: Dialect, chat: bool) -> Reply:
    prompt = render(load_protocol(BUILT_IN[0]).prompt.template, Pair("en", "es"), "Good morning.")
    return client.ask(prompt, chat, dialect.request(TRIAL_TOKENS, chat))


def find_dialect(client: Client, chat: bool) -> Dialect:
    """By trying, since every server words its complaints differently. Most take one request."""
    wanted = _NO_THINKING | _GREEDY if chat else _GREEDY
    dialect = Dialect(dict(wanted))
    if (reply := _try(client, dialect, chat)) is None:
        dialect, reply = _barest(client, chat)
        for name, value in wanted.items():
            fuller = Dialect(dialect.fields | {name: value}, dialect.budget_field)
            if answer := _try(client, fuller, chat):
                dialect, reply = fuller, answer
    # Only for a model that is seen to think: to another, any effort is an invitation.
    for effort in ("minimal", "low"):
        if chat and reply.thought and "reasoning_effort" not in dialect.fields:
            fuller = Dialect(dialect.fields | {"reasoning_effort": effort}, dialect.budget_field)
            dialect = fuller if _try(client, fuller, chat) else dialect
    return Dialect(dialect.fields, dialect.budget_field, reply.thought, reply.finish_reason is not None)


def _barest(client: Client, chat: bool) -> tuple[Dialect, Reply]:
    """A server that rejects even this has another complaint, which is passed on."""
    older, newer = (Dialect({}, name) for name in _BUDGET_FIELDS)
    for dialect in (older, newer):
        if reply := _try(client, dialect, chat):
            return dialect, reply
    return older, ask_trial(client, older, chat)


def _try(client: Client, dialect: Dialect, chat: bool) -> Reply | None:
    try:
        return ask_trial(client, dialect, chat)
    except RejectedError as error:
        if error.status in (400, 422):
            return None
        raise
