"""Where a vault keeps its sources, pages, index and log, and how it writes them. It is data."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from kgbot.wiki.names import INSTRUCTION_STEMS, bare_name
from kgbot.wiki.sensitivity import is_private
from kgbot.wiki.vocabulary import INDEX, LOG

CONFLICT = "conflict"
"""The type of a page that sets two claims against each other, and vouches for neither."""

GENOME_KEYS = ("title", "type", "domain", "aliases", "tags", "maturity", "last_updated", "private")

_NO_PAGES = re.compile(r"(?i)(?:^|/)(?:[^a-z/]*templates?|_(?:archives?|meta|readouts|staging))/")
_NO_PAGE = re.compile(r"README(?:[-._ ].*)?|_template|_index|.*\.excalidraw")
_NO_PAGE_AT_THE_TOP = re.compile(
    r"hot|readme(?:-\w\w)?|(?:kb-|wiki-)?schema|template|insights|licen[cs]e|changelog|"
    f"contributing|code-of-conduct|{'|'.join((*INDEX, *LOG))}"
)


class PageType(StrEnum):
    """The pages that an ingest writes."""

    SOURCE = "source"
    ENTITY = "entity"
    CONCEPT = "concept"


class LinkStyle(StrEnum):
    PATH = "path"
    """`[[concepts/pump]]`, from the wiki's folder."""
    BARE = "bare"
    """`[[pump]]`, unless two files have that name."""
    FULL = "full"
    """`[[wiki/concepts/pump]]`, from the top of the vault."""
    MARKDOWN = "markdown"
    """`[Pump](../concepts/pump.md)`."""


class LogStyle(StrEnum):
    GENOME = "genome"
    """`## [DATE] INGEST | subject`, and a line for each field."""
    HEADING = "heading"
    """The same in lower case."""
    LINE = "line"
    """`- [DATE] INGEST source="…"`."""


@dataclass(frozen=True)
class Layout:
    """Every path is from the top of the repository, which is the empty one."""

    raw: str
    wiki: str
    index: str
    log: str
    folders: Mapping[PageType, str]
    index_sections: Mapping[PageType, str]
    """Empty for a kind that is listed under no heading."""
    conflicts_folder: str
    root: str = ""
    """The vault's own folder."""
    more_raw: tuple[str, ...] = ()
    """Other folders of sources. New sources go to `raw`."""
    page_folders: frozenset[str] = frozenset()
    """Where the wiki is the whole vault: the names of the folders in it that hold pages."""
    excluded: tuple[str, ...] = ()
    """Files and folders in the wiki that are no pages."""
    agent_folders: tuple[str, ...] = ()
    """Where the operator says that agents wrote the pages, which a writer may then revise."""
    manifest: str = ""
    hot: str = ""
    """Like the manifest, empty where the vault has none."""
    keys: tuple[str, ...] = GENOME_KEYS
    """Those of a new page, in their order."""
    prefixes: Mapping[PageType, str] = field(default_factory=dict)
    titled_files: bool = False
    """`Rain tank.md`, and not `rain-tank.md`."""
    links: LinkStyle = LinkStyle.PATH
    index_links: LinkStyle = LinkStyle.PATH
    index_separator: str = ": "
    log_style: LogStyle = LogStyle.GENOME
    related_heading: str = "Related"
    sources_heading: str = "Sources"
    history_heading: str = "History"
    conflicts_section: str = "Conflicts Pending Review"
    types: frozenset[str] = frozenset({*map(str, PageType), "query", CONFLICT, "private"})
    maturities: frozenset[str] = frozenset({"draft", "stable", "deprecated"})
    shared_names: frozenset[str] | None = field(default=None, compare=False)
    """File names that a bare link would not tell apart. `Snapshot.linking` knows them."""
    public: "Layout | None" = None
    """Set in the layout of the private context, which reads that one's pages and changes none."""

    @property
    def name(self) -> str:
        """The built-in layout of which this is a variation."""
        if self.wiki == self.root:
            return "obsidian"
        return "flat" if self.folders[PageType.CONCEPT] == self.wiki else "genome"

    @property
    def is_private(self) -> bool:
        return self.public is not None

    @property
    def raws(self) -> tuple[str, ...]:
        return (self.raw, *self.more_raw)

    @property
    def books(self) -> tuple[str, ...]:
        """The files that are derived from the pages."""
        return tuple(filter(None, (self.index, self.log, self.manifest, self.hot)))

    @property
    def private_folder(self) -> str:
        return posixpath.join(self.wiki, "private")

    def for_private(self) -> "Layout":
        """A genome under `private/`, whatever the vault is, so that its habits name no file."""

        def inside(path: str) -> str:
            return self.private_folder + path.removeprefix(GENOME.wiki)

        return replace(
            GENOME,
            raw=self.raw,
            more_raw=self.more_raw,
            root=self.root,
            wiki=self.wiki,
            page_folders=self.page_folders | {"private"},
            excluded=self.excluded,
            index=inside(GENOME.index),
            log=inside(GENOME.log),
            folders={kind: inside(folder) for kind, folder in GENOME.folders.items()},
            conflicts_folder=inside(GENOME.conflicts_folder),
            public=self,
        )

    def owns(self, path: str) -> bool:
        """Whether a source or a page is on this layout's side, and so its to work on."""
        if self.is_private and is_under(path, self.wiki) and not self._raw_of(path):
            return is_under(path, self.private_folder)
        return is_private(path) == self.is_private

    @property
    def closing_headings(self) -> tuple[str, str]:
        """The lists of links that end a page, in their order."""
        return self.related_heading, self.sources_heading

    def is_source(self, path: str) -> bool:
        raw = self._raw_of(path)
        return bool(raw) and self._is_visible(path, raw)

    def is_page(self, path: str) -> bool:
        if not (path.endswith(".md") and is_under(path, self.wiki)) or self._raw_of(path):
            return False
        inner = relative(path, self.wiki).removesuffix(".md")
        top, is_nested, _ = inner.partition("/")
        stem = posixpath.basename(inner)
        return self._is_visible(path, self.wiki) and not (
            path in self.books
            or (self.public and path in self.public.books)
            or stem.casefold() in INSTRUCTION_STEMS
            or _NO_PAGE.fullmatch(stem)
            or _NO_PAGES.search(inner)
            or (not is_nested and _NO_PAGE_AT_THE_TOP.fullmatch(bare_name(stem)))
            or (is_nested and self.wiki == self.root and top not in self.page_folders)
            or any(path == other or is_under(path, other) for other in self.excluded)
        )

    def link_target(self, path: str) -> str:
        """`wiki/concepts/wheel.md` is linked as `concepts/wheel`."""
        return relative(path, self.wiki).removesuffix(".md")

    def kind_at(self, path: str) -> PageType | None:
        """What a page is, if its folder or the start of its name says so."""
        starts = {
            kind: posixpath.join(folder, self.prefixes.get(kind, ""))
            for kind, folder in self.folders.items()
            if folder != self.wiki or self.prefixes.get(kind)
        }
        kinds = [kind for kind, start in starts.items() if path.startswith(start)]
        own = [kind for kind in kinds if list(starts.values()).count(starts[kind]) == 1]
        return max(own, key=lambda kind: len(starts[kind]), default=None)

    def _raw_of(self, path: str) -> str:
        return next((raw for raw in self.raws if is_under(path, raw)), "")

    def _is_visible(self, path: str, folder: str) -> bool:
        return (
            self.is_private or not is_private(path)
        ) and "/." not in f"/{relative(path, folder)}"


def is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/")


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
    conflicts_folder="wiki/queries",
)
