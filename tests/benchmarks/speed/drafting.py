"""Single sentences that have a close memory match, with it as the draft and without. For real weights."""

import time
from statistics import median

from msgspec import structs

from secmt.common.languages import Pair
from secmt.config.modes import modes
from secmt.config.protocol import load_protocol
from secmt.corpus.catalog import load_corpus
from secmt.prompts.prompter import Prompter
from tests.benchmarks.speed.cpu_llama import time_llama_cpp
from tests.benchmarks.speed.ours import loaded_backend

SENTENCES = 12
PAIR = Pair("en", "es")


def drafting(options):
    backend, protocol, corpus = (
        loaded_backend(options),
        load_protocol("corrected"),
        load_corpus("security-full"),
    )
    sources = [segment.texts["en"] for segment in corpus.test]
    mode = structs.replace(modes()["retrieval"], shots=options.shots)
    queries = Prompter(corpus.train, PAIR, None, 0).queries(sources, protocol.prompt.template, mode)
    matched = [query for query in queries if query.draft][:SENTENCES]

    def timed(query):
        started = time.perf_counter()
        ((_, output),) = backend.generate([query], protocol, None)
        return time.perf_counter() - started, output

    timed(matched[0])
    plain, drafted, requests = [], [], []
    for query in matched:
        plain.append(timed(structs.replace(query, draft="")))
        drafted.append(timed(query))
        (prompt,) = backend._model().encoder.prompts([query.prompt], protocol.prompt)
        requests.append((prompt, plain[-1][1].new_tokens))
    read, written = sum(len(prompt) for prompt, _ in requests), sum(count for _, count in requests)
    same = sum(first.raw == second.raw for (_, first), (_, second) in zip(plain, drafted, strict=True))
    print(
        f"{len(matched)} sentences, {read} tokens in, {written} out; {same} outputs are the same either way"
    )
    for label, calls in (("without", plain), ("with", drafted)):
        seconds = [each for each, _ in calls]
        times = f"{sum(seconds):.1f} s, median {median(seconds):.2f} s"
        print(f"secmt {backend.record.dtype}, {label} drafts: {times}")
    for file in options.gguf:
        print(f"llama.cpp {file.stem}: {time_llama_cpp(options.llama_server, file, 1, requests):.1f} s")
