import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kgbot.evidence.claims import NEIGHBOURS, claims_of
from kgbot.evidence.contradictions import borne_out, clash
from kgbot.evidence.disagreement import Said, compare
from kgbot.evidence.nearest import find_existing
from kgbot.evidence.pronouns import outlives
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.changes import Add, Topic
from kgbot.wiki.layout import PageType
from kgbot.wiki.quoting import Sources
from kgbot.wiki.render import render
from tests.evidence.conflict_pairs import COMPATIBLE, CONFLICTS
from tests.support.wiki import EMPTY, TODAY, Filed, edited, with_files


def note(text, path, keys=""):
    title, _, body = text.rpartition("|")
    return Filed(f"---\ntitle: {title or 'Note'}\n{keys}\n---\n{body}\n", path)


def whole(filed):
    quoted = (filed.quotes(s.number, opens=s.number == 1) for s in filed.document.sentences)
    return Add(Topic("", PageType.SOURCE), (), tuple(quoted))


def wiki_of(*notes):
    wiki = EMPTY
    for filed in notes:
        wiki = filed.played(wiki, whole(filed))
    return wiki


def last_claim(wiki, new, *others):
    (change,) = render(wiki, new.changes(whole(new)), "garden", TODAY).pages
    sources = Sources({filed.path: filed.document for filed in (new, *others)})
    return [claim for _, _, claim in claims_of(wiki, change, sources)][-1]


def outcome(first, second, old_keys="", new_keys=""):
    old, new = note(first, "raw/old.md", old_keys), note(second, "raw/new.md", new_keys)
    judgement = clash(last_claim(wiki_of(old), new, old))
    return judgement and ("update" if judgement.outdates else judgement.ruling.value)


@pytest.mark.parametrize(("one", "other"), CONFLICTS)
def test_sources_that_disagree_conflict_in_either_order(one, other):
    assert outcome(one, other) == outcome(other, one) == "contradicts"


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_sources_that_can_both_be_true_do_not(one, other):
    assert (outcome(one, other), outcome(other, one)) == (None, None)


JANUARY, MARCH = "date: 2026-01-31", "date: 2026-03-31"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The balance is $1,200.", "The balance is $950."),
        ("The closing balance was €80.", "The closing balance was €95."),
        ("A ticket costs £4.", "A ticket now costs £5."),
        ("The latest version of Widget is 2.9.", "The latest version of Widget is 2.10."),
        ("The club has 40 members.", "The club has 52 members."),
        ("The shop sells stamps.", "The shop no longer sells stamps."),
    ],
)
def test_a_later_value_is_an_update_and_an_earlier_one_displaces_nothing(old, new):
    assert outcome(old, new, JANUARY, MARCH) == "update"
    assert outcome(new, old, MARCH, JANUARY) is None
    assert outcome(old, new, MARCH, MARCH) == outcome(old, new, "", MARCH) == "contradicts"


def test_a_statement_or_a_title_can_give_the_date():
    old, new = "As of 1 May 2025, the fund holds $3m.", "The fund holds $4m as of June 2025."
    assert outcome(old, new) == "update"
    old, new = "Statement, May 2025|The balance is $3.", "Statement, June 2025|The balance is $4."
    assert outcome(old, new) == "update"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The bridge opened in 1932.", "The bridge opened in 1934."),
        ("The bridge cost $4 million.", "The bridge cost $6 million."),
        ("The bridge is 500 m long.", "The bridge is 560 m long."),
    ],
)
def test_dates_do_not_settle_what_cannot_change(old, new):
    assert outcome(old, new, JANUARY, MARCH) == "contradicts"


@pytest.mark.parametrize(
    ("old_keys", "new_keys", "opening"),
    [
        ("", "supersedes: old.md", ""),
        ("", "Replaces: '[[First survey]]'", ""),
        ("", "", "This report supersedes the First survey.\n\n"),
        ("superseded_by: raw/new.md", "", ""),
        ("status: Superseded", "", ""),
    ],
)
def test_a_source_that_supersedes_another_updates_it(old_keys, new_keys, opening):
    old = note("First survey|The bridge opened in 1932.", "raw/old.md", old_keys)
    new = note(f"Second survey|{opening}The bridge opened in 1934.", "raw/new.md", new_keys)
    assert clash(last_claim(wiki_of(old), new, old)).outdates
    assert clash(last_claim(wiki_of(new), old, new)) is None


