"""Which sources the wiki's pages cite, in any of the ways that people and agents write it."""

from kgbot.wiki.layout import CONFLICT
from kgbot.wiki.links import targets_in
from kgbot.wiki.parse import parse_page
from kgbot.wiki.snapshot import Snapshot

_KEYS = ("sources", "source", "source_file", "source_path", "raw_paths", "raw")


def cited_sources(wiki: Snapshot) -> frozenset[str]:
    """A mention in the index, in the log, in code or on a conflict page is no citation."""
    found = set()
    for path in (path for path, entry in wiki.entries.items() if entry.type != CONFLICT):
        page = parse_page(wiki.texts[path])
        values = [value for key in _KEYS for value in page.frontmatter.texts(key)]
        targets = [next(targets_in(value), value) for value in values]
        for target in {*targets, *(link.target for link in page.links)}:
            found.add(wiki.resolver.resolve(target, path))
    return frozenset(path for path in found if path and wiki.layout.is_source(path))
