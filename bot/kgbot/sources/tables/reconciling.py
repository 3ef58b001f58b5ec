"""Whether the rows that were found in a document are all of a statement's, and read rightly."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.balances import OWED, STATED, stated_in, value_of
from kgbot.sources.tables.columns import Kind, columns_of
from kgbot.sources.tables.counting import Counted, Reason, counted_rows
from kgbot.sources.tables.flows import Flow, flows_of
from kgbot.sources.tables.grid import Row, Table
from kgbot.sources.tables.ledgers import CENTS, DAY, Ledger
from kgbot.sources.tables.numbers import read_number
from kgbot.sources.tables.wording import Figure, amount, quoted, said
from kgbot.wiki.source import Sentence


class Doubt(Exception):
    """Why nothing is computed."""


class _Step(NamedTuple):
    change: Decimal
    balance: Decimal | None
    """After the change, where the statement gives it."""
    place: str
    is_carried: bool = False
    is_among_amounts: bool = False
    """Then its column, such as `Debit`, may stand for its sign."""


def reconciled(
    ledger: Ledger, table: Table, *, is_recognised: bool, is_named: bool
) -> list[Figure]:
    """What bears the rows out. Raises `Doubt`.

    `is_recognised` says that OCR read them, and `is_named` that the document calls itself a
    statement. Balances from start to end prove the rows. Short of that, no other amount may be
    about.
    """
    _refuse_unread_cells(ledger, table)
    _refuse_marked_balances(ledger, table)
    _refuse_strays([s for s in ledger.others if _is_like_a_row(s)])
    counted = counted_rows(table)
    flow = _main_flow(counted)
    opening, closing = _stated(ledger.others)
    steps, sign = _agreeing(opening, list(_steps(ledger, table, counted, flow)), closing)
    known = [at for at, step in enumerate(steps) if step.balance is not None]
    moving = [at for at, step in enumerate(steps) if not step.is_carried]
    if known and moving and known[0] < moving[0] and steps[-1].is_carried:
        return [_proof(steps, sign, flow)]
    if is_recognised:
        raise Doubt("they were read by OCR, and no opening and closing balances bear them out")
    is_chained = len(known) > 1 and known[0] == 0 and known[-1] == len(steps) - 1
    if ledger.is_in_parts and not is_chained:
        raise Doubt("they are in several parts, and no balances show that no row was lost")
    if not (is_chained or is_named):
        raise Doubt("no balances bear them out, and the document does not call itself a statement")
    start = ledger.rows[0].number if is_chained else 0
    _refuse_strays([s for s in ledger.others if s.number > start and _has_other_amount(s)])
    _refuse_partial_rows(ledger, counted, flow, is_chained=is_chained)
    if is_chained:
        text = "kgbot found no opening balance or no closing balance to check the rows against"
    else:
        text = "kgbot found no balances to check every row against"
    return [said(f"{text}, so the figures are of the rows that it read.", text)]


def _refuse_partial_rows(ledger: Ledger, counted: Counted, flow: Flow, *, is_chained: bool) -> None:
    """An amount may have run into the words beside it, and a row without a date may be a total."""
    added = {counted.rows[at].number for at in flow.values}
    left_out = {row.number for row, _ in counted.left_out}
    for at, row in enumerate(ledger.rows):
        if at in left_out or row.cells == ledger.header:
            continue
        if at not in added and (CENTS.search(row.plain) or not is_chained):
            raise Doubt(f"{quoted(row.plain)} ({row.place}) has no amount where the others do")
        if not (is_chained or DAY.search(row.cells[ledger.date_column])):
            raise Doubt(f"{quoted(row.plain)} ({row.place}) has no date, so it may be a total")


def _refuse_unread_cells(ledger: Ledger, table: Table) -> None:
    """Cells that ran together, or slipped out from under their header."""
    named = ledger.number_columns
    for row in table.rows:
        for at, cell in enumerate(row.cells):
            is_unread = at in named and CENTS.search(cell) and not read_number(cell)
            is_adrift = not table.header[at] and CENTS.search(cell) and read_number(cell)
            if is_unread or is_adrift:
                fault = "is not one amount" if is_unread else "stands under no header"
                raise Doubt(f"{quoted(cell)} ({ledger.rows[row.number].place}) {fault}")


def _refuse_marked_balances(ledger: Ledger, table: Table) -> None:
    """A `D` or an `S` in the next column says that a balance is overdrawn."""
    for at, name in enumerate(table.header[:-1]):
        for row in table.rows if vocabulary.BALANCE.are_in(name) else ():
            if row.cells[at] and row.cells[at + 1].upper() in OWED:
                where = ledger.rows[row.number].place
                raise Doubt(f"{quoted(row.cells[at + 1])} ({where}) may be the sign of a balance")


def _is_like_a_row(sentence: Sentence) -> bool:
    return DAY.match(sentence.plain) is not None and _has_other_amount(sentence)


def _has_other_amount(sentence: Sentence) -> bool:
    """One more than it has labels of balances and totals. After a date, `Total` is a shop."""
    kinds = [vocabulary.CARRIED]
    kinds += [] if DAY.match(sentence.plain) else [vocabulary.MAYBE_CARRIED, vocabulary.TOTAL]
    texts = (*sentence.columns, *(sentence.cells or [sentence.plain]))
    labels = sum(any(words.are_in(text) for words in kinds) for text in texts)
    return len(CENTS.findall(sentence.plain)) > max(labels, len(STATED.findall(sentence.plain)))


def _refuse_strays(strays: Sequence[Sentence]) -> None:
    for stray in strays[:1]:
        raise Doubt(f"{quoted(stray.plain)} ({stray.place}) may be one that is not in their table")


def _main_flow(counted: Counted) -> Flow:
    for column in counted.columns:
        if column.doubt and column.kind is not Kind.DATE:
            raise Doubt(f"{quoted(column.name)} is in doubt: {column.doubt}")
    flows = flows_of(counted.columns)
    if not flows:
        raise Doubt("no column holds their amounts")
    if flows[0].scope or flows[0].unread:
        raise Doubt(f"{flows[0].name} holds more than amounts in one currency")
    return flows[0]


def _stated(sentences: Sequence[Sentence]) -> tuple[list[_Step], list[_Step]]:
    """The opening and the closing balances that stand outside the table."""
    opening: list[_Step] = []
    closing: list[_Step] = []
    for is_opening, value, sentence in stated_in(sentences):
        if value is None:
            where = f"{quoted(sentence.plain)} ({sentence.place})"
            raise Doubt(f"the balance in {where} cannot be read for certain")
        step = _Step(Decimal(), value, sentence.place, is_carried=True)
        (opening if is_opening else closing).append(step)
    return opening, closing


def _steps(ledger: Ledger, table: Table, counted: Counted, flow: Flow) -> Iterator[_Step]:
    """The changes are the very values that are added up, so a row left out in error shows."""
    changes = {row.number: flow.values.get(at, Decimal()) for at, row in enumerate(counted.rows)}
    own = {row.number for row, reason in counted.left_out if reason in (Reason.OWN, Reason.UNCLEAR)}
    columns = [c for c in columns_of(table, table.rows) if c.kind is Kind.BALANCE and c.values]
    for at, row in enumerate(table.rows):
        place, balance = ledger.rows[row.number].place, columns[0].values[at] if columns else None
        if row.number in changes:
            yield _Step(changes[row.number], balance, place)
        elif row.number in own:
            carried = _carried(row, ledger) if balance is None else balance
            if carried is not None:
                yield _Step(Decimal(), carried, place, True, is_among_amounts=balance is None)


def _carried(row: Row, ledger: Ledger) -> Decimal | None:
    """A balance that stands among the amounts."""
    kinds = (vocabulary.CARRIED, vocabulary.MAYBE_CARRIED)
    values = [v for at in ledger.number_columns if (v := value_of(row.cells[at])) is not None]
    is_balance = any(words.are_in(cell) for words in kinds for cell in row.cells)
    return values[0] if is_balance and len(values) == 1 else None


def _agreeing(
    opening: list[_Step], rows: list[_Step], closing: list[_Step]
) -> tuple[list[_Step], int]:
    """In the order of time. The sign is -1 where the balance is a debt, as a card's is."""
    faults = []
    for steps in ([*opening, *rows, *closing], [*opening, *rows[::-1], *closing]):
        for sign in (1, -1):
            if (fault := _first_fault(steps, sign)) is None:
                return steps, sign
            faults.append(fault)
    raise Doubt(max(faults, key=lambda fault: fault[0])[1])


