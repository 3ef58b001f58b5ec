"""What a chat or a transcript is reduced to, and how either is told from a log or a timetable."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kgbot.sources.lines import Line, joined
from kgbot.wiki.voice import Voice

MAX_NAME = 60
MIN_PERSONAL = 0.25
"""The share of turns that must sound like talk."""

_NO_PERSON = re.compile(
    r"(?i)(?:.*[ .\[])?(?:info|debug|trace|warn|warning|error|fatal|critical|notice)\]?"
    r"|note|todo|status|event|system|server|update|step \d+|day \d+|break|lunch|dinner|breakfast"
    r"|intro|outro|(?:verse|(?:pre-?)?chorus|room|track|round|set|part)(?: \w{1,2})?|refrain|rest"
    r"|morning|afternoon|evening|night|(?:mon|tues|wednes|thurs|fri|satur|sun)day|.*(?:\[\d+\]|=).*"
)
_PERSONAL = re.compile(
    r"(?i)[?？\U0001f300-\U0001faff我你私]|(?<![\w/-])(?:i|me|my|we|our|you|your|thanks|yes|hi|hello"
    r"|ich|du|wir|danke|je|tu|nous|vous|merci|yo|gracias|hola|eu|você|io|grazie|ik|jij|я|ты|мы)"
    r"(?![\w/-])"
)


class Turn(NamedTuple):
    voice: Voice
    lines: list[Line]


class Talk(NamedTuple):
    turns: Sequence[Turn]
    title: str = ""
    date: str = ""


def are_people(names: set[str]) -> bool:
    """A log has levels and programs where a chat has names, and a timetable has meals and rooms."""
    return len(names) > 1 and not any(map(_NO_PERSON.fullmatch, names))


def sounds_like_talk(turns: Sequence[Turn]) -> bool:
    """People ask, thank, and say "I" and "you"."""
    personal = sum(_PERSONAL.search(joined(turn.lines)) is not None for turn in turns)
    return personal >= max(1, MIN_PERSONAL * len(turns))
