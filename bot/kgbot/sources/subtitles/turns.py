"""Who speaks in each cue: by a `<v>` tag or, in a file without any, by a name and a colon."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kgbot.sources.subtitles.cues import Cue

SAME_SPEAKER = 2.0
"""After a longer silence, in seconds, a cue without a name may be anybody's."""

_NEW_SPEAKER = re.compile(r"(?:>>+|[-–—](?!\d))\s*")
_NAME = re.compile(
    r"\[?(?P<name>[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3})\]?(?: \([^()]{1,40}\))?"
    r"(?:: |：\s*|:$)"
)
_NO_NAME = re.compile(
    r"(?:note|example|warning|caution|tip|hint|step|part|chapter|rule|source|remember|first|second"
    r"|third|next|finally|important|update|myth|fact|false|wrong|true|todo|error)\b"
    r"|.*(?:注意|例如|比如|如下|说|是|は)$",
    re.IGNORECASE,
)
_SOUND = re.compile(r"(?:\[[^\[\]]{1,40}\]|[♪♫\s])+")


class Turn(NamedTuple):
    """What one speaker says in one cue."""

    start: float
    end: float
    speaker: str
    text: str
    opens: bool
    """Marked by a dash or `>>` as another's than the turn before."""


def turns_in(cues: Sequence[Cue]) -> list[Turn]:
    names, leads = _names(cues)
    turns: list[Turn] = []
    speaker, ended = "", 0.0
    for cue in cues:
        if not names or cue.start - ended > SAME_SPEAKER:
            speaker = ""
        first, ended = len(turns), max(ended, cue.end)
        for at, line in enumerate(cue.lines):
            mark = _NEW_SPEAKER.match(line.text)
            text = line.text[mark.end() :] if mark else line.text
            if mark or not names:
                speaker = line.voice
            named = _NAME.match(text)
            if named and named["name"] in names and (mark or not at or not leads):
                speaker, text = named["name"], text[named.end() :]
            if not text or _SOUND.fullmatch(text):
                continue
            if len(turns) > first and not mark and turns[-1].speaker == speaker:
                turns[-1] = turns[-1]._replace(text=f"{turns[-1].text} {text}")
            else:
                turns.append(Turn(cue.start, cue.end, speaker, text, bool(mark)))
    return turns


def _names(cues: Sequence[Cue]) -> tuple[set[str], bool]:
    """The speakers, and whether nearly every cue starts with one, so that no other line can.

    Other words come before a colon too, so a name must recur, be in capitals, or lead such a cue.
    """
    if any(line.voice for cue in cues for line in cue.lines):
        return set(), False
    leading = [name for cue in cues if (name := _name(cue.lines[0].text))]
    if len(leading) >= max(2, 0.8 * len(cues)):
        return set(leading), True
    found = Counter(name for cue in cues for line in cue.lines if (name := _name(line.text)))
    likely = (name for name, count in found.items() if count > 1 or name.isupper())
    return {n for n in likely if not (n[0].islower() or n.split()[-1][0].islower())}, False


def _name(text: str) -> str:
    mark = _NEW_SPEAKER.match(text)
    named = _NAME.match(text, mark.end() if mark else 0)
    return named["name"] if named and not _NO_NAME.match(named["name"]) else ""
