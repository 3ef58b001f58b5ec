import json

import pytest

from kgbot.sources.masking import mask_long_numbers, mask_numbers
from tests.sources.test_tables import figures, read
from tests.support.documents import column, pdf

CARD = "4111 1111 1111 1111"
SAID = {"uuid": "b", "sender": "human", "text": f"My card is {CARD} now."}


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("our account, number 44556677, today", "our account, number ••••6677, today"),
        ("Your account number is 12345678.", "Your account number is ••••5678."),
        ("Checking - 9876543210", "Checking - ••••3210"),
        ("konto 1234.56.78903", "konto ••••8903"),
        ("Paid 4111.1111.1111.1111", "Paid ••••1111"),
        ("PIN: 4821", "PIN: ••••"),
    ],
)
def test_a_number_is_masked_however_it_is_introduced_or_grouped(text, masked):
    assert mask_numbers(text) == masked


@pytest.mark.parametrize("text", ["Savings: 25000000", "Konto 1.234.567", "Card 31.01.2026"])
def test_amounts_and_dates_after_such_words_stay(text):
    assert mask_numbers(text) == text


def test_a_statement_loses_grouped_numbers_but_keeps_uuids():
    assert mask_long_numbers("To 20-45-77 4455 6677") == "To ••••6677"
    kept = "09060124-b5e7-4717-9d07-3c046eb on 31.01.2026 for 12.345.678"
    assert mask_long_numbers(kept) == kept


def test_a_number_is_masked_when_an_address_parts_it_from_its_label():
    text = str(read(pdf(column(["Account Number: 4 Elm Street 000000123456789"])), "a.pdf"))
    assert "••••6789" in text and "12345" not in text


def test_only_a_pdf_that_is_a_statement_loses_every_long_number():
    lines = ["TFR 81234599 100.00 854.90.", "Rent 900.00 -45.10."]
    assert "81234599" in str(read(pdf(column(lines)), "a.pdf"))
    assert "81234599" not in str(read(pdf(column(["Opening balance 954.90.", *lines])), "a.pdf"))


def test_a_title_from_a_file_name_loses_the_account_but_not_the_date():
    document = read("Item,Cost\nSeeds,1\n", "raw/Bank_000123456789_20260131.csv")
    assert document.title == document.name == "Bank ••••6789 20260131"


def test_a_banks_number_and_pin_columns_are_masked():
    text = str(read("Bank,Number,PIN\nNorth,44556677,4821\nSouth,000123456789,9917\n"))
    assert not any(secret in text for secret in ("4455", "12345", "4821", "9917"))
    assert "44556677" in str(read("Part,Number\nValve,44556677\nPump,12\n"))


def test_a_header_that_names_accounts_does_not_mask_the_figures():
    table = read("Account number,Cost\n44556677,61234567\n44556678,1\n")
    assert any("= 61234568" in sentence.text for sentence in table.sentences)
    assert "61,234,568" in figures("Account number,Cost\n44556677,61234567\n44556678,1\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"My card is {CARD} now."),
        ("a.srt", f"1\n00:00:01,000 --> 00:00:04,000\nMy card is {CARD} now.\n"),
        ("a.json", json.dumps([{"uuid": "a", "name": "Bills", "chat_messages": [SAID]}])),
    ],
)
def test_plain_text_subtitles_and_chats_are_masked(name, text):
    assert "••••1111" in str(read(text, name)) and "4111" not in str(read(text, name))


@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.org", "a.py"])
def test_markup_and_code_are_left_alone(name):
    assert CARD in str(read(f"card = '{CARD}'\n", name))


@pytest.mark.parametrize(
    ("name", "number", "masked"),
    [
        ("SSN", "123-45-6789", "••••6789"),
        ("employeeSSN", "123456789", "••••6789"),
        ("Social Security", "123 45 6789", "••••6789"),
        ("National Insurance", "QQ 12 34 56 C", "••••456C"),
        ("NI number", "QQ123456C", "••••456C"),
        ("tax_id", "12-3456789", "••••6789"),
        ("Passport No.", "C01X00T47", "••••0T47"),
        ("Steuer-ID", "12 345 678 901", "••••8901"),
        ("Licence number", "D1234567", "••••4567"),
        ("License No", "12345678", "••••5678"),
        ("CPF", "123.456.789-09", "••••8909"),
    ],
)
def test_an_identity_number_is_masked_under_beside_and_after_its_name(name, number, masked):
    sources = [
        ("a.csv", f"Name,{name},Salary\nAnn,{number},100\nBob,none,200\n"),
        ("a.csv", f"Name,Ann\n{name},{number}\nTown,Leeds\n"),
        ("a.html", f"<table><tr><th>Name<th>{name}<tr><td>Ann<td>{number}<tr><td>Bob<td>-</table>"),
        ("a.html", f"<table><tr><td>Name<td>Ann<tr><td>{name}<td>{number}</table>"),
        ("a.txt", f"{name.removeprefix('employee')}: {number}, as on the form."),
    ]
    for file, text in sources:
        found = str(read(text, file))
        assert masked in found and number not in found, text


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("National Insurance", "1234.56"),
        ("Social Security", "1354000"),
        ("Passport expiry", "20310501"),
        ("Passport", "2031-05-01"),
        ("Protein", "12345678"),
        ("Tax", "12345678"),
    ],
)
def test_amounts_and_dates_under_such_names_stay(name, cell):
    assert "••••" not in str(read(f"Name,{name}\nAnn,{cell}\nBob,{cell}\n"))


@pytest.mark.parametrize(
    "form",
    [
        "<p>Employer Identification Number (EIN): {}",
        "<p>Passport number (if any) – {}",
        "<p>Her social security number, {}, was stolen.",
        "<p>My passport number is *{}*",
        "<p><b>SSN:</b> <code>{}</code>",
        "<dl><dt>Passport number<dd>{}</dl>",
        "<h2>Passport</h2><p>{} (expires soon)",
        "<p>What is your passport number?<p>{}",
        "<table><tr><td>Town<td>Leeds<td>Age<td>40<tr><td>Name<td>Ann<td>SSN<td>{}</table>",
        "<table><tr><th>Name<th>Ann<th>SSN<th>{}<tr><td>Town<td>Leeds<td>Age<td>40</table>",
    ],
)
def test_an_identity_number_is_masked_however_a_form_sets_it_out(form):
    found = str(read(form.format("533380006"), "a.html"))
    assert "••••0006" in found and "53338" not in found


def test_a_wide_form_is_masked_in_a_table_too():
    found = str(read("Field,Value,Field,Value\nName,Ann,Passport,X5333806\nFee,1,Passport,1250.00"))
    assert "5333" not in found and "1250.00" in found


def test_a_social_security_number_is_known_by_its_shape():
    assert mask_numbers("Use 123-45-6789, not 9-123-45-6789.") == "Use ••••6789, not 9-123-45-6789."


@pytest.mark.parametrize(
    "text", ["We issued passports 2019-2023.", "Passport 120000 times.", "<h2>Passport</h2>1250.00"]
)
def test_years_and_quantities_after_such_a_word_stay(text):
    assert "••••" not in str(read(f"<p>{text}", "a.html"))


def test_a_masked_row_with_empty_cells_is_still_a_quotation():
    [row] = read(f"<table><tr><th>A<th>B<th>C<tr><td>{CARD}<td><td></table>", "a.html").sentences
    assert row.text == "••••1111 | |"


def test_an_account_after_its_sort_code_is_masked():
    assert mask_numbers("Send it to 20-00-00 55779911") == "Send it to ••••9911"
