"""Finds the sentences of a source that a statement rests on, where no writer has named them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from kgbot.evidence.words import content, normalise, tokenise, uncontract
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import MAX_CITATIONS

BEST_MATCHES = 3
"""Cited even where others have their words, since they are likeliest to say the same thing."""
_LONG_SENTENCE = 40
"""Terms. A sentence that is longer shares words with a statement by chance."""


def find_evidence(statement: str, document: Document) -> tuple[Sentence, ...]:
    """The best matches, and those that supply what they lack, in the source's order.

    Empty when no sentence shares a name, number or term with the statement.
    """
    wanted = terms(statement)
    offered = [terms(sentence.plain) for sentence in document.sentences]
    weights = _rarities(wanted, offered)
    matches = {
        index: _weight(wanted & theirs, weights) / max(1, len(theirs) / _LONG_SENTENCE) ** 0.5
        for index, theirs in enumerate(offered)
        if wanted & theirs
    }
    ranked = sorted(matches, key=lambda index: -matches[index])
    chosen = ranked[:BEST_MATCHES]
    missing = wanted.difference(*(offered[index] for index in chosen))
    while len(chosen) < MAX_CITATIONS:
        gains = {i: _weight(missing & offered[i], weights) for i in ranked if missing & offered[i]}
        if not gains:
            break
        chosen.append(max(gains, key=lambda index: gains[index] + matches[index] / 2))
        missing -= offered[chosen[-1]]
    return tuple(document.sentences[index] for index in sorted(chosen))


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    return frozenset(content(tokenise(uncontract(normalise(text)))))


def _rarities(wanted: frozenset[str], offered: Sequence[frozenset[str]]) -> dict[str, float]:
    counts = Counter(term for theirs in offered for term in wanted & theirs)
    return {term: math.log(1 + len(offered) / count) for term, count in counts.items()}


def _weight(shared: frozenset[str], weights: Mapping[str, float]) -> float:
    """An exact sum, so that the order of a set cannot break a tie."""
    return math.fsum(weights[term] for term in shared)
