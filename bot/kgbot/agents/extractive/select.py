"""Chooses what goes on the source's page, and on which topics' pages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from kgbot.agents.draft import Block, Draft, Line, PageCard, PageDraft, Shape, WikiView
from kgbot.agents.extractive.english import STOP_WORDS
from kgbot.agents.extractive.excerpts import Excerpter, Excerpts
from kgbot.agents.extractive.mentions import Concordance, key_of
from kgbot.agents.extractive.passages import Unit, body_of, is_note, units_of
from kgbot.agents.extractive.summary import summary_of
from kgbot.agents.extractive.topics import Subject, subjects_of
from kgbot.wiki.layout import PageType
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.terms import content_terms

NEW_TOPIC_STATEMENTS = 14
KNOWN_TOPIC_STATEMENTS = 8
MIN_WITH_LEAD = 2
MIN_WITHOUT_LEAD = 4
"""The fewest statements that a new page is started with."""
CENTRAL = 5.0
"""A subject that scores this much starts a page even with its lead alone."""
MAX_KNOWN_TOPICS = 10
MAX_NEW_TOPICS = 7
MAX_SUBJECTS = 40


def select(document: Document, view: WikiView) -> Draft:
    body = body_of(document)
    units = units_of(body)
    sections = groupby(summary_of(body, units), key=lambda sentence: sentence.headings)
    blocks = tuple(_quote(headings, sentences) for headings, sentences in sections)
    held = [unit for unit in units if not unit.is_set_aside]
    topics = _topic_pages(document, held, view, is_note(body))
    return Draft((PageDraft(document.title, PageType.SOURCE, blocks), *topics))


def _topic_pages(
    document: Document, units: Sequence[Unit], view: WikiView, is_brief: bool
) -> Iterator[PageDraft]:
    body = [sentence for unit in units for sentence in unit.sentences]
    text = Concordance(body)
    excerpter = Excerpter(document, units, text, is_brief)
    plain = "\n".join([document.title, *(sentence.plain for sentence in body)])
    terms = content_terms(plain)

    fed: list[str] = []
    for card in view.named_in(plain):
        if len(fed) < MAX_KNOWN_TOPICS and _is_meant(card, text, terms):
            subject = Subject(card.title, card.type, card.aliases, 0)
            found = excerpter.excerpts(subject, KNOWN_TOPIC_STATEMENTS, not card.summary)
            if found.lead or found.rest:
                fed.append(card.title)
                yield _page(document, subject, found)

    room = min(MAX_NEW_TOPICS, 3 + len(body) // 60)
    started: list[str] = []
    for subject in _unknown(subjects_of(document, text, is_brief)[:MAX_SUBJECTS], view):
        if len(started) == room:
            break
        if _is_covered(subject, [*started, *fed]):
            continue
        found = excerpter.excerpts(subject, NEW_TOPIC_STATEMENTS, needs_lead=True)
        fewest = MIN_WITH_LEAD - (subject.score >= CENTRAL) if found.lead else MIN_WITHOUT_LEAD
        if len(found.lead + found.rest) >= fewest:
            started += [subject.title]
            fed += subject.aliases
            yield _page(document, subject, found)


def _is_meant(card: PageCard, text: Concordance, terms: frozenset[str]) -> bool:
    """`The starter` is a sourdough starter only in a source that has more in common with it."""
    own = key_of(card.title).split()
    names = [name for name in (card.title, *card.aliases) if any(text.find(name))]
    if any(key_of(name) != own[-1] or len(own) == 1 for name in names):
        return True
    common = content_terms(" ".join([*STOP_WORDS, *names]))
    return bool(terms & (content_terms(f"{card.title} {card.summary}") - common))


def _unknown(subjects: Sequence[Subject], view: WikiView) -> list[Subject]:
    """Best first. What other sources speak of too is likelier to be looked up and added to."""
    titles = [subject.title for subject in subjects]
    cards = view.find((*titles, *(title.replace("-", "") for title in titles)))
    # `Oven-bird` must not start a second page beside `Ovenbird`.
    new = [s for n, s in enumerate(subjects) if not (cards[n] or cards[n + len(subjects)])]
    echoes = view.mentions(tuple(subject.title for subject in new))
    ranked = sorted(zip(new, echoes, strict=True), key=lambda x: -x[0].score - 0.3 * min(x[1], 3))
    return [subject for subject, _ in ranked]


def _is_covered(subject: Subject, names: Sequence[str]) -> bool:
    """One source does not feed both `Kiln` and `Lime kiln`: they would say the same."""
    key = key_of(subject.title)
    others = [f" {key_of(name)} " for name in names]
    return any(f" {key} " in other or other in f" {key} " for other in others)


def _page(document: Document, subject: Subject, found: Excerpts) -> PageDraft:
    parts = (((), found.lead), ((document.title,), found.rest))
    blocks = tuple(_quote(section, sentences) for section, sentences in parts if sentences)
    return PageDraft(subject.title, subject.type, blocks, subject.aliases)


def _quote(section: tuple[str, ...], sentences: Iterable[Sentence]) -> Block:
    return Block(section, Shape.QUOTE, tuple(Line("", (s.number,)) for s in sentences))