def _first_fault(steps: Sequence[_Step], sign: int) -> tuple[int, str] | None:
    """After how many balances it comes, and what it is."""
    expected, agreed = None, 0
    for step in steps:
        expected = None if expected is None else expected + sign * step.change
        if step.balance is None:
            continue
        if expected is not None and expected != step.balance:
            return agreed, f"the amounts do not lead to the balance at {step.place}"
        expected, agreed = step.balance, agreed + 1
    return None


def _proof(steps: Sequence[_Step], sign: int, flow: Flow) -> Figure:
    """Balances that run against the amounts are debts, whose sign may be shown in any way."""
    first, *_, last = (step.balance for step in steps if step.balance is not None)
    moved = f"sum of {flow.name} ({sign * (last - first):f})"
    if sign < 0 or any(step.is_among_amounts for step in steps):
        gap = amount(abs(last - first), flow.places, flow.unit)
        return said(
            f"The amounts account for the difference of {gap} between the stated balances.",
            f"difference of the stated balances = {abs(last - first):f}; {moved}",
        )
    start, end = (amount(value, flow.places, flow.unit) for value in (first, last))
    return said(
        f"The amounts lead from the stated balance of {start} before them to that of {end} after.",
        f"stated balance {first:f} + {moved} = stated balance {last:f}",
    )
