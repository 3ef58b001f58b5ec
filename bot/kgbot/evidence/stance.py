"""Negation, must and may, and quantifiers, compared between clauses that say the same thing.

Where the wording is too far apart to tell which clause restates which, nothing is said: a
negation can hide in any antonym, and that is for the judge.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kgbot.evidence import markers
from kgbot.evidence.clauses import Clause, Marker
from kgbot.evidence.markers import Force, Reach
from kgbot.evidence.words import AUXILIARIES, stem

_MOST_RIVALS = 8


@dataclass(frozen=True, slots=True)
class _Sentence:
    words: frozenset[str]
    stems: frozenset[str]
    denied: frozenset[str]


@dataclass(frozen=True, slots=True)
class _Fault:
    head: str
    message: str


@dataclass(frozen=True, slots=True)
class _Pair:
    """A clause of the statement and one of the quotations, each with its sentence."""

    ours: Clause
    theirs: Clause
    our_sentence: _Sentence
    their_sentence: _Sentence

    @property
    def shared(self) -> frozenset[str]:
        return self.ours.stems & self.theirs.stems

    @property
    def is_identical(self) -> bool:
        return self.ours.stems == self.theirs.stems

    @property
    def is_similar(self) -> bool:
        shared = len(self.shared)
        return self.is_identical or (shared >= 2 and shared * 2 >= len(self.ours.stems))

    @property
    def is_close(self) -> bool:
        """Little was replaced, so "use spaces" is not taken to restate "do not use tabs"."""
        shared = len(self.shared)
        replaced = min(len(self.ours.stems), len(self.theirs.stems)) - shared
        return self.is_similar and shared >= 3 * replaced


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
            _Pair(clause, quoted[at], ours[clause.sentence], theirs[quoted[at].sentence])
            for at in ranked[:_MOST_RIVALS]
        ]
        if fault := next(_unrivalled(pairs), None):
            yield fault


def _unrivalled(pairs: list[_Pair]) -> Iterator[str]:
    """Faults against the best matches, unless another clause could as well be the one meant."""
    for best in pairs:
        if len(best.shared) < len(pairs[0].shared) or not best.is_similar:
            continue
        for check in (_negation_fault, _force_fault, _reach_fault):
            fault = check(best)
            if fault and not any(_rivals(other, best, fault, check) for other in pairs):
                yield fault.message


def _rivals(
    other: _Pair, best: _Pair, fault: _Fault, check: Callable[[_Pair], _Fault | None]
) -> bool:
    if other is best or (best.is_identical and not other.is_identical):
        return False
    as_good = len(other.shared) == len(best.shared)
    adds = not other.shared <= best.shared
    if fault.head in other.shared:
        return (as_good or adds) and not check(other)
    # "Spaces are allowed but tabs are not" leaves its second verb to be understood.
    ours, theirs = other.ours, other.theirs
    if check is _negation_fault:
        agrees = bool(ours.negations and theirs.negations)
    else:
        agrees = bool(_kinds(ours.forces + ours.reaches) & _kinds(theirs.forces + theirs.reaches))
    verbless = theirs.stems <= theirs.subject and not theirs.words.isdisjoint(AUXILIARIES)
    return adds and (agrees or verbless)


def _sentences(clauses: Sequence[Clause]) -> dict[int, _Sentence]:
    grouped: dict[int, list[Clause]] = defaultdict(list)
    for clause in clauses:
        grouped[clause.sentence].append(clause)
    sentences = {}
    for number, group in grouped.items():
        words = frozenset(word for clause in group for word in clause.words)
        denied = frozenset(marker.head for clause in group for marker in clause.negations)
        sentences[number] = _Sentence(words, frozenset(map(stem, words)), denied)
    return sentences


def _kinds(found: Sequence[Marker]) -> set[Force | Reach]:
    return {kind for marker in found for kind in marker.kinds}


def _negation_fault(pair: _Pair) -> _Fault | None:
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
    if plain.hedged_denial and not denying.hedged_denial:
        return None
    # The side without the negation may say as much in other words, near by or turned round.
    verbatim = pair.ours.stems <= pair.theirs.stems
    nearby = frozenset(map(stem, plain.words)) if verbatim else around.stems
    if (nearby & markers.DENYING) - other.stems or (around.words & markers.EXCLUSIVE) - other.words:
        return None
    if "until" in denying.words - plain.words and plain.words & {"once", "after"}:
        return None
    if not verbatim and around.denied - other.denied:
        return None
    if ours:
        return _Fault(
            marker.head, f'The quotation has no negation where the statement says "{marker.word}".'
        )
    return _Fault(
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


def _changed(ours: Sequence[Marker], theirs: Sequence[Marker]) -> tuple[list[Marker], list[Marker]]:
    """What each side has left once markers of one kind have cancelled, the same head first."""
    left, right = list(ours), list(theirs)
    for same_head in (True, False):
        for marker in list(left):
            for twin in right:
                opposed = any(other.head == marker.head for other in right)
                if twin.kinds & marker.kinds and (
                    twin.head == marker.head or not (same_head or opposed)
                ):
                    left.remove(marker)
                    right.remove(twin)
                    break
    return left, right


def _hinted(clause: Clause, other: Clause) -> set[Force]:
    own = set(map(stem, clause.words)) - set(map(stem, other.words))
    own -= {stem(word) for marker in clause.forces for word in marker.word.split()}
    return {force for force, roots in markers.HINTED_FORCES.items() if own & roots}


def _force_fault(pair: _Pair) -> _Fault | None:
    ours, theirs = _changed(pair.ours.forces, pair.theirs.forces)
    our_hints, their_hints = _hinted(pair.ours, pair.theirs), _hinted(pair.theirs, pair.ours)
    # "Must be absent" and "may only be" turn a rule round, and its modal with it.
    denied = [{marker.head for marker in clause.negations} for clause in (pair.ours, pair.theirs)]
    for stated in ours:
        for quoted in theirs:
            same_verb = stated.head == quoted.head or pair.is_close
            restated = stated.kinds & their_hints or quoted.kinds & our_hints
            turned = (stated.head in denied[0]) != (quoted.head in denied[1])
            if turned and not pair.is_identical and Force.SHOULD not in stated.kinds | quoted.kinds:
                continue
            if same_verb and not restated and stated.kinds.isdisjoint(quoted.kinds):
                return _Fault(
                    quoted.head, f'The quotation says "{quoted.word}", not "{stated.word}".'
                )
    if pair.is_identical and not pair.ours.forces and not our_hints and not pair.ours.reaches:
        for quoted in theirs:
            if (
                quoted.word in ("may", "might")
                and len(pair.shared) > 1
                and quoted.kinds == {Force.MAY}
            ):
                return _Fault(
                    quoted.head, f'The statement drops the "{quoted.word}" that the quotation has.'
                )
    return None


def _reach_fault(pair: _Pair) -> _Fault | None:
    if bool(pair.ours.negations) != bool(pair.theirs.negations):
        return None
    ours, theirs = _changed(pair.ours.reaches, pair.theirs.reaches)
    for stated in ours:
        for quoted in theirs:
            # "Not all" and "some ... not" say the same.
            moved = pair.ours.negations and pair.ours.negations != pair.theirs.negations
            crossed = Reach.ONLY in stated.kinds | quoted.kinds and not pair.is_close
            if stated.head == quoted.head and not moved and not crossed:
                return _Fault(
                    quoted.head, f'The quotation says "{quoted.word}", not "{stated.word}".'
                )
    if len(pair.shared) < 2 or not pair.ours.stems <= pair.theirs.stems or (ours and theirs):
        return None
    for stated in ours:
        if _is_unfounded(stated, pair):
            return _Fault(stated.head, f'The quotation does not say "{stated.word}".')
    for quoted in theirs:
        if pair.is_identical and _is_missed(quoted, pair):
            return _Fault(
                quoted.head, f'The statement drops the "{quoted.word}" that the quotation has.'
            )
    return None


def _is_unfounded(stated: Marker, pair: _Pair) -> bool:
    """An added "every" only spells out what a plain rule means. An added "only" says more."""
    quoted = pair.their_sentence
    if Reach.ONLY in stated.kinds:
        limited = quoted.words & markers.EXCLUSIVE or quoted.denied - pair.our_sentence.denied
        limited = limited or (quoted.stems & markers.DENYING) - pair.our_sentence.stems
        return not limited and not stated.head.isdecimal()
    universal = {"always", "all", "every", "each", "any", "whenever", "never"}
    said = (quoted.words - pair.our_sentence.words) & universal
    return stated.word == "always" and not said and Force.MUST not in _kinds(pair.theirs.forces)


def _is_missed(quoted: Marker, pair: _Pair) -> bool:
    new_words = pair.our_sentence.words - pair.their_sentence.words
    if Reach.ONLY in quoted.kinds:
        kept = pair.our_sentence.words & markers.EXCLUSIVE or "must" in new_words
        return not kept and not quoted.head.isdecimal()
    hedged = new_words & (markers.REACHES.keys() | markers.FORCES.keys())
    return quoted.word in ("some", "most", "sometimes", "usually", "rarely") and not hedged
