"""From queries to outputs on a loaded model: budgets, stopping, and running out of memory."""

from collections.abc import Iterator
from functools import partial

import torch

from secmt.backends.base import Output, token_budget
from secmt.backends.local.device import peak_memory, release_memory, reset_peak_memory
from secmt.backends.local.generate import padded, scheduler
from secmt.backends.local.generate.runner import Sequence
from secmt.backends.local.model.loading import Loaded
from secmt.config.protocol import Protocol
from secmt.prompts.answer import preamble, read_answer
from secmt.prompts.prompter import Query
from secmt.units import Stop

SMALLEST_SHARE = 1 / 256
HUGE_SEQUENCE = 4096


def generate(loaded: Loaded, queries: list[Query], protocol: Protocol) -> Iterator[tuple[int, Output]]:
    encoder, decoding = loaded.encoder, protocol.decoding
    prompts = encoder.prompts([query.prompt for query in queries], protocol.prompt)
    budgets = {}
    for index, (prompt, expected) in enumerate(zip(prompts, encoder.expected_tokens(queries), strict=True)):
        budget, room = token_budget(decoding, expected), loaded.context - len(prompt)
        if room >= budget / 2:
            budgets[index] = min(budget, room)
        else:
            yield index, Output("", "too-long", len(prompt), 0, loaded.path)

    def stop(seq: Sequence) -> Stop | None:
        if seq.tokens[-1] in encoder.stop_tokens:
            return "eos"
        if (
            decoding.stop_when_translation_ends
            and encoder.breaks_line(seq.tokens[-1])
            and read_answer(encoder.decode(seq.new_tokens), queries[seq.index].source, decoding).ended
        ):
            return "translation-ended"
        return "length" if len(seq.tokens) == seq.size else None

    def spent_on_preamble(seq: Sequence, raw: str) -> int:
        """The budget is for the translation, so one cut off after "Sure! Here it is:" gets that back."""
        opening = (
            preamble(raw, queries[seq.index].source).strip() if decoding.stop_when_translation_ends else ""
        )
        return min(encoder.count(opening), loaded.context - seq.size)

    run = partial(scheduler.generate, graphed=loaded.graphed) if loaded.packed else padded.generate
    reset_peak_memory()
    share, extended = 1.0, set[int]()
    while budgets:
        batch = [Sequence(index, list(prompts[index]), budget) for index, budget in budgets.items()]
        try:
            for seq in run(
                loaded.model, batch, decoding.repetition_penalty, lambda seq: bool(stop(seq)), share
            ):
                reason, new = stop(seq) or "length", seq.new_tokens
                raw = encoder.decode(new[:-1] if reason == "eos" else new)
                if reason == "length" and seq.index not in extended and (more := spent_on_preamble(seq, raw)):
                    extended.add(seq.index)
                    budgets[seq.index] += more
                    continue
                del budgets[seq.index]
                yield seq.index, Output(raw, reason, seq.prompt_length, len(new), loaded.path, peak_memory())
            continue
        except torch.OutOfMemoryError:
            share /= 2
            largest = max((seq for seq in batch if seq.index in budgets), key=lambda seq: seq.size)
            if share < SMALLEST_SHARE and largest.size < HUGE_SEQUENCE:
                raise
        if share < SMALLEST_SHARE:  # One huge segment must not cost all the others.
            share = 1.0
            del budgets[largest.index]
            yield largest.index, Output("", "too-long", largest.prompt_length, 0, loaded.path, lasting=False)
        release_memory()
