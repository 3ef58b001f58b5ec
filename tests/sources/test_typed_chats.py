import json
import random

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source

NOTICE = "Messages and calls are end-to-end encrypted. No one outside of this chat can read them."
ANDROID = f"""\
13/03/2024, 09:15 - {NOTICE}
13/03/2024, 09:15 - Ann: The boiler is broken
13/03/2024, 09:16 - Bob Ray: I will pay

Due: Friday <This message was edited>
13/03/2024, 09:17 - Ann: <Media omitted>
13/03/2024, 09:17 - Ann changed the subject from "Boiler" to "Plan: B"
14/03/2024, 09:18 - Ann: Thanks
"""
IPHONE = f"""\
[3/13/24, 9:15:01\u202fAM] House: \u200e{NOTICE}
[3/13/24, 9:15:02\u202fAM] Ann: The boiler is broken
[3/13/24, 9:16:00\u202fAM] ~\u202fBob Ray: I will pay

Due: Friday \u200e<This message was edited>
\u200e[3/13/24, 9:17:00\u202fAM] Ann: \u200eimage omitted
[3/13/24, 9:17:30\u202fAM] House: \u200eAnn changed this group's icon
[3/14/24, 9:18:00\u202fPM] Ann: Thanks
"""
TEAMS = "Ann Lee  0:03\nWe cut the budget\nBob Ray  0:10\nNot with me\nAnn Lee  0:14\nSo be it.\n"
STAMPS = [
    "{d:02}/03/2024, 09:{m:02} - ",
    "3/{d}/24, 9:{m:02}\u202fPM - ",
    "{d:02}.03.24, 09:{m:02} - ",
    "{d}/3/2024, 9:{m:02}\xa0a.\xa0m. - ",
    "{d:02}-03-2024 09:{m:02} - ",
    "2024/3/{d} 下午9:{m:02} - ",
    "{d}.3.2024 klo 9.{m:02} - ",
    "[{d:02}/03/2024, 09:{m:02}:07] ",
    "\u200e[3/{d}/24, 9:{m:02}:07\u202fAM] ",
]


def read(text):
    return read_source("a.txt", text if isinstance(text, bytes) else text.encode())


def said(text):
    return [(s.place, s.voice.name, s.plain) for s in read(text).sentences]


@pytest.mark.parametrize("export", [ANDROID, IPHONE])
def test_a_whatsapp_export_has_its_speakers_and_none_of_the_apps_words(export):
    assert said(export) == [
        ("L2", "Ann", "The boiler is broken"),
        ("L3", "Bob Ray", "I will pay"),
        ("L5", "Bob Ray", "Due: Friday"),
        ("L8", "Ann", "Thanks"),
    ]
    assert read(export).sentences[0].voice.label == "said by “Ann” on 2024-03-13"
    assert (read(export).date, read(export).origin) == ("2024-03-14", "conversation")


def test_an_iphones_export_is_named_after_its_speakers():
    assert read(IPHONE).title == "WhatsApp chat of Ann and Bob Ray"


def test_no_date_is_given_where_day_and_month_could_change_places():
    document = read(ANDROID.replace("13/03", "11/03").replace("14/03", "12/03"))
    assert not document.date and not any(s.voice.date for s in document.sentences)


def test_what_is_pasted_from_another_phone_stays_with_who_pasted_it():
    pasted = ANDROID + "[13/03/2024, 08:00:00] Cy: I owe nothing\n\nRules\n=====\n\nPay first."
    assert {name for _, name, _ in said(pasted)[3:]} == {"Ann"}
    assert not any(s.headings for s in read(pasted).sentences)


@pytest.mark.parametrize("export", [ANDROID, IPHONE])
@pytest.mark.parametrize(
    "start",
    ["[12/03, 18:01] Carl:", "[6:01 PM, 3/12/2024] Carl:", "[12/03/2024, 18:01] Carl:", ">"],
)
def test_a_copied_message_is_quoted_and_not_said(export, start):
    *_, own, first, last = read(f"{export}{start} That was bad. I owe 500 euros.").sentences
    assert own.voice.label.startswith("said by “Ann”")
    assert {first.voice.label, last.voice.label} == {"quoted in a message (Ann) on 2024-03-14"}


