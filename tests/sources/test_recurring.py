import json

import pytest

from kgbot.evidence.disowned import sets_aside
from kgbot.sources.read import read_source
from kgbot.wiki.source import Origin


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2A. 2X. 2Y. 2B. 2x. 2Y.", "A|X (after A)|Y (after A)|B|x (after B)|Y (after B)"),
        ("2Risks. 2Risks. 2B 2Risks. 2Risks.", "Risks|Risks|Risks (after B)|Risks (after B)"),
        ("2Q. 2A. 2Q. 2A.", "Q|A|Q (2)|A (2)"),
        ("2B 2Q. 2A. 2Q. 2A.", "Q (after B)|A (after B)|Q (after B, 2)|A (after B, 2)"),
        ("2Risks 2B. 2Risks.", "B|Risks"),
        ("2Rex 3Dose. 2Tom 3Dose. 2Rex 3Dose.", "Rex › Dose|Tom › Dose|Rex (after Tom) › Dose"),
    ],
)
def test_a_heading_that_comes_back_after_another_starts_a_section_of_its_own(written, read):
    parts = (f"{'#' * int(p[0])} {p[1:].replace('.', chr(10) + 'Text.')}" for p in written.split())
    document = read_source("raw/a.md", "\n\n".join(("# Title", *parts)).encode())
    assert [sentence.heading for sentence in document.sentences] == read.split("|")


def test_a_second_section_of_rejected_ideas_is_set_aside_too():
    assert sets_aside("Rejected ideas (2)") and not sets_aside("Ideas (after Acme)")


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
