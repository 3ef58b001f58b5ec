"""The literal check, applied to the statements of a change."""

from collections.abc import Iterable

from kgbot.evidence.literal import literal_faults
from kgbot.wiki.diff import PageChange
from kgbot.wiki.quoting import Sources


def check_wording(pages: Iterable[PageChange], sources: Sources) -> dict[str, tuple[str, ...]]:
    """The faults of each new statement that has true quotations, by `PageChange.key`."""
    faults: dict[str, tuple[str, ...]] = {}
    for change in pages:
        for statement in change.added:
            sentences = sources.sentences(statement)
            if not sentences or sources.is_verbatim(statement):
                continue
            documents = [sources.documents[citation.path] for citation in statement.citations]
            context = [
                *change.entry.names,
                *(text for d in documents for text in (d.title, d.name, d.date, d.status)),
                *(text for s in sentences for text in (*s.headings, *s.columns)),
            ]
            quotations = [sentence.plain for sentence in sentences]
            found = literal_faults(statement.plain, quotations, list(filter(None, context)))
            faults[change.key(statement)] = found
    return faults
