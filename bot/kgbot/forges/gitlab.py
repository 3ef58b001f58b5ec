"""GitLab, hosted or your own."""

from collections.abc import Collection
from functools import partial
from itertools import islice
from typing import Any

import gitlab
import requests
from gitlab.base import RESTObject

from kgbot.forges import checks
from kgbot.forges.calls import MAX_ITEMS, TIMEOUT_SECONDS, Caller, Declined, Failure, settled
from kgbot.forges.comments import review_text, revision_in
from kgbot.forges.protocol import LABELS, STATUS_CONTEXT, Access, Listing, Push, Result
from kgbot.forges.pulls import ChangeRequest, MustWait, PullState
from kgbot.forges.tokens import Token

_NEEDS = "the Developer role or more, and the scope api"
_DEVELOPER = 30
_UNDECIDED = ("unchecked", "checking", "preparing", "approvals_syncing")
_STATES = {"merged": PullState.MERGED, "closed": PullState.CLOSED}


class GitLab:
    sees_pushes = True

    def __init__(self, server: str, path: str, token: Token) -> None:
        self.name, self._path = f"{server}/{path}", path
        self._call = Caller(self.name, token, _NEEDS, _translate)
        session = requests.Session()
        session.trust_env = server.startswith("https")
        session.hooks["response"].append(_raise_on_failure)
        self._client = gitlab.Gitlab(
            server,
            private_token=token.value,
            session=session,
            timeout=TIMEOUT_SECONDS,
            per_page=100,
            keep_base_url=True,
        )
        self._project = self._client.projects.get(path, lazy=True)
        self._requests = self._project.mergerequests

    def access(self) -> Access:
        about = self._about()
        levels = [role["access_level"] for role in about.get("permissions", {}).values() if role]
        # A role that comes through a shared group is not listed. The trial push judges that.
        may_write = max(levels, default=_DEVELOPER) >= _DEVELOPER and not about.get("archived")
        return Access(about.get("default_branch") or "", may_write, _NEEDS)

    def ensure_labels(self) -> None:
        labels = self._project.labels
        known = self._call(lambda: {x.name: x for x in labels.list(search="kgbot", get_all=True)})
        for name, (colour, meaning) in LABELS.items():
            if name == "kgbot" or name not in known:  # One that exists is answered with 409.
                label = {"name": name, "color": f"#{colour}", "description": meaning}
                self._call.optional(partial(labels.create, label), absent=(409,))

    def open_pulls(self) -> list[Listing]:
        return self._pulls(state="opened")

    def pulls_from(self, branch: str) -> list[Listing]:
        return self._pulls(state="all", source_branch=branch)

    def pull(self, number: int) -> Listing | None:
        return self._call.optional(lambda: _listing(self._requests.get(number)))

    def create(self, base: str, branch: str, title: str, body: str) -> Listing:
        wanted = {"source_branch": branch, "target_branch": base, "title": title}
        create = partial(self._requests.create, wanted | {"description": body})
        return _listing(self._call(create, safe=False))

    def update(self, pull: Listing, body: str, labels: Collection[str], *, close: bool) -> None:
        changes = {
            "description": body,
            "add_labels": ",".join(sorted(set(labels) - pull.labels)),
            "remove_labels": ",".join(sorted((pull.labels & LABELS.keys()) - set(labels))),
            "state_event": "close" if close else "",
        }
        wanted = {key: value for key, value in changes.items() if value}
        self._call(partial(self._requests.update, pull.number, wanted))

    def set_status(self, pull: Listing, commit: str, passed: bool, summary: str) -> None:
        status = {"name": STATUS_CONTEXT, "description": summary, "target_url": pull.url}
        statuses = self._project.commits.get(commit, lazy=True).statuses
        state = {"state": "success" if passed else "failed", "ref": pull.branch}
        self._call(partial(statuses.create, status | state))

    def required_checks(self, base: str, commit: str) -> dict[str, Result]:
        """kgbot's status alone makes a pipeline that succeeds, which must not pass for CI."""
        if not (about := self._about()).get("only_allow_merge_if_pipeline_succeeds"):
            return {}
        statuses = self._project.commits.get(commit, lazy=True).statuses
        jobs = self._call(lambda: statuses.list(get_all=True))
        if not about.get("allow_merge_on_skipped_pipeline"):
            jobs = [job for job in jobs if job.status != "skipped"]
        reported = [(job.name, _result(job.status, job.allow_failure)) for job in jobs]
        return checks.results([checks.ANY], reported, patterns=True)

    def requests(self, number: int, known: Collection[str]) -> list[ChangeRequest]:
        """A review has no text of its own here, so each of its reviewer's notes is a request."""
        pull, found = self._requests.get(number, lazy=True), []
        reviewers = self._call(lambda: pull.reviewer_details.list(get_all=True))
        objecting = {r.user["id"] for r in reviewers if r.state == "requested_changes"}
        order: dict[str, Any] = {"sort": "asc", "order_by": "created_at"}
        for note in self._call(lambda: pull.notes.list(get_all=True, **order)):
            key, text = f"note-{note.id}", revision_in(note.body)
            if not text and note.author["id"] in objecting:
                path = (note.attributes.get("position") or {}).get("new_path", "")
                text = review_text("", [(path, note.body)])
            if text and key not in known and not note.system and self._may_write(note.author["id"]):
                found.append(ChangeRequest(key, note.author["username"], text))
        return found

    def merge(self, pull: Listing, head: str, push: Push) -> None:
        """A push comes first, once nothing objects to a merge. It names the base as well."""
        look = partial(self._call, partial(self._requests.get, pull.number))
        seen = settled(look, lambda r: r.sha == head and r.detailed_merge_status not in _UNDECIDED)
        if (
            status := seen.detailed_merge_status if seen.sha == head else "checking"
        ) != "mergeable":
            raise MustWait(f"GitLab will not merge it yet: {status.replace('_', ' ')}.")
        if push():
            return
        if self._about()["merge_method"] not in ("ff", "rebase_merge"):
            raise MustWait(
                f"{pull.target} refuses a push, and GitLab could merge onto a base that was not "
                'checked. Choose the merge method "Fast-forward merge", or let kgbot push.'
            )
        try:
            merge = partial(seen.merge, sha=head)
            self._call(merge, safe=False, expect=(401, 403, 405, 406, 409, 422))
        except Declined as answer:
            denied = answer.status in (401, 403)
            why = f"the token's role may not merge into {pull.target}" if denied else answer.said
            raise MustWait(f"GitLab will not merge it yet: {why.rstrip('.')}.") from None

    def _about(self) -> dict[str, Any]:
        return self._call(partial(self._client.projects.get, self._path)).attributes

    def _may_write(self, user: int) -> bool:
        member = self._call.optional(partial(self._project.members_all.get, user))
        return member is not None and bool(member.access_level >= _DEVELOPER)

    def _pulls(self, **query: Any) -> list[Listing]:
        pulls = partial(self._requests.list, iterator=True, sort="asc", **query)
        return self._call(lambda: list(map(_listing, islice(pulls(), MAX_ITEMS))))


