"""Which paragraphs are headings, and how deep."""

import re
from collections.abc import Sequence

from kgbot.sources.printed.paragraphs import Paragraph
from kgbot.wiki.source import ILLEGIBLE, Form

MAX_LINES = 3
MAX_LENGTH = 160
LARGER = 1.14
_DEPTHS = 10

_NUMBERING = re.compile(r"(?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,2})*\.? ")


def heading_levels(paragraphs: Sequence[Paragraph], body: float) -> dict[int, int]:
    """By a paragraph's index. Larger type is further out; the outline or numbering breaks ties."""
    depths = {
        at: depth
        for at, paragraph in enumerate(paragraphs)
        if (depth := _depth(paragraph, body)) is not None
    }
    ranks: dict[float, int] = {}
    rank, top = 0, float("inf")
    for size in sorted({paragraphs[at].size for at in depths}, reverse=True):
        if size < 0.94 * top:
            rank, top = rank + 1, size
        ranks[size] = rank
    return {
        at: ranks[paragraphs[at].size] * _DEPTHS + min(depth, _DEPTHS - 1)
        for at, depth in depths.items()
    }


def spelling(text: str) -> str:
    """What a heading and its entry in the outline have in common."""
    return re.sub(r"[\W\d_]+", "", text).casefold()


def _depth(paragraph: Paragraph, body: float) -> int | None:
    if ILLEGIBLE in paragraph.text:
        return None
    if paragraph.is_run_in:
        return _DEPTHS - 1
    text, lines = paragraph.text, paragraph.lines
    if len(lines) > MAX_LINES or len(text) > MAX_LENGTH or paragraph.form is Form.ITEM:
        return None
    if not re.search(r"[^\W\d_]{3}|[\u2e80-\u9fff\uac00-\ud7af]{2}|^[A-Z]{2}", text):
        return None
    numbering = _NUMBERING.match(text)
    listed = paragraph.page.bookmarks.get(spelling(text))
    if listed is None and numbering:
        listed = paragraph.page.bookmarks.get(spelling(text[numbering.end() :]))
    is_larger = paragraph.size >= LARGER * body
    is_bold = all(line.bold for line in lines) and paragraph.size >= 0.95 * body
    if listed is not None and (is_larger or is_bold or numbering):
        return listed
    is_sentence = text[-1] in ".,;。" or text[0].islower()
    is_row = len(lines[0].cells) > 1 + bool(numbering) or re.search(r": \D?\d", text)
    is_list = text.count(",") > 2 and not numbering
    if is_sentence or is_row or not (is_larger or (is_bold and not is_list)):
        return None
    return numbering[0].strip(". ").count(".") if numbering else _DEPTHS - 2
