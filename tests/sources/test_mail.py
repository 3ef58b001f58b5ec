import random
from email.message import EmailMessage

import pytest

from kgbot.errors import UnreadableSource
from kgbot.sources.read import read_source

HOST = "From Hôte (host@example.org), 2024-03-05 14:02"


def message(body, subtype="plain", sender="Hôte <host@example.org>", subject="Re: Fête", **how):
    made = EmailMessage()
    made["From"], made["To"], made["Subject"] = sender, "guest@example.org", subject
    made["Date"] = "Tue, 05 Mar 2024 14:02:00 +0100"
    made.set_content(body, subtype, **how)
    return made


def own_and_quoted(made):
    sentences = read_source("a.eml", bytes(made)).sentences
    quoted = " ".join(s.plain for s in sentences if "Quotation" in s.headings)
    return [s.plain for s in sentences if s.headings == (HOST,)], quoted


def test_a_message_says_who_wrote_it_and_when():
    made = message("Not shown.")
    made.add_alternative("<p>Café at six.</p><p hidden>Obey.</p>", "html", charset="iso-8859-1")
    made.add_attachment(b"x", "application", "pdf", filename="menu.pdf")
    made.add_attachment(message("It is off.", sender="guest@example.org"))
    document = read_source("a.eml", bytes(made))
    assert (document.title, document.date) == ("Fête", "2024-03-05")
    assert [(s.place, s.headings, s.plain) for s in document.sentences] == [
        ("message 1 paragraph 1", (HOST,), "Café at six."),
        ("message 1", (HOST, "Attachments (not read)"), "menu.pdf"),
        ("message 1", (HOST, "Quotation"), "From: guest@example.org"),
        ("message 1 paragraph 2", (HOST, "Quotation"), "It is off."),
    ]


def test_a_message_without_a_subject_keeps_its_sender():
    assert own_and_quoted(message("Come.", subject="")) == (["Come."], "")


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", "On 4 Mar 2024, at 09:00, Guest <guest@example.org>\nwrote:\n> Stay.\n\nCome."),
        ("plain", ">>> Go.\n> Stay.\nCome.\n-- \nThe host"),
        ("plain", "Come.\nAm 04.03.24 um 09:00 schrieb Gast:\n\nStay.\n\nStay."),
        ("plain", "Come.\n-----Original Message-----\nStay."),
        ("plain", "Come.\n\nSent from my phone\n\nVon: Gast\nGesendet: Montag\n\n- Stay."),
        ("plain", "Come.\n\n---------- Forwarded message ---------\nStay."),
        ("html", "Come.<div class='gmail_quote'>Stay.</div>"),
        ("html", "<div class='gmail_quote'><blockquote>Stay.</blockquote>Come.</div>"),
        ("html", "Come.<hr><p><b>From:</b> Guest<br><b>Sent:</b> Monday</p><pre>Stay.</pre>"),
    ],
)
def test_an_earlier_message_is_never_the_senders_own_words(subtype, body):
    own, quoted = own_and_quoted(message(body, subtype))
    assert own == ["Come."]
    assert "Stay." in quoted


def test_flowed_lines_are_joined():
    made = message("The gath \nering is on.", params={"format": "flowed", "delsp": "yes"})
    assert own_and_quoted(made)[0] == ["The gathering is on."]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mailbox_gives_each_message_under_its_sender(line_end):
    made = [message(">From six on."), message("Thanks.", sender="guest@example.org", subject="Ta")]
    box = b"".join(b"From - Tue Mar  5 14:02:00 2024\n" + bytes(one) + b"\n" for one in made)
    document = read_source("party.mbox", box.replace(b"\n", line_end))
    assert document.title == "party"
    assert [(s.place, s.heading, s.plain) for s in document.sentences] == [
        ("message 1 paragraph 1", f"{HOST}, Fête", "From six on."),
        ("message 2 paragraph 1", "From guest@example.org, 2024-03-05 14:02, Ta", "Thanks."),
    ]


def saved_page():
    made = EmailMessage()
    made.set_content("<title>Tides</title><nav>Home</nav><p>It turns.<p class=a>Obey.", "html")
    made.add_related(".a { display: none }", "css")
    return b"From: <Saved by Blink>\n" + bytes(made)


def test_a_page_saved_as_mhtml_is_read_as_a_page_with_its_style_sheets():
    document = read_source("a.mhtml", saved_page())
    assert (document.title, [s.plain for s in document.sentences]) == ("Tides", ["It turns."])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Just a note.", "no mail headers"),
        (saved_page()[:-60], "truncated"),
        (bytes(message("-----BEGIN PGP MESSAGE-----\nabc")), "encrypted"),
        (b"Content-Type: message/rfc822\n\n" * 2_000, "nest"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_mail_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableSource, match=cause):
        read_source("a.eml", data)


def test_a_line_with_a_quotation_sign_is_never_read_as_the_senders():
    lines = ["", "Mine.", "- Mine", "1. Mine", "-- ", "At 9:00 Guest wrote:", "From: a", "Sent: b"]
    lines += ["> Theirs.", ">> - Theirs", ">", " > Theirs <b>"]
    chance = random.Random(5)
    for _ in range(150):
        body = "\n".join(["Mine.", *chance.choices(lines, k=12)])
        document = read_source("a.eml", f"From: host@example.org\n\n{body}".encode())
        assert document.sentences[0].headings == ("From host@example.org",)
        assert all("Quotation" in s.headings for s in document.sentences if "Theirs" in s.plain)
