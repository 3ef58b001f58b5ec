"""The opening and closing balances that a statement gives outside its table."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.ledgers import CENTS, MONTH
from kgbot.sources.tables.numbers import CURRENCY, read_number
from kgbot.wiki.source import Sentence

_OPENING = (
    r"(?:opening|beginning|starting|previous|start) balance|(?:anfangs|begin)saldo"
    r"|alter (?:saldo|kontostand)|ancien solde|saldo (?:inicial|iniziale|anterior)"
)
_CLOSING = (
    r"(?:closing|ending|new|end) balance|(?:end|schluss|eind)saldo"
    r"|neuer (?:saldo|kontostand)|nouveau solde|saldo finale?"
)
STATED = re.compile(
    rf"(?i)(?:(?P<opening>{_OPENING})|{_CLOSING})"
    rf"(?=(?:(?!balance|saldo).){{0,45}}?{CENTS.pattern})"
)
"""A balance's label with an amount shortly after it."""

# In `1 Mar 24 567.00`, the 24 may be a year or thousands.
_DATE = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?/\d\d?"
    rf"|\d\d?(?:st|nd|rd|th|\.)? {MONTH}\.?(?:,? \d{{4}}| \d\d(?! \d{{3}})|(?! \d\d ))"
    rf"|{MONTH}\.? \d\d?(?:st|nd|rd|th)?(?:,? \d{{4}})?)(?![.,]?\d)"
)
_BETWEEN = (
    rf"(?:[\s:|=,.…]|\((?:{CURRENCY})\)|(?i:\({_DATE}\)|{_DATE}"
    r"|(?:is|was|of|as|at|on|am|vom|per|zum|au|al|em|op|brought|carried|forward|créditeur)\b))*+"
)
_AMOUNT = (
    rf"(?<![^\W\d])(?P<amount>[-+−–(]?(?:(?:{CURRENCY}) ?)?[-+−–(]?\d[\d.,'’ ]{{0,24}}?[.,]\d\d"
    rf"[-+−–)]?(?: ?(?:{CURRENCY})[-+−–)]?)?)(?: ?(?P<side>(?i:CR|DR)|OD|[DSH])\b)?"
)
_NEXT = (
    rf"(?i:[\s|.,;]*+$|(?:[.,;]|(?: \|)*+) (?:and )?(?:the |your )?(?:{_OPENING}|{_CLOSING}"
    r"|(?:total|money|paid|payments|deposits|withdrawals|credits|debits|purchases|fees|interest"
    r"|minimum|account|statement)\b))"
)
_WHOLE = re.compile(f"{_BETWEEN}{_AMOUNT}(?={_NEXT})")
"""Any other word or sign beside the amount may say that it is overdrawn, or in thousands."""
OWED = ("D", "DR", "OD", "S")


class Stated(NamedTuple):
    is_opening: bool
    value: Decimal | None
    """`None` if it cannot be read for certain."""
    sentence: Sentence


def stated_in(sentences: Sequence[Sentence]) -> Iterator[Stated]:
    for sentence in sentences:
        for text in _texts(sentence):
            for label in STATED.finditer(text):
                whole = _WHOLE.match(text, label.end())
                value = value_of(whole["amount"], whole["side"] or "") if whole else None
                yield Stated(bool(label["opening"]), value, sentence)


def value_of(text: str, side: str = "") -> Decimal | None:
    """With cents, a number can be read in only one way."""
    number = read_number(text)
    if number is None:
        return None
    value = number.with_comma if number.with_point is None else number.with_point
    if not value:
        return value
    if side and value < 0:
        return None
    return -value if (side.upper() or number.side) in OWED else value


def _texts(sentence: Sentence) -> Iterator[str]:
    yield sentence.plain
    # A summary's first line is taken for its header if it is bold.
    yield " | ".join(sentence.columns)
    pairs = list(zip(sentence.columns, sentence.cells, strict=True))
    for at, (name, cell) in enumerate(pairs):
        if vocabulary.BALANCE.are_in(name):
            unnamed = [mark for over, mark in pairs[at + 1 : at + 2] if not over]
            yield " ".join([name, cell, *unnamed])
