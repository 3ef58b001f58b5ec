"""Words such as "yesterday", which mean another time in a source of another date."""

import re
from enum import IntEnum


class Span(IntEnum):
    """How many parts of two sources' dates have to agree for the words to mean one time."""

    NONE = 0
    YEAR = 1
    MONTH = 2
    DAY = 3


_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b(?! (?:to|through|until|[-–]) \w+day\b)"
_POINTER = r"\b(?:this(?: past| coming)?|(?<!the )(?<!its )(?<!their )(?:last|next))"
_PART = "morning|afternoon|evening|night|weekend"
_RELATIVE = {
    Span.DAY: rf"\b(?:today|tonight|yesterday|tomorrow|on {_WEEKDAY}|(?:hour|day|week)s? ago)\b"
    rf"|{_POINTER} (?:{_WEEKDAY}|{_PART}|week|fortnight|time)\b",
    Span.MONTH: rf"{_POINTER} (?:month|quarter|term|season|spring|summer|autumn|fall|winter)\b"
    r"|\bmonths? ago\b",
    Span.YEAR: rf"{_POINTER} year\b|\byears? ago\b",
}
_PAST_DAY = re.compile(
    rf"(?<!every )(?<!each )\b(?:{_WEEKDAY}|(?:at|over|in) the (?:{_PART})\b|overnight\b)"
)
"""The pool "opens at the weekend" every week, but it "opened at the weekend" once."""


def relative_span(text: str, *, is_past: bool) -> Span:
    text = text.casefold()
    if is_past and _PAST_DAY.search(text):
        return Span.DAY
    return next((span for span, words in _RELATIVE.items() if re.search(words, text)), Span.NONE)
