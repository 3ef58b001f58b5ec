"""Chooses what goes on the source's page, and on which topics' pages."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from kgbot.agents.draft import Block, Draft, Line, PageDraft, Shape, WikiView
from kgbot.agents.extractive.english import LEANS_BACK, VOICE
from kgbot.agents.extractive.passages import Passage, body_of, passages_of
from kgbot.agents.extractive.topics import Subject, subjects_of
from kgbot.wiki.layout import PageType
from kgbot.wiki.markup import words
from kgbot.wiki.names import name_key
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.terms import Phrases

WHOLE = 40
"""A source of no more sentences than this is kept whole."""
MAX_SOURCE_STATEMENTS = 150
MAX_SOURCE_LINES = 600
NEW_TOPIC_STATEMENTS = 14
KNOWN_TOPIC_STATEMENTS = 8
MIN_NEW_TOPIC_STATEMENTS = 3
MAX_KNOWN_TOPICS = 8
SUBJECT_WORDS = 7
"""A sentence is taken to be about a name that stands within its first few words."""


def select(document: Document, view: WikiView) -> Draft:
    body, passages = body_of(document), passages_of(document)
    topics = list(_topic_pages(document, body, passages, view))
    if len(body) <= WHOLE or not passages:
        kept = body[:WHOLE]
    else:
        budget = min(MAX_SOURCE_STATEMENTS, max(WHOLE, int(4.5 * math.sqrt(len(body)))))
        kept = _best(((passage.score, passage) for passage in passages), budget)
    sections = groupby(kept, key=lambda sentence: sentence.headings)
    blocks = tuple(_quote(headings, sentences) for headings, sentences in sections)
    return Draft((PageDraft(document.title, PageType.SOURCE, blocks), *topics))


def _topic_pages(
    document: Document, body: Sequence[Sentence], passages: Sequence[Passage], view: WikiView
) -> Iterator[PageDraft]:
    known = view.named_in("\n".join([document.title, *(s.plain for s in body)]))
    subjects = subjects_of(document, body)[:40]
    cards = view.find(tuple(subject.title for subject in subjects))
    new = [subject for subject, card in zip(subjects, cards, strict=True) if card is None]
    echoes = view.mentions(tuple(subject.title for subject in new))
    # What other sources speak of too is more likely to be looked up, and to be added to.
    ranked = sorted(zip(new, echoes, strict=True), key=lambda x: -x[0].score - 0.4 * min(x[1], 3))
    mentions = [_Mentions(passage) for passage in passages if not passage.is_set_aside]

    fed: list[str] = []
    for card in known:
        subject = Subject(card.title, card.type, card.aliases, 0)
        page = _page(document, subject, mentions, KNOWN_TOPIC_STATEMENTS, not card.summary)
        if page and len(fed) < MAX_KNOWN_TOPICS:
            fed.append(card.title)
            yield page
    room = 2 + min(3, len(body) // 150)
    for subject, _ in ranked:
        if not room or any(_overlap(subject.title, title) for title in fed):
            continue
        page = _page(document, subject, mentions, NEW_TOPIC_STATEMENTS, needs_lead=True)
        if page and sum(len(block.lines) for block in page.blocks) >= MIN_NEW_TOPIC_STATEMENTS:
            fed.append(subject.title)
            room -= 1
            yield page


class _Mentions:
    """Where in one passage a name may stand."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        first = passage.first
        self._heading = first.headings[-1] if first.headings else ""
        self._in_heading = Phrases([self._heading])
        self._in_subject = Phrases([_start(first)])
        self._in_first = Phrases([first.plain])
        self._anywhere = Phrases(s.plain for s in passage.sentences if s.form is not Form.CODE)

    def aboutness(self, name: str) -> float:
        """0 for a passing mention, and for a passage that leans on what is not quoted."""
        passage = self.passage
        if passage.first.form is Form.CODE or LEANS_BACK.match(passage.first.plain):
            return 0
        if name_key(words(self._heading)) == name_key(name):
            return 1.2 if passage.opens_section or self._in_first.count(name) else 0.3
        times = self._anywhere.count(name)
        if not times:
            return 0
        signs = self._in_subject.count(name), self._in_heading.count(name), times - 1
        early = 0.5 * bool(self._in_first.count(name) and any(signs))
        return early and early + 0.4 * bool(signs[0]) + 0.2 * bool(signs[1]) + 0.1 * min(times, 3)


