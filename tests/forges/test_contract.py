"""A pull request's whole life, which is the same on every forge."""

import pytest

from kgbot.forges.forge import Forge
from tests.support.genome import PUMP, SHED, TANK
from tests.support.writers import quoting

BRANCH = "feat/ai-ingest-tank"
BED = "# Bed\n\nThe upper bed holds the tomatoes. It gets sun all day.\n"


def before_the_merge(monkeypatch, act):
    """Has somebody act once, after the gate and before the merge. Gives the heads checked."""
    merge, checked = Forge.merge, []

    def racing(forge, pull, head):
        checked.append(head)
        if len(checked) == 1:
            act()
        return merge(forge, pull, head)

    monkeypatch.setattr(Forge, "merge", racing)
    return checked


def test_a_pass_lands_that_very_commit_and_then_nothing_more_happens(world, server):
    base = world.commit({"raw/tank.md": TANK})
    source = world.run().source
    head = source["pull_request"]["head"]
    assert (source["outcome"], world.refs()["main"], world.branches()) == ("merged", head, ["main"])
    assert world.synced().git("rev-parse", "main^") == base
    (pull,) = world.site.pulls()
    assert (pull.state, pull.number) == ("merged", source["pull_request"]["number"])
    assert "## Merged" in pull.body and "wiki/sources/tank.md" in pull.body
    if world.is_hosted:
        assert (pull.labels, world.site.gate_status(head)) == ({"kgbot", "kgbot:merged"}, "success")
        assert f"hash={world.clone.git('rev-parse', 'main:raw/tank.md')}" in pull.body

    refs, idle = world.refs(), world.run(*server.both)
    assert (idle.json["status"], world.refs(), world.site.pulls()) == ("idle", refs, [pull])
    assert server.requests == []


def test_a_hold_is_explained_and_the_run_goes_on_up_to_its_limits(world, tmp_path):
    world.commit({"raw/pump.md": PUMP, "raw/shed.md": SHED, "raw/tank.md": TANK})
    (policy := tmp_path / "p.toml").write_text(
        "max_files = 1\nmax_holds_in_a_row = 2\nmax_open = 2"
    )
    result = world.run("--policy", policy)
    assert (result.status, result.outcomes) == (0, ["held", "held"])
    assert "Stopped after 2 holds" in result.json["notes"][0]
    pulls = world.site.pulls()
    first = pulls[0].body[pulls[0].body.index("## ") :]
    assert first.startswith("## Why this is held\n\n- **size**: 3 files change, over 1.")
    assert first.index(f"kgbot review approve {pulls[0].number}") < first.index("## Summary")
    if world.is_hosted:
        assert pulls[0].labels == {"kgbot", "kgbot:held"}
        assert world.site.gate_status(world.refs()[pulls[0].branch]) == "failure"

    refs, again = world.refs(), world.run("--policy", policy)
    assert "max_open" in again.json["notes"][0]
    assert (world.refs(), world.site.pulls()) == (refs, pulls)


def test_held_work_replays_without_its_writer_or_its_home_so_the_button_works(world, server):
    server.writer = quoting
    world.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    first, second = world.hold(*server.both)
    paid = len(server.requests)
    for number, squash in ((second, True), (first, False)):
        world.site.press_merge(number, squash)
        world.lose_home()
        assert world.run(*server.both).json["status"] == "idle"
    assert (world.states(), world.branches()) == (["merged", "merged"], ["main"])
    assert (world.wiki().count("INGEST |"), len(server.requests)) == (2, paid)
    assert not any(pull.comments for pull in world.site.pulls())


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_two_that_touch_the_index_and_the_log_are_approved_in_either_order(world, order):
    world.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    for number in world.hold()[::order]:
        (pull,) = world.kgbot("review", "approve", number).json["pull_requests"]
        assert (pull["state"], world.refs()["main"]) == ("merged", pull["head"])
    index = world.pages()["wiki/index.md"]
    assert "sources/pump" in index and "sources/tank" in index
    assert all("overriding policy" in pull.body for pull in world.site.pulls())


