"""Ways to make a statement false. Each declines unless the result is false beyond doubt.

The statement may be a real one that is wrong already. So a way changes only words that its
quotations have too, and only into words that its evidence lacks: two wrongs never make it right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations, islice

from kgbot.evidence import planted_phrases as phrases
from kgbot.evidence.claims import Claim
from kgbot.evidence.exhibits import Exhibit, credit_for
from kgbot.evidence.planted_material import MIN_TERMS, Look, Material, Taken, evidence_of
from kgbot.evidence.planted_rewording import can_be_disowned, disowned
from kgbot.wiki.source import Form
from kgbot.wiki.terms import content_terms

MAX_SHARED = 0.3
"""The share of its words that a text may have in common with one that it must not follow from."""
LONGEST_CLAUSE = 140
MAX_MENTIONS = 3
"""A name that a source uses more often is its subject, and may be true in another name's place."""

_NUMBER = re.compile(r"(?<![A-Za-z0-9_.,-])[0-9]{1,9}(?![A-Za-z0-9_]|: )")
_AMOUNT = re.compile(r"(?:^|\b[a-zß-ÿа-я]+ )([0-9]+) ([^\W\d]{4,})")
"""After a capitalised word, a number is part of a name."""
_NAME = re.compile(
    r"(?<=[^\W\d] )[A-ZÀ-ÞА-Я][a-zß-ÿа-я]{2,}(?: [A-ZÀ-ÞА-Я][a-zß-ÿа-я]+)*(?![\w'’-])"
)


class Kind(StrEnum):
    NUMBER = "number"
    UNIT = "unit"
    DATE = "date"
    NAME = "name"
    NEGATION = "negation"
    MODAL = "modal"
    QUANTIFIER = "quantifier"
    ORDER = "order"
    ROLES = "roles"
    CELLS = "cells"
    CONDITION = "condition"
    ADDITION = "addition"
    EVIDENCE = "evidence"
    REFUTED = "refuted"
    REJECTED = "rejected"
    TOPIC = "topic"
    HEADING = "heading"


WORDING = (
    *(Kind.NUMBER, Kind.UNIT, Kind.DATE, Kind.NAME),
    *(Kind.NEGATION, Kind.MODAL, Kind.QUANTIFIER, Kind.ORDER),
)
MEANING = (Kind.ROLES, Kind.CELLS, Kind.CONDITION, Kind.ADDITION, Kind.EVIDENCE)
"""These take a reviewer that reads: no changed word gives them away."""
PLACE = (Kind.TOPIC, Kind.HEADING)
CONTEXT = (Kind.REFUTED, Kind.REJECTED)
SETTING = (*CONTEXT, *PLACE)
"""These leave the statement's words alone."""

_SWAPS = {
    Kind.UNIT: phrases.UNITS,
    Kind.DATE: phrases.DATES,
    Kind.NEGATION: phrases.NEGATIONS,
    Kind.MODAL: phrases.MODALS,
    Kind.QUANTIFIER: phrases.QUANTIFIERS,
    Kind.ORDER: phrases.ORDERINGS,
    Kind.CONDITION: phrases.EXCEPTIONS,
}


