"""Random weights never stop, so here each output ends at its reference's token count.

Run as a module, this is secmt's worker process with that one change.
"""

from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

from secmt.backends.local.generate.request import Request
from secmt.corpus.catalog import load_corpus
from secmt.prompts.prompter import Prompter
from secmt.worker import server


@contextmanager
def held_to(references):
    """By prompt. The scheduler reserves its usual budgets, and learns of each end only when it comes."""
    prepare = Request.__init__

    def prepare_held(request, loaded, queries, protocol):
        prepare(request, loaded, queries, protocol)
        texts = [references.get(query.prompt.text, query.source) for query in queries]
        lengths = [len(tokens) + 1 for tokens in loaded.encoder._plain(texts)]
        for seq, index in request.indices.items():
            seq.budget = max(seq.budget, lengths[index])
            seq.is_done = partial(_ends_at, lengths[index], loaded.encoder._eos, seq.is_done)

    with patch.object(Request, "__init__", prepare_held):
        yield


def _ends_at(length, eos, is_done, seq):
    if ends := len(seq.tokens) - seq.prompt_length == length:
        seq.tokens[-1] = eos
    is_done(seq)  # For the time that it takes.
    return ends


def serve():
    references, make_queries, tests = {}, Prompter.queries, load_corpus("security").test

    def noted_queries(prompter, *arguments, **more):
        targets = {s.texts[prompter.pair.source]: s.texts[prompter.pair.target] for s in tests}
        queries = make_queries(prompter, *arguments, **more)
        references.update(
            {query.prompt.text: targets[query.source] for query in queries if query.source in targets}
        )
        return queries

    with held_to(references), patch.object(Prompter, "queries", noted_queries):
        server.main()


if __name__ == "__main__":
    serve()
