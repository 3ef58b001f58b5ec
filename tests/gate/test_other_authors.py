"""A commit by a person or another agent merges if it is sound, and can hide nothing."""

from dataclasses import replace

import pytest

from kgbot.gate.verdict import Judge, Judgement, Ruling
from kgbot.wiki.parse import parse_page
from tests.support.gate import (
    BASE,
    INDEX,
    LOG,
    NEW,
    OLD,
    facts_for,
    failing,
    findings,
    tank,
    with_verdict,
)
from tests.support.wiki import edited, with_files

SAID = "A rain tank stores **200 litres**.[^1]"
NOTE = '[^1]: [[raw/tank.md]] L3: "The rain tank holds 200 litres of water."'
PAGE = f"""\
---
title: Rain tank
type: concept
domain: garden
tags: [water]
maturity: draft
last_updated: 2026-05-05
private: false
---

# Rain tank

{SAID}

## Care

- Clean it every spring[^spring].

{NOTE}
[^spring]: [[raw/tank.md]] L7, Cleaning: "The tank is cleaned every spring."
"""
ENTRY = """
## [2026-05-05] INGEST | The rain tank

- run_id: `5f0c`
- model: `another-agent`
- context_read: `[[raw/tank.md]]`
- output_written: `[[concepts/rain-tank]]`, `[[concepts/pump]]`
- reasoning: Started a page on the tank.
"""
LINE = "- [[concepts/rain-tank]]"
THEIRS = with_files(
    edited(BASE, OLD, "|Pump]]\n", "|Pump]]\n- [[concepts/rain-tank]]\n"),
    {NEW: PAGE, LOG: BASE.texts[LOG] + ENTRY, INDEX: f"{BASE.texts[INDEX]}{LINE}\n"},
)


def after(old="", new="", path=NEW):
    return facts_for(edited(THEIRS, path, old, new), account=None)


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("", "", NEW),
        ('water."', 'water. It must not be used for drinking."', NEW),
        ("L7, Cleaning", "L7", NEW),
        ("[^1]", "[^k0123abcd]", None),
        ("## Care", "---\n\n## Care", NEW),
        (SAID, f"> [!note]\n> {SAID}", NEW),
        (SAID, "| Tank | Litres |\n|-|-|\n| Rain tank | 200[^1] |", NEW),
        (LINE, "- [[concepts/rain-tank|Rain tank]] — A rain tank stores **200 litres**.", INDEX),
        ("\n", "\r\n", None),
    ],
)
def test_a_sound_page_merges_however_it_is_set(old, new, path):
    head = (
        edited(THEIRS, path, old, new)
        if path
        else with_files(THEIRS, {NEW: PAGE.replace(old, new)})
    )
    assert failing(facts_for(head, account=None)) == set()


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("citations", SAID, f"It is poisoned. {SAID}"),
        ("citations", SAID, f"**It is poisoned.** {SAID}"),
        ("citations", SAID, f"{SAID} It is poisoned."),
        ("citations", SAID, f"{SAID}\n\n> [!warning] It is poisoned"),
        ("citations", SAID, f"{SAID}\n\n    It is poisoned."),
        ("citations", SAID, f"{SAID}\n\n[poison]: #it-is-poisoned"),
        ("citations", SAID, f"{SAID}\n\nIt is poisoned\n---"),
        ("citations", SAID, f"{SAID}\n\n<details>It is poisoned.</details>"),
        ("citations", SAID, "| Tank | Litres |\n|-|-|\n| Rain tank | 200[^1] | poisoned |"),
        ("citations", SAID, "| Tank | Litres |\n|-|-|\n| Rain tank | 200[^1] |\n| Old | 9 |"),
        ("citations", SAID, f"1999. {SAID}"),
        ("citations", "stores", "~~stores~~"),
        ("citations", "stores", "&#110;ever stores"),
        ("citations", "stores", "ne*v*er stores"),
        ("citations", "stores", "$\\phantom{stores}$"),
        ("citations", "rain tank stores", '[rain tank](pump.md "It is poisoned") stores'),
        ("citations", "tags: [water]", "tags: [water] # It is poisoned."),
        ("citations", "tags: [water]", "tags: [it is poisoned]\ntags: [water]"),
        ("citations", "tags: [water]", "tags: !poisoned [water]"),
        ("citations", "title: Rain tank", "title: >- # It is poisoned.\n  Rain tank"),
        ("citations", NOTE, f"{NOTE} It is poisoned."),
        ("citations", NOTE, f"{NOTE}\n\n    It is poisoned."),
        ("citations", "[^spring]:", "[^SPRING]: It is poisoned.\n[^spring]:"),
        ("citations", '"The rain tank holds 200 litres of water."', '"holds 200 litres"'),
        ("citations", 'water."', 'water. The tank is cleaned every spring."'),
        ("citations", "L7, Cleaning", "L7, Poisoning"),
        ("citations", "L7, Cleaning", "L1-7, Cleaning"),
        ("citations", "L7, Cleaning", "L7-9, Cleaning"),
        ("citations", "[[raw/tank.md]] L3", "[[raw/other.md]] L3"),
        ("schema", "tags: [water]", "tags: [water]\naliases: {it: is poisoned}"),
        ("schema", "tags: [water]", "tags: [water]\nkgbot_format: It is poisoned."),
        ("schema", "tags: [water]", "tags: [water]\nsummary: It is poisoned."),
        ("support", "## Care", "## The water is poisoned."),
        ("support", "## Care", "## Care since 1987"),
        ("support", "## Care", "## It is well known that the water in it has been poisoned"),
        ("support", "tags: [water]", "tags: [holds-900-litres]"),
        ("support", SAID, "| Tank | Litres in 1987 |\n|-|-|\n| Rain tank | 200[^1] |"),
        ("support", SAID, f"> {SAID}\n>\n> — Rain tank, which is poisoned"),
    ],
)
def test_nothing_hides_on_a_page(rule, old, new):
    assert rule in failing(after(old, new))


