"""All that kgbot computes from one table, in the order in which a page gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgbot.sources.tables import spreads, totals, vocabulary
from kgbot.sources.tables.agreement import label_of
from kgbot.sources.tables.columns import Column, Kind
from kgbot.sources.tables.counting import Counted, Reason, counted_rows
from kgbot.sources.tables.flows import Flow, flows_of, mixed_by, opposed_by
from kgbot.sources.tables.grid import Table
from kgbot.sources.tables.standing import without_standing_amounts
from kgbot.sources.tables.wording import Figure, counted, listed, quoted, said

MAX_FLOWS = 16
MAX_DOUBTS = 10
MAX_BROKEN_DOWN = 3
"""Currencies that get tables of their own."""
MIN_ROWS_FOR_RANGES = 3


def figures_of(table: Table, subject: str) -> Iterator[Figure]:
    """`subject` is what the first sentence calls the table."""
    rows = counted_rows(table)
    rows = replace(rows, columns=without_standing_amounts(rows.columns))
    dates = _main_dates(rows.columns)
    yield _overview(table, rows, dates, subject)
    yield from _left_out(rows)
    for column in [column for column in rows.columns if column.doubt][:MAX_DOUBTS]:
        text = f"Nothing is computed from {quoted(column.name)}, because {column.doubt}."
        yield said(text, f"{quoted(column.name)} is ambiguous: {column.doubt}")
    if len(rows.rows) < 2:
        return
    flows = flows_of(rows.columns)[:MAX_FLOWS]
    if flows:
        loose = [rows.columns[at].name for at in sorted(table.loose)]
        yield from _amounts(flows, rows, dates, loose)
    if len(rows.rows) >= MIN_ROWS_FOR_RANGES and not rows.sections:
        yield from spreads.ranges(rows)
    if not flows and (classes := spreads.classes(rows)):
        yield from spreads.counts(classes)
        named = (column for column in classes if not vocabulary.DESCRIPTION.are_in(column.name))
        yield from spreads.means_by(next(named, classes[0]), rows)


def _main_dates(columns: Sequence[Column]) -> Column | None:
    dated = [column for column in columns if column.kind is Kind.DATE]
    main = min(dated, key=lambda c: vocabulary.SECOND_DATE.are_in(c.name), default=None)
    return main if main and main.dates else None


def _overview(table: Table, rows: Counted, dates: Column | None, subject: str) -> Figure:
    count = len(rows.rows) + sum(reason is not Reason.OWN for _, reason in rows.left_out)
    text, working = f"{subject} has {counted(count)} of data", f"count of rows = {count}"
    if not count:
        text = f"{subject} has only totals or balances"
    if any(table.header):
        text += f" under {listed(map(quoted, filter(None, table.header)))}"
    else:
        text += f" in {counted(len(table.header), 'unnamed column')}"
    if dates:
        first, last = min(filter(None, dates.dates)), max(dates.dates)
        text += f", dated {first}" if first == last else f", dated from {first} to {last}"
        working += f"; min of {quoted(dates.name)} = {first}; max = {last}"
    return said(f"{text}.", working)


def _left_out(table: Counted) -> Iterator[Figure]:
    for reason in Reason:
        if rows := [row for row, why in table.left_out if why is reason]:
            text = f"The figures leave out {counted(len(rows))} that kgbot takes for {reason}"
            if reason in (Reason.OWN, Reason.UNCLEAR):
                text += f": {listed(dict.fromkeys(quoted(label_of(row)) for row in rows))}"
            figure = said(f"{text}.", f"count of rows left out as {reason} = {len(rows)}")
            yield figure._replace(rows=(rows[0].number, rows[-1].number))


def _amounts(
    flows: Sequence[Flow], table: Counted, dates: Column | None, loose: Sequence[str]
) -> Iterator[Figure]:
    main = [flow for flow in flows if flow.name == flows[0].name][:MAX_BROKEN_DOWN]
    opposed = opposed_by(flows[0], table.columns)
    has_sections = bool(table.sections) and not dates
    if not (opposed or has_sections):
        opposed = mixed_by(flows[0], table.columns)
    if loose:
        text = f"No totals are given by {listed(map(quoted, loose))}"
        text += ", because a line without an amount may belong to the row above or below it"
        yield said(f"{text}.", text)
    if opposed and opposed.name in loose:
        return
    if opposed or has_sections:
        name, keys = (opposed.name, opposed.cells) if opposed else ("Section", table.sections)
        yield said(
            f"Totals are given only by {quoted(name)}, since a sum over all rows could add "
            "income to expenses.",
            f"count of different {quoted(name)} = {len(set(keys))}",
        )
        for flow in flows[:MAX_BROKEN_DOWN]:
            yield from totals.by_group(flow, table, name, keys)
        return
    for flow in flows:
        yield from totals.in_all(flow, table)
    yield from filter(None, [totals.balance(flows[0], table)])
    for flow in main:
        yield from totals.by_period(flow, table, dates) if dates else ()
        for column in _groupings(table, flow):
            if column.name not in loose:
                yield from totals.by_group(flow, table, column.name, column.cells)


def _groupings(table: Counted, flow: Flow) -> list[Column]:
    """A category and a payee. Where few rows share one, the totals would only repeat the rows."""
    texts = [column for column in table.columns if column.kind is Kind.TEXT]
    sizes = [(column, len({column.cells[at] for at in flow.values})) for column in texts]
    is_long = len(flow.values) > 4 * totals.MAX_GROUPS
    useful = [
        column
        for column, size in sizes
        if size > 1
        and (size <= 0.8 * len(flow.values) or is_long)
        and sum(map(bool, column.cells)) > len(column.cells) / 2
    ]

    def first(*kinds: vocabulary.Words) -> list[Column]:
        return [column for words in kinds for column in useful if words.are_in(column.name)][:1]

    category, payee = first(vocabulary.CATEGORY), first(vocabulary.PAYEE, vocabulary.DESCRIPTION)
    if category or payee:
        return category + [column for column in payee if column not in category]
    classes = [c for c in spreads.classes(table) if c in useful]
    return (classes or [c for c, size in sizes if c in useful and size < len(flow.values) / 2])[:1]
