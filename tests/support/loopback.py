"""Runs a test's server on a thread that sleeps until it is called."""

import selectors
import socket
import threading
from socketserver import TCPServer


class Listening:
    """`serve_forever` polls, which makes either an idle server costly or its end slow."""

    def __init__(self, server: TCPServer):
        self._server = server
        self._bell, self._rope = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        with self._bell, self._rope, self._server:
            self._rope.send(b"!")
            self._thread.join()

    def _serve(self):
        with selectors.DefaultSelector() as selector:
            for waited_for in (self._server, self._bell):
                selector.register(waited_for, selectors.EVENT_READ)
            while all(key.fileobj is self._server for key, _ in selector.select()):
                self._server.handle_request()