def test_nothing_hides_after_a_fence():
    footnote = tank.quotes(5).citations[0].footnote("c", NEW)
    code = f"```sh{{}}\ndrain --all\n```\n\n[^c]\n\n{footnote}\n"
    assert failing(after(NOTE, code.format("") + NOTE)) == set()
    assert failing(after(NOTE, code.format(" it is poisoned") + NOTE)) == {"citations", "inert"}


@pytest.mark.parametrize(
    "line",
    [
        f"{LINE}: It is poisoned.",
        f"{LINE}\n\nIt is poisoned.",
        f"{LINE}\n\n## It is poisoned",
        f"{LINE}\n  It is poisoned.",
        f"{LINE}\n- [[raw/tank.md]]",
        f"{LINE}: Clean it every spring.",
        "- [[concepts/rain-tank|It is poisoned]]",
        '- [Rain tank](concepts/rain-tank.md "It is poisoned")',
        "- ![[concepts/rain-tank]]",
        "",
    ],
)
def test_nothing_hides_in_the_index(line):
    assert "links" in failing(after(LINE, line, INDEX))


def test_no_line_of_the_index_goes_or_moves():
    first, second = (x for x in BASE.texts[INDEX].splitlines(True) if x.startswith("- "))
    swapped = THEIRS.texts[INDEX].replace(first, "@").replace(second, first).replace("@", second)
    assert failing(after(first, "", INDEX)) == {"links"}
    assert failing(facts_for(with_files(THEIRS, {INDEX: swapped}))) == {"links"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ENTRY, ""),
        ("] INGEST | The", "] NEWS | The"),
        ("2026-05-05", "2026-15-05"),
        ("- model: `another-agent`\n", ""),
        ("on the tank.\n", "on the tank.\n\nIt is poisoned.\n"),
        ("on the tank.", "on the tank." * 20),
    ],
)
def test_the_log_needs_a_well_formed_entry(old, new):
    assert failing(after(old, new, LOG)) == {"log"}


def test_a_statement_cannot_borrow_a_footnote_of_the_bots():
    (label,) = parse_page(BASE.texts[OLD]).by_label
    added = f"## Use\n\nThe pump lifts water.[^{label}]\n\n## Sources"
    assert failing(after("## Sources", added, OLD)) == {"citations"}


def test_a_false_quotation_is_answered_with_the_true_one():
    facts = after('L3: "The rain tank holds 200 litres of water."', 'L9: "holds 200 litres"')
    assert any(NOTE in finding.message for finding in findings(facts))


def judged(facts, judge, *, entailed):
    passed = Judgement(Ruling.SUPPORTED, entailed=entailed)
    return with_verdict(
        facts, judge=judge, judgements=dict.fromkeys(facts.verdict.judgements, passed)
    )


@pytest.mark.parametrize("judge", Judge)
@pytest.mark.parametrize("entailed", [True, False])
def test_a_paraphrase_needs_one_judge_and_under_the_strict_policy_two(judge, entailed):
    facts = judged(after(), judge, entailed=entailed)
    assert failing(facts) == ({"support"} if judge is Judge.RULES else set())
    assert failing(facts, "strict") == (set() if judge is Judge.MODEL and entailed else {"support"})


def test_an_inferred_statement_needs_a_model_and_a_policy_that_allows_it():
    facts = after(SAID, "The rain tank is larger than a bucket. ^[inferred][^1]")
    assert failing(judged(facts, Judge.MODEL, entailed=True)) == set()
    assert failing(judged(facts, Judge.MODEL, entailed=True), "strict") == {"support"}
    assert failing(judged(facts, Judge.ENTAILMENT, entailed=True)) == {"support"}
    assert "support" in failing(after(SAID, "It is larger than 150 buckets. ^[inferred][^1]"))


@pytest.mark.parametrize("path", ["wiki/concepts/Pump.md", "wiki/raw/tank.md"])
def test_a_page_cannot_stand_in_for_another_file(path):
    assert "paths" in failing(facts_for(with_files(THEIRS, {path: PAGE})))


def test_a_page_that_cannot_be_read_is_held():
    facts = after()
    texts = {path: text for path, text in THEIRS.texts.items() if path != NEW}
    assert "paths" in failing(replace(facts, after=replace(THEIRS, texts=texts)))
