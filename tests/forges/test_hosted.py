"""What only a forge with a server has: protection, checks, reviews, tokens and outages."""

import base64
import os
import subprocess
import threading

import pytest

from kgbot.forges import calls
from kgbot.forges.gitea import Gitea
from tests.support.forges.gitea import until
from tests.support.forges.site import BOT, OPERATOR, READER
from tests.support.forges.world import TOKEN_ENV
from tests.support.genome import PUMP, TANK, kgbot
from tests.support.writers import quoting

BRANCH = "feat/ai-ingest-tank"


def test_a_required_check_is_no_pass_until_it_reports_and_a_later_run_merges(hosted, calendar):
    base = hosted.commit({"raw/tank.md": TANK})
    hosted.site.protect(check="ci")
    source = hosted.run().source
    head = source["pull_request"]["head"]
    (failed,) = (rule for rule in source["gate"]["rules"] if rule["status"] != "pass")
    assert (source["outcome"], failed["id"]) == ("held", "validation")
    (pull,), checked = hosted.site.pulls(), hosted.synced(BRANCH).git("rev-parse", "HEAD^{tree}")
    assert "has not reported" in pull.body and pull.labels == {"kgbot", "kgbot:waiting"}

    hosted.site.report(head, "ci", "failure")
    assert (
        "failed."
        in hosted.kgbot("review", "approve", pull.number).json["pull_requests"][0]["reason"]
    )
    assert hosted.refs()["main"] == base

    hosted.site.report(head, "ci", "success")
    calendar.advance(days=7)
    hosted.lose_home()
    later = hosted.run().source
    assert (later["outcome"], later["pull_request"]["head"]) == ("merged", head)
    landed = hosted.synced().git("rev-parse", "main^", "main^{tree}")
    assert landed.split() == [base, checked]
    assert (hosted.states(), hosted.branches()) == (["merged"], ["main"])


def test_an_edit_of_the_description_that_crosses_a_persons_keeps_both(make_world, monkeypatch):
    world, update, edits = make_world("gitea"), Gitea.update, ["A note of mine."]
    world.commit({"raw/tank.md": TANK})
    (number,) = world.hold()

    def crossed(host, pull, *arguments, **options):
        if edits:
            world.site.edit(number, f"{edits.pop()}\n\n{pull.body}", "mine")
            raise calls.Declined(host.name, 400, "the issue is already changed")
        update(host, pull, *arguments, **options)

    monkeypatch.setattr(Gitea, "update", crossed)
    assert world.kgbot("review", "reject", number, "Too thin.").status == 0
    (pull,) = world.site.pulls()
    assert pull.state == "closed" and "A note of mine." in pull.body and "Too thin." in pull.body


def test_a_run_waits_for_checks_so_that_more_than_one_source_merges(hosted):
    hosted.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    hosted.site.protect(check="ci")
    hosted.configure(checks_wait_seconds=60)

    def continuous_integration():
        for branch in ("feat/ai-ingest-pump", BRANCH):
            assert until(lambda: any(p.branch == branch and p.labels for p in hosted.site.pulls()))  # noqa: B023
            hosted.site.report(hosted.refs()[branch], "ci", "success")

    (thread := threading.Thread(target=continuous_integration)).start()
    assert hosted.run().outcomes == ["merged", "merged"]
    thread.join()


def test_a_required_approval_is_waited_for(hosted):
    base = hosted.commit({"raw/tank.md": TANK})
    hosted.site.protect(approvals=1)
    source = hosted.run().source
    assert (source["outcome"], hosted.refs()["main"]) == ("held", base)
    assert "approv" in source["reason"]
    hosted.site.approve(source["pull_request"]["number"])
    assert hosted.run().outcomes == ["merged"]


def test_nothing_merges_where_the_forge_could_land_it_on_another_base(hosted):
    base = hosted.commit({"raw/tank.md": TANK})
    hosted.site.protect(exact=False)
    source = hosted.run().source
    assert (source["outcome"], hosted.refs()["main"]) == ("held", base)
    assert any(setting in source["reason"] for setting in ('"Fast-forward', "up to date"))


def test_only_those_who_may_write_can_instruct_the_writer(hosted, server):
    server.writer = quoting
    hosted.commit({"raw/tank.md": TANK})
    (number,) = hosted.hold(*server.both)
    hosted.site.request_changes(number, "Leave out litres.", by=READER)
    hosted.site.comment(number, "/kgbot revise Leave out litres.", by=READER)
    hosted.site.comment(number, "I wonder whether to leave out litres.")
    assert hosted.run(*server.both).json["status"] == "idle"
    hosted.site.comment(number, "/kgbot revise Leave out brush.")
    assert hosted.run(*server.both).outcomes == ["held"]
    asked = server.prompts("writer")[-1]
    assert "Leave out brush." in asked and "out litres" not in asked


