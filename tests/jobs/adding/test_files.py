import json
import os
from pathlib import Path

import pytest

from kgbot.cli import adding
from kgbot.jobs.adding.marked_private import in_private_folder
from kgbot.jobs.clock import today
from tests.support.genome import PUMP, SHED, TANK, Genome, kgbot
from tests.support.private import LOAN, require_git_crypt, stored

pytestmark = pytest.mark.usefixtures("unconfined")

TOKEN = "ghp_" + "a1B2c3D4" * 4 + "e5F6"


@pytest.fixture
def desk(tmp_path):
    return Genome(tmp_path / "desk")


def filed(result):
    return [(source["outcome"], source["path"]) for source in result.json["sources"]]


def test_a_file_is_committed_with_its_origin_and_other_work_is_left_as_it_was(genome, desk):
    genome.commit({"raw/articles/Tank.md": PUMP, "raw/articles/tank 2.md": SHED})
    genome.write({"AGENTS.md": "Staged.", "raw/mine.md": "Not yet."})
    genome.git("add", "AGENTS.md")
    (genome.path / "raw/articles/tank 2.md").unlink()
    before = genome.git("status", "--porcelain")
    desk.write({"tank.md": TANK, "copy.md": TANK})

    result = genome.kgbot("add", desk.path / "tank.md", desk.path / "copy.md")
    path = "raw/articles/tank 3.md"
    assert filed(result) == [("added", path), ("duplicate", path)]
    assert result.json["commit"] == genome.git("rev-parse", "HEAD")
    assert (genome.read(path), genome.git("status", "--porcelain")) == (TANK, before)
    (record,) = (json.loads(file.read_text()) for file in genome.path.glob("raw/.origins/*"))
    assert (record["origin"], record["added"]) == (str(desk.path / "tank.md"), today())
    assert {row["path"] for row in genome.kgbot("pending").json["pending"]} == {
        path,
        "raw/articles/Tank.md",
        "raw/articles/tank 2.md",
    }


def test_a_folder_keeps_its_shape_and_only_an_edit_replaces_what_was_filed(genome, desk):
    files = {
        "tank.md": TANK,
        "sub/a [1].md": PUMP,
        "AGENTS.md": SHED,
        "empty.md": "",
        "a.pages": "x",
    }
    desk.write(files | {"Private/loan.md": LOAN, ".git/config": "Hidden."})
    (desk.path / "link.md").symlink_to(desk.path / "Private/loan.md")
    result = genome.kgbot("add", desk.path, "--to", "notes")
    assert filed(result) == [
        ("added", "raw/notes/desk/AGENTS (source).md"),
        ("skipped", ""),
        ("skipped", ""),
        ("skipped", ""),
        ("added", "raw/notes/desk/tank.md"),
        ("refused", ""),
        ("added", "raw/notes/desk/sub/a 1.md"),
    ]
    assert result.status == 1 and "--private" in result.json["sources"][5]["reason"]

    genome.write({"raw/notes/desk/AGENTS (source).md": f"{SHED}My own remark.\n"})
    desk.write({"tank.md": f"{TANK}It leaks.", "sub/a [1].md": "Other.", "AGENTS.md": f"{SHED}So."})
    names = "tank.md", "sub/a [1].md", "AGENTS.md"
    assert filed(genome.kgbot("add", *(desk.path / name for name in names))) == [
        ("updated", "raw/notes/desk/tank.md"),
        ("added", "raw/articles/a 1.md"),
        ("refused", ""),
    ]
    assert "My own remark" in genome.read("raw/notes/desk/AGENTS (source).md")


def test_what_could_not_be_committed_is_committed_by_adding_it_again(genome, desk):
    desk.write({"tank.md": TANK, "pump.log.txt": PUMP})
    genome.write({"raw/clip.md": SHED, ".gitignore": "*.log.txt\n"})
    genome.git("switch", "-qc", "drafts")
    first = genome.kgbot("add", desk.path / "tank.md").json
    assert first["needs_commit"] and "on drafts, not on main" in first["next"]

    genome.git("switch", "-q", "main")
    genome.git("remote", "add", "backup", str(desk.path))
    things = desk.path / "tank.md", genome.path / "raw/clip.md", desk.path / "pump.log.txt"
    second = genome.kgbot("add", *things)
    assert filed(second) == [
        ("added", "raw/articles/tank.md"),
        ("added", "raw/clip.md"),
        ("refused", ""),
    ]
    assert second.json["needs_push"] and genome.git("status", "--porcelain") == "M .gitignore"


def test_credentials_are_named_but_never_shown_and_are_filed_only_masked(genome, desk, monkeypatch):
    text = f"# Pump\n\nThe pump's token is {TOKEN} for now.\n"
    desk.write({"pump.md": text.encode("utf-16"), "shed.md": f"{SHED}\n<!-- {TOKEN} -->"})
    refused = genome.kgbot("add", desk.path)
    assert (refused.status, refused.outcomes) == (1, ["refused", "refused"])
    assert "on line 3" in refused.out and "--scrub" in refused.out and TOKEN not in refused.out
    assert not genome.git("status", "--porcelain")

    for outcome in ("added", "duplicate"):
        assert genome.kgbot("add", desk.path / "pump.md", "--scrub").outcomes == [outcome]
    assert genome.read("raw/articles/pump.md") == text.replace(TOKEN, "(credential withheld)")

    monkeypatch.setattr(adding, "_can_ask", lambda: True)
    monkeypatch.setattr(adding.typer, "confirm", lambda question, **_: "scrubbed copy" in question)
    assert kgbot("add", desk.path / "shed.md", "-g", genome.path).out.startswith("added")
    assert TOKEN not in genome.git("log", "-p") and TOKEN in desk.read("shed.md")