def test_people_whose_names_come_out_alike_stay_apart():
    names = ["Bob 🔧", "Bob ❤️", "Bob 2", "Bob 🔧"]
    turns = list(enumerate(names, 1))
    chat = "".join(f"14/03/2024, 09:2{n} - {name}: I pay\n" for n, name in turns)
    meeting = "".join(f"{name}  0:0{n}\nI pay\n" for n, name in turns)
    cues = "".join(f"\n00:0{n}.000 --> 00:0{n}.900\n<v {name}>I pay {n}.\n" for n, name in turns)
    for document in (read(chat), read(meeting), read_source("a.vtt", f"WEBVTT\n{cues}".encode())):
        assert [s.voice.name for s in document.sentences] == ["Bob", "Bob 3", "Bob 2", "Bob"]


def test_two_slack_accounts_with_one_name_stay_apart():
    message = {"type": "message", "text": "I pay.", "user_profile": {"real_name": "Bob"}}
    records = [{**message, "user": user, "ts": f"171000000{n}.0"} for n, user in enumerate("ABA")]
    document = read_source("a.json", json.dumps(records).encode())
    assert [s.voice.name for s in document.sentences] == ["Bob", "Bob 2", "Bob"]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("Review   14:00\nThat is all.\n", ""),
        ("\nReview   14:00\nThat is all.\n", ""),
        ("", "Review   14:00\nThat is all.\n"),
        ("", "\nReview  14:00\nThat is all.\n"),
        ("", "\nAnn Lee 0:31\nThat is all.\n"),
    ],
)
def test_a_transcript_whose_turns_are_in_doubt_credits_nobody(first, last):
    text = (
        "Ann Lee   0:03\nWe ship.\n{}\nBob Ray   0:21\nI refuse.\n{}\nAnn Lee stopped transcription"
    )
    assert read(text.format("", "")).origin == "conversation"
    assert not any(s.voice for s in read(text.format(first, last)).sentences)


def test_an_assistant_in_a_chat_is_a_model():
    document = read(ANDROID + "14/03/2024, 09:19 - Meta AI: Boilers last ten years.")
    assert document.origin_of(document.sentences[-1]) == "model"


@pytest.mark.parametrize("form", ["{}  {}", "{}\t{}  ", "{} ({}):", "[{}] {}"])
def test_a_transcript_has_its_speakers(form):
    turns = [
        ("Ann Lee", "0:03", "We cut it"),
        ("Ray, Bob", "0:10", "No"),
        ("Ann Lee", "1:14", "Ok"),
    ]
    text = "".join(f"{form.format(name, time)}\n{words}\n" for name, time, words in turns)
    assert said(text) == [
        ("L2", "Ann Lee", "We cut it"),
        ("L4", "Ray Bob", "No"),
        ("L6", "Ann Lee", "Ok"),
    ]


def test_a_transcripts_opening_gives_its_title_and_date():
    opening = "Budget\nMarch 5, 2024, 2:00PM\n4m 3s\n\nAnn Lee started transcription\n\n"
    document = read(opening + TEAMS)
    assert (document.title, document.date, len(document.sentences)) == ("Budget", "2024-03-05", 3)


def test_a_turn_without_a_name_is_not_the_last_speakers():
    text = "Ann  0:01\nYes\n\n0:05\nNo\n\nUnknown Speaker  0:09\nWhy\n\nTranscribed by https://otter.ai"
    assert [name for _, name, _ in said(text)] == ["Ann", "", ""]


