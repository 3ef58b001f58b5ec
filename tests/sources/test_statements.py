"""Bank statements that come as documents."""

import io
import random
from dataclasses import replace
from decimal import Decimal

import docx
import pytest

from kgbot.agents.extractive.figures import figures_page
from kgbot.sources.computed import is_computed
from kgbot.sources.tables.statements import with_figures
from kgbot.wiki.source import BY_OCR
from tests.sources.test_tables import delimited, figures, read
from tests.support.documents import line, pdf

HEADER = ["Date", "Description", "Paid out", "Paid in", "Balance"]
OPENING = ["01 Mar 2024", "Opening balance", "", "", "1,000.00"]
ROWS = [
    ["02 Mar 2024", "Rent", "800.00", "", "200.00"],
    ["05 Mar 2024", "Salary", "", "2,000.00", "2,200.00"],
    ["14 Mar 2024", "Grocer", "50.00", "", "2,150.00"],
    ["18 Apr 2024", "Refund", "", "20.00", "2,170.00"],
    ["19 Apr 2024", "Grocer", "70.00", "", "2,100.00"],
    ["20 Apr 2024", "Bus", "2.50", "", "2,097.50"],
]
CLOSING = ["30 Apr 2024", "Closing balance", "", "", "2,097.50"]
CARRIED = ["", "Balance carried forward", "", "", "2,150.00"]
BROUGHT = ["", "Balance brought forward", "", "", "2,150.00"]
BARE = [row[:4] for row in [HEADER, *ROWS]]
NET = "The net of “Paid in less Paid out” is 1,097.50 over 6 rows."
NOTHING = "Nothing is computed from the transactions"


def printed(*pages):
    """A row is a list of cells, or a line of text."""

    def drawn(rows):
        for at, row in enumerate(rows):
            cells = zip(
                [row] if isinstance(row, str) else row, (50, 130, 330, 410, 490), strict=False
            )
            font = "F2" if row[0] == "Date" else "F1"
            yield from (line(cell, x, 640 - 20 * at, font=font) for cell, x in cells if cell)

    first, *others = (list(drawn(page)) for page in pages)
    return pdf([line("Bank statement", 50, 700, 20, "F2"), *first], *others)


def saved(*parts):
    def table(rows):
        tagged = (["<th>" if row[0] == "Date" else "<td>", row] for row in rows)
        return "".join("<tr>" + "".join(tag + cell for cell in row) for tag, row in tagged)

    body = (f"<p>{p}</p>" if isinstance(p, str) else f"<table>{table(p)}</table>" for p in parts)
    return "<h1>Bank statement</h1>" + "".join(body)


def written(rows):
    file = docx.Document()
    table = file.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.paragraphs[0].add_run(text).bold = row is HEADER
    file.save(data := io.BytesIO())
    return data.getvalue()


def test_a_statement_has_the_figures_of_its_csv_file_in_every_format():
    rows = [HEADER, OPENING, *ROWS, CLOSING]
    expected = set(figures(delimited(rows)).split("\n")[1:])
    assert NET in expected
    for name, data in (
        ("a.pdf", printed(rows)),
        ("a.html", saved(rows)),
        ("a.docx", written(rows)),
    ):
        assert expected < set(figures(data, name).split("\n")), name


@pytest.mark.parametrize("header", [[HEADER], []])
def test_a_table_runs_over_pages(header):
    data = printed([HEADER, OPENING, *ROWS[:3], CARRIED], [*header, BROUGHT, *ROWS[3:], CLOSING])
    found = {s.plain: s.place for s in read(data, "a.pdf").sentences if is_computed(s)}
    assert found[NET] == "p. 1-2"
    assert any("balance of 1,000.00 before them to that of 2,097.50" in text for text in found)


