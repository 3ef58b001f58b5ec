"""A stand-in for a whole forge: it makes repositories, each of which is a stand-in of its own."""

import json
import re
from contextlib import ExitStack
from socketserver import ThreadingTCPServer
from urllib.parse import unquote

from tests.support.forges.github import GitHubSite
from tests.support.forges.gitlab import GitLabSite
from tests.support.forges.site import OPERATOR, READER
from tests.support.forges.standin import Handler, Refusal
from tests.support.loopback import Listening

ORGANISATION, GROUP = "team", "group/subgroup"

_NAMESPACES = {OPERATOR: 1, GROUP: 2}
_PROJECT_TAKES = {"path", "name", "namespace_id", "description", "visibility"}


class Hub:
    def __init__(self, kind, folder):
        self.kind, self._folder, self._stack = kind, folder, ExitStack()
        self._sort = GitHubSite if kind == "github" else GitLabSite
        self._blank = self._sort(folder)
        self.tokens, self.sites, self.violations = self._blank.tokens, {}, []
        self.writes, self.loses_answers = [], False

    def __enter__(self):
        self._http = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._http.daemon_threads, self._http.site = True, self
        self.url = f"http://127.0.0.1:{self._http.server_address[1]}"
        self._listening = Listening(self._http)
        return self

    def __exit__(self, *_):
        self._listening.close()
        self._stack.close()
        assert not self.violations, "\n".join(self.violations)

    def make(self, path, public=False):
        site = self._sort(self._folder / path)
        site.path, site.is_public = path, public
        self.sites[path] = self._stack.enter_context(site)
        site.server, site.web = self.url, f"{self.url}/{path}"
        return site

    def answer(self, request):
        if request.method != "GET" and not request.path.endswith("upload-pack"):
            self.writes.append(request.path)
        for path, site in self.sites.items():
            if re.search(f"/{re.escape(path)}(\\.git|/|$)", unquote(request.path)):
                return site.answer(request)
        request.route = request.path.removeprefix(self._sort.api)
        request.json = json.loads(request.body) if request.body else None
        request.user = self._blank.owner_of(request.headers.get("Authorization", " ").split(" ")[1])
        try:
            if request.user is None:
                raise Refusal(401, "Bad credentials")
            return getattr(self, f"_{self.kind}")(request)
        except Refusal as refusal:
            return refusal.answer

    def _github(self, request):
        self.violations += self._blank.check(request)
        if (request.method, request.route) == ("GET", "/user"):
            return 200, {"login": request.user}, {}
        owners = {"/user/repos": request.user, f"/orgs/{ORGANISATION}/repos": ORGANISATION}
        if request.method != "POST" or request.route not in owners:
            raise Refusal(404, "Not Found")
        path = f"{owners[request.route]}/{request.json['name']}"
        return self._create(request, path, not request.json.get("private", False))

    def _gitlab(self, request):
        if (name := unquote(request.route.removeprefix("/namespaces/"))) in _NAMESPACES:
            return 200, {"id": _NAMESPACES[name], "full_path": name}, {}
        if (request.method, request.route) != ("POST", "/projects"):
            raise Refusal(404, "404 Not Found")
        self.violations += request.json.keys() - _PROJECT_TAKES
        owner = {number: name for name, number in _NAMESPACES.items()}[request.json["namespace_id"]]
        path = f"{owner}/{request.json['path']}"
        return self._create(request, path, request.json.get("visibility") != "private")

    def _create(self, request, path, public):
        if request.user == READER:
            raise Refusal(403, "Forbidden")
        if path in self.sites:
            raise Refusal(422, "name already exists on this account")
        self.make(path, public)
        return (502, {}, {}) if self.loses_answers else (201, {"id": len(self.sites)}, {})
