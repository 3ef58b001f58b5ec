"""The example jobs' own scripts, against a repository on disk in place of the forge."""

import os
import re
import subprocess

import pytest
import yaml

from kgbot.config.assets import shipped
from tests.support.genome import TANK, git, kgbot

SERVICES = ("forgejo", "github", "gitlab")
RECORDER = '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/arguments"; env > "$HOME/environment"\n'


def example(service, command):
    name = "gitlab.yml" if service == "gitlab" else f"{service}-{command}.yml"
    return yaml.safe_load((shipped("examples") / "ci" / name).read_text())


def steps(service, command):
    """Each script but the one that installs kgbot, with the variables that it is given."""
    document = example(service, command)
    if service == "gitlab":
        return [("\n".join(document[f"kgbot-{command}"]["script"]), {})]
    return [(step["run"], step["env"]) for step in document["jobs"][command]["steps"][1:]]


def carry_out(service, command, folder, monkeypatch, head=""):
    """The scripts reach a recorder, whose command line then goes to the real program."""
    (work := folder / f"{service}-{command}-{head}").mkdir()
    (work / "kgbot").write_text(RECORDER)
    (work / "kgbot").chmod(0o755)
    project = f"file://{folder}/me/garden"
    given = {
        "PATH": f"{work}:{os.environ['PATH']}",
        **dict.fromkeys(("HOME", "TMPDIR"), str(work)),
        **dict.fromkeys(("GITHUB_TOKEN", "CI_JOB_TOKEN"), "hush"),
        **dict.fromkeys(("CI_PROJECT_URL", "CI_MERGE_REQUEST_PROJECT_URL"), project),
        "GITHUB_SERVER_URL": f"file://{folder}",
        "GITHUB_REPOSITORY": "me/garden",
        "CI_PROJECT_NAME": "garden",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_IID": "1",
        "CI_COMMIT_SHA": head,
    }
    contexts = {
        "${{ secrets.KGBOT_FORGE_TOKEN }}": "hush",
        "${{ github.token }}": "hush",
        "${{ github.event.pull_request.base.ref }}": "main",
        "${{ github.event.pull_request.number }}": "1",
        "${{ github.event.pull_request.head.sha }}": head,
    }
    for script, variables in steps(service, command):
        environment = given | {name: contexts[value] for name, value in variables.items()}
        subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script], cwd=work, env=environment, check=True
        )
    environment = (work / "environment").read_text()
    assert command == "run" or "hush" not in environment
    with monkeypatch.context() as patch:
        patch.chdir(work)
        if found := re.search("(?m)^KGBOT_HOME=(.*)", environment):
            patch.setenv("KGBOT_HOME", found[1])
        return kgbot(*(work / "arguments").read_text().splitlines(), "--json")


@pytest.mark.parametrize("service", SERVICES)
def test_the_run_job_merges_and_the_gate_job_judges(service, genome, tmp_path, monkeypatch):
    genome.commit({"raw/tank.md": TANK})
    base, origin = genome.git("rev-parse", "HEAD"), tmp_path / "me/garden.git"
    genome.git("clone", "-q", "--bare", ".", origin)
    assert carry_out(service, "run", tmp_path, monkeypatch).outcomes == ["merged"]

    good = git(origin, "rev-parse", "main")
    genome.commit({"wiki/concepts/tank.md": "The tank holds 900 litres.\n"})
    genome.git("push", "-q", origin, "HEAD:refs/heads/bad")
    git(origin, "update-ref", "refs/heads/main", base)
    for head, status in ((good, 0), (genome.git("rev-parse", "HEAD"), 3)):
        for ref in ("refs/pull/1/head", "refs/merge-requests/1/head"):
            git(origin, "update-ref", ref, head)
        assert carry_out(service, "gate", tmp_path, monkeypatch, head).status == status
    assert not list(tmp_path.glob(f"{service}-gate-*/**/*.md"))


@pytest.mark.parametrize("service", SERVICES)
def test_the_gate_job_has_no_secret_and_no_checkout(service):
    document = example(service, "gate")
    if service == "gitlab":
        assert document["variables"]["GIT_STRATEGY"] == "empty"
        assert "environment" not in document["kgbot-gate"]
    else:
        assert list(document[True]) == ["pull_request_target"]  # YAML reads `on` as true.
        assert not re.search(r"secrets\.|'uses'", repr(document))
    assert not any("${{" in script for script, _ in steps(service, "gate"))
