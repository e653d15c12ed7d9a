"""Single requests to the server, with its failures worded for a user."""

import re
from typing import Any

import msgspec
import openai
from msgspec import Struct

from secmt.config.plan import checked_endpoint
from secmt.errors import ModelError, SecmtError
from secmt.prompts.render import Prompt
from secmt.settings import Settings

# The server tokenises, so whatever looks like a control token gets an invisible break inside it.
_CONTROL = re.compile(r"(<(?=[|｜]|/?(?:s|bos|eos|unk|think|\w+_of_\w+)>)|\[(?=/?INST\]))")
BREAK = "\u2060"
_WRITTEN_THOUGHT = re.compile(r"\s*<think>\s*(?!</think>)\S")

_RUN_AGAIN = "What was finished is stored: run the same command again."
_HINTS = {
    401: "Put the server's key in SECMT_API_KEY.",
    404: "Check --model, and that the address ends in /v1.",
    429: f"Lower SECMT_ENDPOINT_CONCURRENCY. {_RUN_AGAIN}",
}
"""For the statuses that no request's content causes."""


class Reply(Struct, frozen=True):
    text: str
    finish_reason: str | None
    refusal: str = ""
    thought: bool = False
    """Whether the model spent tokens on reasoning."""
    prompt_tokens: int = 0
    new_tokens: int = 0


class RejectedError(ModelError):
    """An error that may be due to this request's fields or text."""

    def __init__(self, url: str, status: int, said: str) -> None:
        super().__init__(f"{url} answered {status}: {said}", _RUN_AGAIN if status >= 500 else "")
        self.status, self.said = status, said


class _OpenAI(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The stock ones include what OPENAI_ variables hold, which is not for other people's servers."""
        return {"Accept": "application/json", "Content-Type": "application/json", **self.auth_headers}


class Client:
    """Safe to use from many threads."""

    def __init__(self, url: str, model: str, settings: Settings) -> None:
        self.url, self._model, self._key = checked_endpoint(url), model, settings.api_key
        self._api = _OpenAI(
            base_url=url, api_key=self._key or "none", timeout=settings.endpoint_timeout, max_retries=4
        )

    def ask(self, prompt: Prompt, chat: bool, fields: dict[str, Any]) -> Reply:
        body = {"model": self._model, **fields}
        if chat:
            body["messages"] = [{**turn, "content": _defuse(turn["content"])} for turn in prompt.messages]
        else:
            body["prompt"] = _defuse(prompt.text)
        try:
            answer = self._api.post(
                "/chat/completions" if chat else "/completions", cast_to=object, body=body
            )
            return _read_reply(answer)
        except openai.APITimeoutError as error:
            hint = f"Raise SECMT_ENDPOINT_TIMEOUT if it is only slow. {_RUN_AGAIN}"
            raise ModelError(f"{self.url} did not answer in time.", hint) from error
        except openai.APIConnectionError as error:
            hint = "Check the address, and that the server is up."
            raise ModelError(f"Could not connect to {self.url}.", hint) from error
        except openai.APIStatusError as error:
            raise self._refusal(error) from None  # The original may quote the key.
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            hint = "Check that the address ends in /v1."
            raise ModelError(f"{self.url} does not answer as OpenAI's API does.", hint) from error

    def _refusal(self, error: openai.APIStatusError) -> SecmtError:
        details = error.body if isinstance(error.body, dict) else {}
        said = " ".join(str(details.get("message") or error.body or error.message).split())
        said = said.replace(self._key, "***") if self._key else said
        rejection = RejectedError(self.url, error.status_code, said[:300])
        hint = _HINTS.get(error.status_code)
        return SecmtError(rejection.message, hint) if hint else rejection


def _defuse(text: str) -> str:
    return _CONTROL.sub(rf"\1{BREAK}", text)


def _read_reply(answer: Any) -> Reply:
    if not answer["choices"]:
        return Reply("", "no answer")
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message = choice.get("message") or {}
    text = message.get("content") or choice.get("text") or ""
    reasoning = [
        message.get("reasoning"),  # Ollama and vLLM
        message.get("reasoning_content"),  # llama.cpp and SGLang
        (usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),  # OpenAI
    ]
    if isinstance(text, list):  # Mistral gives thoughts and text as parts.
        reasoning += [part.get("thinking") for part in text]
        text = "".join(part["text"] for part in text if part["type"] == "text")
    spent_unseen = choice.get("finish_reason") == "length" and not text.strip()
    fields = {
        "text": text.encode(errors="replace").decode(),  # JSON can hold half of a surrogate pair.
        "finish_reason": choice.get("finish_reason"),
        "refusal": message.get("refusal") or "",
        "thought": any(reasoning) or spent_unseen or bool(_WRITTEN_THOUGHT.match(text)),
        "prompt_tokens": usage.get("prompt_tokens") or 0,
        "new_tokens": usage.get("completion_tokens") or 0,
    }
    return msgspec.convert(fields, Reply)
