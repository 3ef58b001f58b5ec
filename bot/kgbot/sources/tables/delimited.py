"""CSV and TSV, with whichever separator they really have."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from kgbot.errors import UnreadableSource
from kgbot.sources.decoding import decode_text
from kgbot.sources.tables.dates import is_date
from kgbot.sources.tables.document import document_of
from kgbot.sources.tables.grid import (
    MAX_CELLS,
    MAX_COLUMNS,
    Row,
    Sheet,
    cell_text,
    too_many_cells,
    too_many_columns,
)
from kgbot.sources.tables.numbers import read_number
from kgbot.wiki.source import Document

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_NONE = "\x1f"
_DECLARED = re.compile(r'"?sep=([^\w\n"])"?[,;\t ]*\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_OTHER_FORMAT = re.compile(r'\s*(?:<(?:!doctype|html|\?xml|table)\b|\[?\s*\{\s*")', re.IGNORECASE)
_DEBRIS = re.compile('[\t;,|"]')
_SAMPLE_ROWS = 300
_SAMPLE_CHARACTERS = 500_000


def read(data: bytes) -> Document:
    text = decode_text(data)
    if _OTHER_FORMAT.match(text):
        raise UnreadableSource(
            "it is HTML, XML or JSON, not a table. Export it again, or give it its true extension."
        )
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text[:_SAMPLE_CHARACTERS].lstrip("\n"))
    if text.count(separator) > 2 * MAX_CELLS:
        raise too_many_cells()
    return document_of([Sheet("", list(_rows(text, separator)), has_semicolons=separator == ";")])


def _rows(text: str, separator: str) -> Iterator[Row]:
    count = 0
    for number, record in enumerate(_records(text, separator), 1):
        count += len(record) or 1
        if count > MAX_CELLS:
            raise too_many_cells()
        if len(record) > MAX_COLUMNS and any(record[MAX_COLUMNS:]):
            raise too_many_columns()
        cells = [_unwrapped(cell_text(cell)) for cell in record[:MAX_COLUMNS]]
        if any(cells):
            yield Row(number, cells)


def _unwrapped(cell: str) -> str:
    """`="007"` is how an export keeps Excel from dropping the zeros."""
    match = cell.startswith('="') and _KEPT_AS_TEXT.fullmatch(cell)
    return match[1] if match else cell


def _records(text: str, separator: str) -> Iterator[list[str]]:
    """A stray quote is forgiven within its line. One that would swallow other rows is not."""
    lines, taken, number = io.StringIO(text), list[str](), 0

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number += 1
        taken.clear()
        try:
            record = next(reader, None)
        except csv.Error as error:
            if len(taken) > 1 or "expected after" not in str(error):
                raise UnreadableSource(
                    f"a quotation mark in row {number} is never closed, or a cell there has over "
                    f"{csv.field_size_limit():,} characters. Mend that row, or export it again."
                ) from None
            record = _forgiven(taken[0], separator)
        if record is None:
            return
        if len(taken) > 1 and _are_rows(taken, separator):
            raise UnreadableSource(
                f"a quotation mark in row {number} makes one cell of what look like "
                f"{len(taken):,} rows. Remove it, or export the table again."
            )
        yield record


def _are_rows(lines: list[str], separator: str) -> bool:
    """Whether a later line has its dates and numbers where the first has, as no prose would."""
    first, *others = (
        [cell.strip().strip('"') for cell in line.split(separator)] for line in lines[:_SAMPLE_ROWS]
    )
    for other in (other for other in others if len(other) == len(first) > 1):
        kinds = [(_kind(a), _kind(b)) for a, b in zip(first, other, strict=True) if a and b]
        if all(a == b for a, b in kinds) and any(any(a) for a, _ in kinds):
            return True
    return False


def _kind(cell: str) -> tuple[bool, bool]:
    return is_date(cell), read_number(cell) is not None


def _forgiven(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _separator(sample: str) -> str:
    scores = {separator: _score(sample, separator) for separator in _SEPARATORS}
    best, second, *_ = sorted(scores, key=lambda separator: -scores[separator])
    if not scores[best]:
        return _NONE
    if scores[best] == scores[second] and best != "\t":
        raise UnreadableSource(
            f"its cells may be parted by {_SEPARATORS[best]} or by {_SEPARATORS[second]}. "
            f"Say which in a first line such as sep={best}"
        )
    return best


def _score(sample: str, separator: str) -> float:
    """The true separator gives rows of one width, and leaves few others inside the cells."""
    records: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        records += islice((record for record in reader if any(record)), _SAMPLE_ROWS)
    parted = [record for record in records if len(record) > 1]
    if not parted or (len(parted) < len(records) / 2 and len(records[-1]) == 1):
        return 0
    if separator == "," and _is_one_column_of_numbers(records):
        return 0
    [(width, _)] = Counter(map(len, parted)).most_common(1)
    return sum(
        (1 if len(record) == width else 0.5) * (1 + sum(map(_is_clean, record)) / len(record))
        for record in parted
    )


def _is_one_column_of_numbers(records: list[list[str]]) -> bool:
    """A name, and under it numbers with decimal commas."""
    return len(records[0]) == 1 and all(read_number(",".join(record)) for record in records[1:])


def _is_clean(cell: str) -> bool:
    return not _DEBRIS.search(cell) or read_number(cell_text(cell)) is not None
