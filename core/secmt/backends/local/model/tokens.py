"""Prompts and examples as tokens. Training and generation share this, so they see the same prompts."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import TemplateError
from tokenizers import AddedToken, normalizers
from transformers import AutoTokenizer

from secmt.backends.base import ASSUMED_GROWTH
from secmt.backends.local.model.chat_tokenizer import defining_file, load_tokenizer
from secmt.config.protocol import Prompting
from secmt.errors import SecmtError
from secmt.prompts.prompter import Query
from secmt.prompts.render import Prompt
from secmt.prompts.training_set import TrainingExample

# A non-character. Put inside a control token's spelling, it stops the match; the normaliser then drops it.
_BREAK = "\ufdd0"
# Some chat templates print today's date, which would change the prompt from one day to the next.
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_TEMPLATE_DATE = date(2025, 1, 1)


class Example(NamedTuple):
    tokens: list[int]
    first_scored: int
    """The index of the first token that the loss counts."""


def was_mistokenised(
    folder: Path,
    trust_remote_code: bool,
    prompts: Sequence[Prompt],
    prompting: Prompting,
    targets: Sequence[str],
) -> list[bool]:
    """For each prompt, whether the first release's ids, which were `AutoTokenizer`'s, differ from today's."""
    if defining_file(folder) == "class" or not (folder / "tokenizer.json").exists():
        return [False] * len(prompts)
    first = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, fix_mistral_regex=False)
    then, now = (
        Encoder(tokenizer, [0])._encode(prompts, list(targets), prompting)
        for tokenizer in (first, load_tokenizer(folder, trust_remote_code))
    )
    return [old != new for old, new in zip(then, now, strict=True)]


class Encoder:
    def __init__(self, tokenizer: Any, model_stop_tokens: int | list[int] | None) -> None:
        self._tokenizer = tokenizer
        stops = model_stop_tokens if isinstance(model_stop_tokens, list) else [model_stop_tokens]
        self.stop_tokens = frozenset(token for token in (*stops, tokenizer.eos_token_id) if token is not None)
        self._eos = min(self.stop_tokens) if tokenizer.eos_token_id is None else tokenizer.eos_token_id
        self._bos = [] if tokenizer.bos_token_id is None else [tokenizer.bos_token_id]
        self._control, self._break = self._guard_control_tokens()
        self.breaks_line = cache(lambda token: "\n" in self.decode([token]))

    def prompts(self, prompts: Sequence[Prompt], prompting: Prompting) -> list[list[int]]:
        ending = [self._eos] if prompting.end_prompt_with_eos else []
        return [tokens + ending for tokens in self._encode(prompts, [], prompting)]

    def examples(
        self, texts: Sequence[TrainingExample], prompting: Prompting, score_prompt: bool
    ) -> list[Example]:
        prompts, targets = [text.prompt for text in texts], [text.target for text in texts]
        unanswered = self._encode(prompts, [], prompting)
        answered = self._encode(prompts, targets, prompting)
        examples = []
        for prompt, whole, target in zip(unanswered, answered, targets, strict=True):
            # The prompt keeps its own tokens even where the target's first would merge with its last.
            answer = whole[len(prompt) :] if whole[: len(prompt)] == prompt else self.tokens(target)
            end = next((index for index, token in enumerate(answer) if token in self.stop_tokens), None)
            answer = [*answer, self._eos] if end is None else answer[: end + 1]
            examples.append(Example(prompt + answer, 1 if score_prompt else len(prompt)))
        return examples

    def expected_tokens(self, queries: Sequence[Query]) -> list[float]:
        """How long each translation should be."""

        @cache
        def growth(gauge: tuple[str, str] | None) -> float:
            if gauge is None:
                return ASSUMED_GROWTH
            source, target = self._plain(gauge)
            # The floor is for names and code, which do not shrink in translation.
            return max(len(target) / len(source), 0.5)

        sources = self._plain([query.source for query in queries])
        return [len(source) * growth(query.gauge) for source, query in zip(sources, queries, strict=True)]

    def defining_file(self) -> str:
        return defining_file(Path(self._tokenizer.name_or_path))

    def is_chat(self, prompting: Prompting) -> bool:
        return bool(prompting.use_chat_template and self._tokenizer.chat_template)

    def tokens(self, text: str) -> list[int]:
        return self._plain([text])[0]

    def count(self, text: str) -> int:
        return len(self.tokens(text))

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return str(text)

    def _encode(self, prompts: Sequence[Prompt], answers: list[str], prompting: Prompting) -> list[list[int]]:
        exchanges = list(zip_longest(prompts, answers))
        if not self.is_chat(prompting):
            texts = [prompt.text + (answer or "") for prompt, answer in exchanges]
            return [self._bos + tokens for tokens in self._plain(texts)]
        template = self._tokenizer.get_chat_template()
        try:
            texts = self._tokenizer.apply_chat_template(
                [self._chat(prompt, answer) for prompt, answer in exchanges],
                chat_template=_TODAY.sub(lambda call: repr(_TEMPLATE_DATE.strftime(call[2])), template),
                tokenize=False,
                add_generation_prompt=not answers,
                enable_thinking=False,
            )
        except (TemplateError, TypeError) as error:
            hint = "Use another mode, or plain prompts: --set prompt.use_chat_template=false."
            raise SecmtError(f"The model's chat template refuses the prompt: {error}", hint) from error
        return self._tokenize(texts)

    def _chat(self, prompt: Prompt, answer: str | None) -> list[dict[str, str]]:
        reply = [] if answer is None else [{"role": "assistant", "content": answer}]
        return [{**turn, "content": self._defuse(turn["content"])} for turn in prompt.messages + reply]

    def _plain(self, texts: Sequence[str]) -> list[list[int]]:
        return self._tokenize([self._defuse(text) for text in texts])

    def _tokenize(self, texts: list[str]) -> list[list[int]]:
        encoded = self._tokenizer(texts, add_special_tokens=False, return_attention_mask=False)
        return list(encoded["input_ids"])

    def _defuse(self, text: str) -> str:
        return self._control.sub(lambda found: found[0][0] + self._break + found[0][1:], text)

    def _guard_control_tokens(self) -> tuple[re.Pattern[str], str]:
        controls = [
            token
            for token in self._tokenizer.added_tokens_decoder.values()
            if len(token.content) > 1 and (token.special or token.content[0] in "<[")
        ]
        pattern = re.compile("|".join(re.escape(token.content) for token in controls) or "(?!)")
        backend = getattr(self._tokenizer, "backend_tokenizer", None)
        if backend is None:
            return pattern, "\u2060"  # With no normaliser to drop it, the break has to be invisible.
        # These would be matched after the break is dropped.
        backend.add_special_tokens(
            [
                AddedToken(token.content, lstrip=token.lstrip, rstrip=token.rstrip, normalized=False)
                for token in controls
                if token.special and token.normalized
            ]
        )
        steps = [normalizers.Replace(_BREAK, ""), backend.normalizer]
        backend.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        return pattern, _BREAK
