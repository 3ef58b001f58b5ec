"""Whatever a file holds, its reader gives a document or a reason."""

import random
from contextlib import suppress

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source
from tests.support.fuzzing import ROUNDS
from tests.support.samples import SAMPLES, TEXTS

BINARY = sorted(SAMPLES.keys() - TEXTS.keys())
SPLICES = [b"\0", b"\n\n", b"-->", b'"', b"<", b"[[", b"{", b"]", b"9" * 40, b"\xff", b"null", b","]


@pytest.mark.parametrize("name", SAMPLES)
def test_an_empty_file_is_refused_by_name(name):
    with pytest.raises(UnreadableSource, match=f"^{name}: .*empty"):
        read_source(name, b"")


@pytest.mark.parametrize("name", BINARY)
def test_a_truncated_or_mislabelled_file_is_refused(name):
    others = [data for other, data in SAMPLES.items() if other != name]
    for data in (SAMPLES[name][: len(SAMPLES[name]) // 2], *others):
        with pytest.raises(UnreadableSource) as refusal:
            read_source(name, data)
        assert type(refusal.value) is UnreadableSource


@pytest.mark.parametrize("name", TEXTS)
def test_a_binary_file_under_a_texts_name_is_refused(name):
    for other in BINARY:
        with pytest.raises(UnreadableSource):
            read_source(name, SAMPLES[other])


@pytest.mark.parametrize("name", TEXTS)
def test_the_same_text_saved_otherwise_gives_the_same_sentences(name):
    text = TEXTS[name]
    clean = read_source(name, text.encode()).sentences
    assert any("café" in sentence.plain for sentence in clean)
    # Mail says its own encoding.
    for encoding in ("utf-8",) if name == "a.eml" else ("utf-8-sig", "utf-16", "cp1252"):
        for end in ("\n", "\r\n"):
            assert read_source(name, text.replace("\n", end).encode(encoding)).sentences == clean


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.srt", "a.csv"])
def test_a_typesetters_invisible_marks_change_nothing(name):
    marked = TEXTS[name].replace("opens", "o\xadpe\u200bns\ufeff")
    assert read_source(name, marked.encode()) == read_source(name, TEXTS[name].encode())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_damaged_at_random_is_read_or_refused(name):
    chance = random.Random(name)
    for _ in range(ROUNDS):
        data = bytearray(SAMPLES[name])
        for _ in range(chance.randint(1, 4)):
            at, start = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
            pieces = [chance.choice(SPLICES), chance.randbytes(1), b"", data[start : start + 30]]
            data[at : at + chance.choice((0, 1, 1, 9))] = chance.choice(pieces)
        with suppress(UnreadableSource):
            sentences = read_source(name, bytes(data)).sentences
            assert [s.number for s in sentences] == list(range(1, len(sentences) + 1))
            assert all(s.place and s.text for s in sentences)
