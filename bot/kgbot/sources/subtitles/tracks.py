"""Undoes what a screen needs: lines that scroll, and two languages in one cue."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from kgbot.sources.subtitles.cues import Cue, CueLine

ROLLING_SHARE = 0.3
"""If so many cues start with the end of the one before, the captions scroll."""
MAX_ROLLED_LINES = 4
BILINGUAL_SHARE = 0.6
MIN_CUES_TO_COMPARE = 12
MAX_SHARED_WORDS = 0.3
SHARED_WORDS_PER_CUE = 0.008
"""Upper and lower lines in one language have far more words in common, the more so if many."""

_WORD = re.compile(r"[^\W\d_]+")
_CHINESE_OR_JAPANESE = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC")


def without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    """Elsewhere than in rolling captions, a line that comes twice was said twice."""
    fresh = [*cues[:1], *(cue._replace(lines=_new_in(cue, last)) for last, cue in pairwise(cues))]
    repeats = sum(new != old for new, old in zip(fresh, cues, strict=True))
    if repeats < max(2, ROLLING_SHARE * len(cues)):
        return list(cues)
    return [cue for cue in fresh if cue.lines]


def _new_in(cue: Cue, last: Cue) -> tuple[CueLine, ...]:
    """The last line that is repeated may have grown by some words."""
    for count in range(min(len(cue.lines), len(last.lines), MAX_ROLLED_LINES), 0, -1):
        (*old, was), (*same, now) = last.lines[-count:], cue.lines[:count]
        if old == same and was.voice == now.voice and f"{now.text} ".startswith(f"{was.text} "):
            more = now.text[len(was.text) :].strip()
            return (*([now._replace(text=more)] if more else []), *cue.lines[count:])
    return cue.lines


def by_language(cues: Sequence[Cue]) -> list[list[Cue]]:
    """One track, or two if most cues have a translation under their text."""
    pairs = [(cue.lines[0].text, cue.lines[-1].text) for cue in cues if len(cue.lines) > 1]
    enough = max(1, BILINGUAL_SHARE * len(cues))
    if len(pairs) < enough:
        return [list(cues)]
    (upper, lower), count = Counter((_script(a), _script(b)) for a, b in pairs).most_common(1)[0]
    if count < enough or (upper == lower and not _share_no_words(pairs, upper)):
        return [list(cues)]
    cuts = [(cue, _cut(cue, upper, lower)) for cue in cues]
    return [
        [cue._replace(lines=cue.lines[:cut]) for cue, cut in cuts if cut],
        [cue._replace(lines=cue.lines[cut:]) for cue, cut in cuts if cut < len(cue.lines)],
    ]


def _cut(cue: Cue, upper: str, lower: str) -> int:
    """How many of its lines are in the first language. A line of names could be in either."""
    scripts = [_script(line.text) for line in cue.lines]
    if upper == lower or (len(scripts) == 2 and set(scripts) == {"LATIN"}):
        return (len(scripts) + 1) // 2
    if upper == "LATIN":
        return scripts.index(lower) if lower in scripts else len(scripts)
    return len(scripts) - scripts[::-1].index(upper) if upper in scripts else 0


def _script(text: str) -> str:
    """Latin only if there is no other, since every language borrows names in Latin letters."""
    letters = (c for c in text if not c.isascii() and c.isalpha())
    names = (unicodedata.name(letter, "LATIN").split()[0] for letter in letters)
    name = next((name for name in names if name not in ("LATIN", "FULLWIDTH")), "LATIN")
    return "CJK" if name in _CHINESE_OR_JAPANESE else name


def _share_no_words(pairs: Sequence[tuple[str, str]], script: str) -> bool:
    """Chinese and Japanese have no spaces, so their characters are compared."""
    sides = (" ".join(side).casefold() for side in zip(*pairs, strict=True))
    words = (_WORD.findall(side) for side in sides)
    upper, lower = (Counter("".join(found) if script == "CJK" else found) for found in words)
    shared = sum(upper[word] + lower[word] for word in upper.keys() & lower.keys())
    most = min(MAX_SHARED_WORDS, SHARED_WORDS_PER_CUE * len(pairs))
    is_foreign = shared < most * (upper.total() + lower.total())
    return len(pairs) >= MIN_CUES_TO_COMPARE and is_foreign
