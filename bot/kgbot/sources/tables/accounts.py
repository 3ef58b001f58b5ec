"""Masks a table's account and card numbers, before anything is quoted or computed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from kgbot.sources.masking import (
    is_account_label,
    mask_account,
    mask_field,
    mask_long_numbers,
    mask_numbers,
    masker_by_name,
)
from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.dates import read_date
from kgbot.sources.tables.grid import Row, Table
from kgbot.sources.tables.numbers import Stored, read_number
from kgbot.wiki.source import Document

_AMOUNTS = (vocabulary.MONEY, vocabulary.BALANCE, vocabulary.ADDS_UP, vocabulary.EACH)
_SAMPLE = 20
_CENTS = re.compile(r"\d[.,]\d\d(?![.,]?\d|%)")
_MIN_AMOUNTS = 3
_STATEMENT = vocabulary.Words(
    r"(?:bank|account|card|your) statement|statement (?:of account|period|date)|kontoauszug"
    r"|relevé de compte|rekeningafschrift|extrato|extracto|estratto conto"
)


def is_statement(table: Table) -> bool:
    """Dates and money, with a balance or words on each payment, or with no header at all."""
    cells = [cell for row in table.rows[:_SAMPLE] for cell in row.cells]
    if not any(read_date(cell, True) for cell in cells):
        return False
    has_money = _has(table, vocabulary.MONEY, vocabulary.OUT, vocabulary.IN)
    has_words = _has(table, vocabulary.PAYEE, vocabulary.DESCRIPTION, vocabulary.ACCOUNT)
    has_cents = any(cell[-3:-2] in (".", ",") and read_number(cell) for cell in cells)
    is_signed = has_cents and any(cell[:1] == "-" and read_number(cell) for cell in cells)
    if _has(table, vocabulary.BALANCE) or (has_money and has_words):
        return True
    return is_signed or (has_cents and not any(table.header))


def is_statement_document(document: Document) -> bool:
    """For any format but a table's. It is thick with amounts, and has a bank's words or columns."""
    sentences = document.sentences
    amounts = sum(len(_CENTS.findall(sentence.plain)) for sentence in sentences)
    if amounts < max(_MIN_AMOUNTS, len(sentences) / 10):
        return False
    headings = {heading for sentence in sentences for heading in sentence.headings}
    texts = (document.title, *headings, *(sentence.plain for sentence in sentences))
    if any(_STATEMENT.are_in(text) or vocabulary.CARRIED.are_in(text) for text in texts):
        return True
    tables = (Table(header, ()) for header in {sentence.columns for sentence in sentences})
    return any(
        _has(table, vocabulary.DATE)
        and (
            _has(table, vocabulary.BALANCE)
            or (_has(table, vocabulary.IN) and _has(table, vocabulary.OUT))
            or (
                _has(table, vocabulary.MONEY)
                and _has(table, vocabulary.PAYEE, vocabulary.DESCRIPTION)
            )
        )
        for table in tables
    )


def calls_itself_statement(document: Document) -> bool:
    """In a title, a heading or a label. A sentence may speak of any statement."""
    opening = document.sentences[:_SAMPLE]
    labels = (s.plain for s in opening if not s.plain.endswith((".", "!", "?")))
    texts = (document.title, *labels, *(heading for s in opening for heading in s.headings))
    return any(map(_STATEMENT.are_in, texts))


def masked_table(table: Table) -> Table:
    in_statement = is_statement(table)
    chosen = (masker_by_name(n, table.header) or _masker(n, in_statement) for n in table.header)
    maskers = [lru_cache(4096, typed=True)(mask) for mask in chosen]
    rows = [Row(row.number, _masked_cells(row.cells, maskers)) for row in table.rows]
    return replace(table, header=masked_note(Row(0, table.header), in_statement).cells, rows=rows)


def masked_note(row: Row, in_statement: bool) -> Row:
    mask = mask_long_numbers if in_statement else mask_numbers
    return Row(row.number, _masked_cells(row.cells, [mask] * len(row.cells)))


def _has(table: Table, *kinds: vocabulary.Words) -> bool:
    return any(words.are_in(name) for words in kinds for name in table.header)


def _masked_cells(cells: Sequence[str], maskers: Sequence[Callable[[str], str]]) -> list[str]:
    """A cell that is left alone stays the same object, which may carry a value."""
    masked, label = [], ""
    is_field = sum(map(bool, cells)) <= 2
    for cell, mask in zip(cells, maskers, strict=True):
        new = cell
        if is_field and (own := masker_by_name(label, ())):
            new = own(cell)
        elif len(cell) >= 3:
            is_labelled = (is_field or label.endswith(":")) and is_account_label(label)
            new = mask_account(cell) if is_labelled and not _is_amount(cell) else mask(cell)
            new = mask_field(label, new, is_alone=False)
        masked.append(cell if new == cell else new)
        label = cell or label
    return masked


def _is_amount(cell: str) -> bool:
    number = read_number(cell)
    return number is not None and bool(number.unit or cell[0] in "-(" or "," in cell)


def _masker(name: str, in_statement: bool) -> Callable[[str], str]:
    holds_amounts = any(words.are_in(name) for words in _AMOUNTS)
    is_account = vocabulary.ACCOUNT.are_in(name)
    if is_account and not (holds_amounts or vocabulary.DATE.are_in(name)):
        return lambda cell: cell if _is_amount(cell) else mask_account(cell)
    if not in_statement:
        return mask_numbers
    holds_amounts = holds_amounts or vocabulary.IN.are_in(name) or vocabulary.OUT.are_in(name)
    is_known = holds_amounts or vocabulary.RECORD.are_in(name) or vocabulary.DATE.are_in(name)

    def mask(cell: str) -> str:
        is_number = isinstance(cell, Stored) or read_number(cell) is not None
        is_plain = (is_number and (is_known or _is_amount(cell))) or read_date(cell, not name)
        return mask_numbers(cell) if is_plain else mask_long_numbers(cell)

    return mask