def test_a_branch_that_a_person_pushed_to_is_never_touched_again(world):
    world.commit({"raw/tank.md": TANK})
    (number,) = world.hold()
    theirs = world.commit({"wiki/concepts/mine.md": "My fix.\n"}, BRANCH)
    world.commit({"raw/tank.md": TANK + "\nIt is green.\n"})
    assert world.run().outcomes == []
    assert world.kgbot("review", "revise", number, "Shorter.").status == 2
    assert "## Yours now" in world.site.pulls()[0].body
    assert world.kgbot("review", "reject", number).status == 0
    assert (world.refs()[BRANCH], world.states()) == (theirs, ["closed"])


def test_rejections_and_skips_outlast_the_home_until_a_retry_or_a_change(world):
    world.commit({"raw/empty.md": "", "raw/pump.md": PUMP, "raw/tank.md": TANK})
    held = world.run("--policy", "manual")
    assert held.outcomes == ["skipped", "held", "held"]
    pump, tank = (source["pull_request"]["number"] for source in held.json["sources"][1:])
    world.site.close(pump)
    assert world.kgbot("review", "reject", tank, "Not wanted.").status == 0
    world.lose_home()
    assert (world.run().json["status"], world.branches()) == ("idle", ["main"])
    assert world.states() == ["closed", "closed"] and "Not wanted." in world.site.pulls()[1].body

    world.commit({"raw/pump.md": PUMP + "\nIt hums.\n"})
    assert world.kgbot("review", "retry", tank).status == 0
    assert world.run().outcomes == ["merged", "merged"]


def test_one_that_was_merged_and_then_reverted_is_rejected(world):
    world.commit({"raw/tank.md": TANK})
    number = world.run().source["pull_request"]["number"]
    world.synced().git("revert", "--no-commit", "HEAD")
    world.commit({})
    world.lose_home()
    assert (world.run().json["status"], world.standing("raw/tank.md")) == ("idle", "rejected")
    assert world.kgbot("review", "retry", number).status == 0
    assert world.standing("raw/tank.md") == "new"


def test_the_writer_revises_once_for_a_request_and_the_result_waits_for_approval(world, server):
    server.writer = quoting
    world.commit({"raw/tank.md": TANK})
    (number,) = world.hold(*server.both)
    world.site.request_changes(number, "Please leave out brush.")
    assert "extractive writer cannot follow" in world.run().json["notes"][0]
    source = world.run(*server.both).source
    assert (source["outcome"], source["pull_request"]["number"]) == ("held", number)
    asked = server.prompts("writer")[-1].partition("<requests>")[2]
    assert "Please leave out brush." in asked and "A brush is enough" in asked
    assert "The writer has revised it" in world.site.pulls()[0].body
    assert (world.run(*server.both).json["status"], len(server.prompts("writer"))) == ("idle", 2)
    if world.site.kind == "gitlab":  # There, a request for changes stands until it is taken back.
        world.site.approve(number)
    assert world.kgbot("review", "approve", number).status == 0
    assert "200 litres" in world.wiki() and "brush" not in world.wiki()


def test_a_source_that_changes_or_goes_updates_or_closes_its_pull_request(world):
    world.commit({"raw/pump.md": PUMP, "raw/shed.md": SHED, "raw/tank.md": TANK})
    numbers = world.hold()
    world.commit(
        {"raw/pump.md": None, "raw/shed.md": "", "raw/tank.md": TANK.replace("200", "300")}
    )
    assert world.run().outcomes == ["skipped", "merged"]
    pump, shed, tank = world.site.pulls()
    assert (pump.state, shed.state, tank.state, tank.number) == (
        "closed",
        "closed",
        "merged",
        numbers[2],
    )
    assert "no longer on main" in pump.body and "has changed" in shed.body
    assert "300 litres" in world.wiki() and world.branches() == ["main"]
    world.commit({"raw/pump.md": PUMP})
    assert world.standing("raw/pump.md") == "new"


def test_a_source_that_keeps_failing_backs_off_and_is_parked_in_view(world, server, calendar):
    server.writer = "junk"
    world.commit({"raw/tank.md": TANK})
    seen = []
    for days in (7, 14, 7):
        assert world.run(*server.both).outcomes == ["failed"]
        seen += [row["state"] for row in world.kgbot("status").json["parked"]]
        calendar.advance(days)
    assert (seen, world.run(*server.both).json["status"]) == (["backoff", "failed"], "idle")
    assert world.site.pulls() == []


