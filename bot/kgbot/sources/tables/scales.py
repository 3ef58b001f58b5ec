"""Thousands and millions, where a column's name or a note says that numbers are given in them."""

import re

from kgbot.sources.tables.numbers import CURRENCY

POWERS = {-3: "thousand", -6: "million", -9: "billion", -12: "trillion"}

_SCALES = {
    "thousand": (r"thousands?|['’]?000['’]?s?|tsd|tausend|milliers|千[円元]?", "k"),
    "million": (r"millions?|millionen|millones|mio|mln|mn|百万[円元]?", "mm?"),
    "billion": (r"billions?|bn|mrd|milliarden|milliards?", "b"),
    "trillion": (r"trillions?", "tn"),
    "lakh": (r"lakhs?", "lacs?"),
    "crore": (r"crores?", "cr"),
}
"""Its words, and its letters, which may be metres or kelvins unless a currency is beside them."""
_IN_NAME = {
    scale: re.compile(
        rf"(?<![^\W_])(?<!\d[,. ])(?i:{words})(?![^\W_])"
        rf"|(?:{CURRENCY})[ ,_(]{{0,2}}(?i:{words}|{letters})(?![^\W_])"
        rf"|(?<![^\W_])(?i:{letters}) ?(?:{CURRENCY})(?![^\W_])"
    )
    for scale, (words, letters) in _SCALES.items()
}
_RATE = re.compile(r"(?i)(?:\bper|\bpro|\bpar|/).*")
_IN_NOTE = re.compile(
    rf"(?i)(?:\b(?:in|en) |\((?=[^()]{{0,25}}\)))(?:(?:{CURRENCY}) ?)?"
    rf"(?:{'|'.join(words for words, _ in _SCALES.values())})(?![^\W_])"
)


def scale_in_name(name: str) -> str:
    """`Cost per thousand` has none."""
    name = _RATE.sub("", name)
    return next((scale for scale, pattern in _IN_NAME.items() if pattern.search(name)), "")


def scale_in_note(note: str) -> str:
    """As in `All figures in thousands`."""
    match = _IN_NOTE.search(note)
    return scale_in_name(match[0]) if match else ""
