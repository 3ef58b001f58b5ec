"""Who speaks in each cue: by a `<v>` tag or, in a file without any, by a name and a colon."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kgbot.sources.subtitles.cues import Cue
from kgbot.sources.subtitles.labels import NEW_SPEAKER, Label, label_of, speakers_in

SAME_SPEAKER = 2.0
"""After a longer silence, in seconds, a cue without a name may be anybody's."""

ENDS = re.compile(r"[.!?…。！？।؟۔][\"'’”»)」』）]*$")
_SOUND = re.compile(r"(?:\[[^\[\]]{1,40}\]|[♪♫\s])+")


class Turn(NamedTuple):
    """What one speaker says in one cue."""

    start: float
    end: float
    speaker: str
    text: str
    opens: bool
    """Marked by a dash, `>>` or an unknown label as another's than the turn before."""


def turns_in(cues: Sequence[Cue]) -> list[Turn]:
    names, leads = speakers_in(cues)
    turns: list[Turn] = []
    speaker, ended = "", 0.0
    for cue in cues:
        if not names or cue.start - ended > SAME_SPEAKER:
            speaker = ""
        first, ended = len(turns), max(ended, cue.end)
        for at, line in enumerate(cue.lines):
            mark = NEW_SPEAKER.match(line.text)
            text, opens = line.text[mark.end() :] if mark else line.text, bool(mark)
            if mark or not names:
                speaker = line.voice
            label = label_of(text) if names else None
            if label and label.name in names and (mark or not at or not leads):
                speaker, text = label.name, text[label.end :]
            elif label and _may_be_another(label, turns[-1].text if turns else "", at == 0):
                speaker, opens = "", True
            if not text or _SOUND.fullmatch(text):
                continue
            if len(turns) > first and not opens and turns[-1].speaker == speaker:
                turns[-1] = turns[-1]._replace(text=f"{turns[-1].text} {text}")
            else:
                turns.append(Turn(cue.start, cue.end, speaker, text, opens))
    return turns


def _may_be_another(label: Label, before: str, opens_cue: bool) -> bool:
    """Words under no name are better than words under the wrong one."""
    if label.is_signpost:
        return False
    if not before or ENDS.search(before[-10:]):
        return True
    is_rest_of_sentence = label.name.islower() and len(label.name.split()) > 2
    return opens_cue and not is_rest_of_sentence
