import re

import pytest

from kgbot.jobs.adding import project as packing
from tests.support.genome import PUMP, SHED, TANK, Genome

MARK = "---\nprivate: true\n---\n"


@pytest.fixture
def water(tmp_path, unconfined):
    project = Genome(tmp_path / "water")
    project.write({"README.md": TANK})
    project.git("init", "-q")
    return project


def commit(project, subject, files):
    project.write(files)
    project.git("add", "--all")
    project.git("commit", "-qm", subject)


def filed(result):
    return {s["path"].removeprefix("raw/code-packs/"): s["outcome"] for s in result.json["sources"]}


def test_committed_docs_and_structure_are_filed_and_later_only_what_changed(
    genome, tmp_path, unconfined
):
    project = Genome(tmp_path / "water")
    project.write(
        {"README.md": TANK, "docs/pump.md": PUMP, "docs/shed.md": SHED, "src/a|b.py": "x"}
    )
    project.git("init", "-q")
    project.git("remote", "add", "origin", "https://guest:hunter22x@127.0.0.1/water.git")
    others = "CLAUDE.md", "LICENSE.md", "private/plan.md", "tests/a.md", ".github/a.md"
    project.commit({path: f"Not for the wiki: {path}." for path in others})
    project.write({"README.md": "Uncommitted."})
    add = "add", "--project", project.path

    names = "water structure.md", "README.md", "docs/pump.md", "docs/shed.md"
    assert filed(genome.kgbot(*add)) == {f"water/{name}": "added" for name in names}
    assert genome.read("raw/code-packs/water/README.md") == TANK
    structure = genome.read("raw/code-packs/water/water structure.md")
    assert project.git("rev-parse", "HEAD")[:12] in structure and "plan.md" not in structure
    assert "| `src/` | 1 | `a\\|b.py` |" in structure
    assert "hunter22x" not in genome.git("log", "-p")
    assert genome.kgbot(*add).json["commit"] is None

    project.git("mv", "docs/shed.md", "docs/barn.md")
    project.commit({"README.md": TANK, "docs/pump.md": "# Pump\n\nIt is gone."})
    assert filed(genome.kgbot(*add)) == {
        "water/docs/shed.md": "removed",
        "water/water structure.md": "updated",
        "water/docs/barn.md": "added",
        "water/docs/pump.md": "updated",
    }
    assert "By the operator" in genome.read("raw/code-packs/water/water structure.md")
    assert not genome.git("status", "--porcelain")
    assert genome.kgbot("add", "--project", tmp_path).outcomes == ["refused"]


def test_a_project_under_a_folder_called_private_is_refused(genome, tmp_path):
    project = Genome(tmp_path / "Private" / "water")
    project.write({"README.md": TANK})
    project.git("init", "-q")
    project.commit({})
    (tmp_path / "link").symlink_to(project.path)
    result = genome.kgbot("add", "--project", project.path, "--project", tmp_path / "link")
    assert result.outcomes == ["refused", "refused"] and result.json["commit"] is None


def test_nothing_private_is_named_by_the_structure_or_by_a_commit_that_it_lists(genome, water):
    marked = {
        "docs/divorce-plan.md": MARK + PUMP,
        "tests/illness.md": (MARK + SHED).encode("utf-16"),
    }
    commit(water, "Begin", marked | {"private/README.md": PUMP})
    (water.path / "docs/link.md").symlink_to("../README.md")
    genome.kgbot("add", "--project", water.path)
    commit(water, "Add a link", {})
    commit(water, "Note that Bob is fired", {"private/staff.txt": "Bob."})
    commit(water, "List the lawyers", {"docs/divorce-plan.md": MARK + SHED})
    commit(water, "Write down the debts", {"money.md": MARK + TANK})
    (water.path / "money.md").unlink()
    commit(water, "Forget the debts", {})
    commit(water, "Prepare for the Divorce Plan", {"a.py": "x"})
    commit(water, "Mend the README", {"README.md": f"{TANK}It leaks."})
    result = genome.kgbot("add", "--project", water.path)
    assert "It is a link" in result.out
    assert not re.search("(?i)divorce|illness|tests/|bob|lawyers|debts", genome.git("log", "-p"))
    structure = genome.read("raw/code-packs/water/water structure.md")
    assert "has 2 files" in structure and "Mend the README" in structure


def test_a_structure_that_names_a_private_file_is_filed_again(genome, water, monkeypatch):
    water.commit({"divorce.md": MARK + PUMP})
    with monkeypatch.context() as patch:
        patch.setattr(packing, "private_among", lambda *_: set())
        genome.kgbot("add", "--project", water.path)
    assert genome.kgbot("add", "--project", water.path).outcomes == ["updated", "skipped"]
    assert "divorce" not in genome.read("raw/code-packs/water/water structure.md")


def test_a_document_that_becomes_private_stays_and_the_remedy_is_named(genome, water):
    water.commit({"pump.md": PUMP, "shed.md": SHED})
    genome.kgbot("add", "--project", water.path)
    (water.path / "shed.md").unlink()
    water.commit({"pump.md": MARK + PUMP, "private/barn.md": f"{SHED}So.\n"})
    for _ in range(2):
        out = genome.kgbot("add", "--project", water.path).out
        remedies = re.findall(r"still public.*?`git (.*?)`", out)
        assert len(remedies) == 2
    for name, text in {"pump.md": PUMP, "shed.md": SHED}.items():
        assert genome.read(f"raw/code-packs/water/{name}") == text

    for remedy in remedies:
        genome.git(*remedy.split())
    genome.commit({})
    assert "still public" not in genome.kgbot("add", "--project", water.path).out
    assert not re.search("pump|shed|barn", genome.git("grep", "", "--", "raw"))
