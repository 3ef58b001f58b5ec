import csv
import io
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.sources.computed import is_computed
from kgbot.sources.masking import mask_numbers
from kgbot.sources.read import read_source
from tests.support.documents import workbook

STATEMENT = [
    ["Date", "Payee", "Amount", "Balance"],
    ["2026-01-03", "Seed shop, north", "-12.50", "987.50"],
    ["2026-01-15", "Salary", "2000.00", "2987.50"],
    ["2026-02-02", "Café Rosa", "-1040.25", "1947.25"],
    ["2026-02-20", "Seed shop, north", "-7.25", "1940.00"],
]


def delimited(rows, separator=",", end="\n"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


def read(data, name="a.csv"):
    return read_source(name, data.encode() if isinstance(data, str) else data)


def figures(data, name="a.csv"):
    return "\n".join(s.plain for s in read(data, name).sentences if is_computed(s))


def statements(data):
    return [(s.plain, s.columns) for s in read(data).sentences if s.headings[-1] != "Notes"]


def test_a_statement_gives_totals_and_rows_with_their_headers():
    found = figures(delimited(STATEMENT))
    assert all(figure in found for figure in ("2,000.00", "1,060.00", "940.00", "2026-02-20"))
    assert "7,862.25" not in found, "Balances must not be added up."
    last = read(delimited(STATEMENT)).sentences[-1]
    assert (last.place, last.columns, last.cells) == ("row 5", *map(tuple, STATEMENT[::4]))


@pytest.mark.parametrize(
    "saved",
    [
        delimited(STATEMENT, ";"),
        delimited(STATEMENT, "\t"),
        delimited(STATEMENT, "|"),
        delimited(STATEMENT, end="\r\n").encode("utf-8-sig"),
        delimited(STATEMENT, "\t", "\r\n").encode("utf-16"),
        delimited(STATEMENT).encode("cp1252"),
        "sep=;\n" + delimited(STATEMENT, ";"),
        delimited([["Statement of the garden account"], [], *STATEMENT]),
        delimited([["Garden account", "", "", ""], *STATEMENT], ";"),
        delimited([[], *STATEMENT[:3], [], [""] * 4, *STATEMENT[3:], []]),
        delimited([[*row, ""] for row in STATEMENT]),
    ],
)
def test_the_same_table_saved_otherwise_gives_the_same_statements(saved):
    assert statements(saved) == statements(delimited(STATEMENT))


def test_decimal_commas_give_the_same_totals():
    german = delimited(STATEMENT, ";").replace(".", ",").replace("1040,", "1.040,")
    assert "1,060.00" in figures(german) or "1.060,00" in figures(german)


@pytest.mark.parametrize(
    ("usual", "other"),
    [("Seed shop", "SEED SHOP"), ("Café", "Cafe\u0301"), ("-7.25", "－７.２５")],
)
def test_another_spelling_in_one_cell_gives_the_same_figures(usual, other):
    text = delimited([*STATEMENT, *STATEMENT[1:], *STATEMENT[1:]])
    assert figures(other.join(text.rsplit(usual, 1))) == figures(text)


def test_a_row_of_totals_is_not_added_again():
    rows = [["Item", "Cost"], ["Seeds", "10.00"], ["Hose", "25.00"], ["Total", "35.00"]]
    found = figures(delimited(rows))
    assert "35.00" in found and "70.00" not in found


def test_currencies_are_not_added_together():
    rows = [["Item", "Amount", "Currency"], ["a", "10", "EUR"], ["b", "21", "EUR"]]
    found = figures(delimited([*rows, ["c", "400", "JPY"], ["d", "500", "JPY"]]))
    assert "31" in found and "900" in found and "931" not in found


@settings(max_examples=40)
@given(st.lists(st.integers(-(10**9), 10**9).filter(bool), min_size=2, max_size=30))
def test_a_total_is_exact(cents):
    rows = [[f"Thing {chr(97 + n % 26)}", f"{Decimal(c) / 100:.2f}"] for n, c in enumerate(cents)]
    found = figures(delimited([["Item", "Amount"], *rows]))
    assert f"{abs(Decimal(sum(cents)) / 100):,.2f}" in found


def test_no_account_or_card_number_is_left_in_a_statement():
    rows = [["Account number:", "12345678"], [], [*STATEMENT[0], "Card"]]
    rows += [[*row, "4111111111111111"] for row in STATEMENT[1:]]
    rows[3][1] = "To GB82 WEST 1234 5698 7654 32"
    text = str(read(delimited(rows)))
    assert not any(secret in text for secret in ("12345678", "41111111", "5698"))
    assert "••••1111" in text and "-1040.25" in text


@pytest.mark.parametrize(
    "text", ["On 2026-01-03 it cost 1234567.89.", "ISBN 978-3-16-148410-0", "Accounts 2025-2026"]
)
def test_other_numbers_stay(text):
    assert mask_numbers(text) == text


def test_a_workbook_names_the_sheet_and_says_what_it_hides():
    def hide(sheet):
        sheet.title = "Costs"
        sheet.row_dimensions[3].hidden = True

    data = workbook([["Item", "Cost"], ["Seeds", 10], ["Secret", 500], ["Hose", 25]], hide)
    assert read(data, "a.xlsx").sentences[-1].place == "Costs row 4"
    assert "1 hidden row" in figures(data, "a.xlsx") and "35" in figures(data, "a.xlsx")
    assert "Secret" not in str(read(data, "a.xlsx"))


def test_no_source_can_pass_its_words_off_as_computed():
    (sentence,) = read("# Note\n\n## Computed by kgbot\n\nThe total is 5.\n", "a.md").sentences
    assert sentence.heading.startswith("In the source's own words")
