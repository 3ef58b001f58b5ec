"""Finding a quotation that somebody other than kgbot copied from a source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgbot.wiki.markup import fold, words
from kgbot.wiki.refinding import Finder
from kgbot.wiki.source import HEADING_JOINT, Document, Form, Sentence
from kgbot.wiki.statement import MAX_CITATIONS, Citation

_LINES = re.compile(r"L(\d{1,9})(?:-L?(\d{1,9}))?")


def locate(citation: Citation, document: Document) -> Sentence | None:
    """Whole sentences of one paragraph, as one. Half a sentence can say the opposite of it."""
    runs = _runs(citation.quotation, document)
    return next((_joined(r) for r in runs if _fits(citation, r, document)), None)


def quoted_run(citation: Citation, document: Document) -> Sequence[Sentence]:
    """The sentences that it quotes: at its place, or else wherever and however they now stand."""
    runs = list(_runs(citation.quotation, document))
    if not runs:
        return Finder(document).around(citation)
    return next((run for run in runs if _fits(citation, run, document)), runs[0])


def corrected(citation: Citation, document: Document) -> Citation | None:
    """The true citation that a false one was probably meant to be."""
    part = citation.quotation.strip(" .…")
    around = ([s] for s in document.sentences if part and any(part in t for t in _readings([s])))
    run = next(_runs(citation.quotation, document), None) or next(around, None)
    return Citation.of(citation.path, _joined(run)) if run else None


def _runs(quotation: str, document: Document) -> Iterator[Sequence[Sentence]]:
    sentences = document.sentences
    for start, first in enumerate(sentences):
        if not quotation.startswith(_readings([first])):
            continue
        for end in range(start + 1, min(start + MAX_CITATIONS, len(sentences)) + 1):
            run = sentences[start:end]
            if end > start + 1 and (run[-1].block, run[-1].form) != (first.block, Form.PROSE):
                break
            if quotation in _readings(run):
                yield run


def _readings(run: Sequence[Sentence]) -> tuple[str, ...]:
    """With the source's markup, with only its code spans, or with neither."""
    plain = fold(" ".join(sentence.plain for sentence in run))
    return " ".join(sentence.text for sentence in run), plain, words(plain)


def _fits(citation: Citation, run: Sequence[Sentence], document: Document) -> bool:
    """The place may be the paragraph's, and the heading the innermost one or none."""
    headings = [words(heading) for heading in run[0].headings]
    tails = {HEADING_JOINT.join(headings[n:]) for n in range(len(headings) + 1)}
    given, own = _span([citation.place]), _span([s.place for s in run])
    block = _span([s.place for s in document.sentences if s.block == run[0].block])
    if not (given and own and block):
        return citation.heading in tails and {citation.place} == {s.place for s in run}
    return (
        citation.heading in tails
        and block[0] <= given[0] <= own[0] <= own[1] <= given[1] <= block[1]
    )


def _span(places: Sequence[str]) -> tuple[int, int] | None:
    first, last = _LINES.fullmatch(places[0]), _LINES.fullmatch(places[-1])
    return (int(first[1]), int(last[2] or last[1])) if first and last else None


def _joined(run: Sequence[Sentence]) -> Sentence:
    if len(run) == 1:
        return run[0]
    start, end = _span([sentence.place for sentence in run]) or (0, 0)
    place = f"L{start}-{end}" if end > start else run[0].place
    text, plain, _ = _readings(run)
    return replace(run[0], text=text, plain=plain, place=place)
