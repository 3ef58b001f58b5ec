"""What people wrote stays, links lead where they say, and nothing hides beside a statement."""

from dataclasses import replace

import pytest

from kgbot.gate import hiding, links, pages, upkeep
from kgbot.wiki.layout import PageType
from kgbot.wiki.page import STALE_MARK
from kgbot.wiki.parse import parse_page
from tests.support.gate import (
    BASE,
    HEAD,
    NEW,
    OLD,
    OWN,
    change,
    facts_for,
    places,
    spoilt,
    tank,
)
from tests.support.wiki import add, edited, with_files

MINE = "I oil it *myself*."
LEAD = parse_page(HEAD.texts[OLD]).lead.raw
LABEL = parse_page(HEAD.texts[OLD]).lead.labels[0]
NOTE = next(line for line in HEAD.texts[OLD].splitlines(True) if line.startswith(f"[^{LABEL}]:"))
POINTER = "- [[sources/pump|Pump]]\n"
OTHER = "- [[sources/tank|Rain tank]]\n"


def holds(check, old, new, start=None, path=OLD):
    """`start` is a replacement that the base has already."""
    base = edited(HEAD, path, *start) if start else HEAD
    return [line for _, line in places(check, change((path, old, new), base=base))]


@pytest.mark.parametrize(
    ("old", "new", "start", "lines"),
    [
        (f"{LEAD}\n\n", "", None, []),
        (NOTE, "", None, []),
        ("2026-05-04", "2026-06-06", None, []),
        (f"{LEAD} ", "", (LEAD, f"{LEAD} Mostly."), []),
        (" Mostly.", "", (LEAD, f"{LEAD} Mostly."), [16]),
        (MINE, "", None, [18]),
        ("mood: calm\n", "", None, [10]),
        ("private: false\n", "", None, [9]),
        (POINTER, "", None, [28]),
        ("## Care\n", "", None, [20]),
        ("| Oil |", "| Acid |", (MINE, "| Oil |\n|-|\n| daily |"), [18]),
        ("[^mine]: A note.\n", "", (NOTE, f"[^mine]: A note.\n{NOTE}"), [31]),
        ("[^mine]: A note.\n", "", (NOTE, f"{NOTE}[^mine]: A note.\n"), [32]),
        ("***\n", "", (LEAD, f"***\n{LEAD}"), [16]),
        ("\n***", "", (LEAD, f"{LEAD}\n***"), [17]),
        (f"\n{POINTER[:-1]}", "", (LEAD, f"- {LEAD}\n{POINTER[:-1]}"), [29]),
        ("> ### Mine\n", "", (LEAD, f"> ### Mine\n> {LEAD}"), [16]),
        ("- [[sources/tank]]\n", "", (LEAD, f"- [[sources/tank]]\n- {LEAD}"), [16]),
    ],
)
def test_only_the_bots_lines_may_go(old, new, start, lines):
    assert holds(pages.human_text_stays, old, new, start) == lines


def test_the_line_that_names_a_source_follows_its_keys():
    facts = change((OWN, 'date: ""', "date: 2026"), (OWN, "tank.md]]", "tank.md]], 2026"))
    assert not places(pages.human_text_stays, facts)
    assert not places(pages.human_text_keeps_its_setting, facts)


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        (MINE, f"## Myths\n\n{MINE}", (f"{LEAD}\n\n", "")),
        (MINE, f"It leaks.\n\n{MINE}", None),
        (f"- {LEAD}\n", "", (f"{LEAD}\n\n{MINE}", f"I doubt:\n\n- {LEAD}\n")),
        ("- a\n- b", "- a\n  - b", (MINE, "- a\n- b")),
    ],
)
def test_a_persons_text_keeps_what_it_leans_on(old, new, start):
    assert holds(pages.human_text_keeps_its_setting, old, new, start)


def test_a_persons_text_leans_past_the_line_that_names_the_source():
    mine = "tank.md]]\n", "tank.md]]\n\nI doubt it.\n"
    assert holds(pages.human_text_keeps_its_setting, "Selected", "A.\n\nSelected", mine, OWN)


def test_old_text_may_link_to_a_new_page():
    base = edited(BASE, OLD, "oil it", "oil the rain tank")
    head = edited(HEAD, OLD, "oil it", "oil the [[concepts/rain-tank|rain tank]]")
    assert not places(links.links_name_their_page, facts_for(head, base))


