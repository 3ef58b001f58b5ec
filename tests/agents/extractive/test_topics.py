import pytest

from tests.support.extractive import Wiki, padding

LONG = padding(15)


def test_a_defined_term_starts_a_concept_in_the_singular():
    note = (
        "# Boats\n\n## Bilge Pumps\n\nBilge pumps are machines that empty the hull. "
        "Bilge pumps should be tested in spring.\n\nFor spares, look under Bilge Pumps.\n"
    )
    assert Wiki(note + LONG).topics == {"Bilge pump": "concept"}


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Treaty of Ghent", "The Treaty of Ghent was a peace. The Treaty of Ghent ended the war."),
        ("moth", "moth is a tool for counting insects. It is free.\n\nThe club runs moth at dusk."),
        (
            "hive.toml",
            "The settings go in a file named `hive.toml`.\n\nThe `hive.toml` file must be short."
            "\n\n`hive.toml` is read at the start of a run.",
        ),
    ],
)
def test_a_name_starts_an_entity_in_its_own_spelling(title, text):
    assert Wiki(f"# Notes\n\n{text}\n").topics == {title: "entity"}


@pytest.mark.parametrize(
    "sentence",
    [
        "Take a tool, e.g. a rake, to bed {}.",
        "The label is a string containing the number of bed {}.",
        "The method is a way to dig bed {}.",
        "Extra water goes to the extra plants in bed {}.",
        "Allotment users are the owners of bed {}.",
    ],
)
def test_repetition_alone_makes_no_topic(sentence):
    text = "\n\n".join(sentence.format(n) for n in range(20))
    assert Wiki(f"# Notes\n\n{text}\n{LONG}").topics == {}


def test_what_a_source_rejects_makes_no_topic():
    text = "A tide mill is a mill on a creek. A tide mill runs twice a day. Tide mills silt up."
    assert Wiki(f"# Power\n\nWe chose wind.\n\n## Rejected ideas\n\n{text}\n").topics == {}


def test_an_abbreviation_leads_later_sources_to_the_page():
    wiki = Wiki(
        "# Soil\n\nCation exchange capacity (CEC) is a measure of the soil. It is high in clay."
        "\n\nCation exchange capacity rises with humus.\n",
        "# Sand\n\nThe CEC is low in the dunes.\n",
    )
    assert "The CEC is low in the dunes." in wiki.said("Cation exchange capacity")


@pytest.mark.parametrize(
    ("title", "lead", "rest"),
    [
        (
            "Deich",
            "Ein Deich ist ein Wall am Meer.",
            "Der Deich braucht Schafe. Jeder Deich altert.",
        ),
        ("绿茶", "绿茶是一种不发酵的茶。", "绿茶适合用温水冲泡。水太热会使绿茶变苦。"),
    ],
)
def test_in_another_language_only_a_defined_heading_is_a_topic(title, lead, rest):
    wiki = Wiki(f"# {title}\n\n{lead}\n\n{rest}\n")
    assert list(wiki.topics) == [title]
    assert wiki.lead(title) == [lead]
    assert len(wiki.said()) == 3