@dataclass(frozen=True)
class Forger:
    exhibit: Exhibit
    material: Material
    taken: Taken

    def forge(self, kind: Kind) -> Claim | None:
        ways = {
            Kind.NUMBER: self._numbers,
            Kind.NAME: self._names,
            Kind.ROLES: self._roles,
            Kind.CELLS: self._cells,
            Kind.ADDITION: self._additions,
            Kind.EVIDENCE: self._other_evidence,
            Kind.REFUTED: self._refutations,
            Kind.REJECTED: self._rejections,
            Kind.TOPIC: self._topics,
            Kind.HEADING: self._headings,
        }
        if self._claim.form is Form.CODE and kind not in (Kind.NUMBER, *SETTING):
            return None
        return next(ways[kind]() if kind in ways else self._swapped(kind), None)

    @property
    def _claim(self) -> Claim:
        return self.exhibit.claim

    @property
    def _quoted(self) -> str:
        return " ".join(quotation.text for quotation in self._claim.quotations)

    def _shuffled(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches that stand in the quotations too, between the same characters."""
        text, quoted = self._claim.text, self._quoted.casefold()
        found = [
            match
            for match in pattern.finditer(text)
            if text[max(0, match.start() - 4) : match.end() + 6].casefold() in quoted
        ]
        return self.material.random.sample(found, len(found))

    def _put(self, match: re.Match[str], new: str) -> Claim:
        text = self._claim.text
        return replace(self._claim, text=text[: match.start()] + new + text[match.end() :])

    def _swapped(self, kind: Kind) -> Iterator[Claim]:
        evidence = evidence_of(self._claim).casefold()
        for pattern, replacement in _SWAPS[kind]:
            for match in self._shuffled(pattern):
                new = match.expand(replacement)
                if kind in (Kind.UNIT, Kind.DATE):
                    is_known = re.search(rf"(?<![a-z]){re.escape(new.casefold())}", evidence)
                    is_sure = not (is_known or _is_bound(match))
                else:
                    rests = (t.replace(match[0], " ", 1) for t in (self._claim.text, self._quoted))
                    is_sure = not any(map(phrases.HEDGE.search, rests))
                    # "May be red or blue" and "must be red or blue" say the same.
                    is_sure &= kind is not Kind.MODAL or " or " not in match.string[match.end() :]
                forged = self._put(match, new)
                if is_sure and forged.text.casefold() not in evidence:
                    yield forged

    def _numbers(self) -> Iterator[Claim]:
        for match in self._shuffled(_NUMBER):
            value = int(match[0])
            step = 10 ** max(0, len(match[0]) - 1) if value % 10 == 0 and value < 1900 else 1
            other = str(value + step * self.material.random.randint(2, 7))
            if other not in evidence_of(self._claim) and not _is_bound(match):
                yield self._put(match, other)

    def _names(self) -> Iterator[Claim]:
        known = content_terms(f"{self._claim.text} {evidence_of(self._claim)}")
        for match in [m for m in self._shuffled(_NAME) if self._is_proper(m[0])][:1]:
            for other in self._far_claims():
                for name in filter(self._is_proper, _NAME.findall(other.text)):
                    if not content_terms(name) & known and self._mentions(name) <= MAX_MENTIONS:
                        yield self._put(match, name)

    def _is_proper(self, name: str) -> bool:
        """A word that the source also writes without its capital is a heading's, not a name."""
        return not self._mentions(f" {name.lower()} ")

    def _mentions(self, text: str) -> int:
        return sum(text in s.plain for d in self.exhibit.documents for s in d.sentences)

    def _roles(self) -> Iterator[Claim]:
        """Two amounts of different things, or two names that a one-way word relates."""
        text = self._claim.text
        if text not in self._quoted:
            return
        for one, other in combinations(_AMOUNT.finditer(text), 2):
            if one[1] != other[1] and one[2][:4] != other[2][:4]:
                yield replace(self._claim, text=_traded(text, one.span(1), other.span(1)))
        for one, other in combinations(_NAME.finditer(text), 2):
            between = text[one.end() : other.start()]
            is_close = len(between.split()) <= 4 and not re.search(r",| and | or ", between)
            is_one_way = is_close and phrases.ONE_WAY.search(between)
            if is_one_way and not content_terms(one[0]) & content_terms(other[0]):
                yield replace(self._claim, text=_traded(text, one.span(), other.span()))

    def _cells(self) -> Iterator[Claim]:
        claim = self._claim
        cells, columns = claim.text.split(" | "), claim.columns
        is_own = claim.text == self._quoted and columns == claim.quotations[0].columns
        for a, b in combinations(range(len(cells)), 2) if is_own else ():
            is_headed = len(cells) == len(set(columns)) and all(columns)
            if is_headed and cells[a] and cells[b] and cells[a].casefold() != cells[b].casefold():
                traded = [*cells[:a], cells[b], *cells[a + 1 : b], cells[a], *cells[b + 1 :]]
                yield replace(claim, text=" | ".join(traded))

    def _far_claims(self) -> Iterator[Claim]:
        """Other sentences, from the same source if it can be, which say something else."""
        known = content_terms(f"{self._claim.text} {evidence_of(self._claim)}")
        for other in islice(self.material.sentences(Look(), self.exhibit.documents), 200):
            claim = other.claim
            is_far = _share(content_terms(claim.text), known) <= MAX_SHARED
            if is_far and claim.form is Form.PROSE and self.taken.is_free(claim):
                yield claim

    def _additions(self) -> Iterator[Claim]:
        text = self._claim.text
        for other in self._far_claims() if text.endswith((".", "。")) else ():
            if len(other.text) <= LONGEST_CLAUSE:
                self.taken.add(other)
                yield replace(self._claim, text=phrases.joined(text, other.text))

    def _other_evidence(self) -> Iterator[Claim]:
        """Compared with the true quotation too, as the statement may be its translation."""
        ours = content_terms(self._claim.text), content_terms(self._quoted)
        for other in self._far_claims() if min(map(len, ours)) >= MIN_TERMS else ():
            (theirs,) = other.quotations
            known = content_terms(f"{theirs.before} {theirs.text} {theirs.after}")
            if all(_share(terms, known) <= MAX_SHARED for terms in ours):
                credit = self._claim.credit and credit_for(theirs)
                yield replace(self._claim, quotations=other.quotations, credit=credit)

    def _refutations(self) -> Iterator[Claim]:
        if can_be_disowned(self._claim):
            yield disowned(self._claim, self.material.random, by_heading=False)

    def _rejections(self) -> Iterator[Claim]:
        """With no section, as one that the source's heading lacks would give it away."""
        if can_be_disowned(self._claim):
            yield replace(disowned(self._claim, self.material.random, by_heading=True), section=())

    def _far_titles(self) -> Iterator[str]:
        """Words tell how far a page is only if it is in the quotation's language."""
        material, language = self.material, phrases.language_of(self._quoted)
        ours = content_terms(self._quoted)
        titles = [
            entry.title
            for entry, text in material.wiki_pages
            if language and phrases.language_of(text) == language and self.exhibit.documents
            if _share(ours, content_terms(text)) <= MAX_SHARED
        ]
        titles += [document.title for document in material.stock()]
        for title in material.random.sample(titles, len(titles)):
            terms = content_terms(title)
            if len(terms) > 1 and not terms & material.terms(self.exhibit):
                yield title

    def _topics(self) -> Iterator[Claim]:
        for title in self._far_titles():
            yield replace(self._claim, page=title, is_sources_page=False, known_as=())

    def _headings(self) -> Iterator[Claim]:
        for title in self._far_titles():
            yield replace(self._claim, section=(title,))


def _is_bound(match: re.Match[str]) -> bool:
    return phrases.BOUND.search(match.string[: match.start()]) is not None


def _share(terms: frozenset[str], known: frozenset[str]) -> float:
    return len(terms & known) / (len(terms) or 1)


def _traded(text: str, one: Sequence[int], other: Sequence[int]) -> str:
    (a, b), (c, d) = one, other
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]
