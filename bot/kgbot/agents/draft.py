"""What a writer is given, and what it hands back. A draft names sentences; it holds no evidence."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from kgbot.wiki.layout import PageType


class Shape(StrEnum):
    """How the statements of one block are set on the page."""

    PARAGRAPH = "paragraph"
    LIST = "list"
    STEPS = "steps"
    TABLE = "table"
    CODE = "code"
    QUOTE = "quote"
    """The sentences that the evidence names, copied by code in their own form. Text is ignored."""


@dataclass(frozen=True)
class Line:
    """One statement, with the numbers of the source sentences behind it."""

    text: str
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class Block:
    section: tuple[str, ...]
    """The headings that it goes under, outermost first; none for the lead."""
    shape: Shape
    lines: tuple[Line, ...]
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class PageDraft:
    """What a source adds to one topic. Of type `SOURCE`, it is the source's own page."""

    title: str
    type: PageType
    blocks: tuple[Block, ...]
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    """Titles of other topics, in the wiki or in this draft."""


@dataclass(frozen=True)
class Revision:
    """Replaces the bot's statement that has this footnote label; with no text, retires it."""

    label: str
    line: Line
    keeps_evidence: bool


@dataclass(frozen=True)
class Contradiction:
    """Source sentences that cannot be true together with the statement that has this label."""

    label: str
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class Draft:
    pages: tuple[PageDraft, ...] = ()
    revisions: tuple[Revision, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    nothing_because: str = ""
    """Why nothing is worth keeping, when there are no pages."""


@dataclass(frozen=True)
class PageCard:
    """A page as search describes it."""

    title: str
    type: PageType
    aliases: tuple[str, ...]
    summary: str
    """Its lead's first statement; empty when it has no lead."""


class WikiView(Protocol):
    """The pages that an agent may see. Each method is a call to the parent process."""

    def search(self, text: str, limit: int) -> tuple[PageCard, ...]:
        """The topic pages that best match `text`."""

    def find(self, names: tuple[str, ...]) -> tuple[PageCard | None, ...]:
        """For each name, the topic page that has it as its title or an alias."""

    def mentions(self, names: tuple[str, ...]) -> tuple[int, ...]:
        """For each name, on how many other sources' pages that phrase occurs."""

    def named_in(self, text: str) -> tuple[PageCard, ...]:
        """The topic pages whose title or alias occurs in `text`, most often first."""

    def read(self, title: str) -> str:
        """A page's headings and statements, the bot's with their labels; empty if there is none."""
