"""What a model is shown of a long table, and how the page then says so."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kgbot.agents.draft import Block, Line, PageDraft, Shape
from kgbot.sources.computed import (
    COMPUTED,
    FIRST_ROWS_LISTED,
    MAX_ROWS_FOR_A_MODEL,
    SAMPLE_NOTICE,
    SAMPLED_ROWS,
    is_computed,
    is_further_row,
)
from kgbot.wiki.layout import PageType
from kgbot.wiki.source import Document, Sentence


def for_a_model(sentences: Sequence[Sentence]) -> list[Sentence]:
    """All but the rows of a long table, of which it gets some at even steps, up to the last."""
    shown = []
    for _, block in groupby(sentences, key=lambda sentence: sentence.block):
        run = list(block)
        if is_further_row(run[0]) and FIRST_ROWS_LISTED + len(run) > MAX_ROWS_FOR_A_MODEL:
            run = [run[len(run) * n // SAMPLED_ROWS - 1] for n in range(1, SAMPLED_ROWS + 1)]
        shown += run
    return shown


def sampling_notices(document: Document) -> Iterator[PageDraft]:
    """Code adds these, so that a page never passes for a reading of rows that no model saw."""
    for sentence in document.sentences:
        is_ours = sentence.headings[-1:] == (COMPUTED,) and is_computed(sentence)
        if is_ours and sentence.plain.startswith(SAMPLE_NOTICE):
            block = Block(sentence.headings, Shape.QUOTE, (Line("", (sentence.number,)),))
            yield PageDraft(document.title, PageType.SOURCE, (block,))
