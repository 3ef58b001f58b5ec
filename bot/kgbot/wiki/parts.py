"""A page that nears its size cap goes on in another part. Nothing moves, so no link breaks."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kgbot.wiki.changes import Add, ChangeSet, Edit, Relate, Retire, Topic
from kgbot.wiki.diff import PageChange
from kgbot.wiki.layout import PageType
from kgbot.wiki.render import Rendering
from kgbot.wiki.titles import next_part, whole_title

FULL = 0.9
"""The rest of the cap is left for links, and for people."""
LINK_LINES = 4
MAX_STEPS = 100


def in_parts(changes: ChangeSet, render: Callable[[ChangeSet], Rendering], cap: int) -> ChangeSet:
    """Passages go whole. One that is too long for any page stays, for the gate to hold."""
    if any(isinstance(edit, Retire) for edit in changes.edits):
        changes = replace(changes, edits=tuple(_where_they_were(changes, render)))
    for _ in range(MAX_STEPS):
        rendering = render(changes)
        full = (p for p in rendering.pages if p.new.length > max(FULL * cap, p.old.length))
        page, moving = next(
            ((p, m) for p in full if (m := _overflow(changes, rendering, p, cap))), (None, [])
        )
        if page is None:
            break
        changes = replace(changes, edits=tuple(_moved(changes, page, moving, cap)))
    return changes


def _where_they_were(
    changes: ChangeSet, render: Callable[[ChangeSet], Rendering]
) -> Iterator[Edit]:
    """What is written again for an edited source goes back to the part that had its section."""
    retiring = tuple(edit for edit in changes.edits if isinstance(edit, Retire))
    pages = render(replace(changes, edits=retiring)).pages
    own = (p.entry.title for p in pages if p.entry.source_path == changes.provenance.source.path)
    own_title = next(own, "")
    parts = {
        (whole_title(page.entry.title), citation.heading): page.entry.title
        for page in reversed(pages)
        for statement in page.removed
        for citation in statement.citations
    }
    for edit in changes.edits:
        if isinstance(edit, Add):
            whole = own_title if edit.topic.type is PageType.SOURCE else edit.topic.title
            headings = (c.heading for s in edit.statements for c in s.citations)
            part = parts.get((whole, next(headings, "")), whole)
            edit = edit if part == whole else _onto(edit, part)
        yield edit


def _onto(edit: Add, part: str) -> Add:
    """Only its first part is a source's own page, so on the others its words need a credit."""
    if edit.topic.type is PageType.SOURCE:
        return replace(edit, topic=Topic(part, PageType.CONCEPT), credited=True)
    return replace(edit, topic=Topic(part, edit.topic.type))


def _overflow(changes: ChangeSet, rendering: Rendering, page: PageChange, cap: int) -> list[int]:
    """All that would go on a page that only grows; of a page that is new or is written again,
    what does not fit. A new page keeps its first passage."""
    found = (n for (path, _), at in rendering.origins.items() if path == page.path for n, _ in at)
    sizes = {
        number: len(edit.statements)
        for number in sorted(set(found))
        if isinstance(edit := changes.edits[number], Add)
    }
    if page.before is not None and not page.removed:
        return list(sizes)
    if page.removed and page.new.length <= cap:
        return []
    excess = len(page.new.statements) * (1 - FULL * cap / page.new.length)
    room, kept = sum(sizes.values()) - excess, 0
    moving = []
    for at, (number, size) in enumerate(sizes.items()):
        kept += size
        moving += [number] if (at or page.removed) and kept > room else []
    return moving


def _moved(changes: ChangeSet, page: PageChange, moving: list[int], cap: int) -> Iterator[Edit]:
    title, is_sources = page.entry.title, bool(page.entry.source_path)
    for number, edit in enumerate(changes.edits):
        if number in moving and isinstance(edit, Add):
            yield _onto(edit, next_part(title))
        else:
            yield edit
    if not is_sources and page.old.length + LINK_LINES <= cap:
        yield Relate(title, next_part(title))
