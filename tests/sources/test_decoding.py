import pytest

from kgbot.sources.read import read_source

NOTE = "Kiln\n====\n\nThe café’s kiln is hot – really. It runs\nat night.\n\n- Müller loads it.\n"

SAVED = {
    **{name: NOTE.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{name: NOTE.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")},
    "crlf": NOTE.replace("\n", "\r\n").encode(),
    "cr": NOTE.replace("\n", "\r").encode(),
    "trailing spaces": NOTE.replace("\n", "  \n").encode(),
    "tabs": NOTE.replace("- M", "-\tM").replace("is hot", "is\thot").encode(),
    "form feeds": NOTE.replace("The", "\fThe").replace("\n\n-", "\n\f\n-").encode(),
    "line separator": NOTE.replace("is hot", "is\u2028hot").encode(),
    "ctrl-z": NOTE.encode() + b"\x1a",
    "one windows byte": NOTE.encode().replace("ü".encode(), b"\xfc"),
}


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.txt"])
@pytest.mark.parametrize("way", SAVED)
def test_how_a_file_was_saved_changes_nothing(path, way):
    document = read_source(path, SAVED[way])
    assert document == read_source(path, NOTE.encode())
    assert [sentence.place for sentence in document.sentences] == ["L4", "L4-5", "L7"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Ångström and José met Søren in Málaga."),
        ("cp1250", "Piec nagrzewa się do tysiąca stopni, a później długo stygnie."),
        ("cp1251", "Печь нагревается до тысячи градусов за восемь часов."),
        ("cp932", "窯は千度まで熱くなります。"),
        ("euc_jp", "窯は千度まで熱くなります。"),
        ("gb18030", "窑炉的温度可以达到一千度，这个过程需要八个小时。"),
    ],
)
def test_legacy_encodings_are_detected(encoding, text):
    assert read_source("a.txt", text.encode(encoding)).sentences[0].text == text


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.txt"])
def test_hidden_characters_are_quoted_but_not_shown(path):
    text = "\x1b[32mIt is\x1b[0m ho\u200bt\u202e\0 in می\u200cشود" + " and on" * 20
    (sentence,) = read_source(path, text.encode()).sentences
    assert sentence.text == text.replace("\u200b", "")
    assert sentence.plain == "It is hot in می\u200cشود" + " and on" * 20
