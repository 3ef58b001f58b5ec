import socket

import httpx2
import pytest

from kgbot.errors import ModelUnavailable, UsageError
from kgbot.models.routing import require_route
from kgbot.wiki.sensitivity import Sensitivity
from tests.support.model_requests import ask, chat_says

GUARDED = [Sensitivity.CONFIDENTIAL, Sensitivity.PRIVATE]


@pytest.fixture
def names(monkeypatch):
    """The only host names that resolve."""
    table = {}

    def resolve(host, *_, **__):
        if host not in table:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in table[host]]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return table


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "[::1]", "10.1.2.3", "172.31.0.9", "192.168.1.5", "[fd12::5]"]
)
def test_a_declared_endpoint_on_a_loopback_or_private_address_is_local(choose, host):
    choice = choose(f"openai:m@http://{host}:8080/v1", local=True)
    require_route(choice, Sensitivity.PRIVATE)
    assert choice.local


@pytest.mark.parametrize(
    "host", ["192.0.2.1", "169.254.7.7", "[fe80::7]", "[::ffff:192.0.2.1]", "172.32.0.1", "0.0.0.0"]
)
def test_declaring_any_other_address_local_does_not_make_it_so(choose, host):
    with pytest.raises(UsageError, match="neither loopback nor private"):
        require_route(choose(f"openai:m@http://{host}/v1", local=True), Sensitivity.CONFIDENTIAL)


@pytest.mark.parametrize("sensitivity", GUARDED)
@pytest.mark.parametrize(
    ("spec", "declared", "because"),
    [
        ("anthropic:claude", True, "cloud service"),
        ("openai:gpt", True, "cloud service"),
        ("openai:m@http://127.0.0.1:1/v1", False, "does not declare"),
        ("ollama:qwen", False, "does not declare"),
        ("ollama:gpt-oss:120b-cloud", True, "Ollama forwards"),
        ("ollama:glm:Cloud", True, "Ollama forwards"),
        ("openai:glm:cloud@http://127.0.0.1:1/v1", True, "Ollama forwards"),
    ],
)
def test_private_text_is_refused_before_any_request(
    pool, network, choose, spec, declared, because, sensitivity
):
    model = pool.open(choose(spec, local=declared))
    with pytest.raises(UsageError, match=because):
        model.complete(ask(sensitivity=sensitivity))
    assert network.requests == []


def test_every_request_is_routed_not_only_the_first(pool, network, choose):
    network.answers = [chat_says()]
    model = pool.open(choose("openai:gpt"))
    model.complete(ask())
    with pytest.raises(UsageError):
        model.complete(ask(sensitivity=Sensitivity.PRIVATE))
    assert len(network.requests) == 1


def test_every_address_of_a_name_must_be_private(choose, names):
    names.update({"box.test": ["10.0.0.2", "fd00::2"], "mixed.test": ["10.0.0.2", "192.0.2.1"]})
    assert choose("openai:m@http://box.test/v1", local=True).local
    assert not choose("openai:m@http://mixed.test/v1", local=True).local
    assert "not resolve" in choose("openai:m@http://gone.test/v1", local=True).cloud_because


def test_a_name_that_moves_to_a_public_address_gets_nothing_more(pool, network, choose, names):
    names["box.test"] = ["10.0.0.2"]
    model = pool.open(choose("openai:m@http://box.test/v1", local=True))
    names["box.test"] = ["192.0.2.1"]
    with pytest.raises(UsageError, match=r"192\.0\.2\.1"):
        model.complete(ask(sensitivity=Sensitivity.PRIVATE))
    with pytest.raises(ModelUnavailable):
        model.complete(ask())
    assert network.requests == []


def test_the_checked_addresses_are_dialled_in_turn_under_the_hosts_name(
    pool, network, choose, names
):
    names["box.test"] = ["fd00::2", "10.0.0.2"]
    network.answers = [httpx2.ConnectError("refused"), chat_says()]
    model = pool.open(choose("openai:m@https://box.test:8443/v1", local=True))
    model.complete(ask(sensitivity=Sensitivity.PRIVATE))
    assert [chat.url.host for chat in network.chats] == ["fd00::2", "10.0.0.2"]
    assert network.chats[1].headers["host"] == "box.test:8443"
    assert network.chats[1].extensions["sni_hostname"] == "box.test"


@pytest.mark.parametrize("spec", ["ollama:mine", "openai:mine@http://127.0.0.1:1/v1"])
def test_a_renamed_ollama_cloud_model_gets_no_private_text(pool, network, choose, spec):
    network.paths = {
        "/api/version": {"version": "1"},
        "/api/show": {"remote_host": "https://elsewhere.test", "remote_model": "big"},
    }
    with pytest.raises(UsageError, match="Ollama forwards"):
        pool.open(choose(spec, local=True)).complete(ask(sensitivity=Sensitivity.CONFIDENTIAL))
    assert network.chats == []


def test_an_ollama_that_will_not_describe_its_model_gets_no_private_text(pool, network, choose):
    network.paths = {"/api/show": (500, {})}
    with pytest.raises(ModelUnavailable, match="ollama pull mine"):
        pool.open(choose("ollama:mine", local=True)).complete(ask(sensitivity=Sensitivity.PRIVATE))
    assert network.chats == []
