"""The long-lived engine: many callers, callers who leave, and drafts."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec import structs

from secmt.backends.local.generate.runner import ModelRunner
from secmt.backends.local.generate.sequence import Sequence
from secmt.config.protocol import load_protocol
from secmt.prompts.training_set import TrainingSet
from tests.engine import kit

SHORT = {"decoding.new_tokens": "24", "decoding.new_tokens_per_expected_token": "0"}


@pytest.fixture
def passes(monkeypatch):
    """Each pass's runner and batch."""
    seen, real = [], ModelRunner.logits

    def noted(runner, batch):
        seen.append((runner, list(batch)))
        return real(runner, batch)

    monkeypatch.setattr(ModelRunner, "logits", noted)
    return seen


def texts(model, asked, protocol, adapter=None):
    return [output.raw for output in kit.outputs(model, asked, protocol, adapter)]


@kit.exact
def test_callers_share_batches_and_each_gets_its_own_outputs(tiny_model, passes):
    model, asked, protocol = kit.backend(tiny_model), kit.queries(16), load_protocol("corrected", SHORT)
    expected, together = texts(model, asked, protocol), threading.Barrier(8)
    passes.clear()

    def call(number):
        together.wait()
        return texts(model, asked[2 * number : 2 * number + 2], protocol)

    with ThreadPoolExecutor(8) as callers:
        assert sum(callers.map(call, range(8)), []) == expected  # noqa: RUF017
    assert max(len(batch) for _, batch in passes) > 2
    assert len({runner for runner, _ in passes}) == 1


@kit.exact
def test_other_adapters_penalties_and_training_take_turns(tiny_model, tmp_path):
    model, asked = kit.backend(tiny_model), kit.queries(3)
    plain, penalised = (
        load_protocol("corrected", SHORT | {"training.learning_rate": "1e-2"}),
        load_protocol("thesis"),
    )
    examples = TrainingSet(kit.training_examples(4), kit.training_examples(2), 2, seed=0)
    model.train(examples, plain, tmp_path / "first", kit.JOB)
    setups = [(plain, None), (plain, tmp_path / "first"), (penalised, None)]
    expected = [texts(model, asked, *setup) for setup in setups]
    assert len({tuple(each) for each in expected}) == 3
    with ThreadPoolExecutor(7) as callers:
        before = [callers.submit(texts, model, asked, *setup) for setup in setups]
        training = callers.submit(model.train, examples, plain, tmp_path / "second", kit.JOB)
        after = [callers.submit(texts, model, asked, *setup) for setup in setups]
    assert [call.result() for call in before + after] == expected * 2
    assert training.result().steps == 2


def test_a_caller_who_leaves_frees_their_sequences(tiny_model, passes, monkeypatch):
    monkeypatch.setattr("secmt.backends.local.generate.engine.MAX_SEQUENCES", 1)
    model, protocol = kit.backend(tiny_model), load_protocol("corrected", SHORT)
    outputs = model.generate(kit.queries(30), protocol, None)
    next(outputs)
    outputs.close()
    model.close()  # This waits for whatever is still being generated.
    assert len({seq for _, batch in passes for seq in batch}) < 15


def test_a_long_list_holds_up_no_single_sentence(tiny_model, passes, monkeypatch):
    monkeypatch.setattr("secmt.backends.local.generate.engine.MAX_SEQUENCES", 1)
    model, protocol = kit.backend(tiny_model), load_protocol("corrected", SHORT)
    many = model.generate(kit.queries(30), protocol, None)
    next(many)
    texts(model, kit.queries(1), protocol)
    many.close()
    assert len({seq for _, batch in passes for seq in batch}) < 15


@kit.exact
@pytest.mark.parametrize("name", ["corrected", "thesis"])
def test_a_draft_saves_passes_and_changes_no_output(tiny_model, passes, name):
    model, protocol = kit.backend(tiny_model), load_protocol(name, SHORT)
    (query,) = kit.queries(1, "one-shot")
    expected = texts(model, [query], protocol)
    answer = passes[-1][1][0].new_tokens
    assert texts(model, [structs.replace(query, draft="Nada que ver con esto.")], protocol) == expected

    # A random model's text does not tokenise back to its tokens, so the draft is given as those.
    edited = [*answer[:6], 7, 8, *answer[7:15], *answer[17:]]
    encoder = model._model().encoder
    tokenise = encoder._plain
    encoder._plain = lambda texts: [edited] if texts == ["D"] else tokenise(texts)
    passes.clear()
    assert texts(model, [structs.replace(query, draft="D")], protocol) == expected
    assert len(passes) <= len(answer) / 3


@pytest.mark.parametrize(
    ("written", "guessed"),
    [([], [1, 2, 3]), ([1, 2, 9], [4, 1, 2]), ([1, 9, 9, 2, 3], [4, 1, 2]), ([1, 2, 3, 4, 1, 2], [5, 6])],
)
def test_guesses_go_on_where_the_draft_matches_best(written, guessed):
    seq = Sequence([50], 20, draft=[1, 2, 3, 4, 1, 2, 5, 6], reserved=21)
    for token in written:
        seq.accept([token])
    seq.guess(3)
    assert seq.guesses == guessed
