"""Which rows of a table count. Its own totals and balances would be counted twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from kgbot.sources.tables import vocabulary
from kgbot.sources.tables.agreement import Agreement
from kgbot.sources.tables.columns import Column, Kind, columns_of
from kgbot.sources.tables.dates import read_date
from kgbot.sources.tables.grid import Row, Table, is_struck
from kgbot.sources.tables.numbers import read_number

_MAX_CHECKED = 8


class Reason(StrEnum):
    OWN = "the table's own totals or balances"
    UNCLEAR = "a balance or a payment, without being able to tell which"
    VOID = "declined or cancelled"
    MEMO = "memos that move no money"
    STRUCK = "struck out"
    MISFIT = "misaligned, with more or fewer cells than the table has columns"


@dataclass(frozen=True)
class Counted:
    rows: Sequence[Row]
    columns: Sequence[Column]
    """Of those rows alone."""
    sections: Sequence[str]
    """For each row, the label that it stands under. Empty unless there are several."""
    left_out: Sequence[tuple[Row, Reason]]


def counted_rows(table: Table) -> Counted:
    unfit = [(row, _unfit(row, table)) for row in table.rows]
    left_out = [(row, reason) for row, reason in unfit if reason]
    fitting = [row for row, reason in unfit if not reason]
    columns = columns_of(table, fitting)
    findings = list(_Sorter(fitting, columns).findings())
    own = [at for at, finding in enumerate(findings) if finding is Reason.OWN]
    agreement = Agreement(fitting, columns, own)
    counted = [at for at, finding in enumerate(findings) if not finding]
    sections = _sections(findings)
    groups, is_totalled = agreement.subtotals_above(counted)
    for head, items in reversed(groups.items()):
        findings[counted[head]] = Reason.OWN
        if not is_totalled:
            sections.update((counted[n], agreement.label(counted[head])) for n in items)
    counted = [at for at in counted if not findings[at]]
    left_out += [(r, f) for r, f in zip(fitting, findings, strict=True) if isinstance(f, Reason)]
    rows, names = [fitting[at] for at in counted], [sections[at] for at in counted]
    if len(rows) < len(fitting):
        columns = columns_of(table, rows)
    columns = agreement.checked(counted, columns, is_settled=bool(groups))
    return Counted(rows, columns, names if len(set(names)) > 1 else (), left_out)


def _unfit(row: Row, table: Table) -> Reason | None:
    if row.number in table.misfits:
        return Reason.MISFIT
    return Reason.STRUCK if is_struck(next(filter(None, row.cells), "")) else None


def _is_carried(label: str) -> bool:
    return vocabulary.CARRIED.are_in(label) and not vocabulary.MOVEMENT.are_in(label)


def _sections(findings: Sequence[Reason | str]) -> dict[int, str]:
    sections, section = {}, ""
    for at, finding in enumerate(findings):
        section = finding if finding and not isinstance(finding, Reason) else section
        sections[at] = section
    return sections


class _Sorter:
    def __init__(self, rows: Sequence[Row], columns: Sequence[Column]) -> None:
        self._rows = rows
        self._dates = [at for at, column in enumerate(columns) if column.kind is Kind.DATE]
        self._texts = [at for at, column in enumerate(columns) if column.kind is Kind.TEXT]
        self._states = [at for at in self._texts if vocabulary.STATE.are_in(columns[at].name)]
        self._impacts = [at for at in self._texts if vocabulary.BALANCE.are_in(columns[at].name)]
        self._balances = [c.values for c in columns if c.kind is Kind.BALANCE and c.values]
        self._has_carried = False
        self._labels = sorted({0, *self._dates, *self._texts})
        self._payees = {
            at
            for at in self._texts
            if vocabulary.PAYEE.are_in(columns[at].name)
            or vocabulary.DESCRIPTION.are_in(columns[at].name)
        }
        self._has_numbers = len(self._dates) + len(self._texts) < len(columns)
        self._has_amounts = any(column.kind is Kind.AMOUNT for column in columns)
        summed = (c for c in columns if c.values and c.kind in (Kind.AMOUNT, Kind.MEASURE))
        self._values = [column.values for column in summed][:_MAX_CHECKED]
        self._run, self._all = ([Decimal()] * len(self._values) for _ in range(2))
        self._run_length = self._count = 0

    def findings(self) -> Iterator[Reason | str]:
        """For each row, why it is left out, or the section that it opens, or nothing."""
        for at in range(len(self._rows)):
            finding = self._finding(at) if self._has_numbers else ""
            if not finding:
                for n, values in enumerate(self._values):
                    self._run[n] += values[at] or 0
                    self._all[n] += values[at] or 0
                self._run_length, self._count = self._run_length + 1, self._count + 1
            elif finding not in (Reason.VOID, Reason.MEMO):
                self._run, self._run_length = [Decimal()] * len(self._values), 0
            yield finding

    def _finding(self, at: int) -> Reason | str:
        row = self._rows[at]
        is_dated = any(read_date(row.cells[column], True) for column in self._dates)
        if self._has_amounts and any(
            vocabulary.VOID.are_all_of(row.cells[n]) for n in self._states
        ):
            return Reason.VOID
        if any(row.cells[n].lower() == "memo" for n in self._impacts):
            return Reason.MEMO
        named = [row.cells[n] for n in self._labels if vocabulary.SUMMARY.are_in(row.cells[n])]
        if any(map(_is_carried, named)) and not self._moves_balance(at):
            self._has_carried = True
            return Reason.OWN
        if (is_dated or not self._dates) and any(map(vocabulary.MAYBE_CARRIED.are_in, named)):
            return self._balance_or_payment(at, named)
        if self._is_own(at, is_dated, named):
            return Reason.OWN
        if not is_dated and len(filled := row.filled) == 1 and filled[0] == self._labels[0]:
            text = row.cells[filled[0]]
            return text if not read_number(text) and self._opens_section(at) else ""
        return ""

    def _moves_balance(self, at: int) -> bool:
        """Whether a running balance changes by the row's amount, to something else than it."""
        amounts = {abs(value) for values in self._values if (value := values[at])}
        return any(
            abs(own - other) in amounts and abs(own) not in amounts
            for balances in self._balances
            for other in balances[max(0, at - 1) : at + 2]
            if other is not None and (own := balances[at]) is not None
        )

    def _balance_or_payment(self, at: int, labels: Sequence[str]) -> Reason | str:
        """A balance stands at an end of the table, or in one that has other balances."""
        if not any(values[at] for values in self._values) or self._adds_up(at, 2):
            return Reason.OWN
        if self._moves_balance(at) or not any(map(vocabulary.MAYBE_CARRIED.are_all_of, labels)):
            return ""
        return Reason.UNCLEAR if self._has_carried or at in (0, len(self._rows) - 1) else ""

    def _opens_section(self, at: int) -> bool:
        """Else it is an item that has no figures yet."""
        is_first = self._count == 0 or self._run_length == 0
        first = self._rows[0]
        return is_first or bool(self._dates) or first.filled == self._rows[at].filled

    def _is_own(self, at: int, is_dated: bool, named: Sequence[str]) -> bool:
        row = self._rows[at]
        labels = [(n, row.cells[n]) for n in self._labels if row.cells[n]]
        for column, text in labels:
            if text not in named:
                continue
            if is_dated:
                # A filling station or a shop can be called Total.
                is_bare = vocabulary.TOTAL.are_all_of(text) and column not in self._payees
                if is_bare or (vocabulary.TOTAL.are_in(text) and self._adds_up(at, 2)):
                    return True
            elif (
                self._dates
                or vocabulary.TOTAL.are_all_of(text)
                or self._adds_up(at, 1)
                or (len(labels) == 1 and self._sums_up(at, text))
            ):
                return True
        if is_dated:
            return False
        is_last = at == len(self._rows) - 1
        lacks_words = bool(self._dates) or len(labels) < len(self._texts)
        has_no_label = bool(self._texts) and not any(row.cells[n] for n in self._texts)
        if self._run_length == 0 and self._count and has_no_label:
            return True
        return (lacks_words and self._adds_up(at, 2)) or (is_last and self._adds_up(at, 3))

    def _sums_up(self, at: int, label: str) -> bool:
        """`Max` and `Net` are also a name and a thing, but not at the foot or after a total."""
        is_at_foot = at >= len(self._rows) - 5 and len(label.split()) == 1 and label != "Max"
        is_placed = is_at_foot or " " in label or (self._count > 0 and self._run_length == 0)
        return vocabulary.TOTAL.are_in(label) or (
            vocabulary.DERIVED.are_all_of(label) and is_placed
        )

    def _adds_up(self, at: int, fewest: int) -> bool:
        """Whether the row holds the sums of those above it, or of those since the last total."""
        own = [values[at] for values in self._values]
        return any(own) and any(
            count >= fewest and all(v is None or v == s for v, s in zip(own, sums, strict=True))
            for count, sums in ((self._run_length, self._run), (self._count, self._all))
        )