def test_a_private_source_is_filed_only_where_git_really_encrypts_it(genome, desk, tmp_path):
    require_git_crypt()
    desk.write({"house loan.md": LOAN})
    private = "add", desk.path / "house loan.md", "--private"
    assert "keys init" in genome.kgbot(*private).err
    assert genome.kgbot("add", desk.path, "--to", "private").status == 2

    vault = Genome.create(tmp_path / "vault", "--encrypt")
    working = vault.git("config", "filter.git-crypt.clean")
    vault.git("config", "filter.git-crypt.clean", "cat")
    assert "would not encrypt" in vault.kgbot(*private).err
    vault.git("config", "filter.git-crypt.clean", working)

    assert vault.kgbot(*private).outcomes == ["added"]
    source, record = sorted(vault.git("show", "--name-only", "--format=").split(), reverse=True)
    assert vault.read(source) == LOAN and "house loan.md" in vault.read(record)
    assert all(stored(vault, f"HEAD:{path}").startswith(b"\0GITCRYPT") for path in (source, record))
    assert "loan" not in vault.git("log", "--stat")
    assert filed(vault.kgbot(*private[:2])) == [("duplicate", "")]
    assert vault.kgbot("add", vault.path / source).outcomes == ["refused"]

    desk.write({"shed.md": SHED})
    vault.kgbot("add", desk.path / "shed.md")
    desk.write({"shed.md": f"{SHED}It hides the safe."})
    again = vault.kgbot("add", desk.path / "shed.md", "--private").source
    assert again["is_pending"] and "still public, as raw/articles/shed.md" in again["reason"]


def test_a_table_of_logins_is_scrubbed_and_no_advice_is_given_that_would_fail(genome, desk):
    page = "<table><tr><th>User<th>Password<tr><td>ann<td>marigold</table>"
    desk.write({"logins.csv": "name,username,password\nbank,ann,marigold\n", "logins.html": page})
    assert genome.kgbot("add", desk.path / "logins.csv", "--scrub").outcomes == ["added"]
    assert "marigold" not in genome.git("log", "-p")
    refused = genome.kgbot("add", desk.path / "logins.html", "--scrub")
    assert refused.outcomes == ["refused"] and "--scrub" not in refused.out


def test_what_is_marked_as_private_is_not_filed_in_the_open(genome, desk):
    desk.write({"Private/a/loan.md": LOAN, "shed.md": f"---\nprivate: true\n---\n{SHED}"})
    (desk.path / "elsewhere").mkdir()
    (desk.path / "elsewhere/plan.md").write_text(SHED)
    (desk.path / "Private/link").symlink_to(desk.path / "elsewhere")
    for name in ("Private/a/loan.md", "Private/a", "Private/link", "shed.md"):
        refused = genome.kgbot("add", desk.path / name)
        assert refused.outcomes == ["refused"] and "--private" in refused.out
    assert not genome.git("status", "--porcelain")
    assert not in_private_folder(Path("/private/var/folders/x/a.md"))
    assert in_private_folder(Path("/private/tmp/private/a.md"))


def test_a_note_that_has_become_private_is_said_to_have_a_public_copy(genome, desk):
    desk.write({"shed.md": SHED, "tank.md": TANK})
    genome.kgbot("add", desk.path / "shed.md", desk.path / "tank.md")
    desk.write({"shed.md": f"---\nprivate: true\n---\n{SHED}", "private/tank.md": TANK})
    for name in ("shed.md", "private/tank.md"):
        copy = f"raw/articles/{Path(name).name}"
        reason = genome.kgbot("add", desk.path / name).source["reason"]
        assert f"git rm -- {copy} raw/.origins/" in reason and genome.read(copy)


def test_what_no_run_will_take_up_is_said_to_be_so(genome, desk):
    genome.commit({"raw/articles/desk/.kb-ingest-ignore": "drafts/"})
    desk.write({"A.md": TANK, "a_files/notes.md": PUMP, "drafts/shed.md": SHED})
    result = genome.kgbot("add", desk.path).json
    note, attached, ignored = result["sources"]
    assert [source["is_pending"] for source in result["sources"]] == [True, False, False]
    assert "attachment" in attached["reason"] and "ignores it" in ignored["reason"]
    assert "takes up 1 of the 3" in result["next"]
    assert [row["path"] for row in genome.kgbot("pending").json["pending"]] == [note["path"]]

    assert genome.kgbot(*attached["reason"].split("kgbot ")[1].split()).status == 0
    assert attached["path"] in [row["path"] for row in genome.kgbot("pending").json["pending"]]

    desk.write({"more.md": LOAN})
    alone = genome.kgbot("add", desk.path / "more.md", "--to", "articles/desk/a_files")
    assert alone.json["next"].endswith("No run takes it up.")


def test_all_that_is_passed_over_in_a_folder_is_reported_unless_it_is_hidden(genome, desk):
    desk.write({"node_modules/a.md": PUMP, ".hidden/tank.md": TANK})
    for name, target in {"file.md": ".hidden/tank.md", "loop": ".", "dead.md": "no"}.items():
        (desk.path / name).symlink_to(target)
    os.mkfifo(desk.path / "pipe.txt")
    result = genome.kgbot("add", desk.path)
    reasons = {Path(s["origin"]).name: s["reason"] for s in result.json["sources"]}
    assert list(reasons) == ["dead.md", "file.md", "loop", "node_modules", "pipe.txt"]
    assert sum("link" in reason for reason in reasons.values()) == 3
    assert set(result.outcomes) == {"skipped"} and result.json["commit"] is None
