"""Tables that would give a false figure if they were read in the most obvious way."""

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from kgbot.errors import UnreadableSource
from tests.sources.test_tables import figures, read
from tests.support.documents import workbook

BUDGET = "Item,Amount\nHousing,1500\nRent,1200\nPower,300\nFood,600\nShops,450\nCafes,150\n"


def dated(*rows, header="Payee,Amount"):
    return f"Date,{header}\n" + "".join(f"2026-01-{n:02},{row}\n" for n, row in enumerate(rows, 13))


def test_a_sign_is_called_money_in_only_with_evidence():
    card = figures(dated("Sofa,900.00", "Autopay,-250.00", "Return,-30.00"))
    assert "Positive amounts of “Amount”: 900.00" in card and "Money" not in card
    assert "Money in: 900.00" in figures(dated("Salary,900.00", "Rent,-250.00", "Bus,-30.00"))


@pytest.mark.parametrize(
    ("format", "total"), [('0.0,,"M"', "4.6 M"), ('"$"#,##0,', "$4,600 thousand")]
)
def test_a_format_keeps_its_scale(format, total):
    def scale(sheet):
        sheet["B2"].number_format = sheet["B3"].number_format = format

    data = workbook([["Region", "Revenue"], ["North", 1_200_000], ["South", 3_400_000]], scale)
    assert f"is {total} over" in figures(data, "a.xlsx")


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("Revenue ($ thousands)", "$2,000 thousand"),
        ("Revenue (EUR m)", "2,000 million EUR"),
        ("Sales £'000", "£2,000 thousand"),
        ("Total length (m)", "2,000"),
        ("Revenue ($)", "$2,000"),
    ],
)
def test_a_name_keeps_its_scale(name, total):
    assert f"is {total} over" in figures(f"Region,{name}\nNorth,1200\nSouth,800\n")


def test_a_scale_in_a_note_is_pointed_out():
    found = figures("All figures in millions\n\nRegion,Revenue\nNorth,$12\nSouth,$8\n")
    assert "numbers are in millions" in found


def test_bare_numbers_do_not_take_another_rows_currency():
    found = figures(dated("Hotel,120.00", "Dinner,¥8000", "Taxi,25.00"))
    assert "without a unit is 145.00" in found and "8,145" not in found


def test_subtotals_above_their_items_are_not_added():
    assert "4,200" not in figures(BUDGET) and "Housing | 2 | 1,500" in figures(BUDGET)
    assert "is 2,100 over 4 rows" in figures(BUDGET + "Total,2100\n")
    assert "is 4,200 over 6 rows" in figures(BUDGET + "Total,4200\n")
    nested = BUDGET.replace("Housing", "Home,2100\nHousing") + "Fare,70\nBus,70\nTotal,2170\n"
    assert "is 2,170 over 5 rows" in figures(nested)


def test_a_row_that_may_be_a_subtotal_stops_the_sum():
    found = figures("Item,Amount\nHousing,1500\nRent,1200\nPower,300\nBus,70\n")
    assert "all rows add up to 3,070, and the others to 1,570" in found and "The total" not in found


@pytest.mark.parametrize("total", ["30.00", "26.00"])
def test_a_total_that_disagrees_stops_the_sum(total):
    found = figures(f"Item,Cost\nSeeds,10.00\nHose,21.00\nTwine,5.00\nTotal,{total}\n")
    assert f"gives {total}, but the rows that count add up to 36.00" in found
    assert "The total" not in found


@pytest.mark.parametrize(
    "rows",
    [
        "Seeds,100.0\nHose,210.1\nTotal,310.2",
        "Seeds,10\nHose,21\nTotal,31\nSoil,4\nPots,9\nTotal,13",
        "Seeds,10\nHose,21\nSeeds,4\nTotal seeds,14",
    ],
)
def test_a_rounded_or_partial_total_does_not(rows):
    assert "The total of" in figures(f"Item,Cost\n{rows}\n")


@pytest.mark.parametrize(
    "label",
    ["Nouveau solde au 31/01/2026", "Kontostand am 31.01.2026", "Balance on 31 Jan", "New Balance"],
)
def test_a_balance_row_is_not_added(label):
    found = figures(dated("Shop,-40.00", "Fuel,-60.00", f"{label},-900.00"))
    assert "is -100.00 over" in found and f"“{label}”" in found


@pytest.mark.parametrize("payee", ["New Balance", "Balance transfer 1234", "Daily balance fee"])
def test_a_payee_is_not_taken_for_a_balance(payee):
    assert "is -210.00 over" in figures(dated("Shop,-40.00", f"{payee},-110.00", "Fuel,-60.00"))


def test_a_column_of_signs_gives_the_direction():
    found = figures(dated("Shop,20,-", "Work,2000,+", "Rent,900,-", header="Text,Amount,+/-"))
    assert "Credits: 2,000" in found and "Debits: 920" in found


def test_unsigned_income_is_not_added_to_spending():
    typed = dated("a,20,POS", "b,2000,Direct Deposit", "c,900,Check", header="Text,Amount,Type")
    assert "only by “Type”" in figures(typed) and "2,920" not in figures(typed)
    assert "2,920" not in figures(dated("Shop,20", "Salary,2000", "Rent,900"))
    assert "2,920" in figures(typed.replace("Direct Deposit", "Credit card"))


