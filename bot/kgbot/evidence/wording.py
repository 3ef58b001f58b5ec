"""The literal check, applied to the statements of a change."""

import re
from collections.abc import Iterable, Iterator

from kgbot.evidence.literal import literal_faults
from kgbot.sources.inline import WORD
from kgbot.sources.splitting import split
from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import CODE_SPANS
from kgbot.wiki.page import INFERRED, Written
from kgbot.wiki.quoting import Sources
from kgbot.wiki.source import Form

_RUN_ON = "It is more than one sentence. Give each its own evidence."
_EMPHASIS = re.compile(r"\*+|==|(?<!\w)_+|_+(?!\w)")


def check_wording(pages: Iterable[PageChange], sources: Sources) -> dict[str, tuple[str, ...]]:
    """The faults of each new statement that has true quotations, by `PageChange.key`."""
    return {
        change.key(statement): tuple(_faults(change, statement, sources))
        for change in pages
        for statement in change.added
        if sources.sentences(statement)
    }


def run_ons(pages: Iterable[PageChange], sources: Sources) -> frozenset[str]:
    added = ((change, statement) for change in pages for statement in change.added)
    return frozenset(change.key(s) for change, s in added if _runs_on(s, sources))


def sentences_in(text: str) -> list[str]:
    """Splits plain text as a source is split."""
    mask = CODE_SPANS.sub(lambda span: WORD * len(span[0]), text)
    return [text[start:end] for start, end in split(mask)]


def _faults(change: PageChange, statement: Written, sources: Sources) -> Iterator[str]:
    if sources.is_verbatim(statement):
        return
    if _runs_on(statement, sources):
        yield _RUN_ON
    sentences = sources.sentences(statement)
    documents = [sources.documents[citation.path] for citation in statement.citations]
    context = [
        *change.entry.names,
        *(text for d in documents for text in (d.title, d.name, d.date, d.status)),
        *(text for s in sentences for text in (*s.headings, *s.columns)),
    ]
    quotations = [sentence.plain for sentence in sentences]
    yield from literal_faults(_said(statement), quotations, list(filter(None, context)))


def _runs_on(statement: Written, sources: Sources) -> bool:
    """Otherwise a false sentence could stand in front of a true one, and share its footnote."""
    if statement.form in (Form.CODE, Form.ROW) or sources.is_verbatim(statement):
        return False
    return len(sentences_in(_EMPHASIS.sub("", _said(statement)))) > 1


def _said(statement: Written) -> str:
    return statement.plain.replace(INFERRED, "") if statement.is_inferred else statement.plain