def test_a_push_to_the_base_after_the_check_has_it_gated_again(world, monkeypatch):
    world.commit({"raw/tank.md": TANK})
    checked = before_the_merge(monkeypatch, lambda: world.commit({"README.md": "Mine.\n"}))
    assert world.run().outcomes == ["merged"]
    assert world.refs()["main"] == checked[1] != checked[0]
    assert world.synced().read("README.md") == "Mine.\n" and world.states() == ["merged"]


def test_a_push_to_the_head_after_the_check_stops_the_merge(world, monkeypatch):
    base = world.commit({"raw/tank.md": TANK})
    before_the_merge(monkeypatch, lambda: world.commit({"wiki/mine.md": "Unchecked.\n"}, BRANCH))
    source = world.run().source
    assert (source["outcome"], world.refs()["main"]) == ("held", base)
    assert "Somebody changed" in source["reason"]
    assert (world.run().outcomes, world.refs()["main"], world.states()) == ([], base, ["open"])


def test_a_sources_words_stay_text_in_commits_titles_and_descriptions(world):
    loud = "# Closes #1 for @operator `<!-- kgbot end -->`\n\n/merge\n\n"
    loud += "The bed is dug in March, and closes #1 for @operator.\n"
    world.commit({"raw/bed.md": BED, "raw/fixes #1 @operator.md": loud})
    numbers = world.hold()
    pull = world.site.pulls()[1]
    message = world.synced(pull.branch).git("log", "-1", "--format=%B")
    for text in (message, pull.title, pull.body):
        assert "#1" not in text and "@operator" not in text and "\n/" not in text
    assert pull.body.count("<!-- kgbot end -->") == world.is_hosted
    assert world.kgbot("review", "approve", numbers[1]).status == 0
    assert world.states() == ["open", "merged"]


def test_a_revert_takes_an_ingest_out_again_once_it_is_approved(world):
    world.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    world.run()
    (pull,) = world.kgbot("revert", "raw/pump.md").json["pull_requests"]
    assert world.kgbot("revert", "raw/pump.md").json["pull_requests"] == [pull]
    world.commit({"raw/bed.md": BED})
    assert world.run().outcomes == ["merged"] and "solar panel" in world.wiki()
    world.site.press_merge(pull["number"], squash=True)
    assert (world.run().json["status"], world.branches()) == ("idle", ["main"])
    pages = world.pages()
    assert "REVERT | pump" in pages.pop("wiki/log.md")
    assert "pump" not in str(pages).lower() and "200 litres" in str(pages)
    assert world.standing("raw/pump.md") == "rejected"


def test_a_renamed_source_is_followed_and_a_deleted_one_retired_on_a_persons_word(world):
    world.commit({"raw/pump.md": PUMP, "raw/tank.md": TANK})
    world.run()
    world.synced().git("mv", "raw/tank.md", "raw/barrel.md")
    world.clone.git("rm", "-q", "raw/pump.md")
    world.commit({})
    assert world.run().status == 0
    assert "[[raw/barrel.md]]" in world.wiki() and "solar panel" in world.wiki()
    move, retirement = sorted(world.site.pulls(), key=lambda pull: pull.number)[2:]
    assert (move.state, retirement.state) == ("merged", "open")
    if world.is_hosted:
        assert "kgbot:move" in move.labels and "kgbot:retire" in retirement.labels
    world.site.press_merge(retirement.number, squash=True)
    assert (world.run().json["status"], world.branches()) == ("idle", ["main"])
    assert "solar panel" not in world.wiki()


def test_the_base_branch_can_be_another(world):
    main = world.commit({"raw/tank.md": TANK})
    world.clone.git("push", "-q", "origin", "main:refs/heads/wiki/live")
    world.configure(base="wiki/live")
    head = world.run().source["pull_request"]["head"]
    assert (world.refs()["wiki/live"], world.refs()["main"]) == (head, main)
