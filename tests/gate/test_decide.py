"""A good change merges; each way of spoiling it is held by the rule that is there for it."""

from dataclasses import replace

import pytest

from kgbot.gate.facts import Account, FileChange
from kgbot.gate.verdict import Judge, Judgement, Ruling
from kgbot.wiki.changes import ChangeKind, Conflict, Retire
from kgbot.wiki.parse import parse_page
from kgbot.wiki.source import Form
from tests.support.gate import (
    BASE,
    GOOD,
    HEAD,
    INDEX,
    LOG,
    NEW,
    OLD,
    OWN,
    facts_for,
    failing,
    tank,
    with_verdict,
)
from tests.support.genome import TANK
from tests.support.wiki import Filed, add, edited, with_files


def test_a_good_ingest_merges_despite_an_old_fault_in_a_page_that_it_touches():
    facts = facts_for(HEAD)
    assert (failing(facts), facts.kind) == (set(), ChangeKind.INGEST)


def test_the_manual_policy_holds_a_good_ingest():
    assert failing(facts_for(HEAD), "manual") == {"policy"}


@pytest.mark.parametrize(
    ("rule", "path", "old", "new"),
    [
        ("citations", NEW, "## Sources", "It is blue.\n\n## Sources"),
        ("citations", NEW, "## Sources", "<!-- It is blue. -->\n\n## Sources"),
        ("citations", NEW, "## Sources", "| It is | blue |\n|-|-|\n\n## Sources"),
        ("citations", NEW, "## Sources", "```\nIt is blue.\n```\n\n## Sources"),
        ("citations", NEW, "## Sources", "## It is blue\n\n## Sources"),
        ("citations", NEW, "## Sources", "> — It is blue.\n\n## Sources"),
        ("citations", NEW, "# Rain tank", "# Rain tanks are blue"),
        ("citations", NEW, "A rain tank stores", "It is blue. A rain tank stores"),
        ("links", NEW, "|Rain tank]]", "|It is blue]]"),
        ("citations", NEW, "\n[^k", "\n[^x]: It is blue.\n[^k"),
        ("citations", NEW, "200 litres of water", "200 litres of wine"),
        ("citations", NEW, "]] L3", "]] L4"),
        ("citations", OLD, "[[raw/pump.md]] L3", "[[raw/pump.md]] L4"),
        ("citations", NEW, "[[raw/tank.md]]", "[[raw/pump.md]]"),
        (
            "citations",
            OWN,
            "Selected from [[raw/tank.md]]",
            "Selected from [[raw/tank.md]] is blue",
        ),
        ("schema", NEW, "private: false", "private: false\ncitations: off"),
        ("schema", NEW, "private: false", "private: true"),
        ("schema", NEW, "type: concept", "type: ["),
        ("schema", NEW, "maturity: draft\n", ""),
        ("schema", NEW, "domain: garden", "domain: other"),
        ("schema", OWN, "source_origin: document", "source_origin: user"),
        ("schema", OWN, "source_hash: hash", "source_hash: other"),
        ("preservation", OLD, "*myself*", "myself"),
        ("preservation", OLD, "I oil it *myself*.\n", ""),
        ("preservation", OLD, "mood: calm", "mood: wild"),
        ("preservation", OLD, "## Sources\n", ""),
        ("log", LOG, "INGEST | pump", "INGEST | other"),
        ("log", LOG, "INGEST | tank\n", "INGEST | tank\nIt is blue.\n"),
        ("links", NEW, "A rain tank", "A [[concepts/nowhere|rain tank]]"),
        ("links", INDEX, "stores 200", "stores 900"),
        ("links", INDEX, "# Index", "# Index\n\nIt is blue."),
    ],
)
def test_a_spoilt_page_is_held(rule, path, old, new):
    assert rule in failing(facts_for(edited(HEAD, path, old, new)))


@pytest.mark.parametrize(
    "file",
    [
        FileChange("raw/tank.md", "100644", "100644"),
        FileChange("kgbot.toml", "100644", "100644"),
        FileChange("wiki/.gitattributes", None, "100644"),
        FileChange("wiki/.claude/x.md", None, "100644"),
        FileChange("wiki/concepts/Agents.md", None, "100644"),
        FileChange("wiki/Private/x.md", None, "100644"),
        FileChange("wiki/x.md", None, "100644", is_filtered=True),
        FileChange("wiki/x.html", None, "100644"),
        FileChange("wiki/x.md", None, "120000"),
        FileChange("wiki/x.md", None, "160000"),
        FileChange("wiki/x.md", "100644", "100755"),
    ],
)
def test_any_file_but_plain_public_markdown_is_held(file):
    facts = facts_for(HEAD)
    assert failing(replace(facts, files=(*facts.files, file))) - {"privacy"} == {"paths"}


