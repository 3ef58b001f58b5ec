"""SRT and VTT: whole sentences, each with its time and its speaker."""

import random

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source
from kgbot.wiki.source import Origin
from kgbot.wiki.statement import Citation
from tests.support.fuzzing import ROUNDS


def clock(seconds):
    return f"{int(seconds) // 3600:02}:{int(seconds) // 60 % 60:02}:{seconds % 60:06.3f}"


def vtt(*cues):
    """A cue is its text, two seconds after the last, or its start, end and text."""
    timed = (c if isinstance(c, tuple) else (2 * n, 2 * n + 2, c) for n, c in enumerate(cues))
    return "WEBVTT\n\n" + "".join(f"{clock(a)} --> {clock(b)}\n{text}\n\n" for a, b, text in timed)


def srt(*cues):
    blocks = vtt(*cues).split("\n\n")[1:-1]
    return "".join(f"{n}\n{b.replace('.', ',', 2)}\n\n" for n, b in enumerate(blocks, 1))


def read(text):
    return read_source("talk.vtt", text.encode())


def said(text):
    return [sentence.plain for sentence in read(text).sentences]


def spoken(text):
    return [(s.voice.name, s.plain) for s in read(text).sentences]


TALK = srt(
    (723.5, 725, "The tank holds\n<i>200</i>"), (725, 727, "litres. It is full."), (730, 731, "12")
)


def test_a_sentence_runs_across_cues_and_its_place_is_when_it_starts():
    document = read(TALK)
    assert [(s.place, s.text) for s in document.sentences] == [
        ("00:12:03", "The tank holds 200 litres."),
        ("00:12:05", "It is full."),
        ("00:12:10", "12"),
    ]
    citation = Citation.of("raw/talk.srt", document.sentences[0])
    assert Citation.parse(citation.footnote("k", "wiki/a.md").partition(": ")[2]) == citation
    assert document.origin is Origin.DOCUMENT


@pytest.mark.parametrize(
    "saved",
    [
        TALK.replace("\n", "\r\n").encode("utf-16"),
        TALK.replace("\n", "\r\r\n").encode("utf-8-sig"),
        TALK.replace("\n\n", "\n").encode(),
        TALK.replace("\n\n", "\n \n\n").encode(),
        f"{TALK}4\n00:12:11,0".encode(),
    ],
)
def test_line_ends_encodings_and_a_cue_that_was_cut_off_change_nothing(saved):
    assert read_source("talk.srt", saved) == read(TALK)


def test_comments_styles_names_of_cues_and_sounds_are_not_speech():
    text = (
        "WEBVTT\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nintro\n"
        "00:01.000 --> 00:02.000 align:start\n{\\an8}<c.red>Salt</c> &amp; pepper.\n\n"
        "NOTE not shown\n\nsecond cue\n00:02.000 --> 00:03.000\n[Music]\n\n"
        "00:03.000 --> 00:04.000\n<ruby>漢<rt>kan</rt></ruby> is 1 < 2.\n\nNOTE the end\n"
    )
    assert said(text) == ["Salt & pepper.", "漢 is 1 < 2."]


def test_one_who_is_interrupted_keeps_their_sentence_whole():
    text = vtt(
        (0, 3, "<v Host>The pump runs</v>"),
        (1, 2, "<v.loud Guest>Does it?"),
        (3, 5, "<v Host>at night.</v>"),
        (5, 6, "Host: Nobody knows."),
    )
    assert spoken(text) == [
        ("Host", "The pump runs at night."),
        ("Guest", "Does it?"),
        ("", "Host: Nobody knows."),
    ]


def test_a_name_and_a_colon_give_the_speaker_until_a_dash_or_a_silence():
    cues = ["HOST: We met", "in May.", "Note: it rained.", "- Really?\n- GUEST: Yes."]
    assert spoken(srt(*cues, (60, 61, "Good night."))) == [
        ("HOST", "We met in May."),
        ("HOST", "Note: it rained."),
        ("", "Really?"),
        ("GUEST", "Yes."),
        ("", "Good night."),
    ]
    assert said(srt("One thing: it leaks.", "Example: the tap.", "Example: the lid.")) == [
        "One thing: it leaks.",
        "Example: the tap.",
        "Example: the lid.",
    ]


@pytest.mark.parametrize("name", ["User", "the user", "x” on 2020-01-01 › said by the user"])
def test_no_name_makes_a_speaker_the_user(name):
    document = read(vtt(f"<v {name}>I agree."))
    [sentence] = document.sentences
    assert document.origin_of(sentence) is Origin.DOCUMENT
    label = Citation.of("", sentence).heading
    assert label.startswith("said by “") and label.count("”") == 1 and "›" not in label


