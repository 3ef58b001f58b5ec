"""Negation, must and may, and quantifiers, compared between clauses that say the same thing.

Where the wording is too far apart to tell which clause restates which, nothing is said: a
negation can hide in any antonym, and that is for the judge.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from kgbot.evidence.clauses import Clause
from kgbot.evidence.negation import negation_fault, unfounded_denials
from kgbot.evidence.pairs import Fault, Pair, Sentence, kinds_of
from kgbot.evidence.strength import force_fault, reach_fault
from kgbot.evidence.words import AUXILIARIES, stem

_MOST_RIVALS = 8


def stance_faults(statement: Sequence[Clause], quoted: Sequence[Clause]) -> Iterator[str]:
    ours, theirs = _sentences(statement), _sentences(quoted)
    index: dict[str, list[int]] = defaultdict(list)
    for position, clause in enumerate(quoted):
        for root in clause.stems:
            index[root].append(position)
    for clause in statement:
        scores = Counter(position for root in clause.stems for position in index.get(root, ()))
        ranked = sorted(scores, key=lambda at: (-scores[at], len(quoted[at].stems), at))
        pairs = [
            Pair(clause, quoted[at], ours[clause.sentence], theirs[quoted[at].sentence])
            for at in ranked[:_MOST_RIVALS]
        ]
        if fault := next(_unrivalled(pairs), None):
            yield fault
    yield from unfounded_denials(statement, theirs)


def _unrivalled(pairs: list[Pair]) -> Iterator[str]:
    """Faults against the best matches, unless another clause could as well be the one meant."""
    for best in pairs:
        if len(best.shared) < len(pairs[0].shared) or not best.is_similar:
            continue
        if pairs[0].is_identical and not best.is_identical:
            continue
        for check in (negation_fault, force_fault, reach_fault):
            fault = check(best)
            if fault and not any(_rivals(other, best, fault, check) for other in pairs):
                yield fault.message


def _rivals(other: Pair, best: Pair, fault: Fault, check: Callable[[Pair], Fault | None]) -> bool:
    if other is best or (best.is_identical and not other.is_identical):
        return False
    as_good = len(other.shared) == len(best.shared)
    adds = not other.shared <= best.shared
    if fault.head in other.shared:
        return (as_good or adds) and not check(other)
    # "Spaces are allowed but tabs are not" leaves its second verb to be understood.
    ours, theirs = other.ours, other.theirs
    if check is negation_fault:
        agrees = bool(ours.negations and theirs.negations)
    else:
        agrees = bool(
            kinds_of(ours.forces + ours.reaches) & kinds_of(theirs.forces + theirs.reaches)
        )
    verbless = theirs.stems <= theirs.subject and not theirs.words.isdisjoint(AUXILIARIES)
    return adds and (agrees or verbless)


def _sentences(clauses: Sequence[Clause]) -> dict[int, Sentence]:
    grouped: dict[int, list[Clause]] = defaultdict(list)
    for clause in clauses:
        grouped[clause.sentence].append(clause)
    sentences = {}
    for number, group in grouped.items():
        words = frozenset(word for clause in group for word in clause.words)
        denied = frozenset(marker.head for clause in group for marker in clause.negations)
        sentences[number] = Sentence(words, frozenset(map(stem, words)), denied)
    return sentences
