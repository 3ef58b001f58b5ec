import json

import pytest

from kgbot.evidence.disowned import sets_aside
from kgbot.sources.read import read_source
from kgbot.wiki.source import Origin


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2A. 2Risks. 2B. 2risks. 2C. 2Risks.", "A|Risks|B|risks (2)|C|Risks (3)"),
        ("2Risks. 2Risks. 2B 2Risks. 2Risks.", "Risks|Risks|Risks (2)|Risks (2)"),
        ("2Risks 2B. 2Risks.", "B|Risks"),
        ("2Rex 3Dose. 2Tom 3Dose. 2Rex 3Dose.", "Rex › Dose|Tom › Dose|Rex (2) › Dose"),
    ],
)
def test_a_heading_that_comes_back_after_another_starts_a_section_of_its_own(written, read):
    parts = (f"{'#' * int(p[0])} {p[1:].replace('.', chr(10) + 'Text.')}" for p in written.split())
    document = read_source("raw/a.md", "\n\n".join(("# Title", *parts)).encode())
    assert [sentence.heading for sentence in document.sentences] == read.split("|")


def test_a_second_section_of_rejected_ideas_is_set_aside_too():
    assert sets_aside("Rejected ideas (2)") and not sets_aside("Ideas (2)")


def test_what_a_person_quotes_in_a_message_is_not_said_by_them():
    text = "&gt; We should sell the pump.\n\nI strongly disagree with that."
    message = {"type": "message", "user": "U1", "text": text, "ts": "1700000000.1"}
    data = json.dumps([message | {"user_profile": {"real_name": "Bob"}}]).encode()
    document = read_source("raw/2023-11-14.json", data)
    assert [sentence.voice.label.partition(" on ")[0] for sentence in document.sentences] == [
        "quoted in a message (Bob)",
        "said by “Bob”",
    ]
    assert document.origin_of(document.sentences[0]) is Origin.DOCUMENT
