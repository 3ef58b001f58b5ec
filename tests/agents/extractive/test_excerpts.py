import pytest

from tests.support.extractive import Wiki, padding

LONG = padding(15)
DEFINITION = "A lime kiln is an oven that turns chalk into quicklime."
KILN = f"# Lime\n\n{DEFINITION}\n\nLoad the kiln from the top. The kiln burns for three days.\n"


def test_short_notes_share_a_page_though_they_shorten_its_name():
    wiki = Wiki(
        KILN,
        "# Fuel\n\nThe kiln needs a ton of coal for each load of chalk.\n",
        "# Repairs\n\n- Reline the lime kiln every winter.\n- Oil the barrow.\n",
    )
    assert wiki.lead("Lime kiln") == [DEFINITION]
    assert wiki.said("Lime kiln")[-2:] == [
        "The kiln needs a ton of coal for each load of chalk.",
        "Reline the lime kiln every winter.",
    ]


def test_the_short_name_in_an_unrelated_note_is_another_thing():
    wiki = Wiki(KILN, "# Pottery\n\nThe kiln must be cold before the mugs come out.\n")
    assert wiki.said("Lime kiln") == Wiki(KILN).said("Lime kiln")


@pytest.mark.parametrize(
    "text",
    [
        "Call `fire_lime_kiln` at dawn.",
        "The lime_kiln_log is full.",
        "This lime kiln is the oldest of all.",
        "Four, a lime kiln is cheap to run.",
        "Must empty the lime kiln at dusk.",
        "The lime kiln door is made of iron.",
        "Never do any of the following:\n\n- Climb the lime kiln.\n- Smoke.",
    ],
)
def test_a_passage_that_cannot_stand_alone_or_is_on_something_else_stays_off(text):
    assert Wiki(KILN, f"# Works\n\n{text}\n").said("Lime kiln") == Wiki(KILN).said("Lime kiln")


def test_a_passing_mention_in_a_long_source_stays_off():
    text = "The path climbs through the wood, crosses two fields and ends near a lime kiln."
    assert text not in Wiki(KILN, f"# Walk\n{LONG}\n## Path\n\n{text}\n").said("Lime kiln")


def test_a_lead_is_found_in_the_middle_of_a_paragraph():
    note = (
        f"# Lime\n\nThe valley is quiet. {DEFINITION} Sheep graze here.\n\nLime kilns are rare now."
    )
    assert Wiki(note).lead("Lime kiln") == [DEFINITION]


def test_a_lead_is_found_in_a_glossary():
    note = "# Beds\n\n- **Mulch**: a layer of straw on the soil.\n- **Tilth**: a fine crumb.\n\n"
    wiki = Wiki(f"{note}Mulch keeps the weeds down.\n")
    assert wiki.lead("Mulch") == ["Mulch: a layer of straw on the soil."]


def test_a_lead_that_leans_brings_the_sentence_before():
    lead = ["Sheep are gathered in a stone pen.", "This pen is called a sheep fank."]
    rest = "A sheep fank needs a gate.\n\nA sheep fank stands by the water."
    assert Wiki(f"# Hill\n\n{' '.join(lead)}\n\n{rest}\n").lead("Sheep fank") == lead


def test_a_withdrawn_source_gives_a_lead_of_one_sentence():
    note = f"# Lime\n\n{DEFINITION} It is round.\n\nA lime kiln burns for three days.\n"
    assert len(Wiki(note).lead("Lime kiln")) == 2
    assert Wiki(f"---\nstatus: Superseded\n---\n{note}").lead("Lime kiln") == [DEFINITION]


def test_a_later_source_supplies_a_missing_lead_but_never_a_second():
    facts = ("burns coal", "needs a chimney", "stands by the quay", "cools in a week")
    first = "# Works\n\n" + "\n\n".join(f"A lime kiln {fact}." for fact in facts)
    assert Wiki(first).lead("Lime kiln") == []
    wiki = Wiki(first, KILN, "# More\n\nA lime kiln is a stone tower.\n")
    assert wiki.lead("Lime kiln") == [DEFINITION]
