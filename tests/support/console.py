"""The console on a port of its own, and a signed-in client for it."""

import re
import threading
from contextlib import contextmanager

import httpx

from kgbot.config.certificates import authorities_for
from kgbot.config.home import Home
from kgbot.web.server import listening


class Served:
    def __init__(self, server, client):
        self.url, self.console, self.client = server.url, server.console, client
        self.token = server.console.access.token

    def sign_in(self, **more):
        return self.client.post("/login", data={"token": self.token, **more})

    def get(self, path, status=200):
        response = self.client.get(path, follow_redirects=True)
        assert response.status_code == status, (path, response.text)
        return response.text

    def post(self, path, **form):
        csrf = re.search('name="csrf" value="(.*?)"', self.get("/login"))[1]
        return self.client.post(path, data={"csrf": csrf, **form}, follow_redirects=True)

    def crawl(self, *start):
        """Every page that links lead to, by its path."""
        found, waiting = {}, {"/", *start}
        while waiting:
            path = waiting.pop()
            response = self.client.get(path, follow_redirects=True)
            assert response.status_code in (200, 404), (path, response.text)
            found[path] = response.text
            links = re.findall('href="(/[^"#]*)', response.text)
            waiting |= {link.replace("&amp;", "&") for link in links} - found.keys()
        return found


@contextmanager
def serving(*genomes, signed_in=True):
    with listening(list(map(str, genomes)), 0, Home.locate()) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        options = {"headers": {"Origin": server.url}, "trust_env": False, "timeout": 120}
        options["verify"] = authorities_for(server.url)
        try:
            with httpx.Client(base_url=server.url, **options) as client:
                served = Served(server, client)
                if signed_in:
                    served.sign_in()
                yield served
        finally:
            server.stop()
            thread.join()
