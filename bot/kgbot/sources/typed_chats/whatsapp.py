"""WhatsApp's "Export chat": a date, a time and a name at the start of each message."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgbot.sources.characters import fold, visible
from kgbot.sources.lines import Line
from kgbot.sources.speakers import spelt_apart
from kgbot.sources.tables.dates import dates_of, read_date
from kgbot.sources.tables.numbers import Unclear
from kgbot.sources.tables.wording import listed
from kgbot.sources.typed_chats.turns import MAX_NAME, Talk, Turn, are_people, sounds_like_talk
from kgbot.wiki.voice import Role, Voice

NAMES_IN_TITLE = 3

_MARKS = "\u200e\u200f"
_DAY = r"(?P<day>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4})\.?[,،]?\s"
_WORD = r"[^\W\d_]{1,8}\.?"
_CLOCK = rf"(?:{_WORD}\s?)?\d\d?[:.]\d\d"
_HALF = rf"(?:\s?{_WORD}(?:\s?{_WORD}){{0,2}})?"
_ANDROID = re.compile(rf"[{_MARKS}]*{_DAY}{_CLOCK}{_HALF} [-–](?: |$)")
_IPHONE = re.compile(rf"[{_MARKS}]*\[{_DAY}{_CLOCK}[:.]\d\d{_HALF}\] ")
_WITHOUT_SECONDS = re.compile(rf"[{_MARKS}]*\[{_DAY}{_CLOCK}{_HALF}\] ")
_COPIED = re.compile(
    rf"(?:[{_MARKS}]*\[(?=[^\]]{{0,30}}\d[:.]\d\d)(?=[^\]]{{0,30}}\d[-/.] ?\d)[^\[\]]{{8,40}}\] "
    rf"|{_ANDROID.pattern}).{{1,{MAX_NAME}}}?:(?: |$)"
)
"""What "Copy" makes of messages, such as `[12/03, 18:01] Carl: `, or a line of an export."""
_NAME = re.compile(rf"(.{{1,{MAX_NAME}}}?):(?: |$)")
_DEED = re.compile(r"\b(?:changed|created|pinned) (?:the|this|group|a) | (?:added|removed) ")
_ENCRYPTED = re.compile(
    r"(?i)(?:messages|nachrichten|mensajes|mensagens|messaggi|berichten|сообщения|消息).{0,80}"
    r"(?:end-to-end|ende-zu-ende|bout en bout|extremo a extremo|ponta a ponta|сквозным|端到端)"
)
_NOT_SAID = re.compile(
    r"<[^\W\d][^<>]{4,79}>|(?:This message was deleted|You deleted this message)\.?|null|POLL:"
    r"|Missed (?:group )?(?:voice|video) call|Waiting for this message.{0,40}"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|Messages and calls are end-to-end encrypted\..*"
    r"|\S.{0,120}\.\w{2,5} \(file attached\)|[A-Z]{3}-\d{8}-WA\d{4}\.\w{2,5} \(.{1,30}\)"
)
_APPENDED = re.compile(r" (?:<This message was edited>|\u200e<[^<>]{1,80}>|\u200e\w+ omitted)$")
_ASSISTANTS = ("Meta AI", "ChatGPT", "Copilot", "Perplexity")


class _Entry(NamedTuple):
    day: str
    name: str
    """Empty for Android's notices."""
    lines: list[Line]


def chat_in(lines: Sequence[Line]) -> Talk | None:
    """The first line sets the form, so what is pasted from another phone starts no message."""
    first = next((line.text for line in lines if line.text), "")
    form = next((form for form in (_ANDROID, _IPHONE, _WITHOUT_SECONDS) if form.match(first)), None)
    if form is None:
        return None
    entries = list(_entries(lines, form))
    days = _days(entries)
    said = (
        (entry, _said(entry, is_iphone=form is not _ANDROID)) for entry in entries if entry.name
    )
    names = spelt_apart(entry.name for entry in entries if entry.name)
    turns = [
        turn
        for e, kept in said
        for turn in _turns(_voice(e.name, names[e.name], days[e.day]), kept)
    ]
    is_sure = any(map(_is_notice, entries[:2]))
    if not (is_sure or (are_people(set(names)) and _is_chat(entries, turns))):
        return None
    # An iPhone calls every export `_chat.txt`.
    speakers = list(dict.fromkeys(turn.voice.name for turn in turns if turn.voice.name))
    is_titled = form is not _ANDROID and speakers
    few = [*speakers[:NAMES_IN_TITLE], *["others"] * (len(speakers) > NAMES_IN_TITLE)]
    return Talk(turns, f"WhatsApp chat of {listed(few)}" if is_titled else "", max(days.values()))