@pytest.mark.parametrize(
    "parts",
    [
        [BARE],
        [[HEADER, *ROWS[::-1]]],
        [[HEADER, *ROWS[:3]], [HEADER, *ROWS[3:]]],
        ["Opening balance: £1,000.00", BARE[:4], [BARE[0], *BARE[4:]], "New balance £2,097.50"],
        ["Previous balance 2,097.50", "New balance 1,000.00", BARE],
        [[HEADER, OPENING, *([row[0][:6], *row[1:]] for row in ROWS), CLOSING]],
        [
            [
                HEADER,
                OPENING,
                *ROWS[:4],
                [*ROWS[4][:4], ""],
                ["", "Total Fuel", *ROWS[5][2:]],
                CLOSING,
            ]
        ],
        [[HEADER, OPENING, [*ROWS[0][:2], "", "", ""], ["", "March", *ROWS[0][2:]], *ROWS[1:]]],
    ],
)
def test_a_banks_ways_of_setting_it_out_change_no_total(parts):
    assert NET in figures(saved(*parts), "a.html")


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ([[HEADER, OPENING, *ROWS[:2], *ROWS[3:]]], "do not lead to the balance at table 1 row 5"),
        ([[HEADER, *ROWS[:5]], "Closing balance 2,097.50"], "do not lead to the balance"),
        (["Opening balance 5.00", "Closing balance 9.00", BARE], "do not lead to the balance"),
        ([[HEADER, *ROWS], [HEADER, *ROWS]], "do not lead to the balance"),
        ([BARE[:4], [BARE[0], *BARE[4:]]], "several parts"),
        ([[HEADER, OPENING, *ROWS, CLOSING], "21 Apr Shop 5.00"], "“21 Apr Shop 5.00”"),
        ([BARE, "21 Apr Total Fuel 5.00"], "not in their table"),
        ([[HEADER, *ROWS[:5]], "Bus 2.50 2,097.50"], "not in their table"),
        ([[*BARE, ["21 Apr 2024", "Shop", "1.00 2.00", ""]]], "is not one amount"),
        ([[*BARE, ["21 Apr 2024", "Shop 1.00", "", ""]]], "has no amount"),
        ([[*BARE, ["", "To pay", "922.50", ""]]], "may be a total"),
        ([[*BARE, ["", "Total", "999.00", "2,020.00"]]], "the row “Total” gives 999.00"),
    ],
)
def test_in_doubt_nothing_is_computed_and_the_page_says_why(parts, reason):
    document = read(saved(*parts), "a.html")
    [only] = filter(is_computed, document.sentences)
    assert only.plain.startswith(NOTHING) and reason in only.plain
    [page] = figures_page(document).pages
    assert sum(len(block.lines) for block in page.blocks) == len(document.sentences)


def test_a_scan_needs_its_opening_and_closing_balances():
    for rows, expected in (([HEADER, *ROWS], "OCR"), ([HEADER, OPENING, *ROWS, CLOSING], NET)):
        document = read(saved(rows), "a.html")
        own = tuple(s for s in document.sentences if not is_computed(s))
        assert expected in str(with_figures(replace(document, sentences=own, status=BY_OCR)))


def test_an_article_with_such_a_table_is_left_as_it_is():
    article = saved("Budgets help. " * 25, BARE).replace("Bank statement", "On budgets")
    assert not figures(article, "a.html")


def test_a_history_of_prices_is_no_statement():
    rows = [["Date", "Description", "Amount"], *([*row[:2], "$7.99"] for row in ROWS)]
    page = saved("It shows on your bank statement.", rows).replace("Bank statement", "Prices")
    assert not figures(page, "a.html") and read(page, "a.html").title == "Prices"


@pytest.mark.parametrize(
    ("rows", "period"),
    [
        (ROWS[::-1], "2024-03-02 to 2024-04-20"),
        ([[row[0][:6], *row[1:]] for row in ROWS], "02 Mar to 20 Apr"),
    ],
)
def test_each_months_statement_has_its_dates_in_its_title(rows, period):
    assert read(saved([HEADER, *rows]), "seda42df23d4a.html").title == f"Bank statement, {period}"


def between(form, opening, closing):
    """The rows take 40.00 from the balance."""
    rows = [["Date", "Description", "Amount"], [*ROWS[0][:2], "-30.00"], [*ROWS[1][:2], "-10.00"]]
    first, last = f"Opening balance{form.format(opening)}", f"Closing balance{form.format(closing)}"
    return figures(saved(first, rows, last), "a.html")


