"""Finding a quotation again after a reader has changed how it spaces, places or cuts the text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from kgbot.wiki.changes import Add, ChangeSet, Edit, Revise
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import Citation, Statement

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SPACING = re.compile(r"\s(?!\d)|(?<!\d)\s|\xad")


def squeezed(text: str) -> str:
    """Without spacing, but for that between digits: `1 20` is not `12 0`."""
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _SPACING.sub("", unicodedata.normalize("NFC", " ".join(text.split())))


class Finder:
    def __init__(self, document: Document) -> None:
        self._sentences = document.sentences
        texts = [squeezed(sentence.text) for sentence in document.sentences]
        self._text, self._starts = "".join(texts), [0, *accumulate(map(len, texts))]

    def around(self, citation: Citation) -> Sequence[Sentence]:
        """The sentences that hold the quotation. Of several places, the one that fits best."""
        wanted, runs = squeezed(citation.quotation), []
        at = self._text.find(wanted) if wanted else -1
        while at >= 0:
            first, last = (bisect_right(self._starts, n) for n in (at, at + len(wanted) - 1))
            runs.append(self._sentences[first - 1 : last])
            at = self._text.find(wanted, at + len(wanted))

        def fit(run: Sequence[Sentence]) -> tuple[bool, bool, bool]:
            now = Citation.of(citation.path, run[0])
            is_whole = "".join(squeezed(sentence.text) for sentence in run) == wanted
            return is_whole, now.heading == citation.heading, now.place == citation.place

        return max(runs, key=fit, default=())

    def same(self, citation: Citation) -> Sentence | None:
        """The one sentence that says just that, under the same heading."""
        run = self.around(citation)
        now = Citation.of(citation.path, run[0]) if len(run) == 1 else None
        pairs = (
            ((now.quotation, citation.quotation), (now.heading, citation.heading)) if now else ()
        )
        return run[0] if pairs and all(squeezed(a) == squeezed(b) for a, b in pairs) else None


def recited(changes: ChangeSet, document: Document) -> ChangeSet:
    """A stored change set, citing its source as that is read today. The gate checks it anew."""
    path, finder = changes.provenance.source.path, Finder(document)
    true = {Citation.of(path, sentence) for sentence in document.sentences}

    def statement(old: Statement) -> Statement:
        stale = {c: finder.same(c) for c in old.citations if c.path == path and c not in true}
        now = {c: Citation.of(path, sentence) for c, sentence in stale.items() if sentence}
        if len(old.citations) == 1 and now and (sentence := stale[old.citations[0]]):
            quoted = Statement.quoting(path, sentence, opens=old.opens)
            if squeezed(quoted.words) == squeezed(old.words):
                return replace(quoted, form=old.form, depth=old.depth)
        return replace(old, citations=tuple(now.get(c, c) for c in old.citations))

    def edit(old: Edit) -> Edit:
        if isinstance(old, Add):
            return replace(old, statements=tuple(map(statement, old.statements)))
        return replace(old, statement=statement(old.statement)) if isinstance(old, Revise) else old

    return replace(changes, edits=tuple(map(edit, changes.edits)))
