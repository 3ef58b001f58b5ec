"""Contradictions that need no model, and telling a later value from a contradiction."""

import re
from collections.abc import Iterator
from dataclasses import astuple, replace
from enum import Enum, auto

from kgbot.evidence.claims import Claim, Neighbour
from kgbot.evidence.disagreement import Comparison, compare, date_in_title, span_of
from kgbot.evidence.lexicon import ASIDES
from kgbot.evidence.values import Value
from kgbot.evidence.words import stem
from kgbot.gate.decision import excerpt
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.provenance import BY_MODEL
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
    agreeing = [(n, c.ours) for n, found in compared for c in found if c.difference is None]
    for neighbour, found in compared:
        for comparison in (c for c in found if c.difference):
            relation = order(claim, neighbour, comparison)
            allies = (ally for ally, clause in agreeing if clause == comparison.ours)
            is_known = any(_vouches(ally, claim, neighbour) for ally in allies)
            if relation and not (relation is Relation.CONFLICT and is_known):
                yield neighbour, relation, comparison


def order(
    claim: Claim, neighbour: Neighbour, comparison: Comparison | None = None
) -> Relation | None:
    """`None` if they tell of two occasions. With no `comparison`, a model says that it changes.

    A model chooses its note's date and keys itself, so they win only against another model's.
    """
    relation = _as_sources_have_it(claim, neighbour, comparison)
    ours, theirs = _is_models(claim), BY_MODEL in neighbour.status
    if ours != theirs and relation is (Relation.NEWER if ours else Relation.OLDER):
        return Relation.CONFLICT
    return relation


def _as_sources_have_it(
    claim: Claim, neighbour: Neighbour, comparison: Comparison | None
) -> Relation | None:
    if neighbour.is_superseded != neighbour.supersedes:
        return Relation.NEWER if neighbour.is_superseded else Relation.OLDER
    as_of = comparison.as_of if comparison else (None, None)
    ours = _when(as_of[0], claim.quotations[0].date, claim.said.title)
    theirs = _when(as_of[1], neighbour.date, neighbour.source)
    span = comparison.span if comparison else max(map(span_of, (claim.said, neighbour.said)))
    for part, (our_part, their_part) in enumerate(zip(ours, theirs, strict=False)):
        if not (our_part and their_part):
            break
        if our_part == their_part:
            continue
        if part < span:
            return None
        if comparison and not comparison.can_change:
            break
        return Relation.NEWER if our_part > their_part else Relation.OLDER
    return Relation.CONFLICT


def _vouches(ally: Neighbour, claim: Claim, rival: Neighbour) -> bool:
    """What the wiki says already opens no new conflict, whatever an older source's page has.

    But a model's word confirms nothing, and does not bring back a value that has been replaced.
    """
    if BY_MODEL in rival.status:
        return True
    is_replaced = not ally.setting.topic and (bool(rival.setting.topic) or rival.date > ally.date)
    return BY_MODEL not in ally.status and not (_is_models(claim) and is_replaced)


def _is_models(claim: Claim) -> bool:
    return any(q.voice.is_machine if q.voice else BY_MODEL in q.source for q in claim.quotations)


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
        case Relation.OLDER | None:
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
