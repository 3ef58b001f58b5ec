"""A web site on loopback, whose answers a test sets."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.loopback import Listening


class Website:
    def __init__(self):
        self.answers, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("content-length", 0)))
                site.requests.append((self.path, self.headers))
                status, headers, body = site.answers.get(self.path.split("?")[0], (404, {}, b""))
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                with suppress(ConnectionError):
                    for part in [body] if isinstance(body, bytes) else body:
                        self.wfile.write(part)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def serve(self, path, body=b"", kind="text/markdown", status=200, **headers):
        """`body` is text, bytes, or an iterable of bytes. Gives the URL."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        body = body.encode() if isinstance(body, str) else body
        self.answers[path] = status, {"Content-Type": kind, **named}, body
        return self.url + path

    def __enter__(self):
        self._listening = Listening(self._server)
        return self

    def __exit__(self, *_):
        self._listening.close()