def _page(
    document: Document,
    subject: Subject,
    mentions: Sequence[_Mentions],
    budget: int,
    needs_lead: bool,
) -> PageDraft | None:
    names = (subject.title, *subject.aliases)
    about = [(max(map(m.aboutness, names)), m.passage) for m in mentions]
    scored = [(passage.score + degree, passage) for degree, passage in about if degree]
    if not scored:
        return None
    blocks, lead = [], _lead(subject.title, scored) if needs_lead else None
    if lead:
        blocks.append(_quote((), lead.sentences))
    if rest := _best(((score, p) for score, p in scored if p is not lead), budget):
        blocks.append(_quote((document.title,), rest))
    return (
        PageDraft(subject.title, subject.type, tuple(blocks), subject.aliases) if blocks else None
    )


def _lead(title: str, scored: Sequence[tuple[float, Passage]]) -> Passage | None:
    """A passage that opens by saying what the thing is or does. Without one, no lead."""
    stem = re.escape(name_key(title)).replace(r"\ ", r"[\s.-]")
    named = rf"(?:(?:an?|the) )?[\"“]?{stem}(?:e?s)?[\"”]?(?: \(\w+\))?(?: file)?"
    defines = re.compile(
        rf"{named} (?:is|are) (?:an?|the|used)\b|{named} (?:refers?|consists?)\b|{stem}[は是]", re.I
    )
    for _, passage in sorted(scored, key=lambda pair: -pair[0]):
        is_prose = all(s.form is Form.PROSE for s in passage.sentences)
        if (
            is_prose
            and defines.match(words(passage.first.plain))
            and not VOICE.search(passage.first.plain)
        ):
            return passage
    return None


def _best(scored: Iterable[tuple[float, Passage]], budget: int) -> list[Sentence]:
    """In the source's order. Each passage from a section makes the next from it less wanted."""
    by_section: dict[tuple[str, ...], int] = {}
    ranked = []
    for score, passage in sorted(scored, key=lambda pair: -pair[0]):
        taken = by_section[passage.first.headings] = by_section.get(passage.first.headings, 0) + 1
        ranked.append((score - 0.12 * (taken - 1), passage))
    kept: list[Sentence] = []
    lines = 0
    for _, passage in sorted(ranked, key=lambda pair: -pair[0]):
        # Blank lines, headings and fences, and for each statement a footnote.
        cost = 3 + sum(
            s.plain.count("\n") + (6 if s.form is Form.CODE else 2) for s in passage.sentences
        )
        if not kept or (
            len(kept) + len(passage.sentences) <= budget and lines + cost <= MAX_SOURCE_LINES
        ):
            kept += passage.sentences
            lines += cost
    return sorted(kept, key=lambda sentence: sentence.number)


def _quote(section: tuple[str, ...], sentences: Iterable[Sentence]) -> Block:
    return Block(section, Shape.QUOTE, tuple(Line("", (s.number,)) for s in sentences))


def _start(sentence: Sentence) -> str:
    first_words = sentence.plain.split()[:SUBJECT_WORDS]
    return " ".join(first_words)[: 12 * SUBJECT_WORDS]


def _overlap(one: str, other: str) -> bool:
    """`Wheel file` adds nothing beside `Wheel`, nor `Specifier` beside `Version specifier`."""
    return bool(Phrases([one]).count(other) or Phrases([other]).count(one))
