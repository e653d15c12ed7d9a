"""Random weights never stop, so here each output ends at its reference's token count.

Run as a module, this is secmt's worker process with that one change.
"""

from contextlib import contextmanager
from unittest.mock import patch

from secmt.backends.local.generate import generation, scheduler
from secmt.corpus.catalog import load_corpus
from secmt.prompts.prompter import Prompter
from secmt.worker import server


@contextmanager
def held_to(references):
    """By prompt. The scheduler reserves its usual budgets, and learns of each end only when it comes."""
    generate, schedule = generation.generate, scheduler.generate

    def held_generation(loaded, queries, protocol):
        lengths = [
            len(tokens) + 1 for tokens in loaded.encoder._plain([references[q.prompt.text] for q in queries])
        ]

        def held_schedule(model, rows, penalty, is_done, share, graphed):
            for row in rows:
                row.budget = max(row.budget, lengths[row.index])

            def done(row):
                if ends := len(row.tokens) - row.prompt_length == lengths[row.index]:
                    row.tokens[-1] = loaded.encoder._eos
                is_done(row)
                return ends

            return schedule(model, rows, penalty, done, share, graphed)

        with patch.object(scheduler, "generate", held_schedule):
            yield from generate(loaded, queries, protocol)

    with patch.object(generation, "generate", held_generation):
        yield


def serve():
    references, make_queries, tests = {}, Prompter.queries, load_corpus("security").test

    def noted_queries(prompter, *arguments):
        targets = {s.texts[prompter.pair.source]: s.texts[prompter.pair.target] for s in tests}
        queries = make_queries(prompter, *arguments)
        references.update(
            {query.prompt.text: targets[query.source] for query in queries if query.source in targets}
        )
        return queries

    with held_to(references), patch.object(Prompter, "queries", noted_queries):
        server.main()


if __name__ == "__main__":
    serve()
