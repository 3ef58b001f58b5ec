"""Vaults that other tools have kept for a year."""

import json
import re

import pytest

from kgbot.errors import UsageError
from tests.support.genome import SHED, TANK
from tests.support.scripted import block, careful, page, pages
from tests.support.vaults import MANUAL, VAULTS, committed, layout_of

EXTRACTIVE = "--writer", "extractive"
NEW = (
    "# Pump care\n\nThe pump is a small electric machine in the shed. "
    "The pump must be drained before the first frost.\n\n## Cold frame\n\n"
    "A cold frame is a box with a glass lid. The cold frame faces south.\n"
)
EXPECTED = {
    "genome": ("raw", "wiki/sources/care.md", "wiki/concepts/pump.md", "[[sources/care"),
    "flat": ("raw", "wiki/src-care.md", "wiki/concept-pump.md", "[[wiki/src-care"),
    "obsidian": ("_raw", "references/care-source.md", "concepts/pump.md", "[[care-source"),
    "loose": (
        "garden/sources",
        "garden/Wiki/Sources/Pump care.md",
        "garden/Wiki/Ideas/Pump.md",
        "](Sources/Pump%20care.md)",
    ),
}


def vault_of(tmp_path, kind, **more):
    return committed(tmp_path / kind, VAULTS[kind]() | more)


def pending(vault):
    return [row["path"] for row in vault.kgbot("pending").json["pending"]]


@pytest.mark.parametrize("kind", VAULTS)
def test_a_new_source_merges_in_the_vaults_own_ways_and_all_else_stays(tmp_path, kind):
    vault, (raw, own, topic, listed) = vault_of(tmp_path, kind), EXPECTED[kind]
    layout = layout_of(VAULTS[kind]())
    assert pending(vault) == []
    vault.commit({f"{raw}/care.md": NEW})
    base = vault.git("rev-parse", "main")
    assert pending(vault) == [f"{raw}/care.md"]
    assert vault.run(*EXTRACTIVE).outcomes == ["merged"]

    changed = vault.git("diff", "--name-only", "--diff-filter=a", base, "main").split("\n")
    assert set(changed) == {topic, *layout.books}
    for path in set(changed) - {layout.manifest}:
        old = vault.git("show", f"{base}:{path}").splitlines()
        new = iter(vault.read(path).splitlines())
        assert all(line in new for line in old if not re.match("(last_)?updated:", line)), path
    assert "drained" in vault.read(topic) and "drained" in vault.read(own)
    assert listed in vault.read(layout.index)
    assert ("\r\n" in vault.read(topic)) == (kind == "loose")
    assert not re.search("[^\r]\n", vault.read(topic)) or kind != "loose"
    assert pending(vault) == [] and vault.run(*EXTRACTIVE).json["status"] == "idle"
    assert vault.kgbot("gate", "--base", base, "--head", "main").json["decision"] == "merge"


def test_the_manifest_is_honoured_and_kept_current(tmp_path):
    vault = vault_of(tmp_path, "obsidian")
    before = json.loads(vault.read(".manifest.json"))["sources"]
    vault.commit({"_raw/pump-manual.md": MANUAL + "It hums.\n", "Clippings/Shed.md": SHED})
    assert pending(vault) == ["Clippings/Shed.md", "_raw/pump-manual.md"]
    base = vault.git("rev-parse", "main")
    assert vault.run(*EXTRACTIVE, "--limit", "1").outcomes == ["merged"]
    manifest = json.loads(vault.read(".manifest.json"))
    assert manifest["sources"].pop("Clippings/Shed.md")["size_bytes"] == len(SHED)
    assert manifest["sources"] == before and manifest["stats"]["total_sources_ingested"] == 5
    assert "kgbot ingested [[" in vault.read("hot.md")
    vault.commit({".manifest.json": vault.read(".manifest.json").replace("soil-test", "other")})
    assert vault.kgbot("gate", "--base", base, "--head", "main").json["decision"] == "hold"