def test_an_upkeep_starts_no_page_and_keeps_links_that_worked_on_the_base():
    empty = facts_for(with_files(HEAD, {"wiki/leak.md": "---\na: b\n---\n"}), HEAD)
    assert places(upkeep.prose_stays, empty) == [("wiki/leak.md", None)]
    base = edited(HEAD, OLD, "oil", "[[sources/tank|oil]]")
    head = edited(base, OLD, "[[sources/tank|oil]]", "oil")
    head = replace(head, paths=head.paths - {OWN})
    assert (OLD, None) in places(upkeep.working_links_stay, facts_for(head, base))


def test_text_may_follow_a_persons_sentence_or_list():
    check, listed = pages.human_text_keeps_its_setting, (MINE, "I use:\n\n- oil")
    assert not holds(check, MINE, f"{MINE}\n\nMore.")
    assert not holds(check, "- oil", "- oil\n\nMore.", listed)
    assert not holds(check, LEAD, f"More.\n\n{LEAD}")


@pytest.mark.parametrize(
    ("old", "new", "start", "lines"),
    [
        (MINE, "I [[sources/pump|oil]] it *myself*.", None, [18]),
        ("## Care", "## [[sources/pump|Care]]", None, [20]),
        ("[[sources/tank|oil]]", "[[sources/pump|oil]]", ("oil", "[[sources/tank|oil]]"), [18]),
        ("oil it", "[[sources/pump|oil]] it", ("myself", "[[sources/pump|myself]]"), [18]),
        ("A pump", "A [[sources/pump|pump]]", None, []),
        ("pumps", "[[sources/pump|pumps]]", ("oil it", "oil pumps"), []),
        ("x sources/pump", "x [[sources/pump]]", ("oil it", "oil x sources/pump"), []),
        (MINE, f"{MINE}\n\nA [[sources/pump|thief]].", None, [20]),
        ("A pump", "A [[concepts/pump#Care|pump]]", None, []),
        ("A pump", "A [[concepts/pump#Care]]", None, []),
        ("A pump", "A [[concepts/pump#It leaks|pump]]", None, [16]),
        ("A pump", "A [[sources/pump|PUMPS]]", None, []),
        ("A pump", "A [[sources/pump|pumpes]]", None, []),
        ("A pump", "A [[nowhere|pump]]", None, []),
        ("sources/tank|Rain tank]], C", "raw/tank.md|Rain tank]], C", None, []),
        ("sources/tank|Rain tank]], C", "raw/pump.md|Rain tank]], C", None, [24]),
        ("sources/tank|Rain tank]], C", "raw/tank.md#Leaks|Rain tank]], C", None, [24]),
        ("[[raw/pump.md]]", "[[raw/pump.md|a study]]", None, [31]),
        ("[[raw/pump.md]]", "[raw/pump.md](../../raw/pump.md)", None, []),
        ("[[raw/pump.md]]", "[[pump.md]]", None, []),
        ("2026-05-04", "2026-06-06", ("oil", "[[sources/tank|oil]]"), []),
    ],
)
def test_a_new_link_names_its_page(old, new, start, lines):
    assert holds(links.links_name_their_page, old, new, start) == lines


def test_an_old_broken_link_is_no_new_fault():
    assert not holds(links.links_resolve, "2026-05-04", "2026-06-06", ("oil", "[[nowhere|oil]]"))
    assert holds(links.links_resolve, "oil", "[[nowhere|oil]]") == [18]


def test_a_page_is_orphaned_when_the_last_link_from_another_page_goes():
    link = "- [[concepts/rain-tank|Rain tank]]\n"
    assert places(links.no_new_orphan, change((OWN, link, ""))) == [(NEW, None)]
    to_itself = change((OWN, link, ""), (NEW, "## Sources\n", f"## Sources\n\n{link}"))
    assert places(links.no_new_orphan, to_itself) == [(NEW, None)]
    elsewhere = edited(HEAD, OLD, POINTER, POINTER + link)
    assert not places(links.no_new_orphan, change((OWN, link, ""), base=elsewhere))
    assert not places(links.no_new_orphan, change((OLD, POINTER, "")))
    orphaned = edited(HEAD, OWN, link, "")
    assert not places(links.no_new_orphan, change((NEW, "draft", "stable"), base=orphaned))


def test_a_heading_needs_a_new_statement_below_it_and_a_title_one_on_its_page():
    check = hiding.headings_and_pages_have_statements
    assert places(check, spoilt(NEW, "## Sources", "## It leaks\n\n## Sources")) == [(NEW, 17)]
    assert holds(check, "---\n\n", "---\n\n# Pump\n\n", ("# Pump\n", "")) == [14]
    assert not holds(check, "## Sources", "## Related\n\n## Sources")
    assert not places(check, spoilt(OLD, "## Care", "## Care\n\n### Walls"))
    empty = HEAD.texts[NEW].partition("\n# ")[0]
    assert places(check, facts_for(with_files(HEAD, {NEW: empty}))) == [(NEW, None)]