MODEL = "\norigin: model"
THREE, THIRTY = "The boiler pressure is 3 bar.", "The boiler pressure is 30 bar."


@pytest.mark.parametrize("origin", ["", "\norigin: user", MODEL])
@pytest.mark.parametrize(
    ("old_keys", "new_keys", "old_text", "new_text"),
    [
        ("", "supersedes: old.md", THREE, THIRTY),
        ("", "", THREE, f"This note supersedes old.md.\n\n{THIRTY}"),
        ("superseded_by: new.md", "", THREE, THIRTY),
        ("status: Superseded", "", THREE, THIRTY),
        (JANUARY, MARCH, THREE, THIRTY),
        ("", "", f"{THREE[:-1]} as of May 2025.", f"{THIRTY[:-1]} as of June 2025."),
    ],
)
def test_a_models_word_displaces_only_a_models(origin, old_keys, new_keys, old_text, new_text):
    old = note(old_text, "raw/old.md", old_keys + origin)
    new = note(new_text, "raw/new.md", new_keys + MODEL)
    later, earlier = last_claim(wiki_of(old), new, old), last_claim(wiki_of(new), old, new)
    if origin == MODEL:
        assert clash(later).outdates and clash(earlier) is None
    else:
        assert clash(later).ruling is clash(earlier).ruling is Ruling.CONTRADICTS


def test_a_document_updates_a_models_word_until_a_person_makes_it_theirs():
    assert outcome(THIRTY, THREE, JANUARY + MODEL, MARCH) == "update"
    wiki = wiki_of(note(THREE, "raw/old.md", JANUARY + MODEL))
    wiki = edited(wiki, "wiki/sources/old.md", "3 bar.[^", "4 bar.[^")
    claim = last_claim(wiki, note(THIRTY, "raw/new.md", MARCH + MODEL))
    assert clash(claim).ruling is Ruling.CONTRADICTS


def test_a_model_may_repeat_the_current_value_but_neither_revives_nor_confirms_another():
    old, keys = note(THREE, "raw/a.md", JANUARY), "date: 2026-06-01" + MODEL
    wiki = wiki_of(old, note(THIRTY, "raw/b.md", MARCH))
    assert clash(last_claim(wiki, note(THIRTY, "raw/c.md", keys))) is None
    assert clash(last_claim(wiki, note(THREE, "raw/c.md", keys))).ruling is Ruling.CONTRADICTS
    wiki = wiki_of(old, note(THIRTY, "raw/b.md", MARCH + MODEL))
    assert clash(last_claim(wiki, note(THIRTY, "raw/c.md"))).ruling is Ruling.CONTRADICTS


@pytest.mark.parametrize(
    "text",
    [
        "The long run on Sunday was {} km.",
        "The long run on Sunday is {} km.",
        "Sunday's long run was {} km.",
        "The long run is {} km today.",
        "The long run this week is {} km.",
        "The long run last night was {} km.",
        "The long run was {} km two days ago.",
        "The club fee this month is ${}.",
        "Yesterday the swim was 2 km, and the long run was {} km.",
        "## Sunday\n\nThe long run was {} km.",
        "## This week\n\nThe long run is {} km.",
    ],
)
def test_a_relative_time_in_sources_of_two_dates_is_two_occasions(text):
    pair = text.format(14), text.format(16)
    assert outcome(*pair, JANUARY, MARCH) is outcome(*pair, MARCH, JANUARY) is None
    assert outcome(*pair, MARCH, MARCH) == outcome(*pair, "", MARCH) == "contradicts"
    assert outcome(*pair, JANUARY, f"{MARCH}\nsupersedes: old.md") == "update"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The club run on Sundays is {} km.", "update"),
        ("The club run is {} km every Sunday.", "update"),
        ("The club fee this year is ${}.", "update"),
        ("The last week of the race was {} km.", "contradicts"),
        ("The bridge is {} m long, and it is closed today.", "contradicts"),
        ("Today the bridge is a ruin, but it opened in 19{}.", "contradicts"),
    ],
)
def test_a_habit_another_clause_or_the_same_year_is_no_other_occasion(text, expected):
    assert outcome(text.format(14), text.format(16), JANUARY, MARCH) == expected


