"""A word put in the place of another, with the words on both sides left as they were.

This finds what no search for a missing word can: "before" for "after", or two names or dates that
have changed places.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.evidence.contrasts import CONTRASTS
from kgbot.evidence.dates import Date, split_dates
from kgbot.evidence.markers import is_negator
from kgbot.evidence.words import FUNCTION_WORDS, Token, content, stem, tokenise, uncontract

_NAME, _DATE = "name", "date"
_SIDE = 2  # Words on each side that make a place.
_REACH = 12  # Words on each side in which a comparison can be turned round or denied.
_JOINS = frozenset({",", "and", "or", "&", "/", "the", "und", "et", "y", "и"})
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

    @property
    def sides(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        before, after = self.before(_SIDE), self.after(_SIDE)
        return tuple(stem(w.folded) for w in before), tuple(stem(w.folded) for w in after)


def place_faults(statement: str, quotations: Sequence[str], language: str) -> Iterator[str]:
    stated = list(_placed(statement))
    quoted = [placed for quotation in quotations for placed in _placed(quotation)] if stated else []
    sides = [placed.sides for placed in quoted]
    for ours in stated:
        place = ours.sides
        if not content([*ours.before(_SIDE), *ours.after(_SIDE)]):
            continue
        here = [q for q, at in zip(quoted, sides, strict=True) if at == place]
        rivals = [theirs for theirs in here if theirs.kind == ours.kind]
        same = [q for q in quoted if q.kind == ours.kind and q.meanings & ours.meanings]
        if rivals and _is_displaced(ours, rivals[0], same, language):
            yield f'The quotation says "{rivals[0].text}" in that place, not "{ours.text}".'


def _is_displaced(ours: _Placed, rival: _Placed, same: list[_Placed], language: str) -> bool:
    if ours.kind not in (_NAME, _DATE):
        if any(other.sides == ours.sides for other in same):
            return False
        listed = any(_are_listed(rival, other) for other in same)
        return not listed and not _is_turned(ours, rival, language)
    # A name or a date that the quotations lack altogether is another check's to find.
    return bool(same) and not any(
        _share_a_side(ours, other) or _are_listed(rival, other) or _are_aliases(rival, other)
        for other in same
    )


def _share_a_side(one: _Placed, other: _Placed) -> bool:
    return one.sides == other.sides or any(
        ours == theirs and content(words)
        for ours, theirs, words in zip(
            one.sides, other.sides, (one.before(_SIDE), one.after(_SIDE)), strict=True
        )
    )


def _between(one: _Placed, other: _Placed) -> list[Token] | None:
    first, last = sorted((one, other), key=lambda placed: placed.start)
    near = one.words is other.words and last.start - first.end <= _LONGEST_LIST
    return one.words[first.end : last.start] if near else None


def _are_listed(one: _Placed, other: _Placed) -> bool:
    """The members of a list may be given in any order, or alone."""
    between = _between(one, other)
    return between is not None and all(w.folded in _JOINS or _is_name(w) for w in between)


def _are_aliases(one: _Placed, other: _Placed) -> bool:
    """ "Ada Okafor" may be called "Okafor", and "5 March 2024" may be "March 2024"."""
    return not one.meanings.isdisjoint(other.meanings)


def _is_turned(ours: _Placed, theirs: _Placed, language: str) -> bool:
    """ "A is before B" says what "B is after A" does, and "no later" much what "earlier" does."""
    denials = [
        sum(is_negator(w.folded, language) for w in (*side.before(_REACH), *side.after(_SIDE)))
        for side in (ours, theirs)
    ]
    our_left, our_right = content(ours.before(_REACH)), content(ours.after(_REACH))
    their_left, their_right = content(theirs.before(_REACH)), content(theirs.after(_REACH))
    crossed = (our_left - their_left) & their_right and (our_right - their_right) & their_left
    return bool(crossed) or denials[0] != denials[1]


def _placed(text: str) -> Iterator[_Placed]:
    text = uncontract(text)
    words = [token for token in tokenise(text) if token.text[0].isalnum()]
    dated = _dated(text, words)
    yield from dated
    taken = {index for placed in dated for index in range(placed.start, placed.end)}
    for index, word in enumerate(words):
        if index in taken:
            continue
        if contrast := _contrast(word):
            yield _Placed(word.text, contrast[0], frozenset({contrast[1]}), words, index, index + 1)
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