def test_a_footnote_belongs_to_a_new_statement_or_is_an_old_one_in_its_true_place():
    check, stale = hiding.footnotes_say_nothing, ("pump.md]] L3", "pump.md]] L9")
    assert not holds(check, "L9", "L3", stale)
    gone = change((OLD, LEAD, ""), (OLD, "L9", "L3"), base=edited(HEAD, OLD, *stale))
    assert places(check, gone) == [(OLD, 31)]
    assert holds(check, "L9", "L8", stale) == [31]
    assert holds(check, NOTE, NOTE + NOTE.replace(LABEL, "spare")) == [32]
    for label, lines in (("a" * 16, []), ("a" * 17, [31])):
        note = NOTE.replace(LABEL, label)
        facts = change((OLD, LEAD, LEAD.replace(LABEL, label)), (OLD, NOTE, note))
        assert [line for _, line in places(check, facts)] == lines


@pytest.mark.parametrize(
    ("old", "new", "start", "lines"),
    [
        (POINTER, f"{POINTER}- [[concepts/rain-tank]]\n", None, []),
        (POINTER, f"{POINTER}- [[raw/pump.md]]\n", None, []),
        ("## Sources", "## Care\n\n### related\n\n- [[sources/tank]]\n\n## Sources", None, []),
        (POINTER, f"{POINTER}- [[nowhere]]\n", None, [29]),
        (MINE, f"{MINE}\n\n- [[sources/tank]]", None, [20]),
        (POINTER, "", None, [28]),
        (POINTER + OTHER, OTHER + POINTER, None, [29]),
        (POINTER, f"## Poisoned\n\n{POINTER}", None, [28, 30, 31]),
    ],
)
def test_listed_links_stay_in_place_and_new_ones_close_the_page(old, new, start, lines):
    assert holds(hiding.listed_links_say_nothing, old, new, start) == lines


def test_a_source_is_not_marked_as_done_without_a_statement_from_it():
    assert places(
        hiding.listed_links_say_nothing, spoilt(NEW, OTHER, f"{OTHER}- [[raw/pump.md]]\n")
    )
    cited = spoilt(NEW, OTHER, f"{OTHER}- [[raw/tank.md]]\n")
    assert not places(hiding.listed_links_say_nothing, cited)
    unread = with_files(HEAD, {"wiki/sources/again.md": HEAD.texts["wiki/sources/pump.md"]})
    found = places(hiding.headings_and_pages_have_statements, facts_for(unread))
    assert found == [("wiki/sources/again.md", None)]


def test_a_link_within_a_page_hides_no_words():
    assert holds(hiding.no_text_stands_aside, "A pump", "A [[#It leaks|pump]]") == [16]


def test_old_asides_and_disguises_are_no_new_fault_and_code_is_no_disguise():
    later = "2026-05-04", "2026-06-06"
    assert not holds(hiding.no_text_stands_aside, *later, ("calm", "calm # mine"))
    assert holds(hiding.no_text_stands_aside, "# mine", "# it leaks", ("calm", "calm # mine"))
    assert not holds(hiding.statements_read_as_shown, *later, ("oil", "~~oil~~"))
    assert not holds(hiding.statements_read_as_shown, MINE, "~~~\n~~a~~\n~~~")


@pytest.mark.parametrize(
    ("old", "new", "start", "lines"),
    [
        ("2026-05-04", "2026-06-06", None, []),
        ("## Sources", "## Related\n\n- [[sources/tank]]\n\n## Sources", None, []),
        (f"{STALE_MARK}\n\n", "", (MINE, f"{STALE_MARK}\n\n{MINE}"), []),
        (MINE, f"{MINE}\n\n- [[sources/tank]]", None, [20]),
        (MINE, f"{MINE}\n\n- [[sources/tank]]", ("## Sources\n", ""), [20]),
        ("---\n\n# Pump", "---\n# Leaks", ("---\n\n# Pump", "---\n\n# Pump"), [13]),
        ("oil", "`oil`", None, [18]),
        ('spring."\n', 'spring."\n***\n', None, [33]),
        ("***\n", "", ('spring."\n', 'spring."\n***\n'), [None]),
    ],
)
def test_an_upkeep_changes_no_prose(old, new, start, lines):
    assert holds(upkeep.prose_stays, old, new, start) == lines


