import pytest

from kgbot.evidence.hazards import hazards
from kgbot.wiki.diff import changed_pages
from kgbot.wiki.quoting import Sources
from tests.support.safety import GITHUB_TOKEN, PAGE
from tests.support.wiki import EMPTY, Filed, add, with_files

FULL = "The tank is full."


def dropped(filed, *edits, base=EMPTY):
    pages = changed_pages(base, filed.played(base, *edits))
    reasons = hazards(pages, Sources({filed.path: filed.document}), base)
    assert GITHUB_TOKEN[4:] not in str(reasons)
    return {s.words: reasons[p.key(s)] for p in pages for s in p.added if p.key(s) in reasons}


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        (f"Log in with {GITHUB_TOKEN} today.", "credential"),
        ("Write `<% go() %>` there.", "Templater"),
        ("It is in raw/private/pay.md now.", "private"),
    ],
)
def test_only_the_statement_at_fault_is_named_even_when_the_fault_is_in_its_footnote(
    sentence, said
):
    filed = Filed(f"{FULL} {sentence}\n")
    for statement in (filed.quotes(2, opens=False), filed.says("It is so.", 2, opens=False)):
        [(words, reason)] = dropped(filed, add("Tank", filed.quotes(1), statement)).items()
        assert words == statement.words and said in reason


def test_a_url_is_a_hazard_only_if_the_source_lacks_it():
    filed = Filed("See https://example.org/a for more.\n")
    edit = add("Tank", filed.quotes(1), filed.says("See https://example.org/b.", 1))
    assert list(dropped(filed, edit)) == ["See https://example.org/b."]


def test_a_heading_takes_the_statements_under_it():
    filed = Filed(f"{FULL} It is blue.\n")
    edits = add("Tank", filed.quotes(1)), add("Tank", filed.quotes(2), section=(GITHUB_TOKEN,))
    assert list(dropped(filed, *edits)) == ["It is blue."]


def test_a_statement_that_would_land_in_a_persons_comment_is_a_hazard():
    filed, base = Filed(f"{FULL}\n"), with_files(EMPTY, {PAGE: "# Tank\n\nA note %% to self\n"})
    assert "comment" in dropped(filed, add("Tank", filed.quotes(1)), base=base)[FULL]


def test_the_path_of_a_page_that_is_marked_private_is_a_hazard():
    filed = Filed("See concepts/pay for more.\n")
    base = with_files(EMPTY, {"wiki/concepts/pay.md": "---\nprivate: true\n---\n"})
    assert dropped(filed, add("Tank", filed.quotes(1)), base=base)
    assert not dropped(filed, add("Tank", filed.quotes(1)))
