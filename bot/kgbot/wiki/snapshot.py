"""The wiki at one commit, and finding a topic's page in it."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from kgbot.wiki.frontmatter import read_frontmatter
from kgbot.wiki.layout import Layout, PageType
from kgbot.wiki.links import Resolver
from kgbot.wiki.names import name_key
from kgbot.wiki.sensitivity import Sensitivity, is_private


@dataclass(frozen=True)
class Entry:
    """What a page's frontmatter says that it is."""

    path: str
    title: str
    type: str
    aliases: tuple[str, ...]
    source_path: str
    source_hash: str
    source_id: str
    source_date: str
    private: bool
    """Marked so, though it is stored in the clear. No agent is shown it, and none changes it."""
    source_status: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.title, *self.aliases)


@lru_cache(maxsize=4096)
def entry_of(path: str, text: str) -> Entry:
    keys = read_frontmatter(text)
    return Entry(
        path,
        keys.text("title") or _stem(path),
        keys.text("type"),
        keys.texts("aliases"),
        keys.text("source_path"),
        keys.text("source_hash"),
        keys.text("source_id"),
        keys.text("source_date"),
        keys.text("private").casefold() in ("true", "yes", "on") and not is_private(path),
        keys.text("source_status"),
    )


@dataclass(frozen=True)
class Snapshot:
    layout: Layout
    paths: frozenset[str]
    """Every file that its layout can see."""
    texts: Mapping[str, str]
    """The pages, the index and the log."""
    sensitivity: Sensitivity = Sensitivity.PRIVATE

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        pages = sorted(filter(self.layout.is_page, self.texts))
        return {path: entry_of(path, self.texts[path]) for path in pages}

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.layout, self.paths)

    @cached_property
    def source_pages(self) -> Mapping[str, Entry]:
        """By the path of the source."""
        return {entry.source_path: entry for entry in self.entries.values() if entry.source_path}

    @cached_property
    def topics(self) -> tuple[Entry, ...]:
        """The pages that a source may add to."""
        sources = f"{self.layout.folders[PageType.SOURCE]}/"
        return tuple(
            entry
            for entry in self.entries.values()
            if entry.type not in (PageType.SOURCE, "query", "conflict")
            and not (entry.private or entry.source_path or entry.path.startswith(sources))
            and self.layout.owns(entry.path)
        )

    @cached_property
    def topics_by_name(self) -> Mapping[str, Entry]:
        """By `name_key`. A title wins over an alias, and an alias over a file name."""
        found = {name_key(_stem(entry.path)): entry for entry in reversed(self.topics)}
        found |= {name_key(a): entry for entry in reversed(self.topics) for a in entry.aliases}
        return found | {name_key(entry.title): entry for entry in reversed(self.topics)}

    def topic(self, names: Iterable[str]) -> Entry | None:
        return next(filter(None, (self.topics_by_name.get(name_key(n)) for n in names)), None)


def _stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")
