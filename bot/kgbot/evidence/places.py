"""A word put in the place of another, with the words on both sides left as they were.

This finds what no search for a missing word can: "before" for "after", or two names or dates that
have changed places.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.evidence.contrasts import CONTRASTS
from kgbot.evidence.dates import Date, split_dates
from kgbot.evidence.languages import ENGLISH
from kgbot.evidence.markers import is_negator
from kgbot.evidence.numerals import readings, spelled
from kgbot.evidence.words import FUNCTION_WORDS, Token, content, stem, tokenise, uncontract

_NAME, _DATE, _FIGURE = "name", "date", "figure"
_MOST_COMPARED = 100  # Of each side, to bound the work on a table of figures.
_SIDE = 2  # Words on each side that make a place.
_REACH = 12  # Words on each side in which a comparison can be turned round or denied.
_JOINS = frozenset({"and", "or", "the", "und", "et", "y", "и"})
_UPWARDS = frozenset({"over", "above", "more", "least"})
_LONGEST_LIST = 30
_ROMAN = re.compile(r"(?=..)X{0,3}(?:IX|IV|V?I{0,3})")


@dataclass(frozen=True, slots=True)
class _Placed:
    text: str
    kind: str
    """Only things of one kind can take each other's place."""
    meanings: frozenset[object]
    words: list[Token]
    start: int
    end: int

    def before(self, count: int) -> list[Token]:
        return self.words[max(self.start - count, 0) : self.start]

    def after(self, count: int) -> list[Token]:
        return self.words[self.end : self.end + count]

    def is_like(self, other: "_Placed") -> bool:
        return self.kind == other.kind and not self.meanings.isdisjoint(other.meanings)


def place_faults(statement: str, quotations: Sequence[str], language: str) -> Iterator[str]:
    stated = list(_placed(statement))
    quoted = [placed for quotation in quotations for placed in _placed(quotation)] if stated else []
    for ours in stated[:_MOST_COMPARED]:
        peers = [theirs for theirs in quoted if theirs.kind == ours.kind][:_MOST_COMPARED]
        same = [theirs for theirs in peers if theirs.is_like(ours)]
        rival = max(
            peers, key=lambda theirs: (_fit(ours, theirs), theirs.is_like(ours)), default=None
        )
        if not rival or rival.is_like(ours) or not _is_same_place(ours, rival):
            continue
        if any(_are_listed(rival, other) for other in same):
            continue
        if ours.kind in (_NAME, _DATE, _FIGURE):
            displaced = _has_moved(ours, rival, same, stated)
        else:
            displaced = not _is_turned(ours, rival, language)
        if displaced:
            yield f'The quotation says "{rival.text}" in that place, not "{ours.text}".'


def _shared_sides(ours: _Placed, theirs: _Placed) -> tuple[list[Token], list[Token]]:
    """The words that run the same to the left of both, and to the right."""

    left = _common_start(ours.before(_REACH)[::-1], theirs.before(_REACH)[::-1], ours.kind)
    return left, _common_start(ours.after(_REACH), theirs.after(_REACH), ours.kind)


def _common_start(ours: list[Token], theirs: list[Token], kind: str) -> list[Token]:
    """Beside a figure any figure will do, so "from 5 to 9" has the places of "from 9 to 5"."""
    for count, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        figures = kind == _FIGURE and one.is_figure and other.is_figure
        if not figures and stem(one.folded) != stem(other.folded):
            return ours[:count]
    return ours[: len(theirs)]


def _fit(ours: _Placed, theirs: _Placed) -> int:
    return sum(map(len, _shared_sides(ours, theirs)))


def _is_same_place(ours: _Placed, theirs: _Placed) -> bool:
    left, right = _shared_sides(ours, theirs)
    enough = len(left) >= len(ours.before(_SIDE)) and len(right) >= len(ours.after(_SIDE))
    return enough and bool(content(left + right))


