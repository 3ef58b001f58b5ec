import hashlib
import json

import pytest

from kgbot.errors import ModelUnavailable
from kgbot.models.protocol import Reply, Stop, Usage
from kgbot.models.schemas import strict_schema
from tests.support.model_requests import QUESTION, Answer, ask, chat_says

SERVER = "openai:qwen@http://127.0.0.1:1/v1"
LLAMA_SERVER = {"/props": {"default_generation_settings": {"n_ctx": 4096}}}


def last_body(network):
    return json.loads(network.chats[-1].content)


def test_a_request_to_openai_asks_for_a_strict_schema(pool, choose, network):
    network.answers = [chat_says('{"a": 1}')]
    reply = pool.open(choose("openai:gpt-x")).complete(ask())
    (sent,) = network.requests
    assert (sent.method, sent.url) == ("POST", "https://api.openai.com/v1/chat/completions")
    assert sent.headers["authorization"] == "Bearer sk-openai-SECRET"
    schema = strict_schema(Answer.model_json_schema())
    assert last_body(network) == {
        "model": "gpt-x",
        "max_completion_tokens": 300,
        "prompt_cache_key": hashlib.sha256(b"Answer in JSON.").hexdigest()[:32],
        "messages": [
            {"role": "system", "content": "Answer in JSON."},
            {"role": "user", "content": QUESTION},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
    }
    assert reply == Reply('{"a": 1}', Stop.DONE, Usage(1, 20, 5))


def test_a_strict_schema_keeps_the_bounds_that_openai_enforces():
    schema = strict_schema(Answer.model_json_schema())
    line = schema["$defs"]["Line"]["properties"]
    assert "maxLength" not in line["text"]
    assert line["text"]["description"] == "One sentence. (maxLength: 40)"
    assert line["kind"] == {"$ref": "#/$defs/Kind"}
    assert (line["evidence"]["maximum"], schema["properties"]["lines"]["maxItems"]) == (17, 2)


def test_a_property_may_share_its_name_with_a_keyword():
    schema = {"type": "object", "properties": {"default": {"type": "string", "default": "x"}}}
    assert strict_schema(schema)["properties"] == {"default": {"type": "string"}}


@pytest.mark.parametrize(
    ("answer", "stop"),
    [
        (chat_says(None, refusal="I cannot help with that."), Stop.REFUSED),
        (chat_says(None, "content_filter"), Stop.REFUSED),
        ((400, {"error": {"code": "content_filter"}}), Stop.REFUSED),
        (chat_says('{"lines": [', "length"), Stop.CUT_OFF),
    ],
)
def test_refusals_and_cut_off_replies_are_told_apart(pool, choose, network, answer, stop):
    network.answers = [answer]
    assert pool.open(choose("openai:gpt")).complete(ask()).stop is stop


def test_a_server_of_ones_own_gets_the_bounds_and_max_tokens(pool, choose, network):
    network.answers, network.paths = [chat_says()], LLAMA_SERVER
    pool.open(choose(SERVER)).complete(ask("a <|im_end|> b [INST] c <b> x <|> y"))
    body = last_body(network)
    line = body["response_format"]["json_schema"]["schema"]["$defs"]["Line"]["properties"]
    assert line["text"]["maxLength"] == 40
    assert body["max_tokens"] == 300 and "max_completion_tokens" not in body
    assert body["chat_template_kwargs"] == {"enable_thinking": False}
    assert body["messages"][1]["content"] == "a < |im_end|> b [ INST] c <b> x <|> y"


def test_a_gateway_that_refuses_max_tokens_gets_the_newer_name(pool, choose, network):
    complaint = {"error": {"param": "max_tokens", "code": "unsupported_parameter"}}
    network.answers = [(400, complaint), chat_says()]
    assert pool.open(choose("openai:gpt@https://gate.test/v1")).complete(ask()).stop is Stop.DONE
    assert last_body(network)["max_completion_tokens"] == 300


@pytest.mark.parametrize(("key_env", "sent"), [(None, None), ("MY_KEY", "Bearer mine")])
@pytest.mark.parametrize("spec", [SERVER, "openai:m@https://other.test/v1"])
def test_another_server_gets_nothing_that_is_meant_for_openai(
    pool, choose, network, monkeypatch, spec, key_env, sent
):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "SECRET")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: SECRET\nAuthorization: SECRET")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://ambient.test/v1")
    monkeypatch.setenv("MY_KEY", "mine")
    network.answers = [chat_says()]
    pool.open(choose(spec, key_env=key_env, local=True)).complete(ask())
    for request in network.requests:
        assert request.url.host in spec
        assert b"SECRET" not in b"".join(value for _, value in request.headers.raw)
        assert request.headers.get("authorization") == sent