@pytest.mark.parametrize("kind", VAULTS)
def test_adopt_changes_nothing_but_the_settings_and_those_only_when_told(tmp_path, kind):
    vault, raw = vault_of(tmp_path, kind), EXPECTED[kind][0]
    vault.commit({f"{raw}/old/{n}.md": f"Note {n}." for n in range(25)})
    refs, base = vault.refs(), vault.git("rev-parse", "main")
    found = vault.kgbot("adopt").json
    assert found["backlog"] == {f"{raw}/old": 25} and len(found["first_run"]["sources"]) == 10
    assert vault.refs() == refs
    assert kind == "loose" or any("yaml" in problem["path"] for problem in found["problems"])

    written = vault.kgbot("adopt", "--write", "--mark-done").json
    assert written["layout"] == found["layout"] and written["backlog"] == {}
    assert vault.git("diff", "--name-only", base) == "kgbot.toml"
    vault.commit({f"{raw}/old/3.md": TANK})
    assert pending(vault) == [f"{raw}/old/3.md"]
    assert vault.kgbot("adopt", "--mode", f"{raw}/old=ignore").json["backlog"] == {}
    assert vault.kgbot("adopt", "--mode", "nowhere=ignore").status == 2


def test_adopt_prices_a_first_run_without_a_call(genome, server, configure):
    genome.commit({"raw/tank.md": TANK})
    first = genome.kgbot("adopt", "--writer", "paid").json["first_run"]
    assert first["estimate"]["cost"] > 0 and server.requests == []


@pytest.mark.parametrize(
    "table",
    [
        {"wiki": "raw"},
        {"index": "CLAUDE.md"},
        {"log": "raw/articles/pump-manual.md"},
        {"folders": {"concept": "wiki/private"}},
        {"agent_folders": ["raw"]},
        {"wiki": "../elsewhere"},
    ],
)
def test_no_setting_makes_a_source_or_an_instruction_file_writable(table):
    with pytest.raises(UsageError, match=r"In \[layout\]"):
        layout_of(VAULTS["genome"](), **table)


def test_a_directory_of_org_roam_notes_is_read_with_its_ids_and_links(tmp_path):
    note = ":PROPERTIES:\n:ID: a1\n:END:\n#+title: Shed\n\nIts roof feeds [[id:b2][the tank]].\n"
    vault = committed(tmp_path / "notes", {"roam/20260103090000-shed.org": note})
    assert vault.run(*EXTRACTIVE).outcomes == ["merged"]
    assert "Its roof feeds the tank." in vault.wiki() and "id:b2" in vault.wiki()


OLD, NEWER = "The pump lifts water to 2 beds.", "The pump lifts water to 2 beds through a hose."
AGENTS = f"# Pump\n\nIt is green. It hums.\n\n{OLD}\n\n## Care\n\nIt is ours. %% Ask first. %%\n"


@pytest.fixture
def revising(genome, server):
    def writer(prompt):
        labels = re.findall(rf"\((k\w+), without a citation\) {OLD}", prompt)
        revisions = [{"label": label, "text": NEWER, "evidence": [1]} for label in labels]
        return pages(page("", block("quote", ("", 2)), type="source"), revisions=revisions)

    server.writer = writer
    server.reviewer = careful({NEWER: "a hose"}, rulings={OLD: "supported"})
    source = f"# Pump news\n\n{NEWER} A fuse was changed.\n"
    genome.commit({"wiki/concepts/pump.md": AGENTS, "raw/news.md": source})
    return genome


