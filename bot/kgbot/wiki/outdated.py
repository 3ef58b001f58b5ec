"""What an edit to a source does to the statements that rest on it. No model is needed.

The section is the unit. A sentence that has not changed can still have changed its meaning, when
the one before it did, so all that rests on a changed section is written again, in order.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from kgbot.wiki.changes import Recite, Retire
from kgbot.wiki.page import Written
from kgbot.wiki.parse import parse_page
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import Citation


@dataclass(frozen=True)
class Update:
    edits: tuple[Recite | Retire, ...]
    unwritten: Document
    """The sections that a writer has to read, numbered afresh. It may have none."""


def plan_update(wiki: Snapshot, path: str, old: Document | None, new: Document) -> Update:
    """`old` is the version that the source's page records, where it can still be read."""
    units = list(_units(wiki, path))
    redo = _changed_headings(path, old, new, units)
    cited = [Citation.of(path, sentence) for sentence in new.sentences]
    moved = {citation.unplaced: citation for citation in reversed(cited)}
    true = set(cited)

    def now(citation: Citation) -> Citation | None:
        return (
            citation if citation.path != path or citation in true else moved.get(citation.unplaced)
        )

    edits: list[Recite | Retire] = []
    for page, unit in units:
        is_intact = all(all(map(now, statement.citations)) for statement in unit)
        # A passage that a person has worked on stays together for as long as its source says it.
        is_theirs = not all(statement.is_bots for statement in unit)
        stays = is_intact and (is_theirs or not _headings(path, unit) & redo)
        for statement in (s for s in unit if s.is_bots and _headings(path, [s])):
            citations = tuple(filter(None, map(now, statement.citations)))
            if not stays:
                edits.append(Retire(statement.labels[0], page))
            elif citations != statement.citations:
                edits.append(Recite(statement.labels[0], page, citations))
    sentences = (s for s, c in zip(new.sentences, cited, strict=True) if c.heading in redo)
    numbered = tuple(replace(s, number=n) for n, s in enumerate(sentences, start=1))
    # From the foot of each page up, so that no list item outlives its parent.
    return Update(tuple(reversed(edits)), replace(new, sentences=numbered))


def _units(wiki: Snapshot, path: str) -> Iterator[tuple[str, list[Written]]]:
    """Each paragraph, or list with its opening line, in which something cites the source."""
    for page, entry in wiki.entries.items():
        text = wiki.texts[page]
        if entry.private or not (path in text or quote(path) in text):
            continue
        units: dict[int, list[Written]] = defaultdict(list)
        for statement in parse_page(text).statements:
            units[statement.unit].append(statement)
        yield from ((page, unit) for unit in units.values() if _headings(path, unit))


def _changed_headings(
    path: str, old: Document | None, new: Document, units: Sequence[tuple[str, list[Written]]]
) -> set[str]:
    """With every section that shares a passage with a changed one, as passages go whole."""
    spans = [_headings(path, unit) for _, unit in units]
    after = _sections(new)
    if old is None or (old.name, old.status, old.origin) != (new.name, new.status, new.origin):
        return set(after).union(*spans)
    before = _sections(old)
    changed = {
        heading for heading in {*before, *after} if before.get(heading) != after.get(heading)
    }
    while more := set().union(*(span for span in spans if span & changed)) - changed:
        changed |= more
    return changed


def _sections(document: Document) -> Mapping[str, list[object]]:
    sections: dict[str, list[object]] = defaultdict(list)
    for sentence in document.sentences:
        sections[Citation.of("", sentence).heading].append(_content(sentence))
    return sections


def _content(sentence: Sentence) -> object:
    return sentence.text, sentence.plain, sentence.form, sentence.depth, sentence.columns


def _headings(path: str, statements: Sequence[Written]) -> set[str]:
    return {c.heading for statement in statements for c in statement.citations if c.path == path}
