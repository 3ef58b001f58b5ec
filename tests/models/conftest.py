import os

import httpx2
import pytest

from kgbot.config.schema import ModelConfig
from kgbot.models import failures
from kgbot.models.pool import ModelPool
from kgbot.models.spec import choose_model
from kgbot.sandbox.mechanism import Mechanism


@pytest.fixture(autouse=True)
def only_test_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai-SECRET")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-SECRET")


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between retries, recorded instead of taken."""
    taken = []
    monkeypatch.setattr(failures, "sleep", taken.append)
    return taken


@pytest.fixture
def choose():
    return lambda spec, **keys: choose_model("m", {"m": ModelConfig(spec=spec, **keys)})


class Network:
    """Stands in for every server. A chat request gets the next of `answers`, the last for ever;
    any other path gets what `paths` has for it, or a 404."""

    def __init__(self):
        self.answers = []
        self.paths = {}
        self.requests = []
        self.chats = []

    def __call__(self, request):
        self.requests.append(request)
        if request.url.path.endswith(("/messages", "/chat/completions")):
            answer = self.answers[min(len(self.chats), len(self.answers) - 1)]
            self.chats.append(request)
        else:
            answer = self.paths.get(request.url.path, (404, {}))
        answer = answer() if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
        content = {"json": body} if isinstance(body, dict | list) else {"content": body}
        return httpx2.Response(status, headers=dict(*headers), **content)


@pytest.fixture
def network():
    return Network()


@pytest.fixture
def pool(network):
    with ModelPool(Mechanism.NONE, transport=httpx2.MockTransport(network)) as pool:
        yield pool
