"""What servers refuse, and models that think."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from secmt.backends.endpoint.backend import EndpointBackend
from secmt.common.languages import Pair
from secmt.config.protocol import load_protocol
from secmt.errors import SecmtError
from secmt.prompts.prompter import Query
from secmt.prompts.render import render
from secmt.settings import Settings

PROTOCOL = load_protocol("corrected")


def connect(server, concurrency=1):
    return EndpointBackend(server.url, "big", True, Settings(endpoint_concurrency=concurrency))


def outputs(backend, sources=("One.", "Two.", "Three.")):
    prompts = [render(PROTOCOL.prompt.template, Pair("en", "es"), source) for source in sources]
    queries = [Query(prompt, source) for prompt, source in zip(prompts, sources, strict=True)]
    answered = dict(backend.generate(queries, PROTOCOL, None))
    return [answered[index] for index in range(len(sources))]


def texts(backend):
    return [output.raw for output in outputs(backend)]


def test_thinking_is_switched_off_the_way_that_ollama_takes(server):
    server.thought_tokens = lambda asked: 0 if asked.get("reasoning_effort") == "none" else 9000
    assert texts(connect(server)) == ["Hola."] * 3
    assert (len(server.trials), len(server.requests)) == (1, 3)


def test_a_reasoning_model_that_refuses_most_fields(server):
    server.unknown_fields = {"max_tokens", "temperature", "repetition_penalty", "chat_template_kwargs"}
    server.efforts, server.thought_tokens = {"low"}, lambda asked: 400
    backend = connect(server)
    assert (texts(backend), len(server.requests)) == (["Hola."] * 3, 3)
    accepted = {"reasoning_effort": "low", "max_completion_tokens": "budget + 4096"}
    assert backend.record.server_options == accepted


def test_a_model_that_does_not_think_is_not_invited_to(server):
    server.efforts = {"low"}
    assert "reasoning_effort" not in connect(server).record.server_options


def test_a_model_that_thinks_only_at_times_gets_room_then(server):
    server.thought_tokens = lambda asked: 400 if "Two." in str(asked) else 0
    assert (texts(connect(server)), len(server.requests)) == (["Hola."] * 3, 4)


def test_room_to_think_need_not_fit_the_context(server):
    server.thought_tokens, server.faults = lambda asked: 400, [(400, "The maximum context length is 2048.")]
    assert texts(connect(server)) == ["Hola."] * 3


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        ([(400, "The prompt was filtered.")], "The prompt was filtered."),
        ([(403, "Flagged by moderation.")], "Flagged by moderation."),
        ([(500, "Failed to parse the output.")] * 5, "Failed to parse the output."),
        ([{"finish_reason": "content_filter"}], "content_filter"),
        ([{"finish_reason": "content_filter", "message": {"content": None}}], "content_filter"),
        ([{"finish_reason": "abort"}], "abort"),
        ([{"finish_reason": None}], "the answer broke off"),
        ([{"message": {"content": None, "refusal": "I cannot."}}], "I cannot."),
    ],
)
def test_one_refusal_costs_one_segment_and_changes_no_later_request(server, faults, reason):
    server.faults = list(faults)
    first, *rest = outputs(connect(server))
    assert (first.stop, first.reason, first.lasting) == ("refused", reason, False)
    assert [(output.raw, output.stop) for output in rest] == [("Hola.", "eos")] * 2
    assert server.requests[-1]["chat_template_kwargs"] == {"enable_thinking": False}


def test_a_server_that_comes_to_refuse_everything_is_an_error(server):
    backend = connect(server)
    server.faults, server.trial_faults = [(400, "No credit.")] * 3, [(400, "No credit.")] * 3
    with pytest.raises(SecmtError, match="answered 400: No credit"):
        outputs(backend)


def test_a_passing_400_during_the_trial_drops_no_field(server):
    usual = connect(server).record
    server.trial_faults = [400]
    assert connect(server).record == usual


def test_text_in_parts_and_broken_characters_are_read(server):
    parts = [{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"type": "text", "text": "Uno."}]
    server.faults = [{"message": {"content": parts}}, {"message": {"content": "Dos \ud83d"}}]
    assert texts(connect(server)) == ["Uno.", "Dos ?", "Hola."]


def test_threads_get_their_own_answers_within_one_limit(server):
    server.answer = lambda prompt: prompt.splitlines()[3]
    backend = connect(server, concurrency=4)
    asked = [[f"{thread}.{number}" for number in range(5)] for thread in range(8)]
    with ThreadPoolExecutor(8) as threads:
        answered = list(threads.map(lambda sources: outputs(backend, sources), asked))
    assert [[output.raw for output in each] for each in answered] == asked
    assert server.most_busy <= 4