def test_a_reviewer_cannot_make_an_update_of_another_occasion():
    old = note("The club's guest today is Anna.", "raw/old.md", JANUARY)
    claim = last_claim(wiki_of(old), note("The club's guest today is Boris.", "raw/b.md", MARCH))
    found = borne_out(claim, Judgement(Ruling.SUPPORTED, outdates=claim.neighbours[0].key))
    assert found == Judgement(Ruling.SUPPORTED)


def test_superseding_some_other_source_settles_nothing():
    pair = "The bridge opened in 1932.", "The bridge opened in 1934."
    assert outcome(*pair, new_keys="supersedes: ferry.md") == "contradicts"


@pytest.mark.parametrize(
    ("dates", "ruling", "outdates"),
    [
        ((JANUARY, MARCH), Ruling.SUPPORTED, True),
        ((MARCH, JANUARY), Ruling.SUPPORTED, False),
        (("", ""), Ruling.CONTRADICTS, False),
        ((JANUARY, MARCH + MODEL), Ruling.CONTRADICTS, False),
        ((MARCH + MODEL, JANUARY), Ruling.CONTRADICTS, False),
    ],
)
def test_a_models_update_counts_only_if_the_dates_bear_it_out(dates, ruling, outdates):
    old = note("The club's treasurer is Anna.", "raw/old.md", dates[0])
    claim = last_claim(wiki_of(old), note("The club's treasurer is Boris.", "raw/b.md", dates[1]))
    found = borne_out(claim, Judgement(Ruling.SUPPORTED, outdates=claim.neighbours[0].key))
    assert (found.ruling, bool(found.outdates)) == (ruling, outdates)


@pytest.mark.parametrize(
    ("keys", "heading", "is_found"),
    [
        ("type: concept", "", True),
        ("type: concept", "## History", True),
        ("type: conflict", "", False),
        ("private: true", "", False),
    ],
)
def test_a_persons_statement_counts_on_any_public_page(keys, heading, is_found):
    page = f"---\ntitle: Bridge\n{keys}\n---\n{heading}\n\nIt is red. The bridge opened in 1932.\n"
    wiki = with_files(EMPTY, {"wiki/mine.md": page})
    judgement = clash(last_claim(wiki, note("The bridge opened in 1934.", "raw/new.md")))
    assert bool(judgement) is is_found
    assert not is_found or "1932" in find_existing(wiki, judgement.against).statement.words


def test_a_source_is_not_compared_with_itself():
    wiki = wiki_of(note("The bridge opened in 1932.", "raw/a.md"))
    assert not last_claim(wiki, note("The bridge opened in 1934.", "raw/a.md")).neighbours


def test_the_rival_is_found_among_many_lookalikes_and_few_are_shown():
    lines = "\n\n".join(f"Bridge {n} opened in {1700 + n}." for n in range(200))
    lines += "".join(f"\n\nBridge 512 opened a {what}." for what in ("lane", "shop", "lift", "bar"))
    pages = {"wiki/a.md": lines, "wiki/b.md": "Bridge 512 was opened to traffic in 1932."}
    claim = last_claim(with_files(EMPTY, pages), note("Bridge 512 opened in 1934.", "raw/new.md"))
    assert len(claim.neighbours) == NEIGHBOURS and "1932" in clash(claim).reason


@pytest.mark.parametrize(
    ("follower", "before", "title", "stays"),
    [
        ("It is green.", "The tank is a cistern.", "Garden", True),
        ("It is green.", "", "Rain tank", True),
        ("It is green.", "The shed is a hut.", "Rain tank", False),
        ("It is green.", "", "Garden", False),
        ("It gained 20 litres.", "The tank is a cistern.", "Rain tank", False),
        ("That is enough for a week.", "The tank is a cistern.", "Rain tank", False),
    ],
)
def test_a_pronoun_stays_behind_only_if_it_keeps_its_meaning(follower, before, title, stays):
    assert outlives(follower, "The tank holds 200 litres.", before, title) is stays


WORDS = "the a it there is are was that tank founded first in by after if not and or all as of we"
SENTENCES = st.lists(st.sampled_from([*WORDS.split(), *",.;-'s5", "1932", "2 km"]), max_size=9)


@settings(max_examples=500)
@given(SENTENCES)
@example(["if", "it", "is"])
def test_no_sentence_however_broken_contradicts_itself(words):
    said = Said(" ".join(words), "Tank")
    found = compare(said, said)
    assert not found or not all(comparison.difference for comparison in found)
