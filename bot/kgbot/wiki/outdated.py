"""What an edit to a source does to the statements that rest on it. No model is needed.

The section is the unit. A sentence that has not changed can still have changed its meaning, when
the one before it did, so all that rests on a changed section is written again, in order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from urllib.parse import quote

from kgbot.wiki.changes import Conflict, Recite, Retire
from kgbot.wiki.layout import CONFLICT
from kgbot.wiki.page import Written
from kgbot.wiki.parse import parse_page
from kgbot.wiki.refinding import Finder
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document, Sentence
from kgbot.wiki.statement import Citation

_Turns = dict[tuple[str, ...], list[str]]
"""For each conversation, the heading of every sentence, which starts with who said it."""


@dataclass(frozen=True)
class Update:
    edits: tuple[Recite | Retire | Conflict, ...]
    headings: frozenset[str]
    """Those of the sections that have to be written. For a new source, all."""
    unwritten: Document
    """Just those sections, numbered afresh."""
    still_true: tuple[Written, ...]
    """Retired only because their section changed. To write nothing in their place is a loss."""
    outline: tuple[tuple[str, ...], ...]
    """All sections in order, if the wiki has any of the source yet."""


def plan_update(wiki: Snapshot, path: str, old: Document | None, new: Document) -> Update:
    """`old` is the version that the source's page records, where it can still be read."""
    units = list(_units(wiki, path))
    standing = [(d.name, d.status, d.origin, d.supersedes) for d in (old, new) if d]
    comparable = old if standing[0] == standing[-1] else None
    redo = _changed_headings(path, comparable, new, units)
    cited = [Citation.of(path, sentence) for sentence in new.sentences]
    now = {c.unplaced: c for c in reversed(cited)} | {c: c for c in cited}

    edits: list[Recite | Retire | Conflict] = []
    still_true = []
    for page, statement in ((page, s) for page, unit in units for s in unit):
        if not (statement.is_bots and _headings(path, [statement])):
            continue
        found = [
            now.get(c, now.get(c.unplaced)) if c.path == path else c for c in statement.citations
        ]
        citations, label = tuple(filter(None, found)), statement.labels[0]
        others = tuple(c for c in statement.citations if c.path != path)
        # What another source has a share in cannot be written again from this one.
        is_wanted = not _headings(path, [statement]) & redo or (others and comparable)
        if all(found) and is_wanted:
            edits += [Recite(label, page, citations)] if citations != statement.citations else []
            continue
        edits += [Retire(label, page), *([Conflict(statement.words, page, ())] if others else [])]
        still_true += [statement] if all(found) else []
    sentences = (s for s, c in zip(new.sentences, cited, strict=True) if c.heading in redo)
    unwritten = replace(
        new, sentences=tuple(replace(s, number=n) for n, s in enumerate(sentences, 1))
    )
    homes = (s.home[:end] for s in new.sentences if units for end in range(1, len(s.home) + 1))
    outline = tuple(dict.fromkeys(homes))
    # From the foot of each page up, so that no list item outlives its parent.
    return Update(tuple(reversed(edits)), frozenset(redo), unwritten, tuple(still_true), outline)


def _units(wiki: Snapshot, path: str) -> Iterator[tuple[str, list[Written]]]:
    """Each paragraph, or list with its opening line, in which something cites the source."""
    quoted = quote(path)
    for page, entry in wiki.entries.items():
        text = wiki.texts[page]
        if (
            entry.private
            or entry.type == CONFLICT
            or not (path in text or (quoted != path and quoted in text))
        ):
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
    if old is None:
        return set(after).union(*spans)
    before = _sections(old)
    changed = {
        heading for heading in {*before, *after} if before.get(heading) != after.get(heading)
    }
    turns = _turns(new)
    changed |= _read_otherwise(path, old, units) | _out_of_turn(_turns(old), turns)
    while True:
        shared = set().union(*(span for span in spans if span & changed))
        if not (more := (shared | _said_later(turns, changed)) - changed):
            return changed
        changed |= more


def _turns(document: Document) -> _Turns:
    turns: _Turns = defaultdict(list)
    for sentence in (sentence for sentence in document.sentences if sentence.voice):
        turns[sentence.home].append(Citation.of("", sentence).heading)
    return turns


def _out_of_turn(old: _Turns, new: _Turns) -> set[str]:
    """The first in each conversation to speak where another did before."""
    pairs = (zip(old.get(home, ()), turns, strict=False) for home, turns in new.items())
    return {now for both in pairs for now in [b for a, b in both if a != b][:1]}


def _said_later(turns: _Turns, changed: Collection[str]) -> set[str]:
    """What is written again lands last, where an answer would follow another question."""
    later = (dropwhile(lambda heading: heading not in changed, one) for one in turns.values())
    return set().union(*later)


def _read_otherwise(
    path: str, old: Document, units: Sequence[tuple[str, list[Written]]]
) -> set[str]:
    """Where an earlier reader spaced or cut a quotation otherwise, it has to be written again."""
    true, finder = {Citation.of(path, s).unplaced for s in old.sentences}, Finder(old)
    cited = (c for _, unit in units for s in unit if s.is_bots for c in s.citations)
    stale = [c for c in cited if c.path == path and c.unplaced not in true]
    now = (Citation.of(path, sentence) for c in stale for sentence in finder.around(c))
    return {citation.heading for citation in (*stale, *now)}


def _sections(document: Document) -> Mapping[str, list[object]]:
    sections: dict[str, list[object]] = defaultdict(list)
    for sentence in document.sentences:
        sections[Citation.of("", sentence).heading].append(_content(sentence))
    return sections


def _content(sentence: Sentence) -> object:
    return sentence.text, sentence.plain, sentence.form, sentence.depth, sentence.columns


def _headings(path: str, statements: Sequence[Written]) -> set[str]:
    return {c.heading for statement in statements for c in statement.citations if c.path == path}
