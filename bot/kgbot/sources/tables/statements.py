"""Gives a bank statement that came as a document the figures that it would get as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import localcontext
from itertools import groupby

from kgbot.sources import computed
from kgbot.sources.characters import label
from kgbot.sources.computed import FIRST_ROWS_LISTED
from kgbot.sources.metadata import MAX_NAME
from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.accounts import calls_itself_statement
from kgbot.sources.tables.document import (
    EXACT,
    MAX_WHOLE_LIST,
    limits,
    sentences_of,
)
from kgbot.sources.tables.figures import figures_of
from kgbot.sources.tables.ledgers import CENTS, Ledger, ledger_in
from kgbot.sources.tables.reconciling import Doubt, reconciled
from kgbot.sources.tables.wording import Figure, said
from kgbot.wiki.source import BY_OCR, Document, Sentence

MAX_PROSE_FOR_A_ROW = 3
"""A document with more is an article with a table in it, unless it calls itself a statement."""
_LATER_ROWS = "Later rows"


def with_figures(document: Document) -> Document:
    """As in a table's document, the figures come first, then the rows, then all the rest."""
    ledger = ledger_in(document.sentences)
    if ledger is None or len(ledger.rows) < 2:
        return document
    is_named = calls_itself_statement(document)
    is_wordy = len(ledger.others) > MAX_PROSE_FOR_A_ROW * len(ledger.rows)
    if not is_named and (is_wordy or not _has_balances(ledger)):
        return document  # Such as an invoice or a history of prices.
    try:
        figures = _figures(ledger, is_recognised=document.status == BY_OCR, is_named=is_named)
    except Doubt as doubt:
        text = f"Nothing is computed from the transactions, because {doubt}."
        # A model is shown only a sample of further rows, which figures must make up for.
        figures, rows = [said(text, text)], list(_rows(ledger, _LATER_ROWS))
    else:
        rows = list(_rows(ledger, computed.FURTHER_ROWS))
        runs = groupby(filter(computed.is_further_row, rows), key=lambda row: row.block)
        if any(
            FIRST_ROWS_LISTED + len(list(run)) > computed.MAX_ROWS_FOR_A_MODEL for _, run in runs
        ):
            figures[1:1] = limits(len(rows), len(rows))
    whole = 0, len(ledger.rows) - 1
    placed = [(figure, _place(ledger.rows, *figure.rows or whole)) for figure in figures]
    notes = [replace(s, headings=s.headings or (computed.NOTES,)) for s in ledger.others]
    parts = sentences_of(placed, ledger.rows[0].headings), rows, notes
    return replace(document, title=_title(document, ledger), sentences=tuple(_numbered(parts)))


def _title(document: Document, ledger: Ledger) -> str:
    """Every month's has the same one. As one topic, their balances would contradict each other."""
    own = label(document.title, MAX_NAME - 2) or "Statement"
    return ", ".join(filter(None, [own, label(ledger.period.replace("`", ""), MAX_NAME)]))


def _has_balances(ledger: Ledger) -> bool:
    texts = (" ".join([*s.columns, s.plain]) for s in ledger.others)
    return any(map(vocabulary.BALANCE.are_in, ledger.header)) or any(
        vocabulary.CARRIED.are_in(text) and CENTS.search(text)
        for text in (*texts, *(row.plain for row in ledger.rows))
    )


def _figures(ledger: Ledger, *, is_recognised: bool, is_named: bool) -> list[Figure]:
    table = ledger.table()
    if not table.rows:
        raise Doubt("no column holds their amounts")
    with localcontext(EXACT):
        proof = reconciled(ledger, table, is_recognised=is_recognised, is_named=is_named)
        overview, *figures = figures_of(table, "The table of transactions")
    return [overview, *proof, *figures]


def _rows(ledger: Ledger, further: str) -> Iterator[Sentence]:
    """The parts of the table become one block, as far as they stand under the same headings."""
    block, above = 0, None
    for at, row in enumerate(ledger.rows):
        section = computed.FIRST_ROWS if at < FIRST_ROWS_LISTED else further
        headings = (*row.headings, computed.ROWS if len(ledger.rows) <= MAX_WHOLE_LIST else section)
        block, above = block + ((headings, row.columns) != above), (headings, row.columns)
        yield replace(row, headings=headings, block=block)


def _place(rows: Sequence[Sentence], first: int, last: int) -> str:
    start, end = rows[first].place, rows[last].place
    if start == end:
        return start
    (unit, _, one), (other_unit, _, other) = start.rpartition(" "), end.rpartition(" ")
    if unit == "p.":
        return f"p. {one}-{other}"
    is_one_table = unit == other_unit and rows[first].block == rows[last].block
    return f"{unit}s {one}-{other}" if is_one_table else f"{start} to {end}"


def _numbered(parts: Sequence[Sequence[Sentence]]) -> Iterator[Sentence]:
    number = block = 0
    for part in parts:
        for _, run in groupby(part, key=lambda sentence: sentence.block):
            block += 1
            for sentence in run:
                number += 1
                yield replace(sentence, number=number, block=block)
