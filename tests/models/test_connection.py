"""Proxies and redirects, over real sockets between servers that the tests start."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kgbot.errors import ModelUnavailable
from kgbot.models.pool import ModelPool
from kgbot.models.protocol import Stop
from kgbot.sandbox.mechanism import Mechanism
from kgbot.wiki.sensitivity import Sensitivity
from tests.support.model_requests import ask, chat_says


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self.path)
        body = json.dumps(chat_says()).encode()
        self.send_response(307 if self.server.redirect else 200)
        if self.server.redirect:
            self.send_header("Location", self.server.redirect + self.path)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def start():
    servers = []

    def start(redirect=""):
        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.seen, server.redirect = [], redirect
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def proxy(start, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    server = start()
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, server.url)
    return server


@pytest.fixture
def pool():
    with ModelPool(Mechanism.NONE) as pool:
        yield pool


@pytest.mark.parametrize("declared", [True, False])
def test_a_loopback_server_is_reached_without_the_proxy(pool, choose, start, proxy, declared):
    server = start()
    model = pool.open(choose(f"openai:m@{server.url}/v1", local=declared))
    sensitivity = Sensitivity.PRIVATE if declared else Sensitivity.ORDINARY
    assert model.complete(ask(sensitivity=sensitivity)).stop is Stop.DONE
    assert "/v1/chat/completions" in server.seen
    assert proxy.seen == []


def test_a_remote_server_is_reached_through_the_proxy(pool, choose, proxy):
    pool.open(choose("openai:m@http://remote.test/v1")).complete(ask())
    assert "http://remote.test/v1/chat/completions" in proxy.seen


def test_a_redirect_is_never_followed(pool, choose, start):
    elsewhere = start()
    model = pool.open(choose(f"openai:m@{start(elsewhere.url).url}/v1", local=True))
    with pytest.raises(ModelUnavailable, match="redirect"):
        model.complete(ask(sensitivity=Sensitivity.PRIVATE))
    assert elsewhere.seen == []