@pytest.mark.parametrize("limit", ["max_files", "max_added_lines", "max_page_lines"])
def test_a_change_over_a_limit_is_held(limit):
    assert failing(facts_for(HEAD), **{limit: 2}) == {"size"}


def test_a_head_that_is_not_on_the_tip_is_held():
    assert failing(facts_for(HEAD, descends=False)) == {"base"}


def test_a_deleted_page_is_held():
    head = replace(HEAD, texts={path: text for path, text in HEAD.texts.items() if path != OLD})
    assert "preservation" in failing(facts_for(head))


def test_a_missing_log_entry_is_held():
    assert "log" in failing(facts_for(with_files(HEAD, {LOG: BASE.texts[LOG]})))


def test_a_new_page_that_nothing_links_to_is_held():
    head = edited(HEAD, OWN, "- [[concepts/rain-tank|Rain tank]]\n", "")
    assert failing(facts_for(head)) == {"links"}


@pytest.mark.parametrize(
    "statement",
    [
        tank.says("A rain tank stores 900 litres.", 1),
        tank.says("It must be used for drinking.", 2),
        tank.says("drain --none", 5, form=Form.CODE),
    ],
)
def test_no_reviewer_can_lift_a_failed_literal_or_code_check(statement):
    assert failing(facts_for(tank.played(BASE, add("Rain tank", statement)))) == {"support"}


def test_a_paraphrase_that_was_not_checked_literally_is_held():
    assert failing(facts_for(HEAD, literal_faults={})) == {"support"}


def test_without_a_model_reviewer_only_credited_quotations_pass():
    def held(edit):
        return failing(with_verdict(facts_for(tank.played(BASE, edit)), judge=Judge.RULES))

    assert held(GOOD[1]) == set()
    assert held(GOOD[0]) == held(replace(GOOD[1], credited=False)) == {"support"}


def test_what_a_model_said_must_be_shown_as_such():
    chat = Filed(f"---\norigin: model\n---\n{TANK}")
    edit = add("Rain tank", chat.says("A rain tank stores 200 litres.", 1))
    assert failing(facts_for(chat.played(BASE, edit), source=chat)) == {"support"}
    credited = chat.played(BASE, replace(edit, credited=True))
    assert failing(facts_for(credited, source=chat)) == set()
    assert "(written by a model)" in credited.texts[NEW]


@pytest.mark.parametrize(
    "fault",
    [
        {"void": "junk."},
        {"judgements": {}},
        {"pages": {}},
        {"caught": 2},
        {"planted": 0, "caught": 0},
    ],
)
def test_a_verdict_that_is_void_partial_lapsed_or_untested_holds(fault):
    assert "review" in failing(with_verdict(facts_for(HEAD), **fault))


def test_no_verdict_holds():
    assert "review" in failing(facts_for(HEAD, verdict=None))


@pytest.mark.parametrize("ruling", [r for r in Ruling if r is not Ruling.SUPPORTED])
def test_every_kind_of_objection_holds_even_a_quotation(ruling):
    facts = facts_for(tank.played(BASE, GOOD[1]))
    facts = with_verdict(
        facts, judgements=dict.fromkeys(facts.verdict.judgements, Judgement(ruling))
    )
    assert failing(facts) == {"conflicts" if ruling is Ruling.CONTRADICTS else "review"}


def test_a_pass_does_not_move_with_its_statement_to_another_heading():
    moved = tank.played(BASE, GOOD[0], replace(GOOD[1], section=("Myths",)))
    assert failing(facts_for(moved, verdict=facts_for(HEAD).verdict)) == {"review"}


def test_removing_a_true_statement_of_the_bots_needs_a_judgement():
    (label,) = parse_page(BASE.texts[OLD]).by_label
    alone = edited(BASE, OLD, "I oil it *myself*.\n\n", "")
    assert failing(facts_for(tank.played(alone, *GOOD, Retire(label, OLD)), alone)) == {"review"}
    assert failing(facts_for(tank.played(BASE, *GOOD, Retire(label, OLD)))) == {
        "review",
        "preservation",
    }


def test_the_writers_account_can_add_a_hold():
    conflict = Conflict("A pump lifts water.", OLD, tank.quotes(1).citations)
    assert failing(facts_for(HEAD, account=Account(conflicts=(conflict,)))) == {"conflicts"}
    assert failing(facts_for(HEAD, account=Account(dropped=2))) == {"coverage"}


def test_a_page_with_no_statement_is_held():
    assert failing(facts_for(tank.played(BASE))) == {"citations"}
