"""Transcripts as Teams, Otter, Rev and Zoom save them: a name and a time, and then the words."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from kgbot.sources.characters import fold, visible
from kgbot.sources.lines import Line
from kgbot.sources.metadata import MAX_TITLE, iso_date
from kgbot.sources.speakers import spelt_apart
from kgbot.sources.typed_chats.turns import MAX_NAME, Talk, Turn, are_people, sounds_like_talk
from kgbot.wiki.voice import Role, Voice

PLANNED = 5
"""The times of a timetable or a workout all end in a multiple of this."""
MAX_OVERLAP = 60
"""People talk over one another, so a turn may start so many seconds before the last."""

_TIME = r"(?P<time>\d{1,3}:[0-5]\d(?::[0-5]\d)?)"
_NAME = rf"(?P<name>\S(?:.{{0,{MAX_NAME}}}?\S)?)"
_FORMS = (
    # With one space, `John 3:16` is a verse. Otter leaves out a name that it does not know.
    re.compile(rf"(?:{_NAME}\s{{2,40}})?{_TIME}"),
    re.compile(rf"(?:{_NAME} )?[(\[]{_TIME}[)\]]:?"),
    re.compile(rf"\[{_NAME}\] {_TIME}"),
)
_ANY_FORM = re.compile(rf"\[?{_NAME}\]?\s+[(\[]?{_TIME}[)\]]?:?")
_NOTICE = re.compile(
    rf"Transcribed by https://otter\.ai|.{{1,{MAX_NAME}}} (?:started|stopped) transcription"
)
_LENGTH = re.compile(r"(?:\d+h ?)?(?:\d+m ?)?(?:\d+s)?|Transcript")
_UNKNOWN = re.compile(r"(?i)unknown(?: speaker)?|unidentified speaker")


def is_speaker_line(text: str) -> bool:
    return any(match["name"] for form in _FORMS if (match := _heading(form, text)))


def meeting_in(lines: Sequence[Line]) -> Talk | None:
    timed = [line for line in lines if ":" in line.text[-8:]]
    found = [{line.row: m for line in timed if (m := _heading(form, line.text))} for form in _FORMS]
    heads = max(found, key=len)
    names = spelt_apart(_UNKNOWN.sub("", head["name"] or "") for head in heads.values())
    times = [_seconds(head["time"]) for head in heads.values()]
    is_in_order = all(later >= time - MAX_OVERLAP for time, later in pairwise(times))
    if not (any(head["name"] for head in heads.values()) and is_in_order):
        return None
    if not _are_alike(heads, lines) or _misses_a_turn(heads, timed):
        return None
    opening: list[Line] = []
    turns: list[Turn] = []
    has_notice = False
    for line in lines:
        if head := heads.get(line.row):
            name = names[_UNKNOWN.sub("", head["name"] or "")]
            turns.append(Turn(Voice.named(Role.PERSON, name), []))
        elif _NOTICE.fullmatch(fold(visible(line.text))):
            has_notice = True
        else:
            (turns[-1].lines if turns else opening).append(line)
    return _with_opening(opening, turns) if has_notice or _is_meeting(turns, times) else None


def _heading(form: re.Pattern[str], text: str) -> re.Match[str] | None:
    return form.fullmatch(visible(text).strip()) if len(text) < 2 * MAX_NAME else None


def _seconds(time: str) -> int:
    return sum(int(part) * 60**power for power, part in enumerate(reversed(time.split(":"))))


def _are_alike(heads: Mapping[int, re.Match[str]], lines: Sequence[Line]) -> bool:
    """A program sets out every turn in one way. `Review  14:00` within a turn stands out."""
    empty = {line.row for line in lines if not line.text}
    gaps = {head.start("time") - head.end("name") for head in heads.values() if head["name"]}
    return len(gaps) == 1 and len({row - 1 in empty for row in list(heads)[1:]}) < 2


def _misses_a_turn(heads: Mapping[int, re.Match[str]], timed: Sequence[Line]) -> bool:
    """After a speaker's line in another form, the words would go to the speaker before."""
    names = {head["name"] for head in heads.values()}
    others = (_heading(_ANY_FORM, line.text) for line in timed if line.row not in heads)
    return any(other and other["name"] in names for other in others)


def _is_meeting(turns: Sequence[Turn], times: Sequence[int]) -> bool:
    """In a list of chapters or tracks no name comes again, and a table has no words between."""
    names = [turn.voice.name for turn in turns if turn.voice.name]
    worded = sum(any(line.text for line in turn.lines) for turn in turns)
    return (
        are_people(set(names))
        and len(set(names)) < len(names)
        and worded >= 0.8 * len(turns)
        and any(time % PLANNED for time in times)
        and sounds_like_talk(turns)
    )


def _with_opening(opening: Sequence[Line], turns: Sequence[Turn]) -> Talk:
    """Above the first turn stand a title, a date and a length. The rest is nobody's by name."""
    title = date = ""
    rest: list[Line] = []
    for line in opening:
        text = line.text.strip()
        if rest or len(text) > MAX_TITLE or text.endswith((".", "!", "?")):
            rest.append(line)
        elif not date and (date := iso_date(text)):
            continue
        elif not _LENGTH.fullmatch(text):
            rest += [line] if title else []
            title = title or text
    dated = [Turn(Voice(t.voice.role, t.voice.name, date), t.lines) for t in turns]
    return Talk([Turn(Voice(Role.PERSON), rest), *dated], title, date)
