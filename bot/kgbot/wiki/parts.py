"""A page that nears its size cap goes on in another part. Nothing moves, so no link breaks."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from kgbot.wiki.changes import Add, ChangeSet, Edit, Relate, Topic
from kgbot.wiki.diff import PageChange
from kgbot.wiki.layout import PageType
from kgbot.wiki.render import Rendering
from kgbot.wiki.titles import next_part

FULL = 0.9
"""The rest of the cap is left for links, and for people."""
LINK_LINES = 4
MAX_STEPS = 100


def in_parts(changes: ChangeSet, render: Callable[[ChangeSet], Rendering], cap: int) -> ChangeSet:
    """Passages go whole. One that is too long for any page stays, for the gate to hold."""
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


def _overflow(changes: ChangeSet, rendering: Rendering, page: PageChange, cap: int) -> list[int]:
    """All that would go on a page that is there; of a new page, what lies past its first passage
    and does not fit."""
    found = (n for (path, _), at in rendering.origins.items() if path == page.path for n, _ in at)
    sizes = {
        number: len(edit.statements)
        for number in sorted(set(found))
        if isinstance(edit := changes.edits[number], Add)
    }
    if page.before is not None:
        return list(sizes)
    room, kept = sum(sizes.values()) * FULL * cap / page.new.length, 0
    moving = []
    for at, (number, size) in enumerate(sizes.items()):
        kept += size
        moving += [number] if at and kept > room else []
    return moving


def _moved(changes: ChangeSet, page: PageChange, moving: list[int], cap: int) -> Iterator[Edit]:
    title, is_sources = page.entry.title, bool(page.entry.source_path)
    for number, edit in enumerate(changes.edits):
        if number in moving and isinstance(edit, Add):
            kind = PageType.CONCEPT if is_sources else edit.topic.type
            topic = Topic(next_part(title), kind)
            yield replace(edit, topic=topic, credited=edit.credited or is_sources)
        else:
            yield edit
    if not is_sources and page.old.length + LINK_LINES <= cap:
        yield Relate(title, next_part(title))
