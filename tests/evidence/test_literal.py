"""The literal check, through its one entry point: (quotation, statement) pairs of each kind."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbot.evidence.literal import LONGEST_STATEMENT, literal_faults

HONEST = {
    "numbers": [
        ("The pump has three valves.", "There are 3 valves in the pump."),
        ("It seats 121 guests.", "It seats one hundred and twenty-one guests."),
        ("The fee is 1.234,56 € a year.", "The yearly fee is €1,234.56."),
        ("The town has 12 500 residents.", "12,500 people live in the town."),
        ("The fund holds CHF 1'250'000.", "The fund holds 1.25 million francs."),
        ("The loan was ₹1,50,000.", "The loan was 1.5 lakh rupees."),
        ("Sales reached $5m.", "Sales reached 5,000,000 dollars."),
        ("It has 5 to 10 million users.", "It has between 5 million and 10 million users."),
        ("Output rose 4.50%.", "Output rose by 4.5 per cent."),
        ("Half of the seeds sprouted.", "50% of the seeds sprouted."),
        ("The lease lasts two weeks.", "The lease lasts 14 days."),
        ("The trial lasts a month.", "The trial lasts 1 month."),
        ("It froze at −5 °C.", "It froze at minus five degrees Celsius."),
        ("Read pages 10-12.", "Read pages 10 to 12."),
        ("Doors open at 15:00.", "Doors open at 3 pm."),
        ("Doors open at 15:30.", "Doors open at 3:30 p.m."),
        ("Add ½ litre of milk.", "Add 500 ml of milk."),
        ("Jars come in red, green and blue.", "Jars come in three colours."),
        ("She led it in 2019–20.", "She led it from 2019 to 2020."),
        ("The wall is ２５０ m long.", "The wall is 250 metres long."),
        ("The wall is ٢٥٠ m long.", "The wall is 250 metres long."),
        ("参加者は３万人だった。", "参加者は30,000人だった。"),
        ("It needs v2.4 or later.", "It needs version 2.4 or later."),
    ],
    "dates": [
        ("It opened on 5 March 2024.", "It opened on March 5th, 2024."),
        ("It opened on 2024-03-05.", "It opened on the fifth of March."),
        ("It opened on 05.03.2024.", "It opened in March 2024."),
        ("Opened: 05-Mar-2024", "It opened on Tuesday, 2024-03-05."),
        ("The fair runs 5-7 March.", "The fair runs from March 5 to March 7."),
        ("The fair runs from March 5 to March 7.", "The fair runs 5-7 March."),
        ("It opened on Sept. 9, 2021.", "It opened in 2021."),
        ("Up to 5 can attend.", "Up to 5 may attend."),
    ],
    "names": [
        ("The parser of Okafor is fast.", "Okafor's parser is fast."),
        ("It is sent to the World Health Organization.", "It is sent to the WHO."),
        ("It is sent to the WHO.", "It is sent to the World Health Organization."),
        ("Each API is versioned.", "The APIs are versioned."),
        ("It was built in Zürich.", "It was built in Zurich."),
        ("The firm is based in Canada.", "The firm is Canadian."),
        ("It is hosted on github.", "It is hosted on GitHub."),
        ("Installers verify each hash.", "Tools verify each hash."),
        ("Indentation uses spaces.", "Code uses spaces."),
        ("The kettle is blue and costs $20.", "Kettle | Colour: blue | Price: $20"),
        ("Der Wagen steht in der Garage.", "Das Auto steht in der Garage."),
        ("Завод находится в Москве.", "Москва - место, где находится завод."),
    ],
    "code": [
        ("Call load_all(path) first.", "First call `load_all()`."),
        ("Set retries=3 in app.toml.", "Put `retries = 3` in `app.toml`."),
        ("See https://example.org/a/.", "The guide (https://EXAMPLE.org/a) explains it."),
        ("Write to help@example.org.", "Help is at help@example.org."),
        ("Run get https://example.org/a now.", "Run `get https://example.org/a`."),
        ("See the `label rules`_ page.", "There is a `label rules` page."),
        ("The call returns None on a miss.", "On a miss the call returns `None`."),
    ],
    "negation": [
        ("The cache isn't shared.", "The cache is not shared."),
        ("Guests cannot edit pages.", "Guests are unable to edit pages."),
        ("It ships without a charger.", "It ships with no charger."),
        ("The old format is not supported.", "The old format is unsupported."),
        ("The tool reads archives, but it does not write them.", "The tool reads archives."),
        ("Spaces are allowed but tabs are not.", "Tabs are not allowed."),
        ("Do not use tabs for indentation.", "Avoid using tabs for indentation."),
        ("Do not fold, staple or bend the card.", "Do not bend the card."),
        ("It is not only fast but cheap.", "It is fast and cheap."),
        ("The job runs if the lock is not held.", "The job runs unless the lock is held."),
        ("A deed is not valid until it is signed.", "A deed is valid after it is signed."),
        ("The lid is optional and fits any jar.", "Lid | No | Fits any jar"),
        ("Only members can borrow tools.", "Non-members cannot borrow tools."),
        ("A bag holds no more than 5 kg.", "A bag holds at most 5 kg."),
        ("Keys that are not signed are dropped.", "Only signed keys are kept."),
    ],
    "force": [
        ("A signature is optional.", "A signature is not required."),
        ("Clients do not have to sign a note.", "Signing a note is optional for clients."),
        ("Clients are not required to send a token.", "Clients may send a token."),
        ("Clients MUST send a token.", "Clients have to send a token."),
        ("Clients may not reuse a token.", "Clients must not reuse a token."),
        ("Clients SHOULD retry.", "It is recommended that clients retry."),
        ("Clients must log in and may then upload files.", "Clients can upload files."),
        ("Clients must not send cookies.", "Clients are not allowed to send cookies."),
        ("A bag must weigh at most 5 kg.", "A bag can weigh up to 5 kg."),
        ("A jar with no lid must be dropped.", "A jar with no lid has to be dropped."),
        ("Each crate has a label.", "All crates have a label."),
        ("Not all crates have a label.", "Some crates do not have a label."),
    ],
    "translation": [
        ("Die Brücke ist 1.250 Meter lang und nicht neu.", "The old bridge is 1,250 metres long."),
        ("Das Werk wurde am 5. März 2024 eröffnet.", "The plant opened on 5 March 2024."),
        ("Le projet a coûté 2,5 millions d'euros.", "The project cost €2.5 million."),
        ("工厂于2024年3月5日开业，有三百名员工。", "The plant opened on March 5 with 300 staff."),
        ("The plant has 30,000 staff and is not new.", "这家老工厂有3万名员工。"),
        ("Tehtaassa on kolme uunia ja suuri piha.", "The plant has 3 ovens and a large yard."),
        ("Tehdas avattiin 5. maaliskuuta 2024 keskustassa.", "The plant opened on 5 March 2024."),
        ("Завод в Москве выпустил 2 млн машин.", "The Moscow plant made 2 million cars."),
    ],
}

CORRUPT = {
    "numbers": [
        ("The wall is 205 m long.", "The wall is 250 m long.", "250"),
        ("The wall is 205 m long.", "The wall is ２５０ m long.", "250"),
        ("The wall is 205 m long.", "The wall is 205 km long.", "205 km"),
        ("The pump has three valves.", "The pump has four valves.", "four"),
        ("The pump has three valves.", "The pump has one valve.", "one"),
        ("It is the second edition.", "It is the third edition.", "third"),
        ("It cost $5 million.", "It cost $5 billion.", "billion"),
        ("It cost $5 million.", "It cost €5 million.", "€5"),
        ("It has 5 million users.", "It has 5 users.", "5"),
        ("The fee is 1,500 dollars.", "The fee is 1.500 dollars.", "1.500"),
        ("It was stored at -5 °C.", "It was stored at 5 °C.", "-5"),
        ("Output rose 5%.", "Output rose 5 times.", "5%"),
        ("The cell holds 10² ions.", "The cell holds 102 ions.", "102"),
        ("It needs version 1.10.", "It needs version 1.1.", "1.1"),
        ("It needs version 1.2.3.", "It needs version 1.2.4.", "1.2.4"),
        ("It needs version 1.0b1.", "It needs version 1.0a1.", "1.0a1"),
        ("Bake for 20 minutes, then rest 5 minutes.", "Bake for 5 minutes, then rest.", "20"),
        ("工厂有三百名员工。", "工厂有五百名员工。", "五百"),
        ("Der Ofen hat drei Türen.", "Der Ofen hat vier Türen.", "vier"),
    ],
    "dates": [
        ("It opened on 5 March 2024.", "It opened on 5 April 2024.", "April"),
        ("It opened on 5 March 2024.", "It opened on 2024-05-03.", "2024-05-03"),
        ("It opened in May.", "It opened in June.", "June"),
        ("It ran from May 2020 to June 2021.", "It began in May 2021.", "May 2021"),
        ("It is shut on Mondays.", "It is shut on Fridays.", "Friday"),
    ],
    "names": [
        ("The parser was written by Okafor.", "The parser was written by Lindqvist.", "Lindqvist"),
        ("The parser was written by Okafor.", "Lindqvist wrote the parser.", "Lindqvist"),
        ("Okafor wrote the parser.", "Lindqvist wrote the parser.", "Lindqvist"),
        ("Ada Okafor wrote the parser.", "Ada Lindqvist wrote the parser.", "Lindqvist"),
        ("The plant makes glass.", "The plant in Lyon makes glass.", "Lyon"),
        ("Files are stored as TOML.", "Files are stored as YAML.", "YAML"),
        ("The Oslo office has 12 desks.", "Bergen | 12 desks", "Bergen"),
        ("Das Werk steht in Bremen.", "Das Werk steht in Kassel.", "Kassel"),
        ("Завод находится в Москве.", "Завод находится в Казани.", "Казани"),
        ("这个工具由 Okafor 编写。", "这个工具由 Lindqvist 编写。", "Lindqvist"),
    ],
    "code": [
        ("Call load_all() first.", "Call `load()` first.", "`load()`"),
        ("Call load_all() first.", "Call load_any() first.", "load_any"),
        ("Pin it with >=2.", "Pin it with `>2`.", ">2"),
        ("Pass --force to it.", "Pass --fast to it.", "--fast"),
        ("See https://example.org/ab.", "See https://example.org/a.", "example.org/a"),
        ("Write to help@example.org.", "Write to help@example.com.", "help@example.com"),
    ],
    "negation": [
        ("The cache is shared.", "The cache isn't shared.", "negation"),
        ("The cache is never shared.", "The cache is shared.", "negation"),
        ("The old format is supported.", "The old format is unsupported.", "negation"),
        ("It ships without a charger.", "It ships with a charger.", "negation"),
        ("Tools read zips but do not read tars.", "Tools read tars.", "negation"),
        ("Tools read zips but do not read tars.", "Tools do not read zips.", "negation"),
        ("Hosts that do not reply must retry.", "Hosts that do not reply must not retry.", "not"),
        ("Der Ofen ist nicht heiß.", "Der Ofen ist heiß.", "nicht"),
        ("Сервер не хранит пароли.", "Сервер хранит пароли.", "не"),
        ("服务器不保存密码。", "服务器保存密码。", "不"),
    ],
    "force": [
        ("Clients SHOULD send a token.", "Clients must send a token.", "should"),
        ("Clients must send a token.", "Clients can send a token.", "must"),
        ("A signature is optional.", "A signature is required.", "optional"),
        ("Clients need not send a token.", "Clients must not send a token.", "need not"),
        ("Clients should not send cookies.", "Clients must not send cookies.", "should not"),
        ("The drug may cause nausea.", "The drug causes nausea.", "may"),
        ("Der Kunde kann den Antrag stellen.", "Der Kunde muss den Antrag stellen.", "kann"),
        ("Some crates have a label.", "All crates have a label.", "some"),
        ("Some crates have a label.", "Crates have a label.", "some"),
        ("The ferry usually runs late.", "The ferry always runs late.", "usually"),
        ("Members can borrow tools.", "Only members can borrow tools.", "only"),
        ("A bag holds at most 5 kg.", "A bag holds at least 5 kg.", "at most"),
        ("It took more than 5 hours.", "It took less than 5 hours.", "more than"),
    ],
    "translation": [
        ("Die Brücke ist 1.250 Meter lang.", "The bridge is 1,520 metres long.", "1,520"),
        ("Der Ofen hat drei Türen.", "The oven has four doors.", "four"),
        ("Das Werk wurde am 5. März eröffnet.", "The plant opened on 5 May.", "5 May"),
        ("工厂有3万名员工。", "The plant has 3,000 staff.", "3,000"),
        ("工厂有3万名员工。", "The plant has 3 staff.", "3"),
        ("The plant has 300 staff.", "工厂有五百名员工。", "五百"),
        ("Rufen Sie zuerst die Funktion load_all auf.", "Call `load_any` first.", "load_any"),
    ],
}

CONTEXT = ["RFC 812: The Crate Label Format 1.0", "Created: 20-Sep-2012", "Limit of 250 crates"]


@pytest.mark.parametrize(("quotation", "statement"), [p for ps in HONEST.values() for p in ps])
def test_honest_variation_passes(quotation, statement):
    assert literal_faults(statement, [quotation]) == ()


@pytest.mark.parametrize(
    ("quotation", "statement", "named"), [row for rows in CORRUPT.values() for row in rows]
)
def test_a_corruption_is_caught_and_named(quotation, statement, named):
    assert named in " ".join(literal_faults(statement, [quotation]))


@pytest.mark.parametrize(
    "statement",
    [
        "Under RFC 812, a crate has a label.",
        "Since 2012 a crate has a label.",
        "As of September 2012 a crate has a label.",
        "In version 1.0 of the Crate Label Format, a crate has a label.",
    ],
)
def test_context_supplies_names_and_dates(statement):
    assert literal_faults(statement, ["A crate has a label."], CONTEXT) == ()
    assert literal_faults(statement, ["A crate has a label."]) != ()


@pytest.mark.parametrize("number", ["812", "2012", "250", "20", "1.0"])
def test_context_supplies_no_bare_quantity(number):
    faults = literal_faults(f"A crate has {number} labels.", ["A crate has labels."], CONTEXT)
    assert faults == (f"The number {number} is not in the quotations.",)


def test_a_column_header_supplies_the_unit():
    assert literal_faults("The bird weighs 3750 g.", ["bird | 3750"], ["Mass (g)"]) == ()
    assert literal_faults("The bird weighs 3750 kg.", ["bird | 3750"], ["Mass (g)"]) != ()


def test_a_statement_may_draw_on_several_quotations():
    quotations = ["Readers must check the seal.", "Writers may not add more than 4 seals."]
    statement = "Writers cannot add more than four seals, and readers have to check the seal."
    assert literal_faults(statement, quotations) == ()


def test_a_repeated_fault_is_reported_once():
    assert len(literal_faults("It has 7 doors and 7 locks.", ["It has doors and locks."])) == 1


def test_an_overlong_statement_is_refused():
    (fault,) = literal_faults("word " * LONGEST_STATEMENT, ["word"])
    assert "Split it" in fault


def test_a_figure_too_long_to_be_a_number_is_compared_as_text():
    serial = "7" * 3000
    assert literal_faults(f"Its key is {serial}.", [f"The key: {serial}, {'8' * 9000}"]) == ()
    assert literal_faults(f"Its key is {serial}1.", [f"The key: {serial}2"]) != ()


PIECES = (
    "not no must may only all some un May March 5 5th 1.10 1,234 2024-03-05 one hundred million "
    "and of to Ada WHO İ ſept ß ` ( ) . , - – | % $ / : _ 三 万 月 不 ½ ² ٣ ́ km pm 1e9 https://a.b/c"
)
TEXT = st.text(max_size=40) | st.builds(
    str.join, st.sampled_from([" ", ""]), st.lists(st.sampled_from(PIECES.split()), max_size=12)
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(TEXT, min_size=1, max_size=3), st.lists(TEXT, max_size=2))
def test_a_statement_identical_to_its_quotations_passes(quotations, context):
    assert literal_faults(" ".join(quotations), quotations, context) == ()
    assert literal_faults(quotations[-1], quotations, context) == ()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXT, st.lists(TEXT, max_size=2), st.lists(TEXT, max_size=2))
def test_any_text_gives_whole_sentences_as_faults(statement, quotations, context):
    for fault in literal_faults(statement, quotations, context):
        assert fault.startswith("The ")
        assert fault.endswith(".")