def _raise_on_failure(response: requests.Response, **_: object) -> None:
    """Before python-gitlab can wait without a limit, or follow a redirect with the token."""
    is_json = "json" in response.headers.get("content-type", "")
    if response.status_code >= 300:
        answer = response.json() if is_json else {}
        said = answer.get("message") or answer.get("error") or ""
        raise Failure(response.status_code, str(said), response.headers)
    if response.content and not is_json:
        raise Failure(0, "it answers with a web page, and not with its API")


def _translate(error: Exception) -> Failure | None:
    is_lost = isinstance(error, requests.RequestException | gitlab.GitlabParsingError)
    return Failure(0, f"no answer ({type(error).__name__})") if is_lost else None


def _result(status: str, may_fail: bool) -> Result:
    if status in ("success", "skipped") or (may_fail and status in ("failed", "manual")):
        return Result.PASSED
    return Result.FAILED if status in ("failed", "canceled") else Result.RUNNING


def _listing(pull: RESTObject) -> Listing:
    return Listing(
        pull.iid,
        _STATES.get(pull.state, PullState.OPEN),
        pull.source_branch if pull.source_project_id == pull.target_project_id else "",
        pull.target_branch,
        pull.description or "",
        frozenset(pull.labels),
        pull.web_url,
        bool(pull.draft),
        pull.merge_commit_sha or pull.squash_commit_sha or "",
    )
