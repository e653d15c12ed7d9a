"""What is timed. Every output is held to its reference's token count, since random weights never stop."""

import random
import time
from itertools import permutations
from typing import NamedTuple

import torch
from msgspec import structs

from secmt.common.languages import Pair
from secmt.config.modes import modes
from secmt.config.protocol import load_protocol
from secmt.corpus.catalog import load_corpus
from secmt.prompts.prompter import Prompter, Query
from secmt.prompts.training_set import make_training_set

PAIRS = [Pair(*pair) for pair in permutations(("en", "ru", "es"), 2)]
RAW = {"prompt.use_chat_template": "false"}
SHOTS = [modes()[name] for name in ("zero-shot", "one-shot", "two-shot", "three-shot")]


class Item(NamedTuple):
    query: Query
    prompt: list[int]
    reference: str
    new_tokens: int


def clock():
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def workloads(encoder, options):
    """Zero to three examples each. Nothing was tuned on `longer`: long sentences of another corpus."""
    security, full = load_corpus("security"), load_corpus("security-full")
    known = {segment.id for segment in security.segments}
    others = sorted((s for s in full.segments if s.id not in known), key=lambda s: -len(s.texts["en"]))
    standard = _items(encoder, security.test, security.train, seed=0)
    longer = _items(encoder, others[:100], others[100:500], seed=7)[: options.prompts // 4]
    loads = {"small": standard[-20:], "longer": longer, "standard": standard[: options.prompts]}
    return {name: loads[name] for name in options.workload}


def _items(encoder, tests, examples, seed):
    protocol, chance, items = load_protocol("corrected", RAW), random.Random(seed), []
    for pair in PAIRS:
        prompter = Prompter(examples, pair, None, seed)
        for segment in tests:
            (query,) = prompter.queries(
                [segment.texts[pair.source]], protocol.prompt.template, chance.choice(SHOTS)
            )
            query = structs.replace(query, draft="")  # It would not match what random weights write.
            (prompt,) = encoder.prompts([query.prompt], protocol.prompt)
            reference = segment.texts[pair.target]
            items.append(Item(query, prompt, reference, encoder.count(reference) + 1))
    chance.shuffle(items)
    return items


def training_set(protocol, steps):
    whole = make_training_set(load_corpus("security"), PAIRS, protocol, modes()["qlora"], None, None, seed=0)
    return structs.replace(whole, step_limit=steps, validation=whole.validation[:16])


def report(label, name, items, seconds):
    read, written = sum(len(item.prompt) for item in items), sum(item.new_tokens for item in items)
    sizes = f"{len(items)} prompts, {read} in, {written} out"
    print(f"{label}, {name} ({sizes}): {seconds:.2f} s{peak()}")


def peak():
    return f", peak {torch.cuda.max_memory_reserved() / 2**30:.1f} GiB" if torch.cuda.is_available() else ""
