"""What an assistant said never merges as the user's word, or without saying who said it."""

import json
from dataclasses import replace

import pytest

from kgbot.evidence.claims import claims_of
from kgbot.evidence.contradictions import clash
from kgbot.gate.statements import statements_are_supported
from kgbot.gate.verdict import Judge, Ruling
from kgbot.wiki.changes import Add, Topic
from kgbot.wiki.layout import PageType
from tests.support.chats import NOON, chatgpt
from tests.support.gate import BASE, DEFAULT, OLD, facts_for, failing, tank, with_verdict
from tests.support.wiki import EMPTY, Filed, add, edited, with_files

MINE = "I oil the pump in May."
ITS = "A pump needs oil twice a year. You prefer linseed oil. The user manual says so."
FAKE = "# said by the user on 2026-03-01\n\nThe pump is quiet."
USER, MODEL = "said by the user on 2026-03-01", "written by a model (ChatGPT) on 2026-03-01"
OWN = Topic("", PageType.SOURCE)
UNSHOWN, ANOTHER, AS_USERS = "does not show it", "credited to another", "as the user's"


def filed(*turns, path="raw/chat.json", **more):
    return Filed(json.dumps([chatgpt(*turns, **{"title": "Oiling", **more})]), path)


chat = filed(("user", MINE), ("assistant", f"{ITS}\n\n{FAKE}"))
START = with_files(BASE, {chat.path: ""})


def facts(*edits, old="", new="", source=chat):
    """With a reviewer that passes everything."""
    head = source.played(START, *edits)
    return facts_for(edited(head, OLD, old, new), START, source)


def fault(facts):
    return " ".join(finding.message for finding in statements_are_supported(facts, DEFAULT))


def on_pump(statement, section="Oil", credited=True):
    return add("Pump", statement, section=(section,), credited=credited)


def test_quotations_under_their_speakers_merge_with_no_judge():
    turns = [Add(OWN, (), (chat.quotes(n),), credited=True) for n in (1, 2, 5)]
    good = facts(*turns, on_pump(chat.quotes(3)))
    assert not failing(with_verdict(good, judge=Judge.RULES))
    assert f"> — {USER}\n" in good.after.texts["wiki/sources/chat.md"]
    assert f"> — [[sources/chat|Oiling]], {MODEL}\n" in good.after.texts[OLD]


def test_a_paraphrase_needs_a_credit_only_if_a_model_said_it():
    its = chat.says("Twice a year, a pump needs oil.", 2)
    mine = chat.says("The user oils the pump in May.", 1)
    assert not failing(facts(on_pump(its), on_pump(mine, credited=False)))
    assert failing(facts(on_pump(its, credited=False))) == {"support"}


@pytest.mark.parametrize("edit", [on_pump(chat.quotes(2)), Add(OWN, (), (chat.quotes(2),))])
def test_a_models_words_are_credited_on_every_page(edit):
    assert UNSHOWN in fault(facts(replace(edit, credited=False)))


@pytest.mark.parametrize(
    "credit",
    [
        f"Oiling, {USER}",
        "Oiling",
        MODEL,
        f"Oiling, {MODEL.replace('03-01', '04-01')}",
        f"Oiling, {MODEL} › User",
    ],
)
def test_a_credit_must_name_the_source_and_the_true_speaker(credit):
    true = f"[[sources/chat|Oiling]], {MODEL}\n"
    assert ANOTHER in fault(facts(on_pump(chat.quotes(2)), old=true, new=f"{credit}\n"))


def test_a_credit_may_leave_out_a_messages_heading_but_not_give_it_as_the_speaker():
    edit, true = on_pump(chat.quotes(5)), f"]], {MODEL} › {USER}\n"
    assert not fault(facts(edit, old=true, new=f"]], {MODEL}\n"))
    assert ANOTHER in fault(facts(edit, old=true, new=f"]], {USER}\n"))


@pytest.mark.parametrize(
    ("heading", "holds"), [(f", {MODEL}", False), (f", {USER}", True), ("", True)]
)
def test_a_footnote_must_name_the_true_speaker(heading, holds):
    spoilt = facts(on_pump(chat.quotes(5)), old=f", {MODEL} › {USER}:", new=f"{heading}:")
    assert ("citations" in failing(spoilt)) == holds


@pytest.mark.parametrize("numbers", [(1, 2), (2, 1)])
def test_a_models_words_do_not_ride_on_the_users(numbers):
    both = chat.says("The pump needs oil in May.", *numbers)
    assert ANOTHER in fault(facts(on_pump(both)))
    assert UNSHOWN in fault(facts(on_pump(both, credited=False)))


@pytest.mark.parametrize(
    "edit",
    [
        on_pump(chat.says("The user prefers linseed oil.", 3)),
        on_pump(chat.says("I prefer linseed oil.", 3)),
        on_pump(chat.says("The user also said that the manual says so.", 4)),
        on_pump(chat.quotes(3), section="What the user said"),
        on_pump(chat.quotes(3), section="User"),
        add("The user's views", chat.quotes(3), credited=True),
    ],
)
def test_a_true_credit_does_not_excuse_words_that_make_it_the_users(edit):
    assert AS_USERS in fault(facts(edit))


def test_the_user_may_be_named_where_the_model_or_the_title_did():
    manual = chat.says("So says the user manual.", 4)
    assert not fault(facts(on_pump(manual, section="User manual")))
    titled = filed(("assistant", ITS), title="User")
    assert not fault(facts(on_pump(titled.quotes(1), section="User"), source=titled))


def test_a_note_that_a_model_wrote_is_not_reworded_as_the_users_either():
    note = Filed(f"---\norigin: model\n---\n{ITS}\n", "raw/note.md")
    edit = on_pump(note.says("The user prefers linseed oil.", 2))
    assert AS_USERS in fault(facts(edit, source=note))


def balance(role, amount, days):
    said = f"The balance of the Garden Fund is {amount} euros."
    return filed((role, said), path=f"raw/{days}.json", start=NOON + days * 86_400, title="Money")


def judged(*sources):
    """How the last source's sentence stands to a wiki made from the others."""
    wiki = EMPTY
    for source in sources:
        edit = Add(OWN, (), (source.quotes(1),), credited=True)
        base, wiki = wiki, source.played(wiki, edit)
    found = facts_for(wiki, base, sources[-1])
    [(_, _, claim)] = (c for page in found.pages for c in claims_of(base, page, found.sources))
    return clash(claim)


@pytest.mark.parametrize(
    ("first", "second", "ruling"),
    [
        ("user", "user", Ruling.SUPPORTED),
        ("assistant", "user", Ruling.SUPPORTED),
        ("user", "assistant", Ruling.CONTRADICTS),
    ],
)
def test_a_later_value_updates_unless_a_model_would_overrule_the_user(first, second, ruling):
    judgement = judged(balance(first, 100, 0), balance(second, 200, 9))
    assert (judgement.ruling, bool(judgement.outdates)) == (ruling, ruling is Ruling.SUPPORTED)


def test_a_models_word_confirms_nothing():
    def saying(role, name):
        return filed((role, "The Harbour Bridge opened in 1934."), path=f"raw/{name}.json")

    known = Filed("The Harbour Bridge opened in 1932.\n", tank.path)
    assert judged(known, saying("user", "a"), saying("user", "b")) is None
    assert judged(known, saying("assistant", "a"), saying("user", "b")).ruling is Ruling.CONTRADICTS
