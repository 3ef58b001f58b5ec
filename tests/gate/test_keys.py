import pytest

from kgbot.gate import keys
from kgbot.wiki.names import short_hash
from tests.support.gate import BASE, HEAD, NEW, OLD, OWN, change, facts_for, places, spoilt
from tests.support.wiki import edited, with_files

NAMED = edited(HEAD, OLD, "aliases: []", "aliases: [Lift]")


@pytest.mark.parametrize(
    ("path", "old", "new", "holds"),
    [
        (OLD, "2026-05-04", "2026-06-06", False),
        (OLD, "[Lift]", "[Lift, Hoist]", False),
        (OWN, "hash: hash", "hash: other", False),
        (OLD, "[Lift]", "[Hoist]", True),
        (OLD, "[Lift]", "[]", True),
        (OLD, "mood: calm\n", "", True),
        (OLD, "mood: calm\n", "mood: calm\nage: 3\n", True),
        (OWN, "source_id: s4", "source_id: s5", True),
        (OWN, "raw/tank.md", "raw/pump.md", True),
    ],
)
def test_only_the_bots_keys_change(path, old, new, holds):
    facts = change((path, old, new), base=NAMED)
    assert bool(places(keys.human_keys_stay, facts)) is holds


def test_aliases_that_are_no_plain_list_are_left_alone():
    base = edited(HEAD, OLD, "aliases: []", "aliases: {de: Pumpe}")
    assert places(keys.human_keys_stay, change((OLD, "{de: Pumpe}", "[Lift]"), base=base))
    assert not places(keys.human_keys_stay, change((OLD, "2026-05-04", "2026-06-06"), base=base))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (NEW, 'title: "Rain tank"', 'title: " "'),
        (NEW, "type: concept", "type: it leaks"),
        (NEW, "maturity: draft", "maturity: it leaks"),
        (NEW, "2026-05-04", "2026-05-04, when it leaked"),
        (NEW, "private: false", "private: it leaks"),
        (NEW, "tags: []", "tags: x"),
        (NEW, "tags: []", "tags: [[it leaks]]"),
        (NEW, "---\n", ""),
        (OWN, "\nsource_path", " leaks\nsource_path"),
        (OLD, "maturity: draft", "maturity: it leaks"),
    ],
)
def test_every_key_has_a_value_of_its_kind(path, old, new):
    assert set(places(keys.frontmatter_is_valid, spoilt(path, old, new))) == {(path, 1)}


def test_a_new_name_is_reviewed_with_a_statement():
    named = OLD, "aliases: []", "aliases: [Scrap]"
    assert places(keys.new_names_are_reviewed, change(named)) == [(OLD, 1)]
    assert not places(keys.new_names_are_reviewed, spoilt(*named))
    assert not places(keys.new_names_are_reviewed, change((OLD, "2026-05-04", "2026-06-06")))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('source_date: ""', "source_date: 2031-02-03"),
        ('source_status: ""', "source_status: Final"),
        ('title: "Rain tank"', "title: Poisoned tank"),
        ('source_path: "raw/tank.md"', "source_path: raw/none.md"),
        ('source_date: ""', "source_date: [it leaks]"),
    ],
)
def test_a_new_sources_page_tells_the_truth(old, new):
    assert places(keys.source_keys_are_true, spoilt(OWN, old, new)) == [(OWN, 1)]


def test_an_old_sources_page_keeps_its_title_and_gains_no_false_key():
    stale = edited(edited(HEAD, OWN, "hash: hash", "hash: old"), OWN, '"Rain tank"', "Mine")
    assert not places(
        keys.source_keys_are_true, change((OWN, "hash: old", "hash: hash"), base=stale)
    )
    assert places(keys.source_keys_are_true, change((OWN, "origin: document", "origin: user")))
    assert not places(keys.source_keys_are_true, facts_for(HEAD, BASE))


def test_a_page_without_frontmatter_cannot_gain_a_broken_one():
    bare = with_files(HEAD, {OLD: "# Pump\n"})
    facts = change((OLD, "# Pump", "---\nit: [leaks\n---\n# Pump"), base=bare)
    assert places(keys.frontmatter_is_valid, facts) == [(OLD, 1)]


@pytest.mark.parametrize(
    ("path", "old", "new", "holds"),
    [
        (NEW, "aliases: []", "aliases: [Butt]", False),
        (NEW, "tags: []", "tags: [pump]", False),
        (NEW, "aliases: []", "aliases: [Pumps]", True),
        (OLD, "aliases: []", "aliases: [Rain tank]", True),
        (NEW, '"Rain tank"', '"Rain tank lid"', False),
        (NEW, '"Rain tank"', '"Rain"', True),
        (OWN, '"Rain tank"', '"Pump"', False),
    ],
)
def test_a_page_takes_no_other_topics_name_and_its_file_says_no_more(path, old, new, holds):
    assert bool(places(keys.new_names_are_the_pages_own, spoilt(path, old, new))) is holds


def test_a_new_page_takes_no_old_alias_for_its_title():
    named = OLD, "aliases: []", "aliases: [Rain tank]"
    facts = facts_for(edited(HEAD, *named), edited(BASE, *named))
    assert places(keys.new_names_are_the_pages_own, facts) == [(NEW, 1)]


def test_a_taken_file_name_may_have_a_suffix_and_an_old_page_any_name():
    text = HEAD.texts[NEW]
    for path, suffix, holds in (
        (NEW, short_hash("Rain tank"), False),
        (OWN, short_hash("raw/tank.md"), False),
        (NEW, "decade", True),
    ):
        head = with_files(BASE, {path.replace(".md", f"-{suffix}.md"): HEAD.texts[path]})
        assert bool(places(keys.new_names_are_the_pages_own, facts_for(head))) is holds
    odd = with_files(HEAD, {"wiki/concepts/z.md": text})
    facts = change(("wiki/concepts/z.md", "draft", "stable"), base=odd)
    assert not places(keys.new_names_are_the_pages_own, facts)
