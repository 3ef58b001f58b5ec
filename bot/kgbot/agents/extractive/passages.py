"""The stretches of a source that can be quoted without misleading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from kgbot.agents.extractive.cues import (
    ANNOUNCES,
    BACK_MATTER,
    LEANS_BACK,
    PAPERWORK,
    QUALIFIES,
    SET_ASIDE,
)
from kgbot.wiki.source import ILLEGIBLE, Document, Form, Sentence, as_written

SHORT_SENTENCES = 50
NOTE_CHARACTERS = 4_000
MAX_ATTACHED = 50
MAX_CODE_LINES = 40
QUALIFIER_REACH = 3
"""How many sentences ahead a "however" is still taken to bear on what was quoted."""
LONG_PARAGRAPH = 12

_ITEMS = (Form.ITEM, Form.STEP)


@dataclass(frozen=True)
class Unit:
    """A paragraph, with the lists, tables and code that come before the next one."""

    paragraph: tuple[Sentence, ...]
    attached: tuple[Sentence, ...]
    position: int
    """How many units come before it under the same headings."""

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return self.paragraph + self.attached

    @property
    def headings(self) -> tuple[str, ...]:
        return (self.paragraph or self.attached)[0].headings

    @property
    def is_set_aside(self) -> bool:
        return any(map(SET_ASIDE.search, (*self.headings, *map(as_written, self.headings))))

    def passage(self, start: int, end: int) -> tuple[Sentence, ...]:
        """Those sentences of the paragraph, more or fewer so that nothing is left hanging.

        What they introduce comes whole or not at all, since part of a list reads as all of it.
        """
        paragraph = self.paragraph
        end = min(end, len(paragraph))
        for ahead in range(end, min(len(paragraph), start + LONG_PARAGRAPH)):
            if ahead < end + QUALIFIER_REACH and QUALIFIES.match(paragraph[ahead].plain):
                end = ahead + 1
        if end == len(paragraph) and self._leads_on() and self._attached_fits():
            return paragraph[start:] + self.attached
        while end > start and ANNOUNCES.search(paragraph[end - 1].plain) and self._hangs(end - 1):
            end -= 1
        return paragraph[start:end]

    def _hangs(self, index: int) -> bool:
        """Not so where the sentence keeps its own promise, after a colon."""
        return ": " not in self.paragraph[index].plain or self.paragraph[index].plain[-1] in ":："

    def _leads_on(self) -> bool:
        if len(self.paragraph) <= 1:
            return True
        is_open = self.paragraph[-1].plain[-1:].isalnum()
        return is_open or any(ANNOUNCES.search(s.plain) for s in self.paragraph[-2:])

    def _attached_fits(self) -> bool:
        if not 0 < len(self.attached) <= MAX_ATTACHED:
            return False
        code = (s.plain.count("\n") + 1 for s in self.attached if s.form is Form.CODE)
        return sum(code) <= MAX_CODE_LINES


def is_note(sentences: Sequence[Sentence]) -> bool:
    """So brief that it says most things only once, and has room for few subjects."""
    return sum(len(sentence.plain) for sentence in sentences) <= NOTE_CHARACTERS


def is_short(sentences: Sequence[Sentence]) -> bool:
    return len(sentences) <= SHORT_SENTENCES or is_note(sentences)


def body_of(document: Document) -> list[Sentence]:
    """Without thanks, licences and the like, unless that is all there is or little is saved."""
    body = [s for s in document.sentences if not any(map(PAPERWORK.fullmatch, s.headings[:1]))]
    body = [s for s in body if 10 * s.plain.count(ILLEGIBLE) <= len(s.plain.split())]
    if not is_short(body):
        body = [
            s for s in body if not any(map(BACK_MATTER.fullmatch, map(as_written, s.headings)))
        ] or body
    return body or list(document.sentences)


def units_of(body: Sequence[Sentence]) -> list[Unit]:
    units = []
    seen: Counter[tuple[str, ...]] = Counter()
    for section in _sections(body):
        headings = section[0].headings
        for paragraph, attached in _paragraphs(section):
            *earlier, last = _pieces(paragraph)
            for piece, rest in (*((piece, []) for piece in earlier), (last, attached)):
                units.append(Unit(tuple(piece), tuple(rest), seen[headings]))
                seen[headings] += 1
    return units


def _sections(body: Sequence[Sentence]) -> list[list[Sentence]]:
    """A warning or a marked example inside a list has a heading of its own, but ends nothing."""
    runs = [list(run) for _, run in groupby(body, key=lambda sentence: sentence.headings)]
    items = {sentence.block for sentence in body if sentence.form in _ITEMS}
    sections: list[list[Sentence]] = []
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        if sections and (sections[-1][-1].form is Form.CODE or sections[-1][-1].block in items):
            outer = sections[-1][0].headings
            returns = bool(following) and following[0].headings == outer
            is_inset = run[0].headings[:-1] == outer and (returns or run[0].form is Form.CODE)
        else:
            is_inset = False
        if sections and (is_inset or run[0].headings == sections[-1][0].headings):
            sections[-1] += run
        else:
            sections.append(run)
    return sections


def _paragraphs(section: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    paragraph: list[Sentence] = []
    attached: list[Sentence] = []
    blocks = [list(group) for _, group in groupby(section, key=lambda sentence: sentence.block)]
    for block, resumes in zip(blocks, _resumptions(blocks), strict=True):
        first = block[0]
        is_inset = first.headings != section[0].headings
        if first.form is Form.PROSE and not (is_inset or _is_inside_list(attached, first, resumes)):
            if paragraph or attached:
                yield paragraph, attached
            paragraph, attached = block, []
        else:
            attached += block
    yield paragraph, attached


def _resumptions(blocks: Sequence[Sequence[Sentence]]) -> list[bool]:
    """For each block, whether only code and remarks on it lie before an item with no lead-in."""
    resumes = [False] * len(blocks)
    for index in reversed(range(len(blocks) - 1)):
        is_prose, following = blocks[index][0].form is Form.PROSE, blocks[index + 1][0].form
        if following in _ITEMS:
            resumes[index] = not (is_prose and ANNOUNCES.search(blocks[index][-1].plain))
        elif following is Form.CODE or not is_prose:
            resumes[index] = resumes[index + 1]
    return resumes


def _is_inside_list(attached: Sequence[Sentence], first: Sentence, resumes: bool) -> bool:
    """After code or a sub-list, an item's rest looks like a paragraph, but the list goes on."""
    if not attached or first.depth or not (attached[-1].form is Form.CODE or attached[-1].depth):
        return bool(attached and first.depth)
    was_list = any(sentence.form in _ITEMS for sentence in attached[-MAX_ATTACHED:])
    return first.plain[:1].islower() or (was_list and resumes)


def _pieces(paragraph: list[Sentence]) -> list[list[Sentence]]:
    """A very long paragraph is cut where a sentence starts afresh, so its end is seen too."""
    if len(paragraph) <= LONG_PARAGRAPH:
        return [paragraph]
    pieces: list[list[Sentence]] = [[]]
    for sentence in paragraph:
        size = len(pieces[-1])
        is_fresh = not (LEANS_BACK.match(sentence.plain) or QUALIFIES.match(sentence.plain))
        if size >= 2 * LONG_PARAGRAPH or (size >= LONG_PARAGRAPH // 2 and is_fresh):
            pieces.append([])
        pieces[-1].append(sentence)
    return pieces
