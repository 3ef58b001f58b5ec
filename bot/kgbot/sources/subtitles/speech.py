"""Joins turns into paragraphs, which are then cut into sentences like any other text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.sources.blocks import Piece
from kgbot.sources.subtitles.turns import ENDS, Turn

BREATH = 0.7
PAUSE = 2.0
SILENCE = 8.0
"""In seconds. They end captions without punctuation, a paragraph, and even half a sentence."""
PARAGRAPH = 400
UNPUNCTUATED = 200
RUN_ON = 1_000
"""In characters, with the same three effects."""
CUES_PER_STOP = 8

_STOP = re.compile(r"[.。।۔](?:\s|$)|。")
_KANA = re.compile("[ぁ-ん]")
_GOES_ON = re.compile("[、，,をにはがのとでもへやてばし]$")


@dataclass
class _Paragraph:
    turns: list[Turn]
    length: int


def paragraphs(turns: Sequence[Turn]) -> Iterator[tuple[str, list[Piece]]]:
    """Each with its speaker. One who is interrupted finishes their sentence first."""
    stops = sum(len(_STOP.findall(turn.text)) for turn in turns)
    is_punctuated = stops * CUES_PER_STOP >= len(turns)
    found: list[_Paragraph] = []
    speaking: dict[str, _Paragraph] = {}
    for before, turn in zip([None, *turns], turns, strict=False):
        own = speaking.get(turn.speaker)
        interrupted = before is not None and before.speaker != turn.speaker
        if own and _goes_on(own, turn, interrupted=interrupted, is_punctuated=is_punctuated):
            own.turns.append(turn)
            own.length += len(turn.text)
        else:
            speaking[turn.speaker] = _Paragraph([turn], len(turn.text))
            found.append(speaking[turn.speaker])
    for paragraph in found:
        pieces = [Piece(turn.text, _clock(turn.start)) for turn in paragraph.turns]
        yield paragraph.turns[0].speaker, pieces


def _goes_on(paragraph: _Paragraph, turn: Turn, *, interrupted: bool, is_punctuated: bool) -> bool:
    last = paragraph.turns[-1]
    gap, has_ended = turn.start - last.end, bool(ENDS.search(last.text[-10:]))
    if (turn.opens and not turn.speaker) or paragraph.length > RUN_ON:
        return False
    if interrupted and (has_ended or not turn.speaker or gap > PAUSE):
        return False
    if is_punctuated:
        return gap < PAUSE and paragraph.length < PARAGRAPH if has_ended else gap < SILENCE
    # Japanese subtitles have no full stop: a cue ends a sentence, unless it ends in a particle.
    if has_ended or (_KANA.search(last.text) and not _GOES_ON.match(last.text[-1])):
        return False
    return gap < BREATH and paragraph.length < UNPUNCTUATED


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
