"""A prompt being continued, and the guesses that let one pass advance it by several tokens."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

PREFIX_TOKENS = 64
"""How much of two prompts is compared for a common prefix."""
CONTEXT_TOKENS = 4
"""How many of the latest tokens are looked up in a draft."""
MOST_MISSES = 6


@dataclass(slots=True, eq=False)
class Sequence:
    tokens: list[int]
    budget: int
    """The most tokens to add."""
    is_done: Callable[["Sequence"], bool] = lambda seq: len(seq.tokens) >= seq.size
    """Asked after each new token. It may raise the budget."""
    draft: list[int] = field(default_factory=list)
    """A likely answer."""
    failure: Literal["not-finite", "too-large"] | None = None

    prompt_length: int = field(init=False)
    prefix: np.ndarray = field(init=False)
    turn: int = 0
    """Its place in the queue."""
    start: int = 0
    """Its first slot in the KV cache."""
    reserved: int = 0
    """How many slots it has there."""
    cached: int = 0
    """How many of its tokens have their keys and values there. If all, its next is still on the device."""
    row: int = 0
    """Its first row of logits in the last pass."""
    state: int = 0
    """Its place among the recurrent states, if the model has any."""
    guesses: list[int] = field(default_factory=list)
    """Tokens of the draft that the next pass verifies."""
    draft_position: int = 0
    """Where in the draft the next token is expected."""
    misses: int = 0
    """Passes since a guess was last right."""

    def __post_init__(self) -> None:
        self.prompt_length = len(self.tokens)
        self.prefix = np.full(PREFIX_TOKENS, -1, np.int32)
        self.prefix[: len(self.tokens)] = self.tokens[:PREFIX_TOKENS]

    @property
    def size(self) -> int:
        return self.prompt_length + self.budget

    @property
    def new_tokens(self) -> list[int]:
        return self.tokens[self.prompt_length :]

    def guess(self, count: int) -> None:
        """Expect the draft to go on from where it best matches the latest tokens (prompt lookup)."""
        latest = self.new_tokens[-CONTEXT_TOKENS:]

        def fit(position: int) -> tuple[int, int]:
            before = self.draft[max(position - CONTEXT_TOKENS, 0) : position]
            matched = 0
            for ours, drafted in zip(reversed(latest), reversed(before), strict=False):
                if ours != drafted:
                    break
                matched += 1
            return matched, -abs(position - self.draft_position)

        self.draft_position = max(range(len(self.draft)), key=fit)
        if self.misses >= MOST_MISSES and fit(self.draft_position)[0] < 2:
            return  # The answer has left the draft, and a wrong guess is not quite free.
        count = min(count, self.reserved - len(self.tokens) - 1)
        self.guesses = self.draft[self.draft_position : self.draft_position + count]

    def accept(self, choices: list[int]) -> bool:
        """Add the model's choices up to the first that was not guessed. True if that ends the sequence."""
        guesses, self.guesses = self.guesses, []
        for token, guess in zip(choices, [*guesses, None], strict=True):
            if token < 0:
                self.failure = "not-finite"
                return True
            self.tokens.append(token)
            self.draft_position += 1
            if self.is_done(self):
                return True
            if token != guess:
                self.misses += 1
                break
            self.cached, self.misses = self.cached + 1, 0
        return False