def _entries(lines: Sequence[Line], form: re.Pattern[str]) -> Iterator[_Entry]:
    entry = None
    for line in lines:
        if stamp := form.match(line.text):
            yield from filter(None, [entry])
            rest = line.after(stamp.end())
            named = _NAME.match(rest.text)
            if named and _is_name(named[1]):
                entry = _Entry(stamp["day"], _bare(named[1]), [rest.after(named.end())])
            else:
                entry = _Entry(stamp["day"], "", [rest])
        elif entry:
            entry.lines.append(line)
    yield from filter(None, [entry])


def _bare(name: str) -> str:
    """A tilde marks one who is not among the contacts."""
    return fold(visible(name)).removeprefix("~ ") or "?"


def _is_name(text: str) -> bool:
    """The colon of `Ann changed the subject to "Plan: B"` is within quotation marks."""
    return sum(map(text.count, '"“”„«»')) % 2 == 0 and not _DEED.search(text)


def _is_notice(entry: _Entry) -> bool:
    """The one on encryption, with which an export opens."""
    text = entry.lines[0].text
    is_apps = not entry.name or text.startswith(tuple(_MARKS)) or _NOT_SAID.fullmatch(text)
    return bool(is_apps and _ENCRYPTED.search(text[:200]))


def _is_chat(entries: Sequence[_Entry], turns: Sequence[Turn]) -> bool:
    """For a part of an export, or one whose notice is in a language that is not known here."""
    if 2 * sum(bool(entry.name) for entry in entries) <= len(entries):
        return False
    openings = (entry.lines[0].text for entry in entries)
    has_mark = any(text.startswith(("\u200e", "<Media omitted>")) for text in openings)
    return has_mark or sounds_like_talk(turns)


def _days(entries: Sequence[_Entry]) -> dict[str, str]:
    """As ISO dates, which are all empty if the file does not settle the order of day and month."""
    days = list(dict.fromkeys(entry.day for entry in entries))
    try:
        dates = dates_of(days, [read_date(day.replace(" ", "")) for day in days])
    except Unclear:
        return dict.fromkeys(days, "")
    return dict(zip(days, dates, strict=True))


def _said(entry: _Entry, *, is_iphone: bool) -> list[Line]:
    """Without the app's own words, which an iPhone opens with a left-to-right mark."""
    first, *rest = entry.lines
    if (is_iphone and first.text.startswith("\u200e")) or first.text == "POLL:":
        return []
    lines = rest if _NOT_SAID.fullmatch(visible(first.text)) else entry.lines
    lines = [line._replace(text=_APPENDED.sub("", line.text).rstrip()) for line in lines]
    return lines if any(line.text for line in lines) else []


def _turns(voice: Voice, lines: list[Line]) -> Iterator[Turn]:
    """Nothing marks where pasted messages end, so all that follows them is quoted too."""
    start = next((at for at, line in enumerate(lines) if _COPIED.match(line.text)), len(lines))
    parts: list[Turn] = [Turn(voice, lines[:start])]
    for line in lines[start:]:
        parts += [Turn(voice.quoting, [])] if _COPIED.match(line.text) else []
        parts[-1].lines.append(line)
    return (part for part in parts if part.lines)


def _voice(name: str, shown: str, day: str) -> Voice:
    """A name can make words count for less, never for more."""
    return Voice.named(Role.MODEL if name in _ASSISTANTS else Role.PERSON, shown, day)