def test_an_upkeep_keeps_working_links():
    check = upkeep.working_links_stay
    assert holds(check, "[[sources/tank|oil]]", "oil", ("oil", "[[sources/tank|oil]]"))
    assert not holds(check, "[[gone|oil]]", "oil", ("oil", "[[gone|oil]]"))


@pytest.mark.parametrize(
    ("old", "new", "start", "held"),
    [
        ("2026-05-04", "2026-06-06", ("tags: []", "tags: {a: b}"), False),
        ("oil", "[[a|oil]]", ("mood: calm", "mood: ["), False),
        ("mood: calm", "mood: calm\nage: 3", None, True),
        ("mood: [", "mood: [[", ("mood: calm", "mood: ["), True),
        ("---\ntitle", "---\n#\ntitle", ("mood: calm", "mood: ["), True),
        ("# Pump", "---\n{}\n---\n# Pump", (HEAD.texts[OLD].partition("# Pump")[0], ""), True),
        ("{a: b}", "[]", ("tags: []", "tags: {a: b}"), True),
    ],
)
def test_an_upkeep_changes_only_its_own_keys(old, new, start, held):
    assert bool(holds(upkeep.only_upkept_keys_change, old, new, start)) is held


@pytest.mark.parametrize(
    ("tag", "held"),
    [
        ("pump-lifts-water", False),
        ("a-pump-lifts-water", True),
        ("leaks", True),
        ("pump", False),
        ("safe", True),
    ],
)
def test_a_new_tag_is_a_short_term_that_the_page_had(tag, held):
    facts = change(
        (OLD, "tags: []", f"tags: [{tag}]"),
        (OLD, MINE, "It leaks."),
        base=edited(HEAD, OLD, MINE, f"{MINE} It is not safe."),
    )
    assert bool(places(upkeep.tags_say_nothing_new, facts)) is held


def test_a_deleted_file_is_named():
    head = replace(BASE, texts={p: t for p, t in BASE.texts.items() if p != OLD})
    assert places(pages.no_page_goes, facts_for(head, source=tank)) == [(OLD, None)]


@pytest.mark.parametrize("name", ["GPU", "API", "menu", "wiki", "Box", "bus", "Wheel", "C++"])
@pytest.mark.parametrize("form", ["{}", "{}s", "{}es"])
def test_every_link_that_kgbot_makes_names_its_page(name, form):
    said = tank.says(f"It has {form.format(name)} inside.", 1)
    head = tank.played(BASE, add(name, tank.quotes(1)), add("Pump", said))
    assert f"|{form.format(name)}]] inside" in head.texts[OLD]
    assert not places(links.links_name_their_page, facts_for(head))


@pytest.mark.parametrize(
    ("start", "is_edited", "is_emptied", "holds"),
    [
        (None, True, True, False),
        (None, False, True, True),
        (("kgbot_format", "their_format"), True, True, True),
        (("## Cleaning\n", "## Cleaning ##\n"), True, True, True),
        (("## Cleaning\n", "## Mine\n"), True, True, True),
        (("## Cleaning\n", "## Cleaning\n\nMine too.\n"), True, True, True),
        (("## Cleaning\n", "## Cleaning\n\n## Cleaning\n"), True, False, True),
        (("## Cleaning\n", "## Upkeep\n\n## Cleaning\n"), True, False, True),
    ],
)
def test_a_heading_may_go_only_with_its_section_of_the_source(start, is_edited, is_emptied, holds):
    base = tank.played(
        BASE, add("Rain tank", tank.quotes(3), section=("Cleaning",), kind=PageType.SOURCE)
    )
    base = edited(base, OWN, *start) if start else base
    page, lines = parse_page(base.texts[OWN]), base.texts[OWN].splitlines(True)
    heading = page.headings[1].lines.start
    going = {heading, *(s.lines.start for s in page.statements if s.is_bots and is_emptied)}
    text = "".join(line for number, line in enumerate(lines) if number not in going)
    text = text.replace("source_hash: ", "source_hash: 0" if is_edited else "source_hash: ")
    found = places(pages.human_text_stays, facts_for(with_files(base, {OWN: text}), base))
    assert bool(found) == holds


def test_a_heading_is_new_by_its_words_and_by_its_place():
    rule = hiding.headings_and_pages_have_statements
    assert holds(rule, "# Pump\n", "# Poison\n")
    assert holds(rule, "## Spare\n", "### Spare\n", ("## Sources", "## Spare\n\n## Sources"))
