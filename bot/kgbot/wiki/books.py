"""The manifest and `hot.md`, derived from a change. The gate derives them again in the same way."""

from collections.abc import Iterator, Mapping, Sequence

from kgbot.wiki.diff import PageChange, changed_pages
from kgbot.wiki.hot import updated_hot
from kgbot.wiki.log import date_of_new_entry
from kgbot.wiki.manifest import Digest, with_source, without_source
from kgbot.wiki.snapshot import Snapshot


def kept_books(before: Snapshot, after: Snapshot, digests: Mapping[str, Digest]) -> dict[str, str]:
    """Those that the vault has and that change. Their date is that of the log's new entry."""
    layout, pages = before.layout, changed_pages(before, after)
    date = date_of_new_entry(before.texts.get(layout.log, ""), after.texts.get(layout.log, ""))
    recorded = [(change, old, new) for change, old, new in _recorded(pages) if date]
    books = {}
    if (text := before.texts.get(layout.manifest)) is not None:
        created = [change.path for change in pages if change.before is None]
        updated = [c.path for c in pages if c.before is not None and c.after is not None]
        deleted = len(pages) - len(created) - len(updated)
        for _, old, new in recorded:
            if old and old != new:
                text, deleted = without_source(layout, text, old, deleted), 0
            if new in digests:
                text = with_source(layout, text, new, digests[new], (created, updated), date)
        books[layout.manifest] = text
    if (text := before.texts.get(layout.hot)) is not None:
        ingested = [change.entry for change, _, new in recorded if new and change.edited_source]
        gone = {change.path for change, _, new in recorded if not new}
        books[layout.hot] = updated_hot(before, text, ingested, gone, date)
    return {path: text for path, text in books.items() if text != before.texts[path]}


def newly_recorded(pages: Sequence[PageChange]) -> set[str]:
    """The sources whose digests `kept_books` needs."""
    return {new for _, _, new in _recorded(pages) if new}


def _recorded(pages: Sequence[PageChange]) -> Iterator[tuple[PageChange, str, str]]:
    """Each page whose record of a source changes, with the source's path before and after."""
    for change in pages:
        old, new = (
            (keys.text("source_path"), keys.text("source_hash"))
            for keys in (change.old.frontmatter, change.new.frontmatter)
        )
        if old != new:
            yield change, old[0] if old[1] else "", new[0] if new[1] else ""
