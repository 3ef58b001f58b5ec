"""Forgejo and Gitea, which share an API."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, partial
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx

from kgbot.config.certificates import authorities_for
from kgbot.errors import ForgeUnavailable
from kgbot.forges import checks
from kgbot.forges.calls import MAX_ITEMS, TIMEOUT_SECONDS, Caller, Declined, Failure, settled
from kgbot.forges.comments import review_text, revision_in
from kgbot.forges.protocol import LABELS, STATUS_CONTEXT, Access, Listing, Push, Result
from kgbot.forges.pulls import ChangeRequest, MustWait, PullState
from kgbot.forges.tokens import Token

_NEEDS = "write access, and the scopes write:repository and write:issue"
_RESULTS = {"success": Result.PASSED, "skipped": Result.PASSED, "pending": Result.RUNNING}
_PAGE = 50


class Gitea:
    sees_pushes = False

    def __init__(self, server: str, path: str, token: Token) -> None:
        self.name = f"{server}/{path}"
        self._root = f"{server}/api/v1/repos/{path}"
        self._call = Caller(self.name, token, _NEEDS, _translate)
        self._client = httpx.Client(
            headers={"Authorization": f"token {token.value}", "Accept": "application/json"},
            timeout=TIMEOUT_SECONDS,
            verify=authorities_for(server),
            trust_env=server.startswith("https"),
        )

    def access(self) -> Access:
        about = self._get("")
        may_write = about.get("permissions", {}).get("push") and not about.get("archived")
        if not about.get("has_pull_requests", True):
            raise ForgeUnavailable(f"{self.name} has pull requests turned off. Turn them on.")
        return Access(about["default_branch"], bool(may_write), _NEEDS)

    def ensure_labels(self) -> None:
        for name, (colour, meaning) in LABELS.items():
            if name not in self._labels:
                label = {"name": name, "color": f"#{colour}", "description": meaning}
                self._labels[name] = self._send("POST", "/labels", label, safe=False)["id"]
        self._send("PATCH", f"/labels/{self._labels['kgbot']}", {"name": "kgbot"})

    def open_pulls(self) -> list[Listing]:
        return list(map(_listing, self._all("/pulls", state="open", sort="oldest")))

    def pulls_from(self, branch: str) -> list[Listing]:
        listings = map(_listing, self._all("/pulls", state="all", sort="oldest"))
        return [listing for listing in listings if listing.branch == branch]

    def pull(self, number: int) -> Listing | None:
        found = self._call.optional(lambda: self._request("GET", f"/pulls/{number}").json())
        return _listing(found) if found else None

    def create(self, base: str, branch: str, title: str, body: str) -> Listing:
        wanted = {"base": base, "head": branch, "title": title, "body": body}
        return _listing(self._send("POST", "/pulls", wanted, safe=False))

    def update(self, pull: Listing, body: str, labels: Collection[str], *, close: bool) -> None:
        route = f"/issues/{pull.number}/labels"
        if added := set(labels) - pull.labels:
            if not added <= self._labels.keys():
                self.ensure_labels()
            self._send("POST", route, {"labels": sorted(self._labels[name] for name in added)})
        for name in (pull.labels & self._labels.keys() & LABELS.keys()) - set(labels):
            self._send("DELETE", f"{route}/{self._labels[name]}")
        changes = {"body": body} | ({"state": "closed"} if close else {})
        self._send("PATCH", f"/pulls/{pull.number}", changes)

    def set_status(self, pull: Listing, commit: str, passed: bool, summary: str) -> None:
        status = {"context": STATUS_CONTEXT, "description": summary, "target_url": pull.url}
        self._send(
            "POST", f"/statuses/{commit}", status | {"state": "success" if passed else "failure"}
        )

    def required_checks(self, base: str, commit: str) -> dict[str, Result]:
        branch = self._get(f"/branches/{quote(base)}")
        if not (branch["protected"] and branch["enable_status_check"]):
            return {}
        statuses = sorted(self._all(f"/commits/{commit}/statuses"), key=lambda s: s["id"])
        latest = {s["context"]: _RESULTS.get(s["status"], Result.FAILED) for s in statuses}
        required = branch["status_check_contexts"] or [checks.ANY]
        return checks.results(required, list(latest.items()), patterns=True)

    def requests(self, number: int, known: Collection[str]) -> list[ChangeRequest]:
        found = []
        for review in self._all(f"/pulls/{number}/reviews"):
            key, author = f"review-{review['id']}", (review["user"] or {}).get("login", "")
            is_live = review["state"] == "REQUEST_CHANGES" and not review["dismissed"]
            if is_live and key not in known and self._may_write(author, review["official"]):
                remarks = self._get(f"/pulls/{number}/reviews/{review['id']}/comments") or []
                text = review_text(review["body"], ((r["path"], r["body"]) for r in remarks))
                found.append(ChangeRequest(key, author, text))
        for comment in self._get(f"/issues/{number}/comments") or []:  # This list has no pages.
            key, author = f"comment-{comment['id']}", comment["user"]["login"]
            text = revision_in(comment["body"])
            if text and key not in known and self._may_write(author, is_official=False):
                found.append(ChangeRequest(key, author, text))
        return found

    def merge(self, pull: Listing, head: str, push: Push) -> None:
        """Of Gitea's ways to merge, only a fast-forward fails when the base has moved."""
        if self._get("").get("allow_fast_forward_only_merge"):
            refusal = settled(
                lambda: self._merge(pull, {"Do": "fast-forward-only", "head_commit_id": head}),
                lambda said: "try again later" not in said.lower() or not self._is_open(pull),
            )
            if refusal:
                raise MustWait(f"The forge will not merge it yet: {refusal.rstrip('.')}.")
        elif self._get(f"/branches/{quote(pull.target)}")["protected"] or not push():
            raise MustWait(
                f"{pull.target} is protected, and only a fast-forward lands the commit that was "
                'checked. Allow the merge style "Fast-forward only" in the repository\'s settings.'
            )

    def _merge(self, pull: Listing, how: Mapping[str, str]) -> str:
        """Why not, or nothing if it merged."""
        try:
            self._send("POST", f"/pulls/{pull.number}/merge", how, safe=False, expect=(405, 409))
        except Declined as answer:
            return answer.said or "it gave no reason"
        return ""

    def _is_open(self, pull: Listing) -> bool:
        now = self.pull(pull.number)
        return now is not None and now.state is PullState.OPEN

    def _may_write(self, user: str, is_official: bool) -> bool:
        """Only an administrator may ask outright. Otherwise, doubt counts as no."""
        route = f"/collaborators/{quote(user, safe='')}/permission"
        rights = self._call.optional(lambda: self._request("GET", route).json(), (403, 404))
        if rights:
            return rights["permission"] in ("write", "admin", "owner")
        if self._is_a_persons:
            return any(other["login"] == user for other in self._get("/assignees"))
        return is_official

    @cached_property
    def _is_a_persons(self) -> bool:
        """An organisation's assignees include teams that may only read."""
        try:
            self._send("GET", "/teams", expect=(403, 404, 405))
        except Declined as answer:
            return answer.status == 405
        return False

    @cached_property
    def _labels(self) -> dict[str, int]:
        """Names can repeat, and then the oldest counts."""
        labels = sorted(self._all("/labels"), key=lambda label: -label["id"])
        return {label["name"]: label["id"] for label in labels}

    def _all(self, route: str, **query: str) -> Iterator[Any]:
        """A server may give fewer to a page than it is asked for, so a short page is no end."""
        seen = 0
        for page in count(1):
            asked = {**query, "page": str(page), "limit": str(_PAGE)}
            response = self._call(partial(self._request, "GET", route, query=asked))
            items = response.json() or []
            yield from items
            seen += len(items)
            if not items or seen >= int(response.headers.get("x-total-count", MAX_ITEMS)):
                return

    def _get(self, route: str) -> Any:
        return self._send("GET", route)

    def _send(
        self,
        method: str,
        route: str,
        body: object = None,
        *,
        safe: bool = True,
        expect: Collection[int] = (),
    ) -> Any:
        response = self._call(lambda: self._request(method, route, body), safe=safe, expect=expect)
        return response.json() if response.content else None

    def _request(
        self, method: str, route: str, body: object = None, query: Mapping[str, str] | None = None
    ) -> httpx.Response:
        response = self._client.request(method, self._root + route, json=body, params=query)
        try:
            answer = response.json() if response.content else {}
        except ValueError:
            if response.is_success:
                raise Failure(0, "it answers with a web page, and not with its API") from None
            answer = {}
        if not response.is_success:
            said = answer.get("message", "") if isinstance(answer, dict) else ""
            raise Failure(response.status_code, str(said), response.headers)
        return response


def _translate(error: Exception) -> Failure | None:
    return Failure(0, str(error) or "no answer") if isinstance(error, httpx.HTTPError) else None


def _listing(pull: Mapping[str, Any]) -> Listing:
    head, base = pull["head"], pull["base"]
    state = PullState.MERGED if pull["merged"] else PullState(pull["state"])
    return Listing(
        pull["number"],
        state,
        head["label"] if head["repo_id"] == base["repo_id"] else "",  # `ref` goes with the branch.
        base["label"],
        pull["body"] or "",
        frozenset(label["name"] for label in pull["labels"] or ()),
        pull["html_url"],
        bool(pull.get("draft")),
        pull["merge_commit_sha"] or "",
    )