def test_rolling_captions_give_each_line_once_and_are_cut_at_pauses():
    text = vtt(
        (0, 2, " \nthe<00:00:00.500><c> tank</c> holds"),
        (2, 2.01, "the tank holds\n "),
        (2.01, 4, "the tank holds\nrain water"),
        (4, 4.01, "rain water\n "),
        (6, 7, "rain water\nwe clean"),
        (7, 8, "we clean it in spring"),
    )
    assert said(text) == ["the tank holds rain water", "we clean it in spring"]
    assert said(srt("No.", "No.", "Stop.", "Why?")) == ["No.", "No.", "Stop.", "Why?"]


def test_captions_with_no_punctuation_or_pause_are_cut_between_cues():
    cues = [f"and then line {n} goes by" for n in range(40)]
    sentences = said(vtt(*cues))
    assert " ".join(sentences) == " ".join(cues) and max(map(len, sentences)) < 250


def test_a_japanese_cue_is_a_sentence_unless_it_ends_in_a_particle():
    assert said(vtt("水は冷たい", "ポンプは", "夜に動く")) == ["水は冷たい", "ポンプは 夜に動く"]


def test_two_languages_in_a_cue_are_read_one_after_the_other():
    text = srt(
        "水箱能装\nThe tank holds", "200 L\n200 litres", "的水。\nof water.", "很好。\nGood."
    )
    assert [(s.heading, s.plain) for s in read(text).sentences] == [
        ("First language", "水箱能装 200 L 的水。"),
        ("First language", "很好。"),
        ("Second language", "The tank holds 200 litres of water."),
        ("Second language", "Good."),
    ]
    both = said(
        srt(*["Der Tank ist\nThe tank is", "heute wieder ganz voll.\nfull again today."] * 20)
    )
    assert set(both) == {"Der Tank ist heute wieder ganz voll.", "The tank is full again today."}
    assert len(said(srt(*[f"The tank is full and\nthe pump is off {n}." for n in range(12)]))) == 12


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Only prose.", "no subtitles"),
        (vtt("[Music]"), "empty"),
        (srt("A.", "B.", "C.").replace("00:00:02,000 -->", "00:0x -->"), "line 6"),
    ],
)
def test_what_is_no_subtitles_is_refused_with_the_cause(text, cause):
    with pytest.raises(UnreadableSource, match=cause):
        read(text)


def test_every_word_comes_once_and_stays_with_its_speaker():
    chance = random.Random(7)
    for _ in range(60):
        cues, owners, start = [], {}, 0.0
        for _ in range(chance.randint(1, 25)):
            speaker, start = chance.choice(["Host", "Guest"]), start + chance.choice([0.1, 1, 9])
            words = [f"W{len(owners) + n}" for n in range(chance.randint(1, 6))]
            owners |= dict.fromkeys(words, speaker)
            text = "".join(word + chance.choice([" ", " ", ". ", "? ", "\n"]) for word in words)
            cues.append((start, start + 3 * chance.random(), f"<v {speaker}>{text.strip()}"))
        found = [(w.strip(".?"), who) for who, text in spoken(vtt(*cues)) for w in text.split()]
        assert sorted(found) == sorted(owners.items())


def test_damage_gives_sentences_or_a_refusal():
    chance, outcomes = random.Random(7), set()
    for _ in range(12 * ROUNDS):
        text = list(vtt("<v Host>One\ntwo.", "GUEST: 三。\nThree."))
        for _ in range(chance.randint(1, 12)):
            text[chance.randrange(len(text))] = chance.choice(
                ["", "\n", "\n\n", "<", ":", "1", "-"]
            )
        try:
            outcomes.add(bool(said("".join(text))))
        except UnreadableSource:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Smith, John", "Smith John"),
        ("Dr. van der Berg (he/him)", "Dr. van der Berg"),
        ("Ana María de la Cruz López", "Ana María de la Cruz López"),
        ("jsmith42", "jsmith42"),
        ("ann@example.org", "ann@example.org"),
    ],
)
def test_a_name_is_known_in_the_forms_that_meetings_give_it(label, name):
    text = vtt("Ann Lee: It is late.", f"{label}: I signed it.", "Bob Roy: We go on.")
    assert spoken(text)[1] == (name, "I signed it.")
    citation = Citation.of("raw/a.vtt", read(text).sentences[1])
    assert Citation.parse(citation.footnote("k", "wiki/a.md").partition(": ")[2]) == citation


@pytest.mark.parametrize(
    "label", ["+1 555 0100", "First Officer", "sam", "🌻 Jo | Sales", "Ng, Li"]
)
def test_a_label_that_is_no_known_name_ends_the_speaker_before_it(label):
    cues = (
        "HOST: We met",
        "in May.",
        "It has one",
        "flaw to mend: rust.",
        f"{label}: I quit.",
        "Bye.",
    )
    assert spoken(srt(*cues)) == [
        ("HOST", "We met in May."),
        ("HOST", "It has one flaw to mend: rust."),
        ("", f"{label}: I quit."),
        ("", "Bye."),
    ]
