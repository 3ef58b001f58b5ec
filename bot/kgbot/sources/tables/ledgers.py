"""Gathers the transactions of a printed or saved bank statement into one table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.dates import dates_of, read_date
from kgbot.sources.tables.grid import Row, Table
from kgbot.sources.tables.numbers import Unclear
from kgbot.wiki import months
from kgbot.wiki.source import Sentence

CENTS = re.compile(
    r"(?<![\d.,])(?:\d{1,3}(?:,\d\d){0,3}(?:[.,'’]\d{3}){1,5}|\d+)[.,]\d\d(?![.,]?\d| ?%)"
)
MONTH = rf"(?:{'|'.join(months.IN_FIELDS)})\b"
DAY = re.compile(
    rf"(?i)(?<![\w.,])(?:\d\d?[-/]\d\d?\b|\d\d?\.\d\d?\.|\d{{4}}[-/.]\d\d?[-/.]\d"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[- ]?{MONTH}|{MONTH}\.? \d\d?(?![.,]?\d))"
)
"""Also without a year, as statements print them."""


@dataclass(frozen=True)
class Ledger:
    header: tuple[str, ...]
    rows: Sequence[Sentence]
    others: Sequence[Sentence]
    """The rest of the document."""

    @property
    def is_in_parts(self) -> bool:
        return self.rows[0].block != self.rows[-1].block

    @property
    def number_columns(self) -> list[int]:
        return [at for at, name in enumerate(self.header) if _holds_money(name)]

    @property
    def date_column(self) -> int:
        return next(at for at, name in enumerate(self.header) if _holds_dates(name))

    @property
    def period(self) -> str:
        """From the first date to the last, as they are printed if they cannot be read."""
        days = [cell for row in self.rows if DAY.search(cell := row.cells[self.date_column])]
        with suppress(Unclear):
            dates = dates_of(days, list(map(read_date, days)))
            days = sorted(dates) if all(dates) else days
        return " to ".join(dict.fromkeys(days[:1] + days[-1:]))

    def table(self) -> Table:
        """A row's number is its position in `rows`. Each has an amount or a balance.

        One date may stand for all of that day's. The lines from a date down to its amount are one
        transaction, but any other line may end the one above as well as begin the one below.
        """
        numbers, dated = self.number_columns, self.date_column
        rows: list[Row] = []
        begun: Sequence[str] = ()
        strays: list[Sequence[str]] = []
        day = ""
        for number, sentence in enumerate(self.rows):
            cells = list(sentence.cells)
            if sentence.cells == self.header:
                continue
            has_day = DAY.search(cells[dated]) is not None
            day = cells[dated] if has_day else day
            if any(not vocabulary.is_missing(cells[at]) for at in numbers):
                is_summary = any(map(_is_summary_label, cells))
                if has_day or is_summary:
                    strays.append(begun)
                elif begun:
                    cells = _merged(begun, cells)
                cells[dated] = cells[dated] or ("" if is_summary else day)
                rows.append(Row(number, cells))
                begun = ()
            elif has_day:
                strays.append(begun)
                begun = cells
            elif begun and not cells[dated]:
                begun = _merged(begun, cells)
            else:
                strays.append(cells)
        worded = {
            at for line in strays for at, c in enumerate(line) if not vocabulary.is_missing(c)
        }
        return Table(self.header, rows, loose=frozenset(worded - {dated}))


def ledger_in(sentences: Sequence[Sentence]) -> Ledger | None:
    """Its header is the first that names a date and amounts. Later parts repeat it or have none."""
    header = next((s.columns for s in sentences if s.cells and _heads_ledger(s.columns)), None)
    if header is None:
        return None
    rows: list[Sentence] = []
    others: list[Sentence] = []
    for _, group in groupby(sentences, key=lambda sentence: sentence.block):
        block = list(group)
        columns = block[0].columns
        is_bare = bool(rows) and len(columns) == len(header) and not any(columns)
        goes_on = is_bare and any(DAY.match(row.plain) for row in block)
        (rows if columns == header or goes_on else others).extend(block)
    return Ledger(header, rows, others)


def _is_summary_label(text: str) -> bool:
    """A filling station is called Total Energies."""
    kinds = (vocabulary.MAYBE_CARRIED, vocabulary.TOTAL)
    return vocabulary.CARRIED.are_in(text) or any(words.are_all_of(text) for words in kinds)


def _heads_ledger(header: Sequence[str]) -> bool:
    """A summary names a date and amounts too, beside its opening and closing balances."""
    moves = (vocabulary.MONEY, vocabulary.IN, vocabulary.OUT)
    return (
        any(map(_holds_dates, header))
        and any(words.are_in(name) for words in moves for name in header)
        and sum(map(vocabulary.CARRIED.are_in, header)) < 2
    )


def _holds_dates(name: str) -> bool:
    return vocabulary.DATE.are_in(name) and not _holds_money(name)


def _holds_money(name: str) -> bool:
    kinds = (vocabulary.MONEY, vocabulary.IN, vocabulary.OUT, vocabulary.BALANCE)
    return any(words.are_in(name) for words in kinds)


def _merged(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    pairs = zip(upper, lower, strict=True)
    return [
        b if vocabulary.is_missing(a) else a if vocabulary.is_missing(b) else f"{a} {b}"
        for a, b in pairs
    ]
