"""The cues of an SRT or VTT file, without their numbers, settings and styles."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import fold, visible

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3})\d*)?"
_TIMING = re.compile(rf"\s*{_TIME}\s*--?>\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\S*\s*-->")
_CUT_OFF = re.compile(r"\d[\d:.,\s>-]*")
_NOT_SHOWN = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>|</v>")
_STYLE = re.compile(
    r"<(rt|rp)>[^<]*+(?:</\1>)?|</?(?:[bciuv]|ruby|lang|font|span)(?:[.\s][^<>]{0,200})?>"
    r"|<[\d:.]{5,14}>|\{\\[^{}]{1,200}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"\n|\\N|<br ?/?>")


class CueLine(NamedTuple):
    text: str
    voice: str = ""
    """The name in the `<v>` tag around it."""


class Cue(NamedTuple):
    start: float
    end: float
    lines: tuple[CueLine, ...]


def cues_in(lines: Sequence[str]) -> list[Cue]:
    """In the order in which they start."""
    timings = [(row, match) for row, line in enumerate(lines) if (match := _TIMING.match(line))]
    if not timings:
        raise UnreadableSource(
            "it has no subtitles: no line gives times such as 00:00:01,000 --> 00:00:04,000. "
            "Save it again as SRT or VTT, or give it its true extension."
        )
    for row, line in enumerate(lines[: timings[-1][0]]):
        if _BROKEN_TIMING.match(line) and not _TIMING.match(line):
            raise UnreadableSource(f"the times in line {row + 1} cannot be read. Correct them.")
    is_vtt = any(line.startswith("WEBVTT") for line in lines[: timings[0][0]])
    ends = [*(row for row, _ in timings[1:]), len(lines)]
    cues = []
    for (row, match), end in zip(timings, ends, strict=True):
        text = _payload(list(lines[row + 1 : end]), is_vtt=is_vtt, is_last=end == len(lines))
        if shown := tuple(_shown(text)):
            cues.append(Cue(_seconds(*match.groups()[:4]), _seconds(*match.groups()[4:]), shown))
    return sorted(cues, key=lambda cue: cue.start)


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")


def _payload(lines: list[str], *, is_vtt: bool, is_last: bool) -> str:
    """What stands between two lines of times, less comments and the next cue's number or name."""
    blocks = [list(block) for filled, block in groupby(lines, lambda x: bool(x.strip())) if filled]
    if not blocks:
        return ""
    last = blocks[-1][-1].strip().lstrip("\ufeff")
    stands_alone = len(blocks[-1]) == 1 and (len(blocks) > 1 or not lines[0].strip())
    touches_next = not is_last and bool(lines[-1].strip())
    if is_last:
        is_next = len(blocks) > 1 and all(map(_CUT_OFF.fullmatch, blocks[-1]))
        del blocks[len(blocks) - is_next :]
    elif (is_vtt and touches_next and stands_alone) or (
        last.isdecimal() and (touches_next or stands_alone)
    ):
        blocks[-1].pop()
    for at, block in enumerate(blocks):
        if is_vtt and block and _NOT_SHOWN.match(block[0]) and (at or not lines[0].strip()):
            del blocks[at:]
    return "\n".join(line for block in blocks for line in block)


def _shown(payload: str) -> Iterator[CueLine]:
    parts = _VOICE.split(payload)
    for voice, text in zip(["", *parts[1::2]], parts[::2], strict=True):
        for line in _BREAK.split(text):
            if shown := fold(visible(html.unescape(_STYLE.sub("", line)))):
                yield CueLine(shown, html.unescape(voice or "").strip())
