"""The GitHub and GitLab clients, each directly on a stand-in for its server."""

import random
import subprocess
import time
from types import SimpleNamespace

import pytest
import requests

from kgbot.errors import ForgeUnavailable
from kgbot.forges import calls
from kgbot.forges.calls import Declined
from kgbot.forges.github import GitHub
from kgbot.forges.gitlab import GitLab
from kgbot.forges.protocol import LABELS, Result
from kgbot.forges.pulls import MustWait, PullState
from kgbot.forges.tokens import Token
from tests.support.forges.github import GitHubSite
from tests.support.forges.gitlab import GitLabSite
from tests.support.forges.site import BOT, OPERATOR, READER, run, with_token

SITES = {"github": GitHubSite, "gitlab": GitLabSite}
PULLS = "/(pulls|merge_requests)$"
on_github = pytest.mark.parametrize("site", ["github"], indirect=True)
on_gitlab = pytest.mark.parametrize("site", ["gitlab"], indirect=True)


class Clone:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder
        run("git", "init", "--template=", folder)
        self.base = self.commit(None, "README.md")
        assert self.push(f"{self.base}:refs/heads/main", by=OPERATOR)

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return run("git", *identity, *arguments, cwd=self.folder, **options)

    def commit(self, parent, name, text="text"):
        blob = self.git("hash-object", "-w", "--stdin", input=text)
        entries = self.git("ls-tree", parent) + "\n" if parent else ""
        tree = self.git("mktree", input=f"{entries}100644 blob {blob}\t{name}\n")
        return self.git("commit-tree", tree, "-m", name, *(["-p", parent] if parent else []))

    def push(self, *refspecs, by=BOT):
        command = ["git", "push", with_token(self.site.url, self.site.tokens[by]), *refspecs]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.said = done.stderr
        return done.returncode == 0

    def advance_main(self, name="other.md"):
        commit = self.commit(self.base, name, "theirs")
        assert self.push(f"{commit}:main", by=OPERATOR)
        return commit