def test_a_writer_may_revise_a_folder_that_agents_are_declared_to_have_written(revising, server):
    assert revising.kgbot("adopt", "--agents", "wiki/concepts/").status == 0
    base = revising.git("rev-parse", "main")
    assert revising.run(*server.both).outcomes == ["merged"]
    text = revising.read("wiki/concepts/pump.md")
    assert f"It hums.\n\n{NEWER}[^k" in text and OLD not in text
    assert "(a person's) It is green. It hums." in server.prompts("writer")[0]
    assert "(a person's) It is ours." in server.prompts("writer")[0]

    def failing(base):
        arguments = "--base", base, "--head", "main", "--reviewer", server.spec
        rules = revising.kgbot("gate", *arguments).json["rules"]
        return [rule["id"] for rule in rules if rule["status"] != "pass"]

    assert failing(base) == []
    revising.commit({"wiki/concepts/pump.md": text.replace("It is ours. %% Ask first. %%\n", "")})
    assert "preservation" in failing(base)


def test_without_that_word_an_agents_sentence_is_a_persons(revising, server):
    revising.run(*server.both)
    assert f"(a person's) {OLD}" in server.prompts("writer")[0]
    assert revising.read("wiki/concepts/pump.md") == AGENTS


def test_adopt_lists_the_folders_that_pages_give_whole_and_leaves_them_pending(genome):
    folders = "pump docs/api", "pump docs", "pump", "site", "later", "other"
    genome.commit({f"raw/{folder}/a.md": f"On {folder}." for folder in folders})
    said = "Source: `raw/site`, raw/other/gone.md, raw/other/*.pdf, raw/pump/ (in part)\n"
    said += "\n## To read\n\nSource: raw/later/\n"
    genome.commit({"wiki/concepts/a.md": f"---\nsources: [raw/pump docs/]\n---\n{said}"})
    found = genome.kgbot("adopt").json["whole_folders"]
    assert [tuple(one.values()) for one in found] == [
        ("raw/pump docs", "wiki/concepts/a.md", 2),
        ("raw/site", "wiki/concepts/a.md", 1),
    ]
    assert len(pending(genome)) == len(folders)
    after = genome.kgbot("adopt", "--mode", "raw/pump docs=evidence").json["whole_folders"]
    assert [one["folder"] for one in after] == ["raw/site"]


def test_what_a_saved_page_loads_is_no_source_unless_it_may_be_a_program(genome):
    loads = '<link rel="stylesheet" href="../a.css"><script src="js/app.js"></script>'
    loads += "\n<script src='lib.min.js'></script><script defer src=\"site.js?v=2\"></script>"
    parts = "a.css", "deck/js/app.js", "deck/lib.min.js", "deck/site.js?v=2", "deck/app.js"
    genome.commit({"raw/deck/index.html": loads, **{f"raw/{part}": f"// {part}" for part in parts}})
    assert sorted(pending(genome)) == [
        "raw/deck/app.js",
        "raw/deck/index.html",
        "raw/deck/js/app.js",
    ]
    genome.commit({"wiki/sources/deck.md": "From [[raw/deck/index.html]]."})
    assert pending(genome) == ["raw/deck/app.js"]


def test_a_folder_is_of_attachments_only_beside_the_document_that_it_is_named_after(genome):
    names = "tax_files/due.md", "Page.html", "Page_files/frame.html", "a.md", "a.assets/b.txt"
    genome.commit({f"raw/{name}": f"On {name}." for name in names})
    assert sorted(pending(genome)) == ["raw/Page.html", "raw/a.md", "raw/tax_files/due.md"]


@pytest.mark.parametrize(
    ("said", "earlier_is_done"),
    [
        ("Source: `raw/papers/Annual report.pdf`", False),
        ("Source: [[raw/work/Annual report.pdf]]", False),
        ("Source: Annual report.pdf", True),
        ("Sources: raw/gone.md and report.pdf", True),
    ],
)
def test_the_last_word_of_a_name_cites_no_later_file(genome, said, earlier_is_done):
    genome.commit({"wiki/concepts/a.md": said})
    genome.commit({"raw/home/report.pdf": "A report."})
    assert pending(genome) == ["raw/home/report.pdf"]
    genome.commit({"wiki/concepts/a.md": f"{said}\n\nMore."})
    assert pending(genome) == ([] if earlier_is_done else ["raw/home/report.pdf"])
