"""What an approval lifts, and what the review commands refuse."""

import pytest

from tests.support.genome import PUMP, TANK
from tests.support.safety import GITHUB_TOKEN
from tests.support.scripted import block, careful, page, pages

BRANCH = "feat/ai-ingest-tank"


@pytest.fixture
def genome(genome):
    genome.git("config", "user.name", "Operator")
    genome.commit({"raw/tank.md": TANK})
    return genome


@pytest.fixture
def held(genome):
    assert genome.run("--policy", "manual").outcomes == ["held"]
    return genome


def mend(genome, files):
    genome.git("switch", "-q", BRANCH)
    genome.commit(files)
    genome.git("switch", "-q", "main")
    return genome.git("rev-parse", BRANCH)


def test_an_approval_is_recorded_with_who_what_and_which_commit(held):
    head = held.git("rev-parse", BRANCH)
    assert held.kgbot("review", "approve", 1, "--head", head[:8]).status == 0
    (pull,) = held.kgbot("review", "show", 1).json["pull_requests"]
    assert (held.git("rev-parse", "main"), pull["approved_by"]) == (head, "Operator")
    assert f"Operator approved {head[:10]}" in pull["description"]


@pytest.mark.parametrize("head", ["0123456789", "", "a"])
def test_an_approval_of_another_commit_is_refused(held, head):
    refs, result = held.refs(), held.kgbot("review", "approve", 1, "--head", head)
    assert (result.status, held.refs()) == (1, refs) and "Read it again" in result.err


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("paths", {"raw/tank.md": "Rewritten."}),
        ("secrets", {"wiki/concepts/key.md": f"The key is {GITHUB_TOKEN}."}),
        ("privacy", {"wiki/concepts/key.md": "See [[private/salary]]."}),
    ],
)
def test_no_approval_lifts_paths_privacy_or_secrets(held, rule, files):
    mend(held, files)
    refs, result = held.refs(), held.kgbot("review", "approve", 1)
    assert (result.status, held.refs()) == (1, refs) and f"the rule {rule}" in result.err
    assert GITHUB_TOKEN not in result.out + result.err


def test_a_persons_own_commit_is_merged_as_it_stands_even_by_a_later_run(held):
    theirs = mend(held, {"wiki/concepts/mine.md": "My own words.\n"})
    assert "My own words." in held.kgbot("review", "show", 1).json["pull_requests"][0]["diff"]
    held.write({"wiki/log.md": "in the way"})
    assert "uncommitted" in held.kgbot("review", "approve", 1).json["pull_requests"][0]["reason"]
    held.git("checkout", "--", ".")
    assert held.run().outcomes == ["merged"]
    assert held.git("rev-parse", "main", BRANCH) == f"{theirs}\n{theirs}"


def test_an_approval_does_not_cover_what_is_pushed_after_it(held):
    held.write({"wiki/log.md": "in the way"})
    held.kgbot("review", "approve", 1)
    held.git("checkout", "--", ".")
    base = held.git("rev-parse", "main")
    mend(held, {"wiki/concepts/mine.md": "Unseen.\n"})
    held.run()
    (pull,) = held.kgbot("review", "list").json["pull_requests"]
    assert (held.git("rev-parse", "main"), pull["approved_by"]) == (base, "")


def test_an_approval_lifts_no_finding_that_the_operator_was_not_shown(held):
    held.commit({"kgbot.toml": held.read("kgbot.toml") + "[policy]\nmax_files = 1\n"})
    base, result = held.git("rev-parse", "main"), held.kgbot("review", "approve", 1)
    assert (result.status, held.git("rev-parse", "main")) == (3, base)
    assert result.json["pull_requests"][0]["reason"].startswith("size")
    assert held.kgbot("review", "approve", 1).json["pull_requests"][0]["state"] == "merged"


def test_a_pull_request_for_an_earlier_version_cannot_be_approved(held):
    held.commit({"raw/tank.md": TANK.replace("200", "300")})
    result = held.kgbot("review", "approve", 1)
    assert result.status == 1 and "has changed" in result.err and "200" not in held.wiki()


def test_a_disputed_sentence_is_shown_beside_its_quotation(genome, server):
    said = "The rain tank holds 200 litres of | pure @rain water."
    server.writer = pages(page("", block("paragraph", (said, 1)), type="source"))
    server.reviewer = careful()
    genome.run(*server.both)
    description = genome.kgbot("review", "show", 1).json["pull_requests"][0]["description"]
    (row,) = (line for line in description.splitlines() if "pure" in line)
    cells = row.replace("\\|", "").split(" | ")
    assert cells[1] == "The rain tank holds 200 litres of water." and "Quoted instead" in cells[3]
    assert "@rain" not in row


def test_a_revision_that_fails_leaves_the_pull_request_and_is_not_paid_for_forever(
    held, server, calendar
):
    server.writer, head = "junk", held.git("rev-parse", BRANCH)
    held.kgbot("review", "revise", 1, f"Shorter. The key is {GITHUB_TOKEN}.")
    statuses = []
    for _ in range(4):
        statuses.append(held.run(*server.both).json["status"])
        calendar.advance(days=30)
    assert (statuses, held.git("rev-parse", BRANCH)) == (["failed"] * 3 + ["idle"], head)
    assert GITHUB_TOKEN not in str(server.requests) + held.git("log", "-p", "refs/kgbot/state")


def test_a_retry_has_an_open_pull_request_written_again(held):
    held.kgbot("review", "retry", 1)
    source = held.run().source
    assert (source["outcome"], source["pull_request"]["number"]) == ("merged", 1)


def test_a_rejected_version_stays_rejected_when_the_source_returns_to_it(held):
    held.kgbot("review", "reject", 1)
    held.commit({"raw/tank.md": PUMP})
    held.run("--policy", "manual")
    held.commit({"raw/tank.md": TANK})
    assert held.run().json["status"] == "idle"
    pulls = held.kgbot("review", "list", "--all").json["pull_requests"]
    assert [pull["state"] for pull in pulls] == ["closed", "withdrawn"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("approve", 1), "is merged"),
        (("reject", 1), "is merged"),
        (("retry", 1), "kgbot revert"),
        (("revise", 1, "Shorter."), "is merged"),
        (("revise", 1, " \n"), "is empty"),
        (("revise", 1, "x" * 4001), "over 4000"),
        (("approve", 2), "no pull request 2"),
    ],
)
def test_a_command_that_makes_no_sense_changes_nothing(genome, arguments, words):
    genome.run()
    refs, result = genome.refs(), genome.kgbot("review", *arguments)
    assert (result.status, genome.refs()) == (2, refs) and words in result.err