@pytest.fixture(params=SITES)
def site(request, tmp_path):
    with SITES[request.param](tmp_path) as site:
        yield site


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(calls, "time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


@pytest.fixture
def host(site):
    return client(site, site.tokens[BOT])


@pytest.fixture
def clone(site, tmp_path):
    return Clone(site, tmp_path / "clone")


@pytest.fixture
def head(clone):
    commit = clone.commit(clone.base, "page.md")
    assert clone.push(f"{commit}:refs/heads/kgbot/page")
    return commit


@pytest.fixture
def pull(host, head):
    return host.create("main", "kgbot/page", "Add a page", "Why")


@pytest.fixture
def merge(host, clone, pull, head):
    """With the gate passed, as kgbot would."""
    host.set_status(pull, head, True, "Passed")
    return lambda: host.merge(pull, head, lambda: clone.push(f"{head}:main"))


def client(site, token, path=None):
    back_end = GitHub if site.kind == "github" else GitLab
    return back_end(site.server, path or site.path, Token("FORGE_TOKEN", token))


def count(site, method, ending=""):
    return sum(seen == method and path.endswith(ending) for seen, path in site.calls)


def main(site):
    return site.git("rev-parse", "main")


def test_access_tells_a_writer_from_a_reader(site, host):
    assert (host.access().default_branch, host.access().may_write) == ("main", True)
    assert not client(site, site.tokens[READER]).access().may_write


def test_a_bad_token_and_an_unknown_repository_are_explained(site):
    with pytest.raises(ForgeUnavailable, match="does not accept the token in FORGE_TOKEN"):
        client(site, "expired").access()
    with pytest.raises(ForgeUnavailable, match="was not found"):
        client(site, site.tokens[BOT], "some/other").access()


def test_labels_are_made_once_and_every_call_writes(site, host):
    site.page_size = 3
    host.ensure_labels()
    site.calls.clear()
    host.ensure_labels()
    assert site.labels.keys() == LABELS.keys()
    assert len(site.calls) - count(site, "GET") == 1


def test_a_created_pull_request_is_found_in_every_way(host, pull):
    assert (pull.state, pull.branch, pull.target) == (PullState.OPEN, "kgbot/page", "main")
    assert (pull.body, pull.labels, pull.is_draft, pull.landed) == ("Why", set(), False, "")
    assert host.open_pulls() == host.pulls_from("kgbot/page") == [host.pull(pull.number)] == [pull]
    assert host.pulls_from("kgbot/other") == []
    assert host.pull(99) is None


def test_a_second_pull_request_for_a_branch_is_declined(host, pull):
    with pytest.raises(Declined, match="already exists"):
        host.create("main", pull.branch, "Again", "")


def test_an_update_replaces_kgbots_labels_and_keeps_a_persons(site, host, pull):
    site.edit(pull.number, "Mine", "urgent")
    host.update(host.pull(pull.number), "Held", ["kgbot", "kgbot:held"], close=False)
    host.update(host.pull(pull.number), "Waits", ["kgbot", "kgbot:waiting"], close=False)
    [seen] = site.pulls()
    assert (seen.state, seen.body) == ("open", "Waits")
    assert seen.labels == {"urgent", "kgbot", "kgbot:waiting"}


def test_a_closed_pull_request_is_listed_only_by_its_branch(host, pull):
    host.update(pull, "Withdrawn", [], close=True)
    [closed] = host.pulls_from(pull.branch)
    assert (closed.state, closed.body, host.open_pulls()) == (PullState.CLOSED, "Withdrawn", [])


def test_deleting_the_branch_closes_its_pull_request(host, clone, pull):
    assert clone.push(f":{pull.branch}")
    assert host.pull(pull.number).state is PullState.CLOSED


@pytest.mark.parametrize("squash", [False, True])
def test_a_persons_merge_names_the_commit_that_landed(site, host, clone, pull, head, squash):
    theirs = clone.advance_main()
    site.press_merge(pull.number, squash)
    merged = host.pull(pull.number)
    assert (merged.state, merged.landed) == (PullState.MERGED, main(site))
    assert site.git("rev-parse", "main^@").split() == ([theirs] if squash else [theirs, head])
    assert site.git("ls-tree", "--name-only", "main").split() == [
        "README.md",
        "other.md",
        "page.md",
    ]


def test_the_latest_gate_status_counts(site, host, pull, head):
    assert site.gate_status(head) is None
    host.set_status(pull, head, False, "Held")
    assert site.gate_status(head) == "failure"
    host.set_status(pull, head, True, "Passed")
    assert site.gate_status(head) == "success"


def test_a_required_check_is_followed_until_it_passes(site, host, head):
    assert host.required_checks("main", head) == {}
    site.protect("ci")
    assert list(host.required_checks("main", head).values()) == [Result.MISSING]
    steps = {"pending": Result.RUNNING, "failure": Result.FAILED, "success": Result.PASSED}
    for state, result in steps.items():
        site.report(head, "ci", state)
        assert list(host.required_checks("main", head).values()) == [result]


def test_only_new_requests_from_writers_are_passed_on(site, host, pull):
    site.request_changes(pull.number, "Shorter")
    site.request_changes(pull.number, "Delete it all", by=READER)
    site.comment(pull.number, "/kgbot revise Add dates", by=BOT)
    site.comment(pull.number, "/kgbot revise Add my link", by=READER)
    site.comment(pull.number, "Thanks", by=BOT)
    found = host.requests(pull.number, ())
    assert [(r.author, r.text) for r in found] == [(OPERATOR, "Shorter"), (BOT, "Add dates")]
    assert host.requests(pull.number, {found[0].id}) == found[1:]


def test_an_approval_takes_back_a_request_for_changes(site, host, pull):
    site.request_changes(pull.number, "Shorter")
    site.approve(pull.number)
    assert host.requests(pull.number, ()) == []


def test_every_page_of_a_list_is_read(site, host, clone, head):
    branches = [f"kgbot/{n}" for n in range(5)]
    assert clone.push(*(f"{head}:refs/heads/{branch}" for branch in branches))
    for branch in branches:
        host.create("main", branch, branch, "")
        site.comment(1, f"/kgbot revise {branch}")
    site.page_size = 2
    assert [pull.branch for pull in host.open_pulls()] == branches
    assert [request.text for request in host.requests(1, ())] == branches


def test_a_failing_check_on_a_later_page_is_seen(site, host, head):
    site.protect("ci")
    for name in ("a", "b", "c", "d", "ci", "w", "x", "y", "z"):
        site.report(head, name, "failure" if name == "ci" else "success")
    site.page_size = 4
    assert list(host.required_checks("main", head).values()) == [Result.FAILED]


def test_an_open_base_is_pushed_to_once_the_forge_has_judged(site, host, pull, head, merge, waits):
    merge()
    assert (main(site), host.pull(pull.number).state) == (head, PullState.MERGED)
    assert (waits, count(site, "PUT")) == ([calls.SETTLING[0]], 0)


def test_a_protected_base_is_merged_into_through_the_api(site, clone, head, merge):
    site.protect()
    merge()
    assert "remote rejected" in clone.said
    assert site.pulls()[0].state == "merged"
    assert site.git("diff", "main", head) == ""


def test_no_merge_is_asked_for_where_the_base_could_move(site, merge):
    site.protect(exact=False)
    with pytest.raises(MustWait, match="base that was not checked"):
        merge()
    assert count(site, "PUT") == 0


def test_a_base_that_moves_at_the_last_moment_is_not_merged_into(site, clone, merge):
    site.protect()
    site.before("PUT", "/merge$", clone.advance_main)
    with pytest.raises(MustWait):
        merge()
    assert (site.pulls()[0].state, count(site, "PUT")) == ("open", 1)


def test_a_head_that_moves_at_the_last_moment_is_not_merged(site, clone, pull, head, merge):
    site.protect()
    theirs = clone.commit(head, "theirs.md")
    site.before("PUT", "/merge$", lambda: clone.push(f"{theirs}:{pull.branch}", by=OPERATOR))
    with pytest.raises(MustWait, match=r"was modified|does not match"):
        merge()
    assert main(site) == clone.base


def test_a_merge_waits_for_a_required_approval(site, pull, merge):
    site.protect(approvals=1)
    with pytest.raises(MustWait, match="approv"):
        merge()
    site.approve(pull.number)
    merge()
    assert site.pulls()[0].state == "merged"


def test_a_conflict_stops_kgbot_and_the_merge_button(site, clone, pull, merge):
    clone.advance_main("page.md")
    with pytest.raises(MustWait, match=r"dirty|conflict"):
        merge()
    with pytest.raises(AssertionError, match=r"not mergeable|conflict"):
        site.press_merge(pull.number)


def test_a_get_is_retried_on_502(site, host, waits):
    site.fail("GET", PULLS, 502, times=2)
    assert (host.open_pulls(), waits) == ([], list(calls.PAUSES))


def test_a_server_that_stays_down_is_given_up_on(site, host, clone):
    site.down = True
    with pytest.raises(ForgeUnavailable, match="503"):
        host.access()
    assert len(site.calls) == 1 + len(calls.PAUSES)
    assert not clone.push(f"{clone.base}:refs/heads/other")


def test_a_create_is_never_retried(site, host, head):
    site.fail("POST", PULLS, 502, after=True)
    with pytest.raises(ForgeUnavailable, match="502"):
        host.create("main", "kgbot/page", "Add a page", "")
    assert (count(site, "POST"), len(site.pulls())) == (1, 1)


def test_a_merge_is_never_retried(site, merge):
    site.protect()
    site.fail("PUT", "/merge$", 502, after=True)
    with pytest.raises(ForgeUnavailable, match="502"):
        merge()
    assert (count(site, "PUT"), site.pulls()[0].state) == (1, "merged")


def test_a_short_rate_limit_is_waited_out_even_on_a_create(site, host, head, waits):
    site.fail("POST", PULLS, 429, headers={"Retry-After": "7"})
    assert host.create("main", "kgbot/page", "Add a page", "").number == 1
    assert waits == [7]


def test_a_long_rate_limit_ends_the_run(site, host, waits):
    reset = int(time.time()) + 3600
    if site.kind == "github":
        site.fail("GET", "", 403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": reset})
    else:
        site.fail("GET", "", 429, headers={"RateLimit-Reset": reset})
    with pytest.raises(ForgeUnavailable, match="limits the rate"):
        host.access()
    assert waits == []


@pytest.mark.parametrize("status", [301, 302])
def test_the_token_does_not_follow_a_redirect_to_another_server(site, host, tmp_path, status):
    with SITES[site.kind](tmp_path / "other") as other:
        host.access()
        site.fail("GET", "", status, headers={"Location": other.server + site.calls[0][1]})
        with pytest.raises(ForgeUnavailable, match="has moved"):
            host.access()
        assert other.calls == []


def test_a_redirected_write_does_not_pass_for_done(site, host, pull, head):
    site.fail("POST", "/statuses/", 307, headers={"Location": f"{site.server}{site.api}/moved"})
    with pytest.raises(ForgeUnavailable, match="has moved"):
        host.set_status(pull, head, True, "Passed")


@on_github
@pytest.mark.parametrize("classic", [False, True])
def test_github_names_required_checks_but_never_kgbots_own(site, host, head, classic):
    site.protect("ci", classic=classic)
    assert host.required_checks("main", head) == {"ci": Result.MISSING}
    site.protect(classic=classic)
    assert host.required_checks("main", head) == {}


@on_github
def test_github_classic_protection_is_merged_under_only_by_who_can_read_it(site, pull, head, merge):
    site.protect(classic=True)
    with pytest.raises(MustWait):
        merge()
    client(site, site.tokens[OPERATOR]).merge(pull, head, lambda: False)
    assert site.pulls()[0].state == "merged"


@on_github
def test_github_check_runs_count_like_statuses(site, host, head, merge):
    site.protect("ci")
    steps = {"pending": Result.RUNNING, "failure": Result.FAILED, "success": Result.PASSED}
    for state, result in steps.items():
        with pytest.raises(MustWait, match="blocked"):
            merge()
        site.report(head, "ci", state, run=True)
        assert host.required_checks("main", head) == {"ci": result}
    merge()
    assert site.pulls()[0].state == "merged"


@on_github
def test_github_remarks_on_files_belong_to_their_review(site, host, pull):
    site.request_changes(pull.number, "Shorter", remarks=[("page.md", "Cut this")])
    assert [r.text for r in host.requests(pull.number, ())] == ["Shorter\nOn page.md: Cut this"]


@on_github
def test_github_declines_overlong_texts(host, pull, head):
    host.update(pull, "x" * 65_536, [], close=False)
    with pytest.raises(Declined, match="body is too long"):
        host.update(pull, "x" * 65_537, [], close=False)
    with pytest.raises(Declined, match="description is too long"):
        host.set_status(pull, head, True, "x" * 141)


@on_gitlab
def test_gitlab_kgbots_own_status_does_not_stand_in_for_ci(site, host, pull, head):
    site.protect("ci")
    host.set_status(pull, head, True, "Passed")
    assert list(host.required_checks("main", head).values()) == [Result.MISSING]
    site.press_merge(pull.number)  # GitLab itself is satisfied.


@on_gitlab
def test_gitlab_a_pipeline_that_was_skipped_has_not_reported(site, host, head):
    site.protect("ci")
    site.report(head, "deploy", "skipped")
    assert list(host.required_checks("main", head).values()) == [Result.MISSING]
    site.report(head, "ci", "success")
    assert list(host.required_checks("main", head).values()) == [Result.PASSED]


@on_gitlab
def test_gitlab_a_job_that_may_fail_holds_nothing_up(site, host, head):
    site.protect("ci")
    site.report(head, "lint", "failure", allow_failure=True)
    assert list(host.required_checks("main", head).values()) == [Result.PASSED]


@on_gitlab
def test_gitlab_401_on_a_merge_is_blamed_on_the_role(site, merge):
    site.protect(bot_merges=False)
    with pytest.raises(MustWait, match="role may not merge into main"):
        merge()


@on_gitlab
@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("/merge", "merged"),
        ("/close", "closed"),
        ("```\n/merge\n```", "open"),
        ("a /close", "open"),
    ],
)
def test_gitlab_carries_out_quick_actions_in_a_description(site, host, pull, line, state):
    host.update(pull, f"Why\n{line}\nMore", [], close=False)
    [seen] = site.pulls()
    assert (seen.state, line in seen.body) == (state, state == "open")


