from dataclasses import replace

import pytest

from kgbot.gate import deposits, files
from kgbot.gate.facts import FileChange
from kgbot.wiki.changes import ChangeKind
from tests.support.gate import (
    BASE,
    HEAD,
    INDEX,
    LOG,
    NEW,
    OLD,
    change,
    deposit,
    facts_for,
    failing,
    good_upkeep,
    places,
    spoilt,
)
from tests.support.wiki import edited, with_files

GOOD = facts_for(HEAD)
PLAIN, PROGRAM, LINK = "100644", "100755", "120000"
TWINS = dict.fromkeys(("raw/captured/note.md", "raw/captured/Note.md"), "")


def only(*file):
    return replace(GOOD, files=(FileChange(*file),))


@pytest.mark.parametrize(
    ("file", "holds"),
    [
        ((OLD, PROGRAM, PROGRAM), False),
        ((OLD, PLAIN, None), False),
        ((OLD, PLAIN, PROGRAM), True),
        ((OLD, PROGRAM, PLAIN), True),
        ((OLD, LINK, LINK), True),
        ((OLD, LINK, PLAIN), True),
        ((OLD, PLAIN, LINK), True),
        ((OLD, PLAIN, PLAIN, True), True),
        (("wiki/Agents.md", None, PLAIN), True),
    ],
)
def test_only_plain_files_change(file, holds):
    assert bool(places(files.files_are_plain, only(*file))) is holds


def test_a_page_must_be_readable_on_each_side_where_it_exists():
    check = files.only_wiki_markdown_changes
    assert places(check, only(NEW, PLAIN, PLAIN)) == [(NEW, None)]
    assert not places(check, only(NEW, None, PLAIN))
    assert places(check, only("raw/tank.md", PLAIN, PLAIN))


def test_a_page_that_is_marked_private_is_left_alone():
    base = edited(HEAD, OLD, "private: false", "private: true")
    facts = change((OLD, "private: true", "private: false"), base=base)
    assert places(files.only_wiki_markdown_changes, facts) == [(OLD, None)]


def test_a_private_path_is_named_only_as_far_as_its_folder():
    facts = only("wiki/private/pay/2026.md", None, PLAIN)
    assert places(files.only_wiki_markdown_changes, facts) == [("wiki/private", None)]


def test_a_new_name_has_no_hidden_character_and_old_twins_are_no_new_fault():
    assert places(files.names_are_distinct, only("wiki/pu\u200bmp.md", None, PLAIN))
    twins = with_files(HEAD, {"wiki/concepts/Pump.md": "a"})
    assert not places(files.names_are_distinct, change((OLD, "I oil", "We oil"), base=twins))


def test_a_limit_is_the_last_value_that_passes():
    facts = change((OLD, "I oil", "a\nb\nI oil"))
    length = HEAD.texts[OLD].count("\n") + 2
    small, short = files.change_is_small, files.pages_stay_readable
    assert not places(small, facts, max_files=1, max_added_lines=2)
    assert places(small, facts, max_added_lines=1)
    assert not places(short, facts, max_page_lines=length)
    assert places(short, facts, max_page_lines=length - 1)
    assert not places(short, change((OLD, "I oil", "We oil")), max_page_lines=1)


@pytest.mark.parametrize("extra", [0, 1])
def test_a_version_on_the_way_must_be_small_enough_to_check(extra):
    file = FileChange(NEW, None, PLAIN, new_size=10 * 2**20 + extra)
    assert len(places(files.change_is_small, replace(GOOD, interim_files=(file,)))) == extra


def test_a_deposit_adds_sources_that_have_text():
    assert places(deposits.only_notes_are_added, deposit(path="raw/captured/.note.md"))
    assert places(
        deposits.only_notes_are_added, deposit(others={"raw/captured/note.md": ("a", " ")})
    )


def test_the_kind_is_worked_out_from_every_file_and_page():
    note = deposit().files
    conflict = HEAD.texts[NEW].replace("type: concept", "type: conflict")
    for facts, kind in (
        (replace(GOOD, files=(*GOOD.files, *note)), ChangeKind.INGEST),
        (facts_for(with_files(HEAD, {"wiki/queries/c.md": conflict})), ChangeKind.INGEST),
        (change((NEW, "type: concept", "type: conflict")), ChangeKind.UPKEEP),
        (change(("wiki/sources/tank.md", "hash: hash", "hash: other")), ChangeKind.INGEST),
        (facts_for(with_files(BASE, {p: HEAD.texts[p] for p in (INDEX, LOG)})), ChangeKind.UPKEEP),
    ):
        assert facts.kind is kind


@pytest.mark.parametrize("good", [GOOD, good_upkeep(), deposit()], ids=lambda facts: facts.kind)
@pytest.mark.parametrize(
    ("rule", "changed"),
    [
        ("base", {"descends": False}),
        ("secrets", {"credentials": None}),
        ("validation", {"validation": None}),
        ("privacy", {"messages": ("From raw/private/pay.md",)}),
    ],
)
def test_no_kind_escapes_the_rules_on_the_commit(good, rule, changed):
    assert failing(replace(good, **changed)) == {rule}


def with_file(facts, *file):
    return replace(facts, files=(*facts.files, FileChange(*file)))


@pytest.mark.parametrize(
    ("rule", "facts"),
    [
        ("paths", with_file(GOOD, "wiki/sources/pump.md", PLAIN, PROGRAM)),
        ("paths", replace(deposit(), after=with_files(BASE, TWINS))),
        ("preservation", with_file(GOOD, "wiki/sources/pump.md", PLAIN, None)),
        ("preservation", with_file(good_upkeep(), "wiki/sources/pump.md", PLAIN, None)),
        ("preservation", spoilt(OLD, "mood: calm", "mood: calm\nsource_path: raw/tank.md")),
        ("schema", spoilt(NEW, "aliases: []", "aliases: [Pump]")),
        ("citations", spoilt(NEW, "## Sources", "- [[concepts/pump]]\n\n## Sources")),
        ("schema", spoilt("wiki/sources/pump.md", "aliases: []", "aliases: [Scrap]")),
    ],
)
def test_the_tables_have_the_checks_that_little_else_would_miss(rule, facts):
    assert rule in failing(facts)
