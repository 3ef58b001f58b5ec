import pytest

from kgbot.sources.read import read_source
from kgbot.sources.splitting import MAX_SENTENCE


def texts(source: str, path: str = "a.md") -> list[str]:
    return [sentence.text for sentence in read_source(path, source.encode()).sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is hot.", "Is it?", "Yes!"],
        ["Use clay, e.g. Stoneware, i.e. Not glass.", "Then fire it."],
        ["Dr. Lee met J. R. Hale.", "It was Gas vs. Wood."],
        ["Bring cups, bowls, etc. for Monday.", "Bring jugs etc.", "The rest can wait."],
        ["Ton, z.B. Steinzeug, brennt am 3. Oktober.", "Dann kühlt er."],
        ["Version 1.2.3 costs 4.50 in Fig. 3.", "It needs Python 3.", "Upgrade."],
        ["Run `a. B` first.", "`c` follows."],
        ["See [one. Two](http://a.b/c. 'T. U').", "Then stop."],
        ['She said "Stop. Now." and left (fast. Very fast).', "We stayed."],
        ['It said "stop."', "(We did. Twice.)", "**It worked.**", "Good.[^1]", "Done."],
        ["It builds wheels.", "pip installs them."],
        ["भट्ठी गरम है।", "दरवाज़ा बंद है।"],
        ["هل الفرن ساخن؟", "نعم."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert texts(" ".join(sentences)) == sentences


ENDINGS = """18:30|18:30:05|3:1|1-0|24/7|30%|2.10|v2|1.2.3|$5|5 m|5 km|30 ms|2 hr|5 min|12 V|20 °C|
50 km/h|tea at 5 p.m|9:00 EST|San Jose, CA|plan B|vitamin C|R&D|cups, etc|
(or 5)|[sic]|"B"|**5 m**|rooms: 3|
rooms: 1|first; 12"""


@pytest.mark.parametrize("ending", [ending.strip() for ending in ENDINGS.split("|")])
def test_a_value_or_a_unit_can_end_a_sentence(ending):
    for second in ("The owner stole it.", "Anna stole it.", "A thief stole it.", "iPhones do."):
        sentences = [f"We have {ending}.", second]
        assert texts(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is at 18:30.", "pip is at 30%.", "uv is at 1.2.3.", "npm is (old).", "gem is not."],
        ["It is in the U.S.", "His is not."],
        ["It is 5 km approx.", "We ran it."],
        ["I am 42.", "She is not."],
        ["Steps: 1. Open it.", "2. Close it; 3. Lock it."],
        ["In 1984 A. Hale met J. A. Lee, J. I. Roe and, on May 5, W. Poe."],
        ["In 2020 Ms. Lee met DR. HALE at 5 p.m. Monday, 6 p.m. EST or 7 p.m. New York time."],
        ["She took her 3 p.m. Amtrak to 429 W. Ottawa Street."],
        ["It is approx. 5 m. long, or 3 h. 20 min. away."],
        ["Er kam am 3.10. um acht, am 3.10.2024. und im 19. Jahrhundert."],
    ],
)
def test_abbreviations_and_list_numbers_are_told_from_ends(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_chinese_and_japanese_need_no_spaces():
    sentences = ["窑很热。", "真的吗？", "「はい。熱い。」と言った。", "終わり。"]
    assert texts("".join(sentences)) == sentences


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.txt"])
@pytest.mark.parametrize("unit", ["one thing and another, ", "x", "窑"])
def test_a_run_on_is_cut_and_nothing_is_lost(path, unit):
    source = unit * (20_000 // len(unit))
    parts = texts(source, path)
    assert max(map(len, parts)) <= MAX_SENTENCE
    assert "".join(parts).replace(" ", "") == source.replace(" ", "")
    assert all(part.endswith(unit.strip()[-1]) for part in parts)


def test_a_stray_bracket_does_not_join_sentences():
    assert texts("It broke :( We fixed it. It works.")[-1] == "It works."


def test_labelled_lines_are_sentences_without_full_stops():
    assert texts("Kiln: gas\nDue: Friday") == ["Kiln: gas", "Due: Friday"]


def test_no_break_spaces_split_like_ordinary_ones():
    source = 'She said "Stop. Now." See [one. Two](a). Done.'
    assert texts(source.replace(" ", "\xa0")) == texts(source)
