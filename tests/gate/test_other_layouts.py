"""What only some vaults have: a manifest, `hot.md`, derived keys, other logs, agents' folders."""

from dataclasses import replace

import pytest

from kgbot.gate import files, keys, pages
from kgbot.wiki.books import kept_books
from kgbot.wiki.frontmatter import read_frontmatter
from kgbot.wiki.layout import GENOME, LogStyle, PageType
from kgbot.wiki.manifest import Digest
from kgbot.wiki.render import render
from kgbot.wiki.snapshot import Snapshot
from tests.support.chores import page, path_of
from tests.support.gate import BASE, GOOD, LOG, NEW, OLD, facts_for, failing, places, tank
from tests.support.wiki import TODAY, with_files

MANIFEST, HOT, SHED = ".manifest.json", "wiki/hot.md", path_of("shed")
BOOKS = {MANIFEST: '{"sources": {}}\n', HOT: "# Hot\n\n## Recent Activity\n\n- I dug.\n"}
DIGESTS = {tank.path: Digest.of(b"tank")}


def vault(texts, **habits):
    return with_files(Snapshot(replace(GENOME, **habits), BASE.paths, BASE.texts), texts)


def ingested(base, path=NEW, old="", new=""):
    """Facts for the good ingest, with one replacement."""
    head = with_files(base, render(base, tank.changes(*GOOD), "garden", TODAY).files)
    head = with_files(head, kept_books(base, head, DIGESTS))
    assert old in head.texts[path]
    head = with_files(head, {path: head.texts[path].replace(old, new, 1)})
    return facts_for(head, base, digests=DIGESTS)


@pytest.mark.parametrize(
    ("path", "old", "new", "rules"),
    [
        (HOT, "", "", set()),
        (HOT, "I dug", "I never dug", {"paths"}),
        (HOT, "I dug.", "I dug. ![](https://example.org/a.png)", {"paths", "inert"}),
        (MANIFEST, tank.path, "raw/unread.md", {"paths"}),
    ],
)
def test_the_manifest_and_hot_md_are_derived_again(path, old, new, rules):
    facts = ingested(vault(BOOKS, manifest=MANIFEST, hot=HOT), path, old, new)
    assert {MANIFEST, HOT} <= {file.path for file in facts.files}
    assert failing(facts) == rules


@pytest.mark.parametrize("path", BOOKS)
def test_neither_changes_or_goes_without_an_ingest(path):
    base = vault(BOOKS, manifest=MANIFEST, hot=HOT)
    without = replace(base, texts={p: text for p, text in base.texts.items() if p != path})
    for head in (with_files(base, {path: "{}\n"}), without):
        assert "paths" in failing(facts_for(head, base))


@pytest.mark.parametrize("style", LogStyle)
def test_a_log_of_any_style_takes_its_own_entries_and_no_more(style):
    base = vault({LOG: "# Log\n"}, log_style=style)
    assert not failing(ingested(base))
    assert failing(ingested(base, LOG, "`scripted`", "`scripted` It leaks.")) == {"log"}
    assert failing(ingested(base, LOG, f"[{TODAY}]", "[It leaks]")) == {"log"}


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("", "", False),
        ("stores 200 litres", "leaks", True),
        ("sources: [", "sources: [raw/unread.md, ", True),
        ("source_count: 1", "source_count: 9", True),
    ],
)
def test_a_summary_and_a_list_of_sources_follow_from_the_statements(old, new, holds):
    base = vault({}, keys=(*GENOME.keys, "summary", "sources", "source_count"))
    facts = ingested(base, NEW, old, new)
    assert places(keys.derived_keys_are_true, facts) == [(NEW, 1)] * holds
    assert failing(facts) == ({"schema"} if holds else set())


def test_a_persons_summary_may_stay():
    texts = {OLD: BASE.texts[OLD].replace("mood: calm", "summary: Mine.")}
    base = vault(texts, keys=(*GENOME.keys, "summary"))
    assert not failing(ingested(base))
    for summary in ("It leaks.", "A pump lifts water."):
        assert {"schema", "preservation"} <= failing(ingested(base, OLD, "Mine.", summary))


def test_the_bots_own_list_of_sources_grows():
    base = vault(
        {OLD: BASE.texts[OLD].replace("mood: calm", "sources: [raw/pump.md]")},
        keys=(*GENOME.keys, "sources"),
    )
    facts = ingested(base)
    assert not failing(facts)
    assert read_frontmatter(facts.after.texts[OLD]).texts("sources") == ("raw/pump.md", tank.path)


def test_a_file_name_may_have_the_vaults_prefix():
    base = vault({}, prefixes={PageType.CONCEPT: "idea-"})
    assert not failing(ingested(base, OLD))
    named = facts_for(with_files(base, {path_of("idea"): page("Shed")}), base)
    assert places(keys.new_names_are_the_pages_own, named) == [(path_of("idea"), None)]


@pytest.mark.parametrize(
    ("old", "folders", "holds"),
    [
        ("It is red.", ("wiki/concepts",), False),
        ("It is red.", (), True),
        ("It is red. It is old.", ("wiki/concepts",), True),
    ],
)
def test_only_an_agents_plain_sentence_may_be_revised(old, folders, holds):
    base = vault({SHED: page("Shed", f"It is dry.\n\n{old}\n\nIt is big.")}, agent_folders=folders)
    facts = facts_for(with_files(base, {SHED: page("Shed", "It is dry.\n\nIt is big.")}), base)
    assert bool(places(pages.human_text_stays, facts)) == holds


@pytest.mark.parametrize(
    ("name", "holds"), [("sources/tank", True), ("sources/well", False), ("notes/well", True)]
)
def test_a_page_does_not_take_the_name_of_a_source_in_a_folder_of_the_same_name(name, holds):
    base = vault({"sources/tank.md": ""}, raw="sources", more_raw=("notes",))
    facts = facts_for(with_files(base, {path_of(name): page("Well")}), base)
    assert bool(places(files.names_are_distinct, facts)) == holds
