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
