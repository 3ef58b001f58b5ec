"""What the stand-ins for forges share: a loopback server in front of one bare repository."""

import base64
import gzip
import json
import os
import re
import subprocess
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from itertools import count
from socketserver import ThreadingTCPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urlencode

from tests.support.forges.site import BOT, OPERATOR, READER, Seen, run
from tests.support.genome import GIT_CONFIG
from tests.support.loopback import Listening

MAIN = "main"
USER_IDS = {OPERATOR: 11, BOT: 12, READER: 13}
TIME = "2025-01-01T00:00:00Z"

_HOOK = """#!/bin/sh
while read old new ref; do
    if [ "$ref" = "$LOCKED_REF" ]; then echo "$REFUSAL" >&2; exit 1; fi
done
"""


class Refusal(Exception):
    def __init__(self, status, message, **more):
        self.answer = (status, {"message": message, **more}, {})


@dataclass
class Pull:
    number: int
    branch: str
    base: str
    title: str
    body: str
    head: str = ""
    state: str = "open"
    labels: set = field(default_factory=set)
    comments: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    landed: str | None = None
    squashed: bool = False
    judged: tuple = ()
    """The head and the base for which the forge has worked out whether it can merge."""


class StandIn:
    """A forge adds its `routes`, `check` and `admit`, and its own names and words.

    A route's method takes the request and the pattern's groups. It returns the JSON of the
    answer, or the status, the JSON and the headers.
    """

    def __init__(self, folder):
        self.bare = folder / f"{self.kind}.git"
        self.tokens = {name: f"{self.kind}-token-of-{name}" for name in USER_IDS}
        self.calls, self.violations = [], []
        self.page_size, self.down, self.is_protected = 100, False, False
        self.is_public = False
        self.labels, self.statuses, self.branches, self.by_number = {}, [], {}, {}
        self.ids, self.lock = count(1001), threading.RLock()
        self._faults, self._callbacks = [], []
        self._env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        self._env |= {"GIT_CONFIG_GLOBAL": GIT_CONFIG, "GIT_DIR": str(self.bare)}

    def __enter__(self):
        (self.bare / "hooks").mkdir(parents=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={MAIN}")
        with (self.bare / "config").open("a") as config:
            config.write("[user]\nname = Forge\nemail = forge@example.org\n")
            config.write(f"[receive]\nautogc = false\nhideRefs = {self.pull_refs}\n")
            config.write("[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n")
        (hook := self.bare / "hooks" / "pre-receive").write_text(_HOOK)
        hook.chmod(0o755)
        self._http = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._http.daemon_threads, self._http.site = True, self
        self.server = f"http://127.0.0.1:{self._http.server_address[1]}"
        self.web = f"{self.server}/{self.path}"
        self.url = f"{self.web}.git"
        self._listening = Listening(self._http)
        return self

    def __exit__(self, *_):
        self._listening.close()
        assert not self.violations, "\n".join(dict.fromkeys(self.violations))

    def fail(self, method, path_regex, status, times=1, headers=None, after=False):
        """The pattern is searched for in the path, without the query. Git's requests count too."""
        self._faults += [(method, path_regex, (status, headers or {}, after))] * times

    def before(self, method, path_regex, callback):
        self._callbacks.append((method, path_regex, callback))

    def pulls(self):
        with self.lock:
            return [
                Seen(p.number, p.state, p.branch, p.title, p.body, set(p.labels), len(p.comments))
                for p in self.by_number.values()
            ]

    def close(self, number):
        if (pull := self.by_number[number]).state == "open":
            pull.state = "closed"

    def git(self, *arguments):
        return run("git", *arguments, env=self._env)

    def ask_git(self, *arguments):
        """The output, or None if git says no."""
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, env=self._env)
        return None if done.returncode else done.stdout.strip()

    def contains(self, commit, ancestor):
        return self.ask_git("merge-base", "--is-ancestor", ancestor, commit) is not None

    def commit_of(self, name):
        return self.ask_git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def merged_tree(self, pull):
        """None on a conflict."""
        return self.ask_git("merge-tree", "--write-tree", self.branches[pull.base], pull.head)

    def is_behind(self, pull):
        return not self.contains(pull.head, self.branches[pull.base])

    def is_judged(self, pull):
        return pull.judged == (pull.head, self.branches.get(pull.base))

    def judge(self, pull):
        pull.judged = (pull.head, self.branches.get(pull.base))

    def open_from(self, branch, base):
        wanted, pulls = (branch, base, "open"), self.by_number.values()
        return next((p for p in pulls if (p.branch, p.base, p.state) == wanted), None)

    def open_pull(self, branch, base, title, body):
        number = len(self.by_number) + 1
        self.by_number[number] = pull = Pull(number, branch, base, title, body)
        self._follow(pull)
        return pull

    def land(self, pull, *, squash, fast_forward=False):
        base = self.branches[pull.base]
        if fast_forward and not squash:
            commit = pull.head
        else:
            parents = ["-p", base] if squash else ["-p", base, "-p", pull.head]
            subject = pull.title if squash else f"Merge {pull.branch} into {pull.base}"
            commit = self.git("commit-tree", self.merged_tree(pull), *parents, "-m", subject)
        self.git("update-ref", f"refs/heads/{pull.base}", commit, base)
        pull.state, pull.squashed = "merged", squash
        pull.landed = None if commit == pull.head else commit
        self._refresh()

    def page(self, request, items, default_size):
        size = min(int(request.query.get("per_page", default_size)), self.page_size)
        number, last = int(request.query.get("page", 1)), max(1, -(-len(items) // size))
        pages = {"prev": number - 1, "next": number + 1, "first": 1, "last": last}
        links = ", ".join(
            f'<{self.server}{request.path}?{urlencode(request.query | {"page": n})}>; rel="{rel}"'
            for rel, n in pages.items()
            if 1 <= n <= last and n != number
        )
        return 200, items[(number - 1) * size : number * size], {"Link": links} if links else {}

    def answer(self, request):
        is_api = request.path.startswith(f"{self.api}/")
        if is_api:
            self.calls.append((request.method, request.path))
            request.route = request.path.removeprefix(self.api)
            request.json = json.loads(request.body) if request.body else None
            self.violations += [
                f"{request.method} {request.path}: {v}" for v in self.check(request)
            ]
        if self.down:
            return 503, b"<h1>Service Unavailable</h1>", {"Content-Type": "text/html"}
        if callback := self._take(self._callbacks, request):
            callback()
        status, headers, after = self._take(self._faults, request) or (None, {}, True)
        if after:
            with self.lock:
                try:
                    answer = self._serve_api(request) if is_api else self._serve_git(request)
                except Refusal as refusal:
                    answer = refusal.answer
        return (status, {"message": f"{status} injected"}, headers) if status else answer

    def _take(self, planned, request):
        with self.lock:
            for index, (method, pattern, _) in enumerate(planned):
                if method == request.method and re.search(pattern, request.path):
                    return planned.pop(index)[2]
        return None

    def owner_of(self, token):
        return next((name for name, known in self.tokens.items() if known == token), None)

    def _serve_api(self, request):
        for method, pattern, name, *_ in self.routes:
            if method == request.method and (found := re.fullmatch(pattern, request.route)):
                self.admit(request)
                answer = getattr(self, name)(request, *map(unquote, found.groups()))
                return answer if isinstance(answer, tuple) else (200, answer, {})
        raise Refusal(404, "Not Found")

    def _serve_git(self, request):
        found = re.fullmatch(r"/(.+?)(?:\.git)?(/info/refs|/git-\w+-pack)", request.path)
        if not found:
            raise Refusal(404, "Not Found")
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        password = base64.b64decode(secret).decode().partition(":")[2] if scheme == "Basic" else ""
        is_push = "git-receive-pack" in (found[2][1:], request.query.get("service"))
        text = {"Content-Type": "text/plain"}
        if not (user := self.owner_of(password)):
            return 401, b"Access denied\n", text | {"WWW-Authenticate": 'Basic realm="forge"'}
        if found[1] != self.path:
            return 404, b"Repository not found.\n", text
        if is_push and user == READER:
            return 403, b"Write access to repository not granted.\n", text
        env = self._env | {
            "GIT_PROJECT_ROOT": str(self.bare),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": found[2],
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "REMOTE_USER": user,
            "LOCKED_REF": f"refs/heads/{MAIN}" if self.is_protected and user != OPERATOR else "",
            "REFUSAL": self.push_refusal,
        }
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, stdout=subprocess.PIPE, env=env
        )
        if is_push and request.method == "POST":
            self._refresh()
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers

    def _refresh(self):
        listed = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads")
        before, self.branches = self.branches, dict(map(str.split, listed.splitlines()))
        for pull in (pull for pull in self.by_number.values() if pull.state == "open"):
            self._follow(pull)
            base = self.branches.get(pull.base)
            if base and base != before.get(pull.base) and self.contains(base, pull.head):
                pull.state = "merged"
            elif not base or pull.branch not in self.branches:
                pull.state = "closed"

    def _follow(self, pull):
        if (head := self.branches.get(pull.branch, pull.head)) != pull.head:
            pull.head = head
            self.git("update-ref", f"{self.pull_refs}/{pull.number}/head", head)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        path, _, query = self.path.partition("?")
        request = SimpleNamespace(method=self.command, path=path, headers=self.headers)
        request.query, request.body = dict(parse_qsl(query, keep_blank_values=True)), self._body()
        try:
            status, body, headers = self.server.site.answer(request)
        except Exception:
            self.server.site.violations.append(f"{self.requestline}: {traceback.format_exc()}")
            status, body, headers = 500, {"message": "Internal Server Error"}, {}
        if not isinstance(body, bytes):
            body, headers = (
                json.dumps(body).encode(),
                {"Content-Type": "application/json"} | headers,
            )
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body), "Connection": "close"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:size]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def log_message(self, *_):
        pass
