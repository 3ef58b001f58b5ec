"""The operator's repository and working tree, as runs and people both work in them."""

import shutil

import pytest

from kgbot.forges.embedded import EmbeddedForge
from tests.support.genome import PUMP, TANK, Genome, git

BRANCH = "feat/ai-ingest-tank"


@pytest.fixture
def genome(genome):
    genome.commit({"raw/tank.md": TANK})
    return genome


def open_pulls(genome):
    return genome.kgbot("review", "list").json["pull_requests"]


def test_a_held_change_is_one_commit_on_its_own_branch(genome, home):
    base = genome.git("rev-parse", "main")
    source = genome.run("--policy", "manual").source
    assert (source["outcome"], source["gate"]["decision"]) == ("held", "hold")
    assert genome.git("rev-parse", "main", f"{BRANCH}^") == f"{base}\n{base}"
    shutil.rmtree(home)
    (pull,) = open_pulls(genome)
    assert (pull["number"], pull["branch"], pull["source"]) == (1, BRANCH, "raw/tank.md")
    refs = genome.refs()
    assert (genome.run().json["status"], genome.refs()) == ("idle", refs)


def test_unrelated_work_in_the_checkout_is_left_as_it_is(genome):
    genome.write({"AGENTS.md": "staged", "notes.txt": "untracked"})
    genome.git("add", "AGENTS.md")
    genome.write({"AGENTS.md": "staged, then edited"})
    before = genome.git("status", "--porcelain"), genome.git("diff"), genome.git("diff", "--cached")
    assert genome.run().outcomes == ["merged"]
    assert (
        genome.git("status", "--porcelain"),
        genome.git("diff"),
        genome.git("diff", "--cached"),
    ) == before


@pytest.mark.parametrize("obstacle", ["edited", "deleted", "untracked", "ignored"])
def test_a_merge_waits_for_uncommitted_work_and_a_later_run_finishes_it(genome, obstacle):
    genome.git("config", "merge.autoStash", "true")
    name = "wiki/index.md" if obstacle in ("edited", "deleted") else "wiki/sources/tank.md"
    genome.write({name: "mine", ".git/info/exclude": name if obstacle == "ignored" else ""})
    if obstacle == "deleted":
        (genome.path / name).unlink()
    base, source = genome.git("rev-parse", "main"), genome.run().source
    assert (source["outcome"], genome.git("rev-parse", "main")) == ("held", base)
    assert name in source["reason"]
    assert (
        not (genome.path / name).exists() if obstacle == "deleted" else genome.read(name) == "mine"
    )

    (genome.path / name).unlink(missing_ok=True)
    genome.git("checkout", "--", ".")
    later = genome.run().source
    assert (later["outcome"], later["pull_request"]) == ("merged", source["pull_request"])


def test_the_base_moves_without_touching_a_checkout_of_another_branch(genome):
    genome.git("switch", "-qc", "mine")
    assert genome.run().outcomes == ["merged"]
    assert not (genome.path / "wiki/sources/tank.md").exists()
    assert "200 litres" in genome.git("show", "main:wiki/sources/tank.md")


def test_a_base_that_is_checked_out_in_another_worktree_is_brought_along(genome, tmp_path):
    genome.git("switch", "-qc", "mine")
    genome.git("worktree", "add", "-q", str(tmp_path / "other"), "main")
    assert genome.run().outcomes == ["merged"]
    assert git(tmp_path / "other", "status", "--porcelain") == ""


def test_a_merge_waits_for_a_rebase_of_the_base(genome):
    genome.git("-c", "sequence.editor=sed -i.old s/^pick/edit/", "rebase", "-qi", "HEAD^")
    assert "rebase" in genome.run().source["reason"]
    genome.git("rebase", "--continue")


@pytest.mark.parametrize("flags", [["--bare"], ["--depth", "1"]])
def test_bare_and_shallow_repositories_work(genome, tmp_path, flags):
    git(tmp_path, "clone", "-q", *flags, genome.path.as_uri(), "copy")
    assert Genome(tmp_path / "copy").run().outcomes == ["merged"]


def test_a_base_that_moves_between_the_check_and_the_merge_is_gated_again(genome, monkeypatch):
    merge, checked = EmbeddedForge.merge, []

    def racing(forge, pull, head):
        checked.append(pull.proposal.head)
        if len(checked) == 1:
            genome.commit({"wiki/log.md": genome.read("wiki/log.md") + "\nMy line.\n"})
        return merge(forge, pull, head)

    monkeypatch.setattr(EmbeddedForge, "merge", racing)
    source = genome.run().source
    assert (source["outcome"], source["pull_request"]["number"]) == ("merged", 1)
    assert genome.git("rev-parse", "main") == checked[1] != checked[0]
    assert "My line." in genome.read("wiki/log.md")