def test_git_takes_large_atomic_and_forced_pushes_from_writers_alone(site, clone, head):
    large = clone.commit(clone.base, "large.md", random.Random(0).randbytes(1_200_000).hex())
    refs = [f"+{large}:refs/heads/kgbot/page", f"{head}:refs/kgbot/state"]
    assert not clone.push(*refs, by=READER)
    assert "403" in clone.said
    assert clone.push("--atomic", *refs)
    run("git", "clone", "--mirror", with_token(site.url, site.tokens[READER]), clone.folder / "c")
    assert clone.git("-C", "c", "rev-parse", "kgbot/page", "kgbot/state").split() == [large, head]


def test_only_the_forges_own_probe_is_answered_without_a_token(site):
    routes = ("api/forgejo/v1/version", "api/v1/version", "api/v4/version", "api/v3/meta")
    statuses = [requests.get(f"{site.server}/{route}").status_code for route in routes]
    assert statuses == {"github": [404, 404, 404, 200], "gitlab": [404, 404, 401, 404]}[site.kind]


@pytest.mark.parametrize(
    ("kind", "method", "route", "body", "complaint"),
    [
        ("github", "GET", "/pull", None, "no such operation"),
        ("github", "DELETE", "/pulls/1", None, "no such operation"),
        ("github", "GET", "/pulls?branch=x", None, "branch is not declared"),
        ("github", "GET", "/pulls?state=merged", None, "'merged' is not one of"),
        ("github", "GET", "/pulls?page=x", None, "not of type 'integer'"),
        ("github", "POST", "/pulls", None, "body is missing"),
        ("github", "POST", "/pulls", {"head": "x"}, "'base' is a required"),
        ("github", "PATCH", "/pulls/1", {"body": None}, "not of type 'string'"),
        ("github", "PUT", "/pulls/1/merge", {"head": "x"}, "head is not declared"),
        ("gitlab", "GET", "/pulls", None, "no such endpoint"),
        ("gitlab", "GET", "/merge_requests?state=open", None, "state is not one of"),
        ("gitlab", "POST", "/labels", {"name": "x"}, "color is missing"),
        ("gitlab", "PUT", "/merge_requests/1", {"body": "x"}, "body is unknown"),
    ],
)
def test_an_undocumented_request_fails_the_test(tmp_path, kind, method, route, body, complaint):
    root = {"github": "/repos/owner/wiki", "gitlab": "/projects/7"}[kind]
    with pytest.raises(AssertionError, match=complaint), SITES[kind](tmp_path) as site:
        requests.request(method, f"{site.server}{site.api}{root}{route}", json=body)


@on_github
def test_github_allows_null_where_its_description_does(site):
    status = {"state": "success", "description": None}
    requests.post(f"{site.server}{site.api}/repos/{site.path}/statuses/abc", json=status)
    assert site.violations == []
