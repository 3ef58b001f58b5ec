"""Where a vault keeps its sources, pages, index and log. A layout is data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from kgbot.wiki.sensitivity import is_private

CONFLICT = "conflict"
"""The type of a page that sets two claims against each other, and vouches for neither."""


class PageType(StrEnum):
    """The pages that an ingest writes."""

    SOURCE = "source"
    ENTITY = "entity"
    CONCEPT = "concept"


@dataclass(frozen=True)
class Layout:
    raw: str
    wiki: str
    index: str
    log: str
    folders: Mapping[PageType, str]
    index_sections: Mapping[PageType, str]
    related_heading: str
    sources_heading: str
    history_heading: str
    conflicts_folder: str
    conflicts_section: str
    required_keys: tuple[str, ...]
    types: frozenset[str]
    maturities: frozenset[str]
    public: "Layout | None" = None
    """Set in the layout of the private context, which reads that one's pages and changes none."""

    @property
    def is_private(self) -> bool:
        return self.public is not None

    def for_private(self) -> "Layout":
        """The same again under `private/`, with an index and a log of its own."""

        def inside(path: str) -> str:
            return f"{self.wiki}/private/{path.removeprefix(f'{self.wiki}/')}"

        return replace(
            self,
            index=inside(self.index),
            log=inside(self.log),
            folders={kind: inside(folder) for kind, folder in self.folders.items()},
            conflicts_folder=inside(self.conflicts_folder),
            public=self,
        )

    def owns(self, path: str) -> bool:
        """Whether a source or a page is on this layout's side, and so its to work on."""
        if path.startswith(f"{self.wiki}/") and self.is_private:
            return path.startswith(f"{self.wiki}/private/")
        return is_private(path) == self.is_private

    @property
    def closing_headings(self) -> tuple[str, str]:
        """The lists of links that end a page, in their order."""
        return self.related_heading, self.sources_heading

    def is_source(self, path: str) -> bool:
        return path.startswith(f"{self.raw}/") and self._is_visible(path)

    def is_page(self, path: str) -> bool:
        return (
            path.startswith(f"{self.wiki}/")
            and path.endswith(".md")
            and path not in (self.index, self.log)
            and not (self.public and path in (self.public.index, self.public.log))
            and self._is_visible(path)
        )

    def link_target(self, path: str) -> str:
        """`wiki/concepts/wheel.md` is linked as `concepts/wheel`."""
        return path.removeprefix(f"{self.wiki}/").removesuffix(".md")

    def _is_visible(self, path: str) -> bool:
        return (self.is_private or not is_private(path)) and "/." not in path


GENOME = Layout(
    raw="raw",
    wiki="wiki",
    index="wiki/index.md",
    log="wiki/log.md",
    folders={
        PageType.SOURCE: "wiki/sources",
        PageType.ENTITY: "wiki/entities",
        PageType.CONCEPT: "wiki/concepts",
    },
    index_sections={
        PageType.SOURCE: "Sources",
        PageType.ENTITY: "Entities",
        PageType.CONCEPT: "Concepts",
    },
    related_heading="Related",
    sources_heading="Sources",
    history_heading="History",
    conflicts_folder="wiki/queries",
    conflicts_section="Conflicts Pending Review",
    required_keys=("title", "type", "domain", "tags", "maturity", "last_updated", "private"),
    types=frozenset({"source", "entity", "concept", "query", "conflict", "private"}),
    maturities=frozenset({"draft", "stable", "deprecated"}),
)
