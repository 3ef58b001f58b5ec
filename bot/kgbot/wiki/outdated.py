"""What an edit to a source does to the statements that rest on it. No model is needed."""

from collections.abc import Iterator
from dataclasses import replace

from kgbot.wiki.changes import Retire, Revise
from kgbot.wiki.markup import code_span
from kgbot.wiki.page import Written
from kgbot.wiki.parse import parse_page
from kgbot.wiki.quoting import Sources, credit_fits
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document, Form
from kgbot.wiki.statement import Citation, Statement


def outdated_edits(wiki: Snapshot, path: str, document: Document) -> Iterator[Revise | Retire]:
    """Follows a quotation that only moved; retires a statement whose quotation is gone."""
    if path not in wiki.source_pages:
        return
    sources = Sources({path: document})
    citations = (Citation.of(path, sentence) for sentence in reversed(document.sentences))
    moved = {replace(citation, place=""): citation for citation in citations}
    for page in wiki.entries:
        for label, statement in parse_page(wiki.texts[page]).by_label.items():
            if not sources.is_outdated(statement):
                continue
            now = [
                moved.get(replace(c, place="")) if c.path == path else c
                for c in statement.citations
            ]
            if all(now) and credit_fits(statement, document):
                recited = _recited(statement, tuple(filter(None, now)))
                yield Revise(label, page, recited, follows_source=True)
            else:
                yield Retire(label, page)


def _recited(statement: Written, citations: tuple[Citation, ...]) -> Statement:
    """The same words with other citations. Only the footnotes of such a revision are rendered."""
    text = statement.words if statement.form is Form.CODE else _plain(statement.words)
    return Statement(statement.form, text, citations, columns=tuple(map(_plain, statement.columns)))


def _plain(words: str) -> str:
    return code_span(words) if "`" in words else words
