"""Change sets. Edits address topics and statements, never lines, so they replay on any base."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from kgbot.wiki.layout import PageType
from kgbot.wiki.source import Document, Origin, Source
from kgbot.wiki.statement import Citation, Statement


class ChangeKind(StrEnum):
    """What a commit does, as the gate works it out from the diff."""

    INGEST = "ingest"
    UPKEEP = "upkeep"
    """Links, tags or marks, and no word of prose."""
    DEPOSIT = "deposit"
    """Only a new note among the captured sources."""
    CONFLICT = "conflict"
    """A new conflict page, which always waits for a person."""
    REVERT = "revert"
    """An ingest undone by kgbot, which always waits for a person."""
    MOVE = "move"
    """Citations follow sources to their new paths."""
    REPAIR = "repair"
    """Links that led nowhere now lead to the one page that they could mean."""
    RESTRUCTURE = "restructure"
    """Pages merged, split, retired or written afresh by kgbot, which always waits for a person."""
    OTHER = "other"


@dataclass(frozen=True)
class Topic:
    """Found by title or alias before a page is made. Of type `SOURCE`, the source's own page."""

    title: str
    type: PageType
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Add:
    """Statements that go at the end of a topic's section."""

    topic: Topic
    section: tuple[str, ...]
    statements: tuple[Statement, ...]
    credited: bool = False
    """Set as a block quotation that names the source and its heading."""
    kind: Literal["add"] = "add"


@dataclass(frozen=True)
class Revise:
    """Replaces the statement with this label, if it is still the bot's."""

    label: str
    path: str
    statement: Statement
    kind: Literal["revise"] = "revise"


@dataclass(frozen=True)
class Retire:
    """Removes the statement with this label, if it is still the bot's."""

    label: str
    path: str
    kind: Literal["retire"] = "retire"


@dataclass(frozen=True)
class Recite:
    """Gives the footnotes of the statement with this label the new places of their quotations."""

    label: str
    path: str
    citations: tuple[Citation, ...]
    kind: Literal["recite"] = "recite"


@dataclass(frozen=True)
class Relate:
    """Lists two topics as related, if both have pages."""

    title: str
    other: str
    kind: Literal["relate"] = "relate"


@dataclass(frozen=True)
class Conflict:
    """The source contradicts a statement. No page changes; a person has to choose."""

    statement: str
    path: str
    """Its words and its page; both are empty where the writer did not say which it is."""
    citations: tuple[Citation, ...]
    kind: Literal["conflict"] = "conflict"


@dataclass(frozen=True)
class Provenance:
    """What a source's page records about it."""

    source: Source
    title: str
    name: str
    date: str
    status: str
    origin: Origin

    @classmethod
    def of(cls, source: Source, document: Document) -> Self:
        d = document
        return cls(source, d.title, d.name, d.date, d.status, d.origin)


@dataclass(frozen=True)
class Archive:
    """Moves statements to their page's history, if they are all still the bot's."""

    labels: tuple[str, ...]
    path: str
    statements: tuple[Statement, ...]
    provenance: Provenance
    """Of the source that they came from."""
    kind: Literal["archive"] = "archive"


Edit = Add | Revise | Retire | Recite | Relate | Conflict | Archive


@dataclass(frozen=True)
class Side:
    """One of two claims that cannot both be true."""

    statement: Statement
    """A person's may have no citation."""
    source: str
    """Its source's name, standing and date. Empty for a person's."""
    origin: Origin = Origin.DOCUMENT


@dataclass(frozen=True)
class Contested:
    """What a change set leaves out because it contradicts the wiki."""

    concept: str
    path: str
    existing: Side | None
    """The statement on that page. Neither is known where a model did not say which it means."""
    new: Side
    finder: str = ""
    """The writer or reviewer that found it; empty when code did."""
    reason: str = ""
    along: tuple[str, ...] = ()
    """The other statements that went with it: its paraphrases, and what leans on it."""


@dataclass(frozen=True)
class Setback:
    """A statement that did not stand as the writer put it."""

    text: str
    reason: str
    dropped: bool
    """False where its quotation took its place."""
    withheld: bool = False
    """Left out because it is unsafe to publish, which is no fault of the writer's."""
    quotations: tuple[str, ...] = ()


@dataclass(frozen=True)
class ChangeSet:
    provenance: Provenance
    edits: tuple[Edit, ...]
    run_id: str
    writer: str
    setbacks: tuple[Setback, ...] = ()
    version: Literal[1] = 1
    contested: tuple[Contested, ...] = ()
    builds_on: str = ""
    """The hash of the version of the source that the wiki had. It fits no wiki with another."""
    heeded: int = 0
    """How many requests for changes its writer was given."""
    salt: str = ""
    """A private change set's secret, from which the names of its pages are made."""
    outline: tuple[tuple[str, ...], ...] = ()
    """An edited source's sections in order, so that a new one takes its place among the old."""