def test_what_is_struck_out_is_shown_so_and_not_counted():
    def strike(sheet):
        sheet["A3"].font = sheet["B4"].font = Font(strike=True)
        sheet["A5"] = CellRichText(TextBlock(InlineFont(strike=True), "Taxi"), " Bus")

    rows = [["Item", "Cost"], ["Flight", 400], ["Hotel", 900], ["Boat", 50], ["", 7]]
    data = workbook(rows, strike)
    assert "is 407 over" in figures(data, "a.xlsx")
    shown = str(read(data, "a.xlsx"))
    assert "Boat | (struck out: 50)" in shown and "(struck out: Taxi) Bus" in shown


def test_a_stray_quote_may_not_swallow_rows():
    with pytest.raises(UnreadableSource, match="row 2 makes one cell of what look like 3 rows"):
        read(dated('"Bar,-10.00', "Fuel,-60.00", 'Pipe 3",-5.00', "Pay,12.00"))
    assert "is 17.00" in figures(dated('"1 High St, Town\nCounty, UK",5.00', "Pay,12.00"))


def test_gross_and_net_are_added_up_without_memos():
    rows = ("-50.00,-50.00,Memo", "-50.00,-50.00,Debit", "100.00,97.00,Credit")
    found = figures(dated(*rows, header="Gross,Net,Balance Impact"))
    assert "“Gross” is 50.00" in found and "“Net” is 47.00" in found


def test_a_banks_summary_is_a_note_and_a_balance_row_is_named_as_one():
    summary = "Description,,Summary Amt.\nTotal credits,,20.00\nEnding balance,,25.00\n\n"
    rows = ("Cash,Starting Balance,9.00", "Cash,Work,20.00", "Cash,Shop,-4.00")
    found = figures(summary + dated(*rows, header="Account,Payee,Amount"))
    assert found.startswith("The table has 2 rows") and ": “Starting Balance”." in found


def test_an_orders_total_is_not_counted_for_each_of_its_lines():
    lines = "A1,Hose,20.00,25.00\nA1,Clip,5.00,25.00\nA2,Pump,90.00,90.00\n"
    found = figures(f"Order,Item,Amount,Order total\n{lines}")
    assert "The total of “Amount” is 115.00" in found and "140.00" not in found
    assert "it is repeated in each row with the same “Order”" in found
    instalments = dated(*["A1,25.00"] * 2, *["A2,10.00"] * 2, header="Invoice,Total")
    assert "The total of “Total” is 70.00" in figures(instalments)


def test_what_is_held_on_several_dates_is_not_added_up():
    rows = "100.00,150.00,5.00", "120.00,190.00,7.00", "90.00,160.00,9.00"
    found = figures(dated(*rows, header="Checking,Total,Fees"))
    assert "total of “Total”" not in found and "The total of “Fees” is 21.00" in found
    trades = dated("Oak fund,Buy,150.00", "Elm fund,Buy,190.00", header="Holding,Action,Total")
    assert "The total of “Total” is 340.00" in figures(trades)


@pytest.mark.parametrize(
    ("name", "cells", "total"),
    [
        ("2024", ("$1,000", "($400)"), "$600"),
        ("Rent", ("£1,250", "£1,300"), "£2,550"),
        ("Quote", ("£8,400", "£7,950"), "£16,350"),
    ],
)
def test_a_currency_settles_that_three_digits_are_thousands(name, cells, total):
    assert f"is {total} over" in figures(f"Item\t{name}\nOne\t{cells[0]}\nTwo\t{cells[1]}\n")


@pytest.mark.parametrize(
    "table",
    [
        "Station;Cost\nNorth;€1,759\nSouth;€1,789",
        "Station;Cost\nNorth;$3.459\nSouth;$3.500",
        "Station;Cost\nNorth;1,759 $\nSouth;1,789 $",
        "Bank;Rate\nNorth;$1,085\nSouth;$1,091",
        "Item;Amount\nDiesel per litre;€1,759\nRent;€600",
        "Item;Weight;Cost\nOne;40,5;$1,759\nTwo;38,25;$1,789",
        "Item;Amount\nOne;1,250 BTC\nTwo;2,000 BTC",
        "Item;Sales ($ millions)\nOne;1,250\nTwo;2,125",
        "Item;Amount\nOne;$1,250\nTwo;$2.125",
        "Item;Amount\nOne;1,250\nTwo;2,000",
        "Stock;Dividend amount\nOne;€1.450\nTwo;€1.525",
        "Item;Dividende USD\nOne;1,415\nTwo;1,485",
        "Item;Amount (EUR)\nOne;1.234\nTwo;2.517",
        "Datum;Betrag\n15.01.2024;$1,415\n15.04.2024;$1,485",
    ],
)
def test_a_price_that_may_have_three_decimals_is_not_guessed(table):
    assert "may have a decimal mark or a thousands separator" in figures(table.replace(";", "\t"))


def test_semicolons_suggest_a_decimal_comma():
    assert "may have a decimal mark" in figures("Item;Amount\nOne;$1,459\nTwo;$1,479")
