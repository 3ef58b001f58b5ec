import json
from dataclasses import replace

import pytest

from kgbot.errors import ModelUnavailable
from kgbot.models.protocol import Message, Reply, Stop, Usage
from tests.support.model_requests import QUESTION, ask, claude_says


@pytest.fixture
def claude(pool, choose):
    return pool.open(choose("anthropic:claude-x", timeout_seconds=42.0))


def test_a_request_asks_the_messages_api_for_structured_output(claude, network):
    network.answers = [claude_says()]
    claude.complete(ask())
    (sent,) = network.requests
    body = json.loads(sent.content)
    assert (sent.method, sent.url) == ("POST", "https://api.anthropic.com/v1/messages")
    key = sent.headers.get("x-api-key") or sent.headers["authorization"].removeprefix("Bearer ")
    assert key == "sk-ant-SECRET"
    assert sent.headers["anthropic-version"]
    assert sent.extensions["timeout"]["read"] == 42
    assert set(body) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert (body["model"], body["max_tokens"]) == ("claude-x", 300)
    assert body["system"] == [
        {"type": "text", "text": "Answer in JSON.", "cache_control": {"type": "ephemeral"}}
    ]
    assert body["messages"] == [{"role": "user", "content": QUESTION}]
    assert body["output_config"]["format"]["type"] == "json_schema"


def test_bounds_that_the_api_rejects_become_descriptions(claude, network):
    network.answers = [claude_says()]
    request = ask()
    claude.complete(request)
    schema = json.loads(network.chats[0].content)["output_config"]["format"]["schema"]
    for keyword in ("maxLength", "maxItems", "minimum", "maximum"):
        assert f'"{keyword}"' not in json.dumps(schema)
    assert "40" in schema["$defs"]["Line"]["properties"]["text"]["description"]
    assert schema["$defs"]["Line"]["additionalProperties"] is False
    assert request == ask()


def test_no_blank_text_is_sent(claude, network):
    network.answers = [claude_says()]
    turns = (Message("user", "a"), Message("assistant", " "), Message("user", "b"))
    claude.complete(replace(ask(), prompt=replace(ask().prompt, system="", messages=turns)))
    body = json.loads(network.chats[0].content)
    assert "system" not in body
    assert all(turn["content"].strip() for turn in body["messages"])


def test_a_picture_goes_with_the_first_message(claude, network):
    network.answers = [claude_says()]
    claude.complete(replace(ask(), prompt=replace(ask().prompt, picture="AAAA")))
    assert json.loads(network.chats[0].content)["messages"][0]["content"] == [
        {"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": "AAAA"}},
        {"type": "text", "text": QUESTION},
    ]


def test_a_long_reply_may_be_asked_for_at_the_default_time_limit(pool, choose, network):
    network.answers = [claude_says()]
    assert pool.open(choose("anthropic:c")).complete(ask(max_tokens=60_000)).stop is Stop.DONE


def test_usage_counts_cached_tokens_and_text_leaves_out_thinking(claude, network):
    answer = claude_says('{"a": 1}', cache_read_input_tokens=300, cache_creation_input_tokens=4000)
    answer["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "signature": "s"})
    network.answers = [answer]
    assert claude.complete(ask()) == Reply('{"a": 1}', Stop.DONE, Usage(1, 4320, 5, 300, 4000))


@pytest.mark.parametrize(
    ("reason", "stop"),
    [
        ("refusal", Stop.REFUSED),
        ("max_tokens", Stop.CUT_OFF),
        ("model_context_window_exceeded", Stop.OVERFLOW),
        ("a_reason_added_later", Stop.CUT_OFF),
    ],
)
def test_only_the_end_of_a_turn_is_done(claude, network, reason, stop):
    network.answers = [claude_says('{"lines": [', reason)]
    assert claude.complete(ask()).stop is stop


def test_the_check_looks_the_model_up_and_pays_nothing(pool, choose, network):
    network.paths = {"/v1/models/claude-x": {"id": "claude-x", "type": "model"}}
    assert "claude-x at Anthropic" in pool.check(choose("anthropic:claude-x"))
    with pytest.raises(ModelUnavailable, match="no such model"):
        pool.check(choose("anthropic:misspelt"))
    assert network.chats == []
