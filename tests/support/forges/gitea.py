"""A real Gitea on loopback, and repositories on it."""

import os
import pwd
import re
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.forges.site import BOT, OPERATOR, READER, Seen, run
from tests.support.programs import installed

PASSWORD = "only-for-tests-1"

_SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
START_SSH_SERVER = true
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
BUILTIN_SSH_SERVER_USER = git
SSH_SERVER_HOST_KEYS = ssh/host.ecdsa
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
; The default makes an RSA key at the first start.
JWT_SIGNING_ALGORITHM = HS256
[queue]
TYPE = channel
; A channel can keep an ID that it has handed out, and that pull request is never checked again.
[queue.pr_patch_checker]
TYPE = level
[api]
MAX_RESPONSE_ITEMS = 5
[git.config]
gc.auto = 0
maintenance.auto = false
receive.autogc = false
pack.threads = 1
[indexer]
ISSUE_INDEXER_TYPE = db
[cron]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[actions]
ENABLED = false
[log]
LEVEL = Error
"""

_THRIFT = {"GIT_TEST_FSYNC": "0", "GOGC": "off", "GOMEMLIMIT": "600MiB"}
"""Each push starts Gitea twice more as a hook, which ends before its garbage matters."""


def program() -> str:
    return installed("gitea", "gitea=1.25")


@contextmanager
def serve():
    """Gitea refuses to run as root, so there it runs as nobody, from a copy that it can reach."""
    original, is_root = program(), os.geteuid() == 0
    account = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as name:
        folder, (port, ssh_port) = Path(name), _free_ports()
        (folder / "custom/conf").mkdir(parents=True)
        settings = {"user": account.pw_name, "folder": folder, "port": port, "ssh_port": ssh_port}
        (folder / "custom/conf/app.ini").write_text(_SETTINGS.format(**settings))
        environment = {"PATH": os.defpath, "HOME": name, "USER": account.pw_name}
        environment |= _THRIFT
        options = {"cwd": folder, "env": environment}
        gitea = [shutil.copy(original, folder) if is_root else original, "--work-path", name]
        if is_root:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, account.pw_uid, account.pw_gid)
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        run(*gitea, "migrate", **options)
        tokens = {user: _account(gitea, user, options) for user in (OPERATOR, BOT, READER)}
        with (folder / "log.txt").open("w") as log:
            process = subprocess.Popen([*gitea, "web"], stdout=log, stderr=log, **options)
        try:
            server = Server(f"http://127.0.0.1:{port}", ssh_port, tokens, folder)
            if not until(lambda: process.poll() is not None or server.is_up()) or process.poll():
                pytest.fail(f"Gitea did not start:\n{(folder / 'log.txt').read_text()[-2000:]}")
            yield server
        finally:
            process.kill()
            process.wait()


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return met


def _account(gitea, user, options):
    who = "--username", user, "--email", f"{user}@example.org", "--password", PASSWORD
    scopes = "write:repository,write:issue" if user == BOT else "all"
    token = "--access-token", "--access-token-scopes", scopes, "--must-change-password=false"
    return re.search(
        r"[0-9a-f]{40}", run(*gitea, "admin", "user", "create", *who, *token, **options)
    )[0]


def _free_ports():
    with socket.socket() as one, socket.socket() as other:
        for probe in (one, other):
            probe.bind(("127.0.0.1", 0))
        return one.getsockname()[1], other.getsockname()[1]


class Server:
    def __init__(self, url, ssh_port, tokens, folder):
        self.url, self.ssh_port, self.tokens, self.folder = url, ssh_port, tokens, folder
        self.client = httpx.Client(base_url=f"{url}/api/v1", trust_env=False, timeout=60)

    def is_up(self):
        try:
            return self.client.get("/version").is_success
        except httpx.TransportError:
            return False

    def send(self, method, route, body=None, by=OPERATOR):
        headers = {"Authorization": f"token {self.tokens[by]}"}
        return self.client.request(method, route, json=body, headers=headers)

    def api(self, method, route, body=None, by=OPERATOR):
        response = self.send(method, route, body, by)
        assert response.is_success, (route, response.status_code, response.text)
        return response.json() if response.content else None

    def token(self, user, *scopes):
        wanted = {"name": uuid.uuid4().hex, "scopes": list(scopes)}
        return self.client.post(f"/users/{user}/tokens", json=wanted, auth=(user, PASSWORD)).json()[
            "sha1"
        ]


class GiteaSite:
    kind = "gitea"

    def __init__(self, server, name=None):
        self.server, self.tokens = server, server.tokens
        self.path = f"{OPERATOR}/{name or f'garden-{uuid.uuid4().hex[:8]}'}"
        self.url = f"{server.url}/{self.path}.git"
        wanted = {"name": self.path.partition("/")[2], "private": True, "default_branch": "main"}
        server.api("POST", "/user/repos", wanted)
        self.folder = server.folder / "data/gitea-repositories" / f"{self.path}.git"
        # It only guards refs/pull/, and starts Gitea anew for each ref of each push.
        (self.folder / "hooks/update").unlink()
        for hook in ("pre-receive", "post-receive"):  # Without the script that looks for others.
            (self.folder / f"hooks/{hook}.d/gitea").replace(self.folder / "hooks" / hook)
        for user, permission in ((BOT, "write"), (READER, "read")):
            self.api("PUT", f"/collaborators/{user}", {"permission": permission})

    def api(self, method, route, body=None, by=OPERATOR):
        return self.server.api(method, f"/repos/{self.path}{route}", body, by)

    def await_first_push(self):
        """Until Gitea has taken note of it, the repository counts as empty and has no pulls."""
        assert until(lambda: not self.api("GET", "")["empty"])

    def pulls(self):
        found, page = [], 1
        while items := self.api("GET", f"/pulls?state=all&page={page}"):
            found, page = found + items, page + 1
        return [
            Seen(
                pull["number"],
                "merged" if pull["merged"] else pull["state"],
                pull["head"]["label"],
                pull["title"],
                pull["body"],
                {label["name"] for label in pull["labels"]},
                pull["comments"],
            )
            for pull in sorted(found, key=lambda pull: pull["number"])
        ]

    def gate_status(self, commit):
        statuses = self.api("GET", f"/commits/{commit}/status")["statuses"] or []
        return next((s["status"] for s in statuses if s["context"] == "kgbot/gate"), None)

    def close(self, number):
        self.api("PATCH", f"/pulls/{number}", {"state": "closed"})

    def press_merge(self, number, squash=False):
        route, how = (
            f"/repos/{self.path}/pulls/{number}/merge",
            {"Do": "squash" if squash else "merge"},
        )
        assert until(lambda: self.server.send("POST", route, how).is_success, 20)

    def request_changes(self, number, text, by=OPERATOR):
        self.api("POST", f"/pulls/{number}/reviews", {"event": "REQUEST_CHANGES", "body": text}, by)

    def comment(self, number, text, by=OPERATOR):
        self.api("POST", f"/issues/{number}/comments", {"body": text}, by)

    def edit(self, number, body, label):
        made = self.api("POST", "/labels", {"name": label, "color": "#888888"})
        self.api("PATCH", f"/pulls/{number}", {"body": body})
        self.api("POST", f"/issues/{number}/labels", {"labels": [made["id"]]})

    def protect(self, check=None, approvals=0, exact=True):
        self.allow_fast_forward(exact)
        rule = {
            "rule_name": "main",
            "enable_push": True,
            "enable_push_whitelist": True,
            "push_whitelist_usernames": [OPERATOR],
            "enable_status_check": bool(check),
            "status_check_contexts": [check] if check else [],
            "required_approvals": approvals,
        }
        self.api("POST", "/branch_protections", rule)

    def allow_fast_forward(self, allowed):
        self.api("PATCH", "", {"has_pull_requests": True, "allow_fast_forward_only_merge": allowed})

    def report(self, commit, check, state):
        self.api("POST", f"/statuses/{commit}", {"context": check, "state": state})

    def approve(self, number):
        self.api("POST", f"/pulls/{number}/reviews", {"event": "APPROVED"})
