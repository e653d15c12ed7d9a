"""One caller's queries as sequences, and those as outputs: budgets, and when to stop."""

from collections.abc import Iterable

from secmt.backends.base import Output, token_budget
from secmt.backends.local.device import peak_memory
from secmt.backends.local.generate.sequence import Sequence
from secmt.backends.local.model.loading import Loaded
from secmt.config.protocol import Protocol
from secmt.errors import SecmtError
from secmt.prompts.answer import has_run_on, preamble
from secmt.prompts.prompter import Query
from secmt.units import Stop


class Request:
    def __init__(self, loaded: Loaded, queries: Iterable[Query], protocol: Protocol) -> None:
        self._loaded, self._queries, self._decoding = loaded, list(queries), protocol.decoding
        self._encoder = encoder = loaded.encoder
        self._ends_by_itself = encoder.is_chat(protocol.prompt)
        self._extended: set[Sequence] = set()
        self.indices: dict[Sequence, int] = {}
        """The sequences to generate, each with its query's index."""
        self.refused: dict[int, Output] = {}

        prompts = encoder.prompts([query.prompt for query in self._queries], protocol.prompt)
        expected_tokens = encoder.expected_tokens(self._queries)
        for index, query in enumerate(self._queries):
            prompt = prompts[index]
            budget, room = token_budget(self._decoding, expected_tokens[index]), loaded.context - len(prompt)
            if room >= budget / 2:
                draft = encoder.tokens(query.draft) if query.draft else []
                self.indices[Sequence(prompt, min(budget, room), self._is_done, draft)] = index
            else:
                self.refused[index] = Output("", "too-long", len(prompt), 0, loaded.path)

    def output(self, seq: Sequence) -> Output:
        if seq.failure == "not-finite":
            dtype = str(self._loaded.model.dtype).removeprefix("torch.")
            wider = "--dtype bfloat16 or --dtype float32" if dtype == "float16" else "--dtype float32"
            hint = f"Its numbers may be too large for {dtype}: pass {wider}."
            raise SecmtError(
                f"The model's logits are not finite in {dtype}.",
                "Its weights or its adapter's may be damaged, whatever the --dtype."
                if dtype == "float32"
                else hint,
            )
        if seq.failure == "too-large":
            return Output("", "too-long", seq.prompt_length, 0, self._loaded.path, lasting=False)
        stop, new = self._stop(seq) or "length", seq.new_tokens
        raw = self._encoder.decode(new[:-1] if stop == "eos" else new)
        return Output(raw, stop, seq.prompt_length, len(new), self._loaded.path, peak_memory())

    def _is_done(self, seq: Sequence) -> bool:
        stop = self._stop(seq)
        if stop == "length" and self._decoding.stop_when_translation_ends and seq not in self._extended:
            # The budget is for the translation, so one cut off after "Sure! Here it is:" gets that back.
            self._extended.add(seq)
            opening = preamble(self._encoder.decode(seq.new_tokens), self._source(seq)).strip()
            seq.budget += min(self._encoder.count(opening), seq.budget, self._loaded.context - seq.size)
            stop = self._stop(seq)
        return stop is not None

    def _stop(self, seq: Sequence) -> Stop | None:
        if seq.tokens[-1] in self._encoder.stop_tokens:
            return "eos"
        if (
            not self._ends_by_itself
            and self._encoder.breaks_line(seq.tokens[-1])
            and has_run_on(self._encoder.decode(seq.new_tokens), self._source(seq), self._decoding)
        ):
            return "translation-ended"
        return "length" if len(seq.tokens) == seq.size else None

    def _source(self, seq: Sequence) -> str:
        return self._queries[self.indices[seq]].source