def _has_moved(ours: _Placed, rival: _Placed, same: list[_Placed], stated: list[_Placed]) -> bool:
    """What the quotations lack altogether is another check's to find.

    "Windows has it" is a fair reading of "Linux has it, and so does Windows", so a place at the
    edge of a statement counts only if the two were exchanged, or have clauses of one pattern.
    """
    enclosed = all(len(side) >= _SIDE for side in _shared_sides(ours, rival))
    exchanged = any(
        one.is_like(rival) and _is_same_place(one, other) for one in stated for other in same
    )
    parallel = any(
        len(side) >= _SIDE and content(side)
        for other in same
        for side in _shared_sides(ours, other)
    )
    return bool(same) and (enclosed or exchanged or parallel)


def _between(one: _Placed, other: _Placed) -> list[Token] | None:
    first, last = sorted((one, other), key=lambda placed: placed.start)
    near = one.words is other.words and last.start - first.end <= _LONGEST_LIST
    return one.words[first.end : last.start] if near else None


def _are_listed(one: _Placed, other: _Placed) -> bool:
    """The members of a list may be given in any order, or alone."""
    between = _between(one, other)
    return between is not None and all(
        w.folded in _JOINS or _is_name(w) or w.is_figure for w in between
    )


def _is_turned(ours: _Placed, theirs: _Placed, language: str) -> bool:
    """A comparison says the same with its sides exchanged, or when something else is reversed."""
    turns = [
        sum(
            is_negator(word.folded, language) or word.folded in _UPWARDS
            for word in (*side.before(_REACH), *side.after(_SIDE))
        )
        for side in (ours, theirs)
    ]
    our_left, our_right = content(ours.before(_REACH)), content(ours.after(_REACH))
    their_left, their_right = content(theirs.before(_REACH)), content(theirs.after(_REACH))
    crossed = (our_left - their_left) & their_right and (our_right - their_right) & their_left
    return bool(crossed) or turns[0] != turns[1]


def _placed(text: str) -> Iterator[_Placed]:
    text = uncontract(text)
    words = [token for token in tokenise(text) if token.text[0].isalnum() and token.folded != "a"]
    dated = _dated(text, words)
    yield from dated
    taken = {index for placed in dated for index in range(placed.start, placed.end)}
    for index, word in enumerate(words):
        if index in taken:
            continue
        if contrast := _contrast(word):
            yield _Placed(word.text, contrast[0], frozenset({contrast[1]}), words, index, index + 1)
        elif word.is_figure:
            values = frozenset({word.text, *readings(word.text, decimal_point=False)})
            yield _Placed(word.text, _FIGURE, values, words, index, index + 1)
        elif number := spelled([word], 0, ENGLISH):
            yield _Placed(word.text, _FIGURE, frozenset({number[0]}), words, index, index + 1)
        elif _is_name(word):
            end = index + 1
            while end < len(words) and end not in taken and _continues(words[end - 1], words[end]):
                end += 1
            taken.update(range(index, end))
            stems = frozenset(stem(part.folded) for part in words[index:end])
            yield _Placed(text[word.start : words[end - 1].end], _NAME, stems, words, index, end)


def _dated(text: str, words: list[Token]) -> list[_Placed]:
    starts = {word.start: index for index, word in enumerate(words)}
    ends = {word.end: index + 1 for index, word in enumerate(words)}
    dates = {date.text: date for date in split_dates(text)[0]}
    if not dates:
        return []
    longest_first = "|".join(map(re.escape, sorted(dates, key=len, reverse=True)))
    return [
        _Placed(found[0], _DATE, _months(dates[found[0]]), words, start, ends[found.end()])
        for found in re.finditer(longest_first, text)
        if (start := starts.get(found.start())) is not None and found.end() in ends
    ]


def _months(date: Date) -> frozenset[object]:
    return frozenset(day.month for day in date.readings)


def _contrast(word: Token) -> tuple[str, object] | None:
    return ("roman", word.text) if _ROMAN.fullmatch(word.text) else CONTRASTS.get(word.folded)


def _is_name(word: Token) -> bool:
    return word.text[0].isupper() and word.folded not in FUNCTION_WORDS


def _continues(last: Token, word: Token) -> bool:
    return _is_name(word) and word.start <= last.end + 1 and not _ROMAN.fullmatch(word.text)