def test_what_a_person_adds_to_the_description_and_its_labels_stays(hosted):
    hosted.commit({"raw/tank.md": TANK})
    (number,) = hosted.hold()
    hosted.site.edit(number, f"Above.\n\n{hosted.site.pulls()[0].body}\n\nBelow.", "garden")
    hosted.kgbot("review", "approve", number)
    (pull,) = hosted.site.pulls()
    assert pull.body.startswith("Above.") and pull.body.endswith("Below.")
    assert "## Merged" in pull.body and "## Why" not in pull.body
    assert pull.labels == {"garden", "kgbot", "kgbot:approved", "kgbot:merged"}


def test_what_a_person_adds_while_the_writer_is_at_work_stays(make_world, server):
    world = make_world("github")
    world.commit({"raw/tank.md": TANK})
    (number,) = world.hold()
    world.site.request_changes(number, "Leave out brush.")

    def slow(prompt):
        world.site.edit(number, f"Mine.\n\n{world.site.pulls()[0].body}", "garden")
        return quoting(prompt)

    server.writer = slow
    world.run(*server.both)
    assert world.site.pulls()[0].body.startswith("Mine.")


def test_a_contradiction_between_two_that_wait_gets_a_pull_request_of_its_own(make_world):
    world = make_world("github")
    world.commit({"raw/tank.md": TANK, "raw/wrong.md": TANK.replace("200", "300")})
    world.site.protect(check="ci")
    for _ in range(3):
        for commit in world.refs().values():
            world.site.report(commit, "ci", "success")
        world.run()
    assert world.states() == ["merged", "merged", "open"] and "300 litres" not in world.wiki()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("down", "is not available"),
        ("wrong token", f"does not accept the token in {TOKEN_ENV}"),
        ("reader's token", f"The token in {TOKEN_ENV} may not write"),
    ],
)
def test_a_forge_that_cannot_be_used_stops_the_run_before_any_model(
    hosted, server, monkeypatch, closed_port, fault, words
):
    monkeypatch.setattr(calls, "PAUSES", (0, 0))
    hosted.commit({"raw/tank.md": TANK})
    if fault == "down":
        hosted.configure(repo=f"http://127.0.0.1:{closed_port}/operator/garden.git")
    else:
        hosted.use_token("0" * 40 if fault == "wrong token" else hosted.site.tokens[READER])
    result = hosted.run(*server.both)
    (message,) = result.err.splitlines()
    assert (result.status, result.json["status"], server.requests) == (1, "failed", [])
    assert words in message and os.environ[TOKEN_ENV] not in message


@pytest.mark.parametrize("scopes", [["read:repository", "write:issue"], ["write:repository"]])
def test_a_token_that_lacks_a_scope_is_found_out_before_any_model(
    make_world, gitea, server, scopes
):
    world = make_world("gitea")
    world.commit({"raw/tank.md": TANK})
    world.use_token(gitea.token(BOT, *scopes))
    result = world.run(*server.both)
    assert (result.status, server.requests, world.branches()) == (1, [], ["main"])
    assert "write" in result.json["error"]


