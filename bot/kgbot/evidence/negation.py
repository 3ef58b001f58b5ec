"""A negation that a statement has added to its quotation, or dropped from it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from kgbot.evidence import markers
from kgbot.evidence.clauses import Clause, Marker
from kgbot.evidence.pairs import Fault, Pair, Sentence
from kgbot.evidence.words import stem, vocabulary

_PLAIN_DENIALS = vocabulary("not never nor") | markers.FAILS
_HAVING = frozenset(map(stem, vocabulary("offer provide include contain give deliver")))
_SAME_THING = 3


def negation_fault(pair: Pair) -> Fault | None:
    if not pair.is_close:
        return None
    ours, theirs = _unmatched(pair.ours, pair.theirs), _unmatched(pair.theirs, pair.ours)
    if not (ours and theirs):
        # An "unchanged" elsewhere in the clause does not undo its "not".
        ours, theirs = (
            [m for m in side if m.head in pair.shared or not m.word.startswith("un")]
            for side in (ours, theirs)
        )
    if len(ours) + len(theirs) != 1:
        return None
    marker = (ours or theirs)[0]
    if marker.head not in pair.shared:
        return None
    plain, denying = (pair.theirs, pair.ours) if ours else (pair.ours, pair.theirs)
    around, other = pair.our_sentence, pair.their_sentence
    if ours:
        around, other = other, around
    if marker.word in markers.FAILS and stem(marker.word) in around.stems:
        return None
    if plain.hedged_denial and not denying.hedged_denial:
        return None
    # The side without the negation may say as much in other words, near by or turned round.
    verbatim = pair.ours.stems <= pair.theirs.stems
    nearby = frozenset(map(stem, plain.words)) if verbatim else around.stems
    if (nearby & markers.DENYING) - other.stems or (around.words & markers.EXCLUSIVE) - other.words:
        return None
    if "unless" in other.words - around.words:
        return None
    if "until" in denying.words - plain.words and plain.words & {"once", "after"}:
        return None
    if not verbatim and around.denied - other.denied:
        return None
    if ours:
        return Fault(marker.head, _added(marker))
    return Fault(
        marker.head, f'The statement drops the negation "{marker.word}" that the quotation has.'
    )


def _unmatched(clause: Clause, other: Clause) -> list[Marker]:
    """The negations of a clause that have no twin in the other."""
    twins = Counter(marker.head for marker in other.negations)
    left = []
    for marker in clause.negations:
        twins[marker.head] -= 1
        if twins[marker.head] < 0:
            left.append(marker)
    return left


def unfounded_denials(statement: Sequence[Clause], quoted: Mapping[int, Sentence]) -> Iterator[str]:
    """However free the wording, it cannot deny what the quotations only ever affirm."""
    for clause in statement:
        for marker in clause.negations:
            if marker.word not in _PLAIN_DENIALS or clause.is_conditional:
                continue
            about = [s for s in quoted.values() if marker.head in s.stems]
            if marker.head in _HAVING:
                # Any of these verbs does for another, so what is had says which sentence is meant.
                about += [s for s in quoted.values() if len(clause.stems & s.stems) >= _SAME_THING]
            restated = any(len(clause.stems & sentence.stems) >= 2 for sentence in about)
            if restated and all(_only_affirms(sentence, clause) for sentence in about):
                yield _added(marker)


def _only_affirms(sentence: Sentence, clause: Clause) -> bool:
    hints = (sentence.stems & markers.DENYING) | (sentence.words & markers.EXCLUSIVE)
    negated = sentence.denied or not sentence.words.isdisjoint(("not", "no"))
    return not negated and not hints - clause.stems


def _added(marker: Marker) -> str:
    return f'The quotation has no negation where the statement says "{marker.word}".'