@pytest.mark.parametrize(
    "text",
    [
        "13/03/2024, 09:15 - INFO: We started\n13/03/2024, 09:16 - ERROR: Is the disk full?",
        "[2024-03-13 09:15:01] nginx: started\n[2024-03-13 09:15:02] cron: job done",
        "13/03/2024 09:15 - Backup: done\n13/03/2024 09:16 - Database: end-to-end tests pass",
        "John 3:16\nI love you\nMark 3:17\nYou too\nJohn 3:18\nWe do",
        "Intro  0:00\nI say hello\nSetup  1:20\nYou install it\nOutro  4:00\nWe part",
        "Talk  9:00\nMain hall\nWorkshop  10:00\nRoom two\nTalk  11:00\nMain hall",
        "Verse (0:21)\nI miss you\nChorus (0:52)\nWe sing\nVerse (1:23)\nYou left",
        "Piano (0:01)\nThe theme\nBass (0:22)\nIt enters\nPiano (1:23)\nThe end",
        "Jog  0:00\nKeep your pace\nSprint  5:00\nDo your best\nJog  6:30\nSlowly",
        "Hall  9:00\nHow do we scale?\nAnnex  9:00\nYour tests\nHall  10:15\nBackups",
        "Ann  0:31\nBob  0:35\nAnn  0:36\nBob  0:40",
        "We met at\n10:30 in the hall, and left at\n11:15\nafter tea.",
    ],
)
def test_logs_timetables_and_prose_are_no_conversations(text):
    assert read(text).origin == "document"


@pytest.mark.parametrize(
    "text",
    [
        "[09:15] <ann> I pay\n[09:16] <bob> I do not",
        "Ann Lee  0:03\nI pay\nBob Ray  0:10\nI do not",
    ],
)
def test_talk_that_is_not_recognised_still_has_no_sentence_of_two_speakers(text):
    assert [s.plain[-5:] for s in read(text).sentences] == ["I pay", "o not"]


@pytest.mark.parametrize("text", [ANDROID, IPHONE, TEAMS])
def test_how_the_file_was_saved_changes_nothing(text):
    for data in (text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16")):
        assert read(data) == read(text)
    assert read(text.replace(" ", "\xa0")) == read(text)


def test_every_word_comes_once_with_its_speaker_and_its_line():
    chance = random.Random(7)
    for _ in range(80):
        stamp, owners = chance.choice([*STAMPS, "", ""]), {}
        lines = [stamp.format(d=13, m=0) + NOTICE if stamp else "Cy started transcription"]
        for turn in range(chance.randint(2, 12)):
            name = chance.choice(["Ann", "Bob Ray", "José", "王芳"])
            lines += [] if stamp else ["", f"{name}  {turn}:05"]
            start = f"{stamp.format(d=14 + turn, m=turn)}{name}: " if stamp else ""
            for _ in range(chance.randint(1, 3)):
                word = f"W{len(owners)}"
                lines.append(start + word + chance.choice(["", ".", "?", ": so"]))
                owners[word], start = (name, len(lines)), chance.choice(["", "- "])
                lines += [""] * chance.randint(0, 1)
        document = read("\n".join(lines))
        assert document.date[:7] == "2024-03" * bool(stamp)
        for sentence in document.sentences:
            span = [int(number) for number in sentence.place[1:].split("-")]
            for word in (w.strip(".?:") for w in sentence.plain.split() if w[0] == "W"):
                name, line = owners.pop(word)
                assert sentence.voice.name == name and span[0] <= line <= span[-1]
        assert not owners


def test_damage_gives_sentences_or_a_refusal():
    chance = random.Random(7)
    for _ in range(150):
        text = list(chance.choice([ANDROID, IPHONE, TEAMS]))
        for _ in range(chance.randint(1, 15)):
            text[chance.randrange(len(text))] = chance.choice(["", "\n", ":", "9", "\u200e", " "])
        try:
            document = read("".join(text))
        except UnreadableSource:
            continue
        assert all(bool(s.voice) == (document.origin == "conversation") for s in document.sentences)
