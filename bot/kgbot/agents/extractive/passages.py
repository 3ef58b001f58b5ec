"""The stretches of a source that can be read alone, and how informative each is."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from kgbot.agents.extractive.english import (
    BACK_MATTER,
    DEFINES,
    LEANS_BACK,
    OVERVIEW,
    POINTS_AWAY,
    QUALIFIES,
    RULE,
    SET_ASIDE,
    STOP_WORDS,
    VOICE,
)
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.terms import content_terms

OPENING = 3
"""Sentences taken from the start of a paragraph, where its point usually is."""
MAX_PARAGRAPH = 7
MAX_ATTACHED = 14
MAX_CODE_LINES = 30

_STOP_TERMS = content_terms(" ".join(STOP_WORDS))


@dataclass(frozen=True)
class Passage:
    """A paragraph's opening, with the list, table or code that it introduces."""

    sentences: tuple[Sentence, ...]
    score: float
    opens_section: bool

    @property
    def first(self) -> Sentence:
        return self.sentences[0]

    @property
    def is_set_aside(self) -> bool:
        return any(SET_ASIDE.search(heading) for heading in self.first.headings)


def body_of(document: Document) -> list[Sentence]:
    """Without thanks, licences and the like, unless that is all there is."""
    body = [s for s in document.sentences if not any(map(BACK_MATTER.fullmatch, s.headings))]
    return body or list(document.sentences)


def passages_of(document: Document) -> list[Passage]:
    body = body_of(document)
    counts = Counter(term for s in body for term in _terms(s.plain))
    weights = {term: math.log(count) for term, count in counts.items()}
    usual = math.log(1 + max(counts.values(), default=1))
    passages = []
    for _, section in groupby(body, key=lambda sentence: sentence.headings):
        for position, (paragraph, attached) in enumerate(_units(list(section))):
            if sentences := _opening(paragraph, attached):
                score = _weight(sentences, weights) / usual + _cues(sentences, position)
                passages.append(Passage(sentences, score, position == 0))
    return passages


def _units(section: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Each paragraph, with all that is not a paragraph up to the next one."""
    paragraph: list[Sentence] = []
    attached: list[Sentence] = []
    for _, group in groupby(section, key=lambda sentence: sentence.block):
        block = list(group)
        if block[0].form is Form.PROSE and not (block[0].depth and attached):
            if paragraph or attached:
                yield paragraph, attached
            paragraph, attached = block, []
        else:
            attached += block
    yield paragraph, attached


def _opening(paragraph: list[Sentence], attached: list[Sentence]) -> tuple[Sentence, ...]:
    attached = _fitting(attached)
    introduces = not paragraph or paragraph[-1].plain.endswith((":", "："))
    if attached and len(paragraph) <= (MAX_PARAGRAPH if introduces else 1):
        return (*paragraph, *attached)
    end = min(OPENING, len(paragraph))
    # To stop short of a "however" would turn the paragraph's point around.
    while end < len(paragraph) and QUALIFIES.match(paragraph[end].plain):
        end += 1
    while end and paragraph[end - 1].plain.endswith((":", "：")):
        end -= 1
    return tuple(paragraph[:end])


def _fitting(attached: list[Sentence]) -> list[Sentence]:
    """All of it or none, since part of a list reads as the whole. Long items lose their tails."""
    if sum(s.plain.count("\n") + 1 for s in attached if s.form is Form.CODE) > MAX_CODE_LINES:
        return []
    if len(attached) > MAX_ATTACHED:
        attached = [s for s in attached if s.form is not Form.PROSE or QUALIFIES.match(s.plain)]
    return attached if len(attached) <= 2 * MAX_ATTACHED else []


def _weight(sentences: Sequence[Sentence], weights: dict[str, float]) -> float:
    """High where a passage dwells on what the source as a whole dwells on."""
    terms = _terms(" ".join(s.plain for s in sentences[:OPENING]))
    return sum(sorted(weights.get(term, 0) for term in terms)[-8:]) / 8


def _cues(sentences: Sequence[Sentence], position: int) -> float:
    first, text = sentences[0], " ".join(s.plain for s in sentences if s.form is Form.PROSE)
    cues = (
        (0.5, position == 0),
        (0.1, position == 1),
        (0.8, not first.headings or OVERVIEW.fullmatch(first.headings[-1])),
        (0.25, DEFINES.search(first.plain)),
        (0.2, RULE.search(text)),
        (0.15, any(s.form in (Form.ITEM, Form.STEP, Form.ROW) for s in sentences)),
        (-0.06 * len(first.headings), True),
        (-0.6, any(map(SET_ASIDE.search, first.headings))),
        (-0.7, position and LEANS_BACK.match(first.plain)),
        (-0.3, POINTS_AWAY.search(text)),
        (-0.25, VOICE.search(text)),
        (-0.5, re.search(r"[?？]", first.plain)),
        (-0.5, position and sum(len(s.plain) for s in sentences) < 50),
    )
    return sum(weight for weight, applies in cues if applies)


def _terms(text: str) -> frozenset[str]:
    return content_terms(text) - _STOP_TERMS
