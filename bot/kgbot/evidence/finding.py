"""Finds the sentences of a source that a statement rests on, where no writer has named them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from kgbot.evidence.words import content, normalise, tokenise, uncontract
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import MAX_CITATIONS

ENOUGH_TERMS = 70
"""Until this much is cited, good matches are added even if they bring no new word: the sentence
that says the same thing is often not the one that shares most words with it."""
_LONG_SENTENCE = 40
"""Terms. A sentence that is longer shares words with a statement by chance."""
_REACH = 2
_NEARBY = 0.4
"""What a word counts for when it stands within reach of a sentence, and not in it."""
_NEW = 0.5
"""What a word counts for in addition while nothing cited has it."""
_WEAKEST = 0.2
"""The share of the best match below which a sentence is cited only for a new word."""


def find_evidence(statement: str, document: Document) -> tuple[Sentence, ...]:
    """The best matches, and those that supply what they lack, in the source's order.

    Empty when no sentence shares a name, number or term with the statement.
    """
    offered = [terms(sentence.plain) for sentence in document.sentences]
    shared = [terms(statement) & theirs for theirs in offered]
    weights = _rarities(shared)
    matches = {
        index: _match(index, shared, len(offered[index]), weights)
        for index in range(len(offered))
        if shared[index]
    }
    weakest = _WEAKEST * max(matches.values(), default=0)
    chosen: list[int] = []
    missing = frozenset(weights)
    while len(chosen) < MAX_CITATIONS:
        has_room = sum(len(offered[index]) for index in chosen) < ENOUGH_TERMS
        gains = {
            index: match + _NEW * _weight(missing & shared[index], weights)
            for index, match in matches.items()
            if missing & shared[index]
            or (
                has_room
                and match >= weakest
                and not any(offered[index] <= offered[c] for c in chosen)
            )
        }
        if not gains:
            break
        chosen.append(max(gains, key=gains.__getitem__))
        missing -= shared[chosen[-1]]
    return tuple(document.sentences[index] for index in sorted(chosen))


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    return frozenset(content(tokenise(uncontract(normalise(text)))))


def _rarities(shared: Sequence[frozenset[str]]) -> dict[str, float]:
    counts = Counter(term for found in shared for term in found)
    return {term: math.log(1 + len(shared) / count) for term, count in counts.items()}


def _match(
    index: int, shared: Sequence[frozenset[str]], length: int, weights: Mapping[str, float]
) -> float:
    """The sentences around it count too, since a passage names its subject only once."""
    around = frozenset[str]().union(*shared[max(index - _REACH, 0) : index + _REACH + 1])
    own = _weight(shared[index], weights) / math.sqrt(max(1, length / _LONG_SENTENCE))
    return own + _NEARBY * _weight(around - shared[index], weights)


def _weight(found: frozenset[str], weights: Mapping[str, float]) -> float:
    """An exact sum, so that the order of a set cannot break a tie."""
    return math.fsum(weights[term] for term in found)
