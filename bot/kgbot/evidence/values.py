"""A sentence as words and values, and when two values differ by more than their notation."""

import re
from dataclasses import dataclass
from fractions import Fraction

from kgbot.evidence.dates import Day, split_dates
from kgbot.evidence.languages import ENGLISH, language
from kgbot.evidence.quantities import Form, Quantity, read_quantities
from kgbot.evidence.words import normalise, tokenise, uncontract, vocabulary

DATE, CLOCK, COUNT, VERSION = "date", "clock", "count", "version"
ROUNDING = Fraction(3, 100)
"""How far apart one amount may come out in other units, or as "2 million"."""
ROUGHLY = Fraction(15, 100)

_TIME = re.compile(
    r"(?<![\w.:])(\d\d?)(?::(\d\d)(?![\d:])|(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?", re.IGNORECASE
)
_MARK = re.compile("\0(\\d+)\0")
_LEADS_TO_YEAR = vocabulary("in since until from of by year during im jahr seit en depuis в")


@dataclass(frozen=True)
class Value:
    text: str
    kind: str
    """`DATE`, `CLOCK`, `COUNT`, `VERSION`, or the dimension of its unit."""
    amounts: frozenset[Fraction] = frozenset()
    days: tuple[Day, ...] = ()
    """Like `amounts`, every way in which it can be read."""
    notation: Fraction = Fraction(1)
    """The size of its unit, times its scale word."""
    is_rough: bool = False

    def agrees_with(self, other: "Value") -> bool:
        if self.kind == DATE:
            return any(_same_day(ours, theirs) for ours in self.days for theirs in other.days)
        if VERSION in (self.kind, other.kind):
            short, long = sorted((f"{self.text}.", f"{other.text}."), key=len)
            return long.startswith(short)
        rounding = ROUNDING if self.notation != other.notation else 0
        slack = ROUGHLY if self.is_rough or other.is_rough else rounding
        pairs = ((ours, theirs) for ours in self.amounts for theirs in other.amounts)
        return any(abs(a - b) <= slack * max(abs(a), abs(b)) for a, b in pairs)


Piece = str | Value
"""A word, a mark of punctuation or a value."""


def pieces(sentence: str) -> list[Piece]:
    text = uncontract(normalise(sentence)).replace("\0", "")
    spoken = language(tokenise(text)) or ENGLISH
    values: list[Value] = []

    def mark(value: Value) -> str:
        values.append(value)
        return f" \0{len(values) - 1}\0 "

    for date in split_dates(text)[0]:
        value = Value(date.text, DATE, days=date.readings)
        text = text.replace(date.text, mark(value), 1)
    text = _TIME.sub(lambda match: mark(_clock(match)), text)
    found: list[Piece] = []
    for number, part in enumerate(_MARK.split(text)):
        found += [values[int(part)]] if number % 2 else _with_quantities(part, spoken)
    return found


def _with_quantities(text: str, spoken: str) -> list[Piece]:
    found: list[Piece] = []
    for quantity in read_quantities(text, spoken):
        place = re.search(rf"(?<![A-Za-z\d]){re.escape(quantity.text)}", text)
        if place and quantity.form is not Form.ORDINAL and not _is_ordinal(quantity.text):
            found += [*_words(text[: place.start()]), _value(quantity)]
            text = text[place.end() :]
    return [*found, *_words(text)]


def _words(text: str) -> list[str]:
    return [token.text for token in tokenise(text)]


def _is_ordinal(text: str) -> bool:
    return bool(re.fullmatch(r"\d+(?:st|nd|rd|th)", text))


def _value(quantity: Quantity) -> Value:
    text, unit = quantity.text, quantity.unit
    if re.fullmatch(r"1\d{3}|20\d\d", text) and quantity.before[0].casefold() in _LEADS_TO_YEAR:
        return Value(text, DATE, days=(Day(int(text), 0, 0),))
    if not quantity.values:
        return Value(quantity.digits, VERSION)
    size = unit.size if unit else Fraction(1)
    amounts = frozenset(
        value * size * (-1 if quantity.negative else 1) for value in quantity.values
    )
    return Value(text, unit.dimension if unit else COUNT, amounts, (), size * quantity.scale)


def _clock(match: re.Match[str]) -> Value:
    hour, half = int(match[1]), (match[3] or "").lower()
    hours = [hour % 12 + 12 * (half == "p")] if half else [hour, hour + 12]
    return Value(match[0], CLOCK, frozenset(Fraction(h * 60 + int(match[2] or 0)) for h in hours))


def _same_day(ours: Day, theirs: Day) -> bool:
    """A part that either leaves out cannot differ."""
    parts = (ours.year, theirs.year), (ours.month, theirs.month), (ours.day, theirs.day)
    return all(a == b or not (a and b) for a, b in parts)
