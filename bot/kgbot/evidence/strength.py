"""A statement that demands more or less than its quotation, or holds of more or fewer things."""

from collections.abc import Sequence

from kgbot.evidence import markers
from kgbot.evidence.clauses import Clause, Marker
from kgbot.evidence.markers import Force, Reach
from kgbot.evidence.pairs import Fault, Pair, kinds_of
from kgbot.evidence.words import stem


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


def force_fault(pair: Pair) -> Fault | None:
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
                return Fault(
                    quoted.head, f'The quotation says "{quoted.word}", not "{stated.word}".'
                )
    if pair.is_identical and not pair.ours.forces and not our_hints and not pair.ours.reaches:
        for quoted in theirs:
            if (
                quoted.word in ("may", "might")
                and len(pair.shared) > 1
                and quoted.kinds == {Force.MAY}
            ):
                return Fault(
                    quoted.head, f'The statement drops the "{quoted.word}" that the quotation has.'
                )
    return None


def reach_fault(pair: Pair) -> Fault | None:
    if bool(pair.ours.negations) != bool(pair.theirs.negations):
        return None
    ours, theirs = _changed(pair.ours.reaches, pair.theirs.reaches)
    for stated in ours:
        for quoted in theirs:
            # "Not all" and "some ... not" say the same.
            moved = pair.ours.negations and pair.ours.negations != pair.theirs.negations
            crossed = Reach.ONLY in stated.kinds | quoted.kinds and not pair.is_close
            if stated.head == quoted.head and not moved and not crossed:
                return Fault(
                    quoted.head, f'The quotation says "{quoted.word}", not "{stated.word}".'
                )
    if len(pair.shared) < 2 or not pair.ours.stems <= pair.theirs.stems or (ours and theirs):
        return None
    for stated in ours:
        if _is_unfounded(stated, pair):
            return Fault(stated.head, f'The quotation does not say "{stated.word}".')
    for quoted in theirs:
        if pair.is_identical and _is_missed(quoted, pair):
            return Fault(
                quoted.head, f'The statement drops the "{quoted.word}" that the quotation has.'
            )
    return None


def _is_unfounded(stated: Marker, pair: Pair) -> bool:
    """An added "all" only spells out what a rule means, but it says more than a report did."""
    quoted = pair.their_sentence
    if Reach.ONLY in stated.kinds:
        limited = quoted.words & markers.EXCLUSIVE or quoted.denied - pair.our_sentence.denied
        limited = limited or (quoted.stems & markers.DENYING) - pair.our_sentence.stems
        return not limited and not stated.head.isdecimal()
    universal = {"always", "all", "every", "each", "any", "whenever", "never"}
    said = (quoted.words - pair.our_sentence.words) & universal
    if stated.word in ("all", "every"):
        general = pair.theirs.forces or stated.head in pair.theirs.definite
        return pair.is_identical and not (said or general or stated.head.isdecimal())
    return stated.word == "always" and not said and Force.MUST not in kinds_of(pair.theirs.forces)


def _is_missed(quoted: Marker, pair: Pair) -> bool:
    new_words = pair.our_sentence.words - pair.their_sentence.words
    if Reach.ONLY in quoted.kinds:
        kept = pair.our_sentence.words & markers.EXCLUSIVE or "must" in new_words
        return not kept and not quoted.head.isdecimal()
    hedged = new_words & (markers.REACHES.keys() | markers.FORCES.keys())
    return quoted.word in ("some", "most", "sometimes", "usually", "rarely") and not hedged
