"""The page of a spreadsheet: what it holds, what kgbot computed from it, and its small tables."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from kgbot.agents.draft import Block, Draft, Line, PageDraft, Shape
from kgbot.sources.computed import COMPUTED, NOTES, is_computed, is_further_row
from kgbot.wiki.layout import PageType
from kgbot.wiki.source import Document, Form, Sentence

MAX_STATEMENTS = 240
"""With their footnotes and headings, these fit the default policy's page."""
MAX_NOTES = 40
MAX_CHARACTERS = 150_000


def has_figures(document: Document) -> bool:
    return any(map(is_computed, document.sentences))


def figures_page(document: Document) -> Draft:
    """No topic is started: a payee or a column's name is not something that a table explains."""
    wanted = [sentence for sentence in document.sentences if not is_further_row(sentence)]
    lead = next(filter(is_computed, wanted))
    others = (sentence for sentence in wanted if sentence is not lead)
    sections = [list(run) for _, run in groupby(others, key=lambda sentence: sentence.headings)]
    sections = [run[:MAX_NOTES] if NOTES in run[0].headings[-1:] else run for run in sections]
    blocks = (_quote(run[0].headings, run) for run in _fitting(sections))
    return Draft((PageDraft(document.title, PageType.SOURCE, (_quote((), [lead]), *blocks)),))


def _fitting(sections: Sequence[list[Sentence]]) -> list[list[Sentence]]:
    """Whole sections, since part of a table would read as all of it."""
    room, characters, kept = MAX_STATEMENTS, MAX_CHARACTERS, []
    for run in sorted(sections, key=_rank):
        size = sum(len(sentence.text) + len(sentence.plain) for sentence in run)
        # Its headings take about as many lines as three statements.
        if len(run) + 3 <= room and size <= characters:
            room, characters = room - len(run) - 3, characters - size
            kept.append(run)
    return sorted(kept, key=lambda run: run[0].number)


def _rank(run: Sequence[Sentence]) -> int:
    """Every sheet's totals come before any sheet's tables."""
    if is_computed(run[0]):
        return 0 if run[0].headings[-1] == COMPUTED else 1
    return 2 if run[0].form is Form.ROW else 3


def _quote(section: tuple[str, ...], sentences: Iterable[Sentence]) -> Block:
    return Block(section, Shape.QUOTE, tuple(Line("", (s.number,)) for s in sentences))
