"""A server on loopback that keeps what it is sent."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.loopback import Listening


class Inbox:
    def __init__(self):
        self.received, self.status = [], 200
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                inbox.received.append((self.path, body and json.loads(body)))
                self.send_response(inbox.status)
                self.send_header("content-length", "0")
                self.end_headers()

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"

    def listen_to(self, monkeypatch):
        monkeypatch.setenv("KGBOT_NOTIFY_URLS", f"json://{self.address}/apprise")
        monkeypatch.setenv("KGBOT_REPORT_URL", f"http://{self.address}/report")
        monkeypatch.setenv("KGBOT_PING_URL", f"http://{self.address}/ping")

    def take(self):
        taken, self.received = dict(self.received), []
        return taken

    def __enter__(self):
        self._listening = Listening(self._server)
        return self

    def __exit__(self, *_):
        self._listening.close()