def test_held_pull_requests_stay_mergeable_as_the_base_moves(genome):
    genome.commit({"raw/pump.md": PUMP})
    genome.run("--policy", "manual")
    for branch in (BRANCH, "feat/ai-ingest-pump"):
        genome.git("merge", "--ff-only", branch)
        assert genome.run().json["status"] == "idle"
    assert (open_pulls(genome), genome.git("branch")) == ([], "* main")
    assert genome.read("wiki/log.md").count("INGEST") == 2


def test_a_branch_that_a_person_pushed_to_is_never_touched(genome):
    genome.run("--policy", "manual")
    genome.git("switch", "-q", BRANCH)
    genome.commit({"wiki/sources/tank.md": "my fix"})
    theirs = genome.git("rev-parse", "HEAD")
    genome.git("switch", "-q", "main")
    genome.commit({"raw/tank.md": TANK + "\nMore.\n"})
    assert genome.run().outcomes == genome.run("--source", "raw/tank.md").outcomes == []
    assert genome.git("rev-parse", BRANCH) == theirs


def test_a_persons_branch_of_the_same_name_is_left_alone(genome):
    genome.git("branch", BRANCH)
    theirs = genome.git("rev-parse", BRANCH)
    assert genome.run().source["pull_request"]["branch"].startswith(f"{BRANCH}-")
    assert genome.git("rev-parse", BRANCH) == theirs


@pytest.mark.parametrize("how", ["closed", "reverted"])
def test_a_rejected_source_does_not_come_back_until_it_is_asked_for(genome, how):
    genome.run("--policy", "manual" if how == "closed" else "default")
    genome.git(*(("branch", "-D", BRANCH) if how == "closed" else ("revert", "--no-edit", "HEAD")))
    assert genome.run().json["status"] == "idle"
    assert genome.kgbot("pending").json["not_pending"][0]["state"] == "rejected"
    assert genome.run("--source", "raw/tank.md").outcomes == ["merged"]


def test_a_source_that_changes_while_held_updates_its_pull_request(genome):
    genome.run("--policy", "manual")
    genome.commit({"raw/tank.md": TANK.replace("200", "300")})
    assert genome.run().source["pull_request"]["number"] == 1
    assert "300 litres" in genome.wiki() and "200 litres" not in genome.wiki()


@pytest.mark.parametrize("how", ["squash", "amend"])
def test_a_pull_request_counts_as_merged_however_it_was_accepted(genome, how):
    genome.run("--policy", "manual")
    if how == "amend":
        genome.git("switch", "-q", BRANCH)
        genome.git("commit", "-q", "--amend", "-m", "Mended")
        genome.git("switch", "-q", "main")
    genome.git("merge", "--squash" if how == "squash" else "--ff-only", BRANCH)
    genome.git("commit", "--allow-empty", "-qm", "Accepted")
    assert genome.run().json["status"] == "idle"
    assert genome.kgbot("review", "list", "--all").json["pull_requests"][0]["state"] == "merged"


def test_a_pull_request_is_withdrawn_with_its_source_which_is_no_rejection(genome):
    genome.run("--policy", "manual")
    genome.git("revert", "--no-edit", "HEAD")
    genome.run()
    assert (open_pulls(genome), genome.git("branch")) == ([], "* main")
    genome.commit({"raw/tank.md": TANK})
    assert genome.run().outcomes == ["merged"]


def test_a_held_branch_that_is_checked_out_is_not_taken_for_the_base(genome):
    genome.git("branch", "-m", "develop")
    held = genome.run("--policy", "manual").source["pull_request"]["head"]
    genome.commit({"raw/z.md": PUMP})
    genome.git("switch", "-q", BRANCH)
    result = genome.run()
    assert (result.json["base"], result.outcomes) == ("develop", ["merged"])
    assert f"the checkout is on {BRANCH}" in result.json["notes"][0]
    assert genome.git("rev-parse", BRANCH) == held


def test_a_merge_that_a_crash_left_half_done_is_finished(genome):
    genome.write({"wiki/log.md": "in the way"})
    head = genome.run().source["pull_request"]["head"]
    names = "wiki/log.md", "wiki/sources/tank.md"
    genome.write({name: genome.git("show", f"{head}:{name}") + "\n" for name in names})
    assert genome.run().outcomes == ["merged"]
    assert (genome.git("rev-parse", "main"), genome.git("status", "--porcelain")) == (head, "")


def test_a_worktree_that_was_moved_is_still_brought_along(genome, tmp_path):
    genome.git("switch", "-qc", "mine")
    genome.git("worktree", "add", "-q", str(tmp_path / "here"), "main")
    moved = Genome((tmp_path / "here").rename(tmp_path / "there"))
    assert "worktree repair" in genome.run().source["reason"]
    assert moved.run().outcomes == ["merged"] and moved.git("status", "--porcelain") == ""


def test_a_hold_follows_its_policy_as_that_now_reads(genome, tmp_path):
    (policy := tmp_path / "tight.toml").write_text("max_files = 1")
    genome.run("--policy", policy)
    genome.commit({"README.md": "moved"})
    assert genome.run().outcomes == []
    policy.write_text("max_files = 10")
    assert genome.run().outcomes == ["merged"]
