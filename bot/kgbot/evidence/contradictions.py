"""Contradictions that need no model, and telling a later value from a contradiction."""

import re
from collections.abc import Iterator
from dataclasses import astuple, replace
from enum import Enum, auto

from kgbot.evidence.claims import Claim, Neighbour
from kgbot.evidence.disagreement import Comparison, compare, date_in_title
from kgbot.evidence.lexicon import ASIDES
from kgbot.evidence.values import Value
from kgbot.evidence.words import stem
from kgbot.gate.decision import excerpt
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.source import Form


class Relation(Enum):
    """How a new statement stands to one that gives another value."""

    CONFLICT = auto()
    NEWER = auto()
    OLDER = auto()


def clash(claim: Claim) -> Judgement | None:
    """A contradiction, or a pass that names the statement that it outdates."""
    found = list(relations(claim))
    for neighbour, relation, _ in found:
        if relation is Relation.CONFLICT:
            return _contradiction(neighbour)
    newer = [neighbour for neighbour, relation, _ in found if relation is Relation.NEWER]
    if newer and len(newer) == len(found):
        return Judgement(Ruling.SUPPORTED, outdates=newer[0].key)
    return None


def relations(claim: Claim) -> Iterator[tuple[Neighbour, Relation, Comparison]]:
    """To each neighbour that code can see it disagree with."""
    if not claim.quotations or claim.form is Form.CODE or _is_disowned(claim.quotations[0].status):
        return
    said = claim.said
    others = [n for n in claim.neighbours if not _is_disowned(n.status)]
    compared = [(other, compare(said, other.said)) for other in others]
    # What the wiki says already opens no new conflict, whatever an older source's page has.
    known = {c.ours for _, found in compared for c in found if c.difference is None}
    for neighbour, found in compared:
        for comparison in (c for c in found if c.difference):
            relation = order(claim, neighbour, comparison)
            if relation is not Relation.CONFLICT or comparison.ours not in known:
                yield neighbour, relation, comparison


def order(claim: Claim, neighbour: Neighbour, comparison: Comparison | None = None) -> Relation:
    """What supersession and dates bear out. With no `comparison`, a model says that it changes."""
    if neighbour.is_superseded != neighbour.supersedes:
        return Relation.NEWER if neighbour.is_superseded else Relation.OLDER
    as_of = comparison.as_of if comparison else (None, None)
    ours = _when(as_of[0], claim.quotations[0].date, claim.said.title)
    theirs = _when(as_of[1], neighbour.date, neighbour.source)
    for our_part, their_part in zip(ours, theirs, strict=False):
        if not (our_part and their_part) or (comparison and not comparison.can_change):
            break
        if our_part != their_part:
            return Relation.NEWER if our_part > their_part else Relation.OLDER
    return Relation.CONFLICT


def borne_out(claim: Claim, judgement: Judgement) -> Judgement:
    """A reviewer's "this outdates that" is a contradiction unless the sources show an order."""
    if judgement.ruling is not Ruling.SUPPORTED or not judgement.outdates:
        return judgement
    neighbour = next((n for n in claim.neighbours if n.key == judgement.outdates), None)
    if neighbour is None:
        return replace(judgement, outdates="")
    seen = (relation for other, relation, _ in relations(claim) if other == neighbour)
    match next(seen, None) or order(claim, neighbour):
        case Relation.CONFLICT:
            return _contradiction(neighbour)
        case Relation.OLDER:
            return replace(judgement, outdates="")
        case Relation.NEWER:
            return judgement


def _contradiction(neighbour: Neighbour) -> Judgement:
    source = f", from {neighbour.source}" if neighbour.source else ""
    reason = f"The wiki says {excerpt(neighbour.text)}{source}."
    return Judgement(Ruling.CONTRADICTS, reason, neighbour.key)


def _is_disowned(status: str) -> bool:
    return any(stem(word) in ASIDES for word in status.split())


def _when(as_of: Value | None, date: str, title: str) -> tuple[int, ...]:
    """The statement's own date; else its source's, which some give only in their title."""
    if as_of and as_of.days[0].year:
        return astuple(as_of.days[0])
    if re.fullmatch(r"\d{4}-\d\d-\d\d", date):
        return tuple(map(int, date.split("-")))
    day = date_in_title(title)
    return astuple(day) if day else ()
