"""A sheet as both readers hand it over, and the tables in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import STRUCK, fold, visible

MAX_CELLS = 3_000_000
MAX_COLUMNS = 1_000


class Row(NamedTuple):
    number: int
    """As a spreadsheet program shows it."""
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty for a CSV file."""
    rows: Sequence[Row]
    """Without the empty ones."""
    spans: Mapping[int, Mapping[int, int]] = field(default_factory=dict)
    """By row number and column, over how many columns a merged cell reaches."""
    remarks: Sequence[str] = ()
    """Sentences on what could not be read."""
    has_semicolons: bool = False
    """Which part the cells where the comma is the decimal mark."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    """As wide as the widest row, and empty where a column has no name."""
    rows: Sequence[Row]
    misfits: frozenset[int] = frozenset()
    """The numbers of the rows whose cells may have slipped into other columns."""
    has_semicolons: bool = False
    loose: frozenset[int] = frozenset()
    """The columns with words between two rows, which may belong to either."""


def cell_text(text: str) -> str:
    return fold(text if text.isprintable() else visible(text))


def is_struck(cell: str) -> bool:
    return cell.startswith(STRUCK) and cell.endswith(")")


def too_many_cells() -> UnreadableSource:
    return UnreadableSource(f"it has over {MAX_CELLS:,} cells. Split it into smaller files.")


def too_many_columns() -> UnreadableSource:
    return UnreadableSource(f"a row has over {MAX_COLUMNS:,} columns. Split the table.")