def test_a_credential_reaches_no_command_line_file_or_log(hosted, tmp_path, monkeypatch):
    token, commands, start = hosted.site.tokens[BOT], [], subprocess.Popen.__init__
    hosted.commit({"raw/tank.md": TANK})
    (tmp_path / TOKEN_ENV).write_text(f"{token}\n")
    monkeypatch.delenv(TOKEN_ENV)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    (settings := hosted.home / "gitconfig").write_text(
        f"[credential]\nhelper = store --file {hosted.home}/stored\n"
        f"[trace2]\nconfigParams = *\neventTarget = {hosted.home}/trace2\n"
    )
    for name, value in (
        ("CONFIG_GLOBAL", settings),
        ("TRACE_CURL", hosted.home / "trace"),
        ("TRACE_REDACT", 0),
    ):
        monkeypatch.setenv(f"GIT_{name}", str(value))

    def noting(process, command, *arguments, **options):
        commands.append(command)
        start(process, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    result = hosted.run("--debug")
    assert result.outcomes == ["merged"] and any("push" in command for command in commands)
    files = b"".join(path.read_bytes() for path in hosted.home.rglob("*") if path.is_file())
    for secret in (token, base64.b64encode(f"oauth2:{token}".encode()).decode()):
        assert secret not in f"{commands}{result.out}{result.err}" and secret.encode() not in files


def test_the_forge_is_guessed_and_a_clone_stands_for_its_genome(hosted, monkeypatch):
    hosted.commit({"raw/tank.md": TANK})
    hosted.configure(forge=None, token_env=None)
    name = {"github": "GH_ENTERPRISE_TOKEN"}.get(
        hosted.site.kind, f"{hosted.site.kind.upper()}_TOKEN"
    )
    missing = hosted.run()
    assert missing.status == 2 and name in missing.err
    monkeypatch.setenv(name, hosted.site.tokens[BOT])
    hosted.clone.commit({"raw/pump.md": PUMP})
    monkeypatch.chdir(hosted.clone.path)
    result = kgbot("run", "--json")
    assert (result.source["path"], hosted.states()) == ("raw/tank.md", ["merged"])
    assert "commits to push" in result.json["notes"][0]


def test_an_ssh_remote_works(make_world, gitea, tmp_path, monkeypatch):
    world, key = make_world("gitea"), tmp_path / "key"
    world.commit({"raw/tank.md": TANK})
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    options = f"-F /dev/null -o UserKnownHostsFile={tmp_path}/known -o StrictHostKeyChecking=no"
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -i {key} -o IdentityAgent=none {options}")
    repo = f"ssh://git@127.0.0.1:{gitea.ssh_port}/{world.site.path}.git"
    world.configure(repo=repo, forge=None, forge_url=gitea.url)
    refused = world.run()
    assert refused.status == 1 and "SSH key" in refused.err
    public = {"title": "kgbot", "key": key.with_suffix(".pub").read_text(), "read_only": False}
    world.site.api("POST", "/keys", public)
    assert (world.run().outcomes, world.states()) == (["merged"], ["merged"])


def test_gitea_without_fast_forwards_gets_a_push_and_is_told(make_world):
    world = make_world("gitea")
    world.commit({"raw/tank.md": TANK})
    world.site.allow_fast_forward(False)
    head = world.run().source["pull_request"]["head"]
    (pull,) = world.site.pulls()
    assert (world.refs()["main"], "kgbot:merged" in pull.labels) == (head, True)
    assert pull.state != "open" and world.standing("raw/tank.md") == "done"


def test_a_reopened_pull_request_is_taken_up_again(make_world):
    world = make_world("gitea")
    world.commit({"raw/tank.md": TANK})
    (number,) = world.hold()
    head = world.synced(BRANCH).git("rev-parse", "HEAD")
    world.kgbot("review", "reject", number)
    world.clone.git("push", "-q", "origin", f"{head}:refs/heads/{BRANCH}")
    world.site.api("PATCH", f"/pulls/{number}", {"state": "open"}, OPERATOR)
    assert world.kgbot("review", "approve", number).json["pull_requests"][0]["state"] == "merged"


def test_a_plain_git_server_serves_as_an_embedded_forge(make_world):
    world = make_world("embedded")
    world.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    world.configure(repo=f"file://{world.site.url}")
    assert world.run("--limit", "1").outcomes == ["merged"]
    (mirror,) = (world.home / "cache/mirrors").glob("*.git")
    (mirror / "HEAD").write_text("damaged")
    (number,) = world.hold()
    world.kgbot("review", "approve", number)
    assert (world.states(), world.branches()) == (["merged", "merged"], ["main"])


def test_held_work_follows_a_genome_from_the_embedded_forge_to_a_server(make_world):
    world = make_world("github")
    world.clone.commit({"raw/tank.md": TANK})
    assert world.clone.git("remote", "rename", "origin", "later") == ""
    assert world.clone.run("--policy", "manual").outcomes == ["held"]
    world.clone.git("remote", "rename", "later", "origin")
    world.clone.git("push", "-q", "origin", "refs/heads/*", "refs/kgbot/*")
    assert world.run().outcomes == []
    assert [(pull.branch, pull.state) for pull in world.site.pulls()] == [(BRANCH, "open")]


@pytest.mark.parametrize(
    ("kind", "method", "route"),
    [
        ("github", "POST", "/pulls$"),
        ("github", "PUT", "/merge$"),
        ("gitlab", "POST", "/merge_requests$"),
        ("gitlab", "PUT", "/merge$"),
    ],
)
def test_a_call_whose_answer_is_lost_is_looked_up_and_not_repeated(make_world, kind, method, route):
    world = make_world(kind)
    world.commit({"raw/tank.md": TANK})
    world.site.protect()
    world.site.fail(method, route, 502, after=True)
    assert (world.run().outcomes, world.states()) == (["merged"], ["merged"])
    assert sum(m == method and path.endswith(route[:-1]) for m, path in world.site.calls) == 1


@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_a_base_that_moves_under_the_forges_own_merge_is_gated_again(make_world, kind):
    world = make_world(kind)
    world.commit({"raw/tank.md": TANK})
    world.site.protect()
    pushed = []
    world.site.before("PUT", "/merge$", lambda: pushed.append(world.commit({"README.md": "Mine."})))
    head = world.run().source["pull_request"]["head"]
    clone = world.synced()
    assert clone.git("rev-parse", "main^") == pushed[0]
    assert clone.git("rev-parse", "main^{tree}") == world.site.git("rev-parse", f"{head}^{{tree}}")


def test_a_private_genomes_reports_name_nothing_when_the_forge_fails(make_world):
    world = make_world("github")
    world.commit({"raw/salary.md": TANK})
    world.configure(private=True)
    world.site.fail("POST", "/pulls$", 422)
    result = world.run()
    assert result.status == 1 and "salary" not in result.out + result.err
    later = world.run()
    assert later.outcomes == ["merged"] and "salary" not in later.out + later.err