@pytest.mark.parametrize("form", [" {} OD", " {} S", ": –{}", " £{}-", " ({})", " {} € DR"])
def test_an_overdrawn_balance_keeps_its_sign(form):
    assert "balance of -100.00 before them to that of -140.00" in between(form, "100.00", "140.00")


@pytest.mark.parametrize(
    ("form", "opening"),
    [
        (" 1 234 {},00 €", "1,234,567.00"),
        (" 1\u202f234\u202f{},00", "1,234,567.00"),
        (" 12 {}.00", "12,567.00"),
        (" 1'234'{}.00", "1,234,567.00"),
        (" as of March 1, 2024: ${}.00", "567.00"),
        (" on 01/03/24 {}.00", "567.00"),
        (" (GBP): {}.00 Payments in 0.00", "567.00"),
    ],
)
def test_a_stated_balance_is_read_whole(form, opening):
    assert f"stated balance of {opening} before" in between(form, 567, 527)


@pytest.mark.parametrize(
    "form",
    [" minus {}", " {} overdrawn", " (overdrawn) {}", " – {}", " {}*", " {}k", " on 1 Mar 24 {}"],
)
def test_a_balance_that_may_be_misread_proves_nothing(form):
    assert "cannot be read for certain" in between(form, "100.00", "140.00")


def test_balances_that_run_against_the_amounts_are_not_repeated_without_their_sign():
    rows = [BARE[0], ["", "Opening balance", "100.00", ""], BARE[1], BARE[3]]
    found = figures(saved([*rows, ["", "Closing balance", "950.00", ""]]), "a.html")
    assert "difference of 850.00 between the stated" in found and "balance of" not in found


def test_a_sign_in_a_column_of_its_own_is_not_lost():
    rows = [[*HEADER, ""], *([*row, "D"] for row in [OPENING, *ROWS, CLOSING])]
    assert "may be the sign of a balance" in figures(saved(rows), "a.html")


@pytest.mark.parametrize("day", ["", ROWS[4][0]])
def test_a_line_between_two_transactions_gives_no_totals_by_payee(day):
    rows = [HEADER, OPENING, *ROWS[:4], ["", "Shell", "", "", ""], [day, *ROWS[4][1:]], ROWS[5]]
    found = figures(saved([*rows, CLOSING]), "a.html")
    assert NET in found and "No totals are given by “Description”" in found
    assert "Shell" not in found and "Grocer" not in found


def test_no_two_figures_share_a_footnote():
    sentences = read(saved([HEADER, OPENING, *ROWS, CLOSING]), "a.html").sentences
    assert len({(s.text, s.headings) for s in sentences}) == len(sentences)


def test_figures_have_no_account_number():
    rows = [[row[0], "TFR 81234599" if at else "Rent", *row[2:]] for at, row in enumerate(ROWS)]
    document = read(saved([HEADER, *rows]), "a.html")
    assert "••••4599" in figures(saved([HEADER, *rows]), "a.html") and "8123" not in str(document)


def test_a_total_is_right_or_is_not_given_whatever_the_page_breaks_and_losses():
    chance, outcomes = random.Random(7), set()
    for _ in range(40):
        balance, rows = Decimal(5000), []
        for day in range(13, chance.randint(17, 28)):
            change = Decimal(chance.randint(1, 90_000) * chance.choice([-1, -1, 1])) / 100
            balance += change
            sides = [f"{abs(change):.2f}", ""][:: 1 if change < 0 else -1]
            rows.append([f"{day}/03/2024", f"Shop {day % 3}", *sides, f"{balance:,.2f}"])
        if is_damaged := chance.random() < 0.4:
            del rows[chance.randrange(len(rows))]
        rows = [["", "Opening balance", "", "", "5,000.00"], *rows]
        rows.append(["", "Closing balance", "", "", f"{balance:,.2f}"])
        cut = chance.randrange(2, len(rows))
        pages = [HEADER, *rows[:cut]], [*[HEADER] * chance.randint(0, 1), *rows[cut:]]
        found = figures(printed(*pages), "a.pdf")
        outcomes.add(is_refused := found.startswith(NOTHING))
        total = f"{abs(balance - 5000):,.2f} over"
        assert is_refused or (not is_damaged and total in found)
    assert outcomes == {True, False}
