import traceback
from itertools import repeat

import httpx2
import pytest

from kgbot.errors import AgentError, KgbotError, ModelUnavailable, UsageError
from kgbot.models.failures import LONGEST_PAUSE, PAUSES
from kgbot.models.protocol import Stop
from tests.support.model_requests import QUESTION, ask, chat_says, claude_says

PROVIDERS = {
    "Anthropic": ("anthropic:claude", "ANTHROPIC_API_KEY", claude_says()),
    "OpenAI": ("openai:gpt", "OPENAI_API_KEY", chat_says()),
}


def error(message="", **fields):
    """An error body that repeats the key and the prompt, as real ones can."""
    message = f"{message} sk-SECRET {QUESTION}"
    return {"error": {"type": "invalid_request_error", "message": message, **fields}}


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def model(provider, pool, choose):
    return pool.open(choose(PROVIDERS[provider][0]))


@pytest.fixture
def failure(model, network, provider):
    def fail(answer):
        network.answers = [answer]
        with pytest.raises(KgbotError, match=provider) as caught:
            model.complete(ask())
        shown = "".join(traceback.format_exception(caught.value))
        assert "SECRET" not in shown and QUESTION not in shown
        return caught.value

    return fail


@pytest.mark.parametrize(
    "answer",
    [(429, error()), (500, error()), (529, b"<html>"), httpx2.ConnectError("refused")],
    ids=["429", "500", "529", "connection"],
)
def test_an_outage_is_retried_a_few_times_and_then_stops_the_run(failure, network, pauses, answer):
    assert type(failure(answer)) is ModelUnavailable
    assert len(network.chats) == 4
    assert pauses == list(PAUSES)


def test_a_time_out_may_have_been_paid_for_so_it_is_retried_once(failure, network):
    stopped = failure(httpx2.ReadTimeout("slow"))
    assert type(stopped) is ModelUnavailable and "timeout_seconds" in str(stopped)
    assert len(network.chats) == 2


@pytest.mark.parametrize(
    "body",
    [b"", b"<html>", b"null", b"\xff\xfe", b"[" * 100_000, {}, error(), {"choices": []}],
    ids=range(8),
)
def test_a_200_with_a_junk_body_gets_a_clear_message(failure, network, body):
    assert "not what this API returns" in str(failure((200, body)))
    assert len(network.chats) == 2


def test_an_endless_body_is_abandoned(failure):
    assert type(failure(lambda: (200, repeat(b" " * 2**20)))) is ModelUnavailable


def test_retry_after_is_obeyed_within_a_bound(model, provider, network, pauses):
    network.answers = [(429, error(), {"retry-after": wait}) for wait in ("7", "86400", "soon")]
    network.answers.append(PROVIDERS[provider][2])
    assert model.complete(ask()).stop is Stop.DONE
    assert pauses == [7, LONGEST_PAUSE, PAUSES[2]]


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((401, error()), "_API_KEY"),
        ((403, error()), "_API_KEY"),
        ((404, error()), "no such model"),
        ((429, error(code="insufficient_quota")), "billing"),
        ((400, error("Your credit balance is too low")), "billing"),
        ((307, b"", {"location": "https://elsewhere.test/"}), "redirect"),
    ],
)
def test_what_no_retry_can_mend_stops_the_run_at_once(failure, network, answer, advice):
    stopped = failure(answer)
    assert type(stopped) is ModelUnavailable and advice in str(stopped)
    assert len(network.requests) == 1


def test_any_other_bad_request_fails_its_source_alone(failure, network):
    rejected = failure((400, error(param="response_format")))
    assert isinstance(rejected, AgentError) and "response_format" in str(rejected)
    assert len(network.chats) == 1


@pytest.mark.parametrize(
    "answer",
    [
        (400, error("prompt is too long: 210000 tokens > 200000 maximum")),
        (400, error(code="context_length_exceeded")),
        (400, error("This model's maximum context length is 8192 tokens.")),
        (413, b"too large"),
    ],
)
def test_a_prompt_that_is_too_long_is_an_overflow(model, network, answer):
    network.answers = [answer]
    assert model.complete(ask()).stop is Stop.OVERFLOW
    assert len(network.chats) == 1


def test_half_a_surrogate_pair_fails_its_source_alone(model):
    with pytest.raises(AgentError, match="not valid Unicode"):
        model.complete(ask("\ud83d"))


@pytest.mark.parametrize("value", ["", "  ", "sk-SECRET\nmore"])
def test_a_missing_or_mangled_key_is_named_on_opening(provider, pool, choose, monkeypatch, value):
    spec, variable, _ = PROVIDERS[provider]
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable) as refusal:
        pool.open(choose(spec))
    assert "SECRET" not in str(refusal.value)


def test_a_closed_model_opens_again(model, provider, network):
    network.answers = [PROVIDERS[provider][2]]
    first = model.complete(ask())
    model.close()
    assert model.complete(ask()) == first
