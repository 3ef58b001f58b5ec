"""Cutting an English sentence into clauses that each begin with their subject.

There is no parser here. A sentence that is misread most often matches no other, which loses a
conflict and invents none.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgbot.evidence import lexicon
from kgbot.evidence.lexicon import ARTICLES, PREPOSITIONS, meaning
from kgbot.evidence.values import DATE, Piece, Value
from kgbot.evidence.words import AUXILIARIES, FUNCTION_WORDS

JOINTS = frozenset({";", ",", "and", "but", "which", "who"})

_BEFORE_NOUN = ARTICLES | PREPOSITIONS | {"-"}


def folded(piece: Piece) -> str:
    return piece.casefold() if isinstance(piece, str) else ""


def without_as_of(found: list[Piece]) -> tuple[list[Piece], Value | None]:
    for at, pair in enumerate(pairwise(map(folded, found[:-1]))):
        date = found[at + 2]
        if pair in (("as", "of"), ("as", "at")) and isinstance(date, Value) and date.kind == DATE:
            return [*found[:at], *found[at + 3 :]], date
    return found, None


def without_condition(found: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The rest, and "if the request fails"."""
    words = list(map(folded, found))
    start = next((at for at, word in enumerate(words) if word in ("if", "unless")), len(found))
    end = words.index(",") if start == 0 and "," in words else len(found)
    return [*found[:start], *found[end + 1 :]], found[start:end]


def without_idioms(found: list[Piece]) -> list[Piece]:
    plain, words, at = list[Piece](), tuple(map(folded, found)), 0
    while at < len(found):
        idiom = next((words[at:end] for end in (at + 3, at + 2) if words[at:end] in _IDIOMS), None)
        plain += _IDIOMS[idiom] if idiom else found[at : at + 1]
        at += len(idiom) if idiom else 1
    # The value that a correction takes back: "in 1991, not 1987".
    for at, pair in enumerate(pairwise(map(folded, plain))):
        if pair in lexicon.INSTEAD and any(isinstance(p, Value) for p in plain[at + 2 : at + 5]):
            return plain[:at]
    return plain


_IDIOMS = {tuple(idiom.split()): plain.split() for idiom, plain in lexicon.IDIOMS.items()}


def clauses(found: list[Piece]) -> Iterator[list[Piece]]:
    """Cuts where each side has a verb or a value, and leaves out what is only an aside."""
    clause: list[Piece] = []
    for part, following in pairwise([*_parts(found), []]):
        body = part[1:] if folded(part[0]) in JOINTS | {"that"} and clause else part
        if not body:
            continue
        verb = verb_of(clause)
        if verb is None and (event := _told_in_passing(clause, body, following[1:])):
            yield event
        elif verb is not None and (opening := _shared_opening(clause, verb, body)):
            yield clause
            clause = [*opening, *body]
        elif verb is not None and (starts_with_verb(body) or verb_of(body) is not None):
            yield clause
            clause = body
        elif not (clause and part[0] == "," and _is_aside(clause, body, verb is not None)):
            clause = [*clause, *(body if starts_with_verb(body) or not clause else part)]
    if clause:
        yield _without_there(clause[1:] if clause[0] == "," else clause)


def _parts(found: list[Piece]) -> Iterator[list[Piece]]:
    part: list[Piece] = []
    for at, piece in enumerate(found):
        # "That" goes on about the subject only in "X is a lake that covers".
        is_relative = piece == "that" and starts_with_verb(found[at + 1 :]) and _is_defining(part)
        if part and (folded(piece) in JOINTS or is_relative):
            yield part
            part = []
        elif _is_event(found[at : at + 3]) and _is_defining(part):
            yield part
            part = [",", "was"]
        part.append(piece)
    if part:
        yield part


def _is_event(next_three: Sequence[Piece]) -> bool:
    """As in "X is a tool first released in 2016"."""
    words = [*map(folded, next_three), "", ""]
    verb, after = words[words[0] == "first" :][:2]
    return is_past(verb) and meaning(verb) in lexicon.ONCE and after in PREPOSITIONS


def _is_defining(part: Sequence[Piece]) -> bool:
    verb = verb_of(part) or 0
    words = list(map(folded, part[verb:]))
    is_copula = words[:1] in (["is"], ["was"]) and words[1:2] in (["a"], ["an"])
    return is_copula and PREPOSITIONS.isdisjoint(words)


def _told_in_passing(
    clause: Sequence[Piece], part: Sequence[Piece], following: Sequence[Piece]
) -> list[Piece]:
    """ "Founded in 2011, Acme makes" and "The bridge, completed in 1932, carries"."""
    first, main = folded(part[0]), verb_of(following)
    if not (is_past(first) and meaning(first) in lexicon.ONCE and following):
        return []
    if clause:
        return [*clause, "was", *part] if starts_with_verb(following) else []
    return [*following[: main or len(following)], "was", first, *part[1:]]


def _shared_opening(clause: Sequence[Piece], verb: int, part: Sequence[Piece]) -> Sequence[Piece]:
    """The "school has" of "The school has 340 pupils and 22 teachers"."""
    values = [at for at in range(verb, len(clause)) if isinstance(clause[at], Value)]
    is_listed = isinstance(part[0], Value) and values and values[-1] < len(clause) - 1
    return clause[: values[0]] if is_listed and verb_of(part) is None else ()


def _without_there(clause: list[Piece]) -> list[Piece]:
    """ "There are 120 trees in the orchard" is "the orchard has 120 trees"."""
    words = list(map(folded, clause))
    places = [at for at, word in enumerate(words) if word in ("in", "at", "on")]
    if verb_of(clause) != 1 or words[0] != "there" or not places or not all(words[places[-1] :]):
        return clause
    place = [piece for piece in clause[places[-1] + 1 :] if str(piece)[0].isalnum()]
    return [*place, "had" if is_past(words[1]) else "has", *clause[2 : places[-1]]]


def _is_aside(clause: Sequence[Piece], part: Sequence[Piece], has_verb: bool) -> bool:
    """As in "The bridge, a steel arch, opened in 1932, ending the ferry's trade"."""
    first = folded(part[0])
    if has_verb:
        return first.endswith("ing")
    return first in ("a", "an") and folded(clause[0]) not in PREPOSITIONS and not verb_of(part)


def starts_with_verb(clause: Sequence[Piece]) -> bool:
    first = clause[0] if clause else ""
    return isinstance(first, str) and first.islower() and verb_of(["it", *clause]) == 1


def verb_of(clause: Sequence[Piece]) -> int | None:
    """Where the first verb stands: a known one, or a word that has the ending and place of one."""
    words = list(map(folded, clause))
    for at in range(1, len(clause)):
        word, before, after = words[at], words[at - 1], clause[at + 1 : at + 2]
        if word != clause[at] or before in _BEFORE_NOUN:
            continue
        if word in AUXILIARIES or word in lexicon.VERBS or is_past(word):
            return at
        if word.endswith("s") and word not in FUNCTION_WORDS and after and before:
            following = folded(after[0])
            goes_on = following in ARTICLES | PREPOSITIONS | lexicon.ROUGH or not following
            if goes_on and following != "of" and AUXILIARIES.isdisjoint(words[at : at + 5]):
                return at
    return None


def is_past(word: str) -> bool:
    return word in lexicon.PAST or (len(word) > 3 and word.endswith("ed") and word[-3] != "e")
