"""Sentences of the PEPs, changed in one seeded place and checked against themselves."""

import random
import re
from functools import cache

import pytest

from kgbot.evidence.literal import literal_faults
from kgbot.sources.read import read_source
from kgbot.wiki.source import Form

PEPS = ("0008", "0427", "0440", "0508", "0517", "0621", "0751")
SAMPLE = 120
# "May not" and "may only" forbid as "must not" does, and "not only" denies nothing.
TWO_EDGED = re.compile(
    r"(?i)\b(not|no|never|nor|only|just|unless|except|until|without|most|up to)\b|n't|cannot"
)


@pytest.fixture
def sentences(corpus):
    return prose_of(corpus)


@cache
def prose_of(corpus):
    files = [corpus / "peps" / f"pep-{number}.rst" for number in PEPS]
    documents = [read_source(file.name, file.read_bytes()) for file in files]
    return [s.plain for document in documents for s in document.sentences if s.form is Form.PROSE]


def changes(sentences, pattern, change):
    """Pairs of a sentence and its changed form. Code and links are left alone."""
    chance, pairs = random.Random(7), []
    for text in sentences:
        prose = re.sub(r"`[^`]*`|https?://\S+", lambda match: "_" * len(match[0]), text)
        if places := list(re.finditer(pattern, prose)):
            at = chance.choice(places)
            pairs.append((text, text[: at.start()] + change(at[0]) + text[at.end() :]))
    assert len(pairs) >= 40
    return chance.sample(pairs, min(len(pairs), SAMPLE))


def passed(pairs):
    return [statement for text, statement in pairs if not literal_faults(statement, [text])]


def plain(sentences):
    return [text for text in sentences if not TWO_EDGED.search(text)]


def test_a_changed_number_is_always_caught(sentences):
    assert passed(changes(sentences, r"(?<![\w.])\d+\b", lambda n: str(int(n) + 137))) == []


def test_a_negation_is_always_caught_whether_added_or_dropped(sentences):
    verb = r"\b(is|are|must|should|MUST|SHOULD)\b(?= [a-z]+ [a-z])"
    pairs = changes(plain(sentences), verb, lambda word: f"{word} not")
    assert passed(pairs) == []
    assert passed((denied, text) for text, denied in pairs) == []


def test_must_and_may_are_never_confused(sentences):
    swaps = {"must": "may", "may": "must", "MUST": "MAY", "MAY": "MUST"}
    assert passed(changes(plain(sentences), r"\b(must|may|MUST|MAY)\b", swaps.get)) == []


@pytest.mark.parametrize(
    "swaps",
    [
        {"must": "has to", "MUST": "must", "MAY": "can", "SHOULD": "ought to"},
        {"does not": "doesn't", "is not": "isn't", "do not": "don't", "cannot": "can't"},
        {"two": "2", "three": "3", "four": "4", "each": "every", "usually": "typically"},
        {"the": "this", "also": "additionally", "used": "employed"},
    ],
)
def test_trivial_rewording_is_never_a_fault(sentences, swaps):
    pairs = changes(sentences, rf"\b({'|'.join(swaps)})\b", swaps.get)
    assert passed(pairs) == [statement for _, statement in pairs]
