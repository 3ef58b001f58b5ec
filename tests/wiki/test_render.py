import pytest
import yaml

from kgbot.wiki.changes import Relate, Retire, Revise
from kgbot.wiki.parse import parse_page
from kgbot.wiki.source import Form
from tests.support.genome import PUMP, TANK
from tests.support.wiki import EMPTY, Filed, add, edited, with_files

PAGE = "wiki/concepts/rain-tank.md"
tank, pump = Filed(TANK), Filed(PUMP, "raw/pump.md")
HOLDS = tank.says("A rain tank stores 200 litres.", 1)
UNSAFE = tank.says("Nobody may drink from it.", 2, opens=False)
BASE = tank.played(EMPTY, add("Rain tank", HOLDS, UNSAFE))


def said(wiki, path=PAGE):
    return [s.words for s in parse_page(wiki.texts[path]).statements]


def label(wiki, start):
    return next(
        s.labels[0] for s in parse_page(wiki.texts[PAGE]).statements if s.words.startswith(start)
    )


def topics(wiki):
    return sorted(entry.path for entry in wiki.topics)


@pytest.mark.parametrize(
    ("old", "new", "is_bots"),
    [
        ("A rain tank", "A [[concepts/tank|rain tank]]", True),
        ("stores 200", "stores\n200", True),
        ("[[raw/tank.md]]", "[[raw/moved.md]]", True),
        ("]] L3", "]] L9", True),
        ("rain tank", "[rain tank](https://example.org)", False),
        ("stores 200", "stores 250", False),
        ("stores 200", "stores **200**", False),
        ("A rain tank", "I checked. A rain tank", False),
        ("200 litres of water", "200 litres of rain", False),
    ],
)
def test_a_statement_is_the_bots_only_until_a_person_edits_it(old, new, is_bots):
    assert parse_page(edited(BASE, PAGE, old, new).texts[PAGE]).statements[0].is_bots is is_bots


def test_two_change_sets_that_start_one_topic_combine_in_either_order():
    first, second = add("Rain tank", HOLDS), add("rain tanks", pump.says("A pump lifts water.", 1))
    one = pump.played(tank.played(EMPTY, first), second)
    other = tank.played(pump.played(EMPTY, second), first)
    for wiki in (one, other):
        (path,) = topics(wiki)
        assert sorted(said(wiki, path)) == ["A pump lifts water.", "A rain tank stores 200 litres."]


def test_playing_a_change_set_twice_repeats_nothing():
    assert tank.played(BASE, add("Rain tank", HOLDS, UNSAFE)).texts[PAGE] == BASE.texts[PAGE]


def test_an_acronym_and_its_long_form_share_a_page_with_an_alias():
    wiki = tank.played(EMPTY, add("RSC", HOLDS))
    wiki = pump.played(wiki, add("React Server Components", pump.quotes(1), aliases=("RSC",)))
    assert [entry.names for entry in wiki.topics] == [("RSC", "React Server Components")]


def test_two_topics_that_share_an_alias_keep_their_own_pages():
    wiki = tank.played(EMPTY, add("Machine learning", HOLDS, aliases=("ML",)))
    wiki = pump.played(wiki, add("Standard ML", pump.quotes(1), aliases=("ML",)))
    assert [entry.names for entry in wiki.topics] == [("Machine learning", "ML"), ("Standard ML",)]


@pytest.mark.parametrize(
    "title", ["no", "1.10", 'a: "b" #c', "x | y ]] z", "🙂", "[a]", "a\x85b #"]
)
def test_any_title_gives_valid_yaml_and_working_links(title):
    wiki = tank.played(EMPTY, add(title, HOLDS))
    (path,) = topics(wiki)
    assert yaml.safe_load(wiki.texts[path].split("---\n")[1])["title"] == title
    for page in ("wiki/index.md", "wiki/sources/tank.md"):
        assert path in {
            wiki.resolver.resolve(x.target, page) for x in parse_page(wiki.texts[page]).links
        }


def test_sources_of_one_file_name_get_distinct_pages():
    wiki = Filed(PUMP, "raw/b/notes.md").played(Filed(TANK, "raw/a/notes.md").played(EMPTY))
    assert len({entry.path for entry in wiki.source_pages.values()}) == 2


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "head", ["", "\ufeff---\ntitle: Rain tank # mine\nmood: [calm]\n---\n", "---\n: [\n---\n"]
)
def test_a_persons_page_survives_byte_for_byte(head, end):
    mine = (
        f"{head}# Rain tank\n\nMy  words. <!-- note -->\udcff\n\n## Care\n\n* odd   list\n".replace(
            "\n", end
        )
    )
    wiki = tank.played(with_files(EMPTY, {PAGE: mine}), add("Rain tank", HOLDS, section=("care",)))
    assert wiki.texts[PAGE].startswith(f"{mine}{end}A rain tank stores")
    assert wiki.texts[PAGE].count("\n") == wiki.texts[PAGE].count(end)


def test_new_sections_go_above_the_closing_links_and_the_footnotes():
    later = add("Rain tank", pump.quotes(1), section=("Use",)), add("Pump", pump.quotes(2))
    page = parse_page(pump.played(BASE, *later, Relate("Pump", "Rain tank")).texts[PAGE])
    assert [h.words for h in page.headings] == ["Rain tank", "Use", "Related", "Sources"]
    assert page.footnotes[0].lines.start > page.pointers[-1].lines.start


