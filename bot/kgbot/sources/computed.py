"""How the sentences that kgbot computes from a table are told from a source's own."""

import re
from dataclasses import replace
from functools import lru_cache
from unicodedata import normalize

from kgbot.wiki.source import HEADING_JOINT, Document, Sentence

COMPUTED = "Computed by kgbot"
NOTES = "Notes"
ROWS = "Rows"
FIRST_ROWS = "First rows"
FURTHER_ROWS = "Further rows"
"""The rest of a table that is too long for a page."""

FIRST_ROWS_LISTED = 5
MAX_ROWS_FOR_A_MODEL = 300
SAMPLED_ROWS = 60
SAMPLE_NOTICE = "No writer reads every row of a table this long"

_PLACE = re.compile(r"(?:(?:.* )?(?:row|sheet)s?|p\.) \d+(?:-\d+)?")
_LOOKS_COMPUTED = re.compile(r"computed\W*by\W*kgbot")
_OWN_WORDS = "In the source's own words: "


def is_computed(sentence: Sentence) -> bool:
    return COMPUTED in sentence.headings and _PLACE.fullmatch(sentence.place) is not None


def is_computed_heading(heading: str) -> bool:
    """`heading` is as a footnote gives it."""
    return COMPUTED in heading.split(HEADING_JOINT)


def is_further_row(sentence: Sentence) -> bool:
    is_under = sentence.headings[-1:] == (FURTHER_ROWS,)
    return is_under and _PLACE.fullmatch(sentence.place) is not None


@lru_cache(maxsize=1024)
def own_heading(text: str) -> str:
    """A source's heading, changed only if it could pass for kgbot's."""
    if not _LOOKS_COMPUTED.search(normalize("NFKC", text).casefold()):
        return text
    return _OWN_WORDS + text.replace(HEADING_JOINT, " / ")


def with_own_headings(document: Document) -> Document:
    """For what any reader but those of tables has found."""
    headings = {heading for sentence in document.sentences for heading in sentence.headings}
    if all(own_heading(heading) == heading for heading in headings):
        return document
    renamed = (replace(s, headings=tuple(map(own_heading, s.headings))) for s in document.sentences)
    return replace(document, sentences=tuple(renamed))