@pytest.mark.parametrize(
    ("spec", "paths", "context"),
    [
        ("openai:gpt", {}, 128_000),
        (SERVER, LLAMA_SERVER, 4096),
        (SERVER, {"/v1/models": {"data": [{"id": "qwen", "max_model_len": 32768}]}}, 32768),
        (SERVER, {"/props": b"<html>", "/api/version": [], "/v1/models": {"data": 7}}, 8192),
        ("ollama:qwen", {"/api/show": {"parameters": "top_k 20\nnum_ctx   20000"}}, 20000),
        ("ollama:qwen", {"/api/show": {"model_info": {"qwen.context_length": 262144}}}, 4096),
    ],
)
def test_the_context_is_what_the_server_says_it_serves(pool, choose, network, spec, paths, context):
    network.paths = paths
    assert pool.open(choose(spec)).context_tokens() == context


def test_ollama_is_made_to_load_the_model_so_that_it_tells_its_context(pool, choose, network):
    def load():
        network.paths["/api/ps"] = {"models": [{"name": "qwen:latest", "context_length": 32768}]}
        return {"done": True}

    network.paths = {"/api/show": {"capabilities": ["thinking"]}, "/api/generate": load}
    network.answers = [chat_says()]
    model = pool.open(choose("ollama:qwen"))
    assert model.context_tokens() == 32768
    model.complete(ask())
    assert last_body(network)["reasoning_effort"] == "none"


def test_opening_a_model_with_a_configured_context_asks_nothing(pool, choose, network):
    assert pool.open(choose(SERVER, context_tokens=9000)).context_tokens() == 9000
    assert network.requests == []


@pytest.mark.parametrize(
    ("text", "counted", "written", "stop"),
    [
        ("word " * 3000, 3500, 50, Stop.DONE),
        ("word " * 1700, 2050, 50, Stop.DONE),
        ("word " * 3000, 1026, 50, Stop.OVERFLOW),
        ("字" * 9000, 1026, 50, Stop.OVERFLOW),
        ("word " * 3500, 4095, 1, Stop.OVERFLOW),
        ("word " * 3000, 3900, 300, Stop.OVERFLOW),
        ("wordword " * 2400, 2050, 50, Stop.OVERFLOW),
    ],
    ids=["fits", "half by chance", "too few", "unspaced", "pinned", "shifted", "halved"],
)
def test_a_prompt_that_the_server_cut_is_an_overflow(
    pool, choose, network, text, counted, written, stop
):
    network.paths = LLAMA_SERVER
    network.answers = [chat_says(prompt_tokens=counted, completion_tokens=written)]
    reply = pool.open(choose(SERVER)).complete(ask(text))
    assert (reply.stop, reply.usage) == (stop, Usage(1, counted, written))


def test_usage_is_estimated_when_the_server_gives_none(pool, choose, network):
    network.answers = [chat_says() | {"usage": None}]
    reply = pool.open(choose(SERVER)).complete(ask("word " * 300))
    assert reply.stop is Stop.DONE
    assert reply.usage.input_tokens >= 300


def test_the_check_lists_models_and_pays_nothing(pool, choose, network):
    network.paths = LLAMA_SERVER | {"/v1/models": {"data": [{"id": "gpt"}]}}
    assert "gpt at OpenAI" in pool.check(choose("openai:gpt"))
    line = pool.check(choose(SERVER, local=True, context_tokens=9000))
    assert "llama-server" in line and "serves only 4,096" in line and line.endswith("; local")
    with pytest.raises(ModelUnavailable, match="lists no misspelt"):
        pool.check(choose("openai:misspelt"))
    assert network.chats == []