def test_a_topic_is_linked_on_its_first_mention_only():
    twice = pump.says("Rain tanks feed it, as a rain tank should.", 1)
    text = pump.played(BASE, add("Pump", twice), Relate("Pump", "Rain tank")).texts[
        "wiki/concepts/pump.md"
    ]
    assert "[[concepts/rain-tank|Rain tanks]] feed it, as a rain tank should." in text


def test_relating_to_a_topic_without_a_page_makes_no_link():
    assert "Nowhere" not in pump.played(BASE, Relate("Rain tank", "Nowhere")).texts[PAGE]


def test_rows_join_the_table_that_ends_their_section():
    def row(source, *cells):
        statement = source.says("", 1, form=Form.ROW, cells=cells, columns=("Part", "Job"))
        return add("Rain tank", statement, section=("Parts",))

    text = pump.played(
        tank.played(BASE, row(tank, "Lid", "Shade")), row(pump, "Hose", "Lift")
    ).texts[PAGE]
    assert text.count("| Part | Job |") == 1
    assert text.split("| Lid |")[1].split("\n")[1].startswith("| Hose | Lift[^")


def test_a_revision_stands_where_the_old_statement_stood():
    wiki = pump.played(BASE, Revise(label(BASE, "A rain"), PAGE, pump.says("It is lifted.", 1)))
    assert said(wiki) == ["It is lifted.", "Nobody may drink from it."]
    assert "200 litres" not in wiki.texts[PAGE]


def test_retiring_takes_the_statement_its_footnote_and_an_emptied_quotation():
    quoted = tank.played(BASE, add("Rain tank", tank.quotes(3), credited=True))
    assert (
        pump.played(quoted, Retire(label(quoted, "The tank is"), PAGE)).texts[PAGE]
        == BASE.texts[PAGE]
    )
    assert said(pump.played(BASE, Retire(label(BASE, "Nobody"), PAGE))) == [HOLDS.text]


def test_a_statement_that_a_person_corrected_is_neither_revised_nor_retired():
    theirs, old = edited(BASE, PAGE, "stores 200", "stores 250"), label(BASE, "A rain")
    for edit in (Retire(old, PAGE), Revise(old, PAGE, pump.quotes(1)), add("Rain tank", HOLDS)):
        assert pump.played(theirs, edit).texts[PAGE] == theirs.texts[PAGE]


def test_the_index_is_sorted_and_keeps_a_line_that_a_person_reworded():
    wiki = edited(BASE, "wiki/index.md", "A rain tank stores 200 litres.", "my own summary")
    revision = Revise(label(BASE, "A rain"), PAGE, pump.quotes(2))
    index = pump.played(
        wiki, revision, add("Zinc", pump.quotes(1)), add("Aphid", pump.quotes(1))
    ).texts["wiki/index.md"]
    assert (
        index.index("|Aphid]]: The pump lifts")
        < index.index("my own summary")
        < index.index("|Zinc]]")
    )


def steps(source, *texts):
    return add(
        "Rain tank", *(source.says(text, 1, form=Form.STEP) for text in texts), section=("Care",)
    )


def test_two_procedures_stay_apart_and_each_keeps_a_step_that_they_share():
    wiki = tank.played(
        BASE, steps(tank, "Switch off.", "Drain."), steps(tank, "Switch off.", "Scrub.")
    )
    found = [s for s in parse_page(wiki.texts[PAGE]).statements if s.form is Form.STEP]
    assert [(s.words, s.lead_in, s.is_bots) for s in found] == [
        ("Switch off.", "", True),
        ("Drain.", "Switch off.", True),
        ("Switch off.", "", True),
        ("Scrub.", "Switch off.", True),
    ]


def test_a_persons_note_stays_under_its_link():
    wiki = edited(BASE, PAGE, "|Rain tank]]\n", "|Rain tank]]\n  - Do not trust this one.\n")
    text = pump.played(wiki, add("Rain tank", pump.quotes(1))).texts[PAGE]
    assert "|Rain tank]]\n  - Do not trust this one.\n- [[sources/pump" in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("aliases:", "aliases: [cistern]"),
        ("aliases: Butt # mine", 'aliases: ["Butt", cistern] # mine'),
        ("aliases: [[Water butt]]", "aliases: [[Water butt]]"),
        ("aliases:\n  - Butt", "aliases:\n  - Butt"),
    ],
)
def test_an_alias_is_added_only_where_no_other_is_lost(before, after):
    wiki = edited(BASE, PAGE, "aliases: []", before)
    assert (
        f"{after}\ntags"
        in pump.played(wiki, add("Rain tank", pump.quotes(1), aliases=("cistern",))).texts[PAGE]
    )


def test_the_index_drops_a_summary_that_a_person_corrected_on_the_page():
    wiki = edited(edited(BASE, PAGE, "stores 200", "stores 250"), PAGE, '"Rain tank"', "Rain tanks")
    assert "200" not in pump.played(wiki, add("Rain tank", pump.quotes(1))).texts["wiki/index.md"]


def test_a_lead_that_its_paragraph_takes_back_is_no_summary():
    myth = Filed("Tank water is safe to drink. That is a myth.")
    wiki = myth.played(EMPTY, add("Tank water", myth.quotes(1), myth.quotes(2, opens=False)))
    assert "safe" not in wiki.texts["wiki/index.md"]
