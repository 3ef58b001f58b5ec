import pytest

from tests.support.extractive import Wiki, padding

LONG = padding(30)
ABSTRACT = "# Survey\n\n## Abstract\n\nThe survey counted the herons of the marsh.\n"
STEPS = "".join(f"{n}. Check gate {n}. Close it if it is open.\n" for n in range(1, 13))


def test_a_short_note_is_kept_whole():
    wiki = Wiki("# Shed\n\nIt leaks. However, not much.\n\n## Contact\n\nAsk at the farm.\n")
    assert wiki.said() == ["It leaks.", "However, not much.", "Ask at the farm."]


def test_a_long_source_keeps_its_abstract_and_rules_but_not_its_thanks():
    rule = "Observers must never enter the reeds during the survey."
    thanks = "## Acknowledgements\n\nThe farm lent us a boat.\n"
    said = Wiki(f"{ABSTRACT}{LONG}\n## Conduct\n\n{rule}\n\n{thanks}").said()
    assert said[0] == "The survey counted the herons of the marsh."
    assert rule in said
    assert "The farm lent us a boat." not in said
    assert len(said) < 120


def test_the_last_section_is_heard_among_many():
    assert "The roof fell in." in Wiki(f"# Log\n{padding(120)}\n## End\n\nThe roof fell in.").said()


def test_list_items_keep_their_tails():
    said = Wiki(f"{ABSTRACT}{LONG}\n## Gates\n\nWardens must do as follows:\n\n{STEPS}").said()
    assert "Check gate 12." in said
    assert said.count("Close it if it is open.") == 12


def test_a_list_too_long_to_quote_goes_with_its_lead_in():
    items = "".join(f"- Gate {n} on the dyke\n" for n in range(90))
    gates = f"## Gates\n\nThe gates must stay shut. They are as follows:\n\n{items}"
    said = Wiki(f"{ABSTRACT}{LONG}\n{gates}").said()
    assert said[-1] == "The gates must stay shut."


def test_a_list_is_not_cut_where_an_item_holds_code():
    items = "- Log in:\n\n  ```\n  login\n  ```\n\n  Wait a minute.\n- Send the counts.\n"
    said = Wiki(f"{ABSTRACT}{LONG}\n## Upload\n\nWardens must do both:\n\n{items}").said()
    assert said[-2:] == ["Wait a minute.", "Send the counts."]


def test_a_paragraph_is_not_cut_before_its_however():
    paragraph = (
        "Boats are allowed. Oars are lent. Maps are free. Tea is served. However, not in May."
    )
    assert "However, not in May." in Wiki(f"{ABSTRACT}{LONG}\n## Boats\n\n{paragraph}\n").said()


def test_a_passage_that_leans_on_the_one_before_brings_it():
    dogs = (
        "## Dogs\n\nA sign hangs at the gate. It is red. It is old.\n\nThis must always be obeyed."
    )
    said = Wiki(f"{ABSTRACT}{LONG}\n{dogs}\n").said()
    assert said[-2:] == ["It is old.", "This must always be obeyed."]


@pytest.mark.parametrize(
    "text",
    [
        "| Ring | Age |\n|-|-|\n" + "".join(f"| R{n} | {n % 9} |\n" for n in range(900)),
        "```\n" + "".join(f"x{n} = {n}\n" for n in range(2000)) + "```\n",
        " ".join(f"Heron {n} nested in tree {n % 7}." for n in range(900)),
        "".join(f"- Heron {n} was ringed. It flew off.\n" for n in range(600)),
        "".join(f"Heron {n} nested by the weir.\n\n" for n in range(900)),
        "".join(f"## Year {n}\n\n### Rings\n\n- Ring {n}\n\n" for n in range(200)),
    ],
    ids=["table", "code", "paragraph", "list", "no headings", "many headings"],
)
def test_a_source_of_one_shape_gives_a_page_of_bounded_length(text):
    wiki = Wiki(text)
    assert len(wiki.said()) >= 5
    assert wiki.text().count("\n") < 700


def test_a_list_is_not_cut_at_a_quotation_inside_it():
    items = "- Read the sign.\n\n  > Keep out.\n\n" + STEPS.replace("it is open", "need be") * 3
    said = Wiki(f"{ABSTRACT}{LONG}\n## Gates\n\nWardens must do all these:\n\n{items}").said()
    assert "Read the sign." not in said
