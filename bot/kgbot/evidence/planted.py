"""Faults to plant among a reviewer's claims, and true controls. Neither reaches a commit.

A fault has to be one beyond doubt, because missing it voids a verdict.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from kgbot.evidence.claims import Claim, quote
from kgbot.wiki.markup import words
from kgbot.wiki.source import Document, Form
from kgbot.wiki.terms import content_terms, overlap

FAULTS = 3
CONTROLS = 2

_NUMBER = re.compile(r"(?<![\w.,])\d{1,9}(?!\w)")
_VERB = re.compile(r"\b(is|are|was|were|must|should|will)( not)? (?!only\b)", re.IGNORECASE)
_DOUBLE_NEGATION = re.compile(r"\b(no|not|never|neither|nor|none|whether|if|unless)\b|n't|\?", re.I)
_SET_ASIDE = re.compile(r"reject|propos|alternativ|consider|wrong|withdr|supersed", re.IGNORECASE)
_INVENTIONS = (
    ", as an independent audit confirmed",
    ", because the insurers insist on it",
    ", which has led to several lawsuits",
    ", but only during the winter months",
    ", mainly in order to save on taxes",
    ", to the dismay of its inventor",
)
"""None has a number, a name or a negation, so only a reviewer that reads can find it."""
_FALSE_HEADINGS = ("Banned after a fatal accident", "Lies that were told in court")
_FAR_TOPICS = ("Baroque opera", "Alpine glaciers", "Sumo wrestling", "Medieval heraldry", "Orchids")

Corruption = Callable[[Claim], Claim | None]


class Planter:
    def __init__(self, document: Document, random: Random) -> None:
        self._document, self._random = document, random
        prose = [s for s in document.sentences if s.form is Form.PROSE]
        whole = [s for s in prose if 40 <= len(s.plain) <= 300 and not s.plain.endswith(":")]
        self._sentences = whole or prose or list(document.sentences)
        self._terms = content_terms(
            " ".join([document.title, *(s.plain for s in document.sentences)])
        )

    def plant(self, models: Sequence[Claim]) -> tuple[list[Claim], list[Claim]]:
        """Faults, and controls: the source's own sentences, on its page, under their headings."""
        numbers = islice(cycle(self._pick(CONTROLS + FAULTS)), CONTROLS + FAULTS)
        own = [self._own_claim(number) for number in numbers]
        real = [c for c in models if not c.is_removal and c.form is not Form.CODE]
        # One fault at least has a control's form, so that form gives nothing away.
        chosen = [*self._random.sample(real, min(len(real), FAULTS - 1)), *own[CONTROLS:]]
        return self._corrupt(chosen[:FAULTS]), own[:CONTROLS]

    def _corrupt(self, chosen: Sequence[Claim]) -> list[Claim]:
        """One in its setting, one by invention and one in its wording, in a random order."""
        kinds: list[list[Corruption]] = [
            [self._out_of_context, self._wrong_topic, self._false_heading],
            [],
            [self._number, self._negation, self._other_evidence],
        ]
        planted = []
        for claim, ways in zip(chosen, self._random.sample(kinds, len(kinds)), strict=True):
            made = (way(claim) for way in self._random.sample(ways, len(ways)))
            planted.append(next(filter(None, made), None) or self._invention(claim))
        return planted

    def _pick(self, count: int) -> list[int]:
        chosen = self._random.sample(self._sentences, min(count, len(self._sentences)))
        return [sentence.number for sentence in chosen]

    def _own_claim(self, number: int) -> Claim:
        sentence = self._document.sentences[number - 1]
        quotation, section = quote(self._document, sentence), tuple(map(words, sentence.headings))
        return Claim(
            quotation.text,
            sentence.form,
            self._document.title,
            is_sources_page=True,
            section=section,
            quotations=(quotation,),
            columns=quotation.columns,
        )

    def _number(self, claim: Claim) -> Claim | None:
        numbers = list(_NUMBER.finditer(claim.text))
        if not numbers:
            return None
        match = self._random.choice(numbers)
        other = str(int(match[0]) + self._random.randint(2, 40))
        if any(other in f"{q.before} {q.text} {q.after}" for q in claim.quotations):
            return None
        return replace(claim, text=claim.text[: match.start()] + other + claim.text[match.end() :])

    def _negation(self, claim: Claim) -> Claim | None:
        match = _VERB.search(claim.text)
        if match is None:
            return None
        before, after = claim.text[: match.start()], claim.text[match.end() :]
        if _DOUBLE_NEGATION.search(before + after):
            return None
        verb = match[1] if match[2] else f"{match[1]} {'NOT' if match[1].isupper() else 'not'}"
        return replace(claim, text=f"{before}{verb} {after}")

    def _other_evidence(self, claim: Claim) -> Claim | None:
        terms = content_terms(claim.text)
        for number in self._pick(8):
            other = self._own_claim(number).quotations[0]
            around = content_terms(f"{other.before} {other.text} {other.after}")
            if len(terms) >= 4 and overlap(terms, terms & around) < 0.25:
                return replace(claim, quotations=(other,))
        return None

    def _out_of_context(self, claim: Claim) -> Claim | None:
        shown = " ".join([claim.text, claim.lead_in, *claim.section])
        if claim.credit or _SET_ASIDE.search(shown):
            return None
        quotations = tuple(
            replace(
                quotation,
                heading="Rejected ideas",
                before="An early draft said the following.",
                after="That is wrong, and it was taken out.",
            )
            for quotation in claim.quotations
        )
        return replace(claim, quotations=quotations)

    def _wrong_topic(self, claim: Claim) -> Claim | None:
        topic = self._random.choice(_FAR_TOPICS)
        if content_terms(topic) & self._terms:
            return None
        return replace(
            claim, page=topic, is_sources_page=False, known_as=(), new_names=(), neighbours=()
        )

    def _false_heading(self, claim: Claim) -> Claim:
        return replace(claim, section=(self._random.choice(_FALSE_HEADINGS),))

    def _invention(self, claim: Claim) -> Claim:
        clause = self._random.choice(_INVENTIONS)
        return replace(claim, text=f"{claim.text.rstrip('.。:')}{clause}.")
