"""All that the gate knows, gathered beforehand from the base and head commits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from kgbot.gate.verdict import Verdict
from kgbot.wiki.changes import ChangeKind, Conflict
from kgbot.wiki.diff import PageChange, changed_pages
from kgbot.wiki.layout import Layout
from kgbot.wiki.page import Written
from kgbot.wiki.quoting import Sources
from kgbot.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class FileChange:
    """Any path that differs, with its git mode on each side where it exists."""

    path: str
    old_mode: str | None
    new_mode: str | None
    is_filtered: bool = False
    """Whether `.gitattributes` gives it a filter, which kgbot's commits do not pass through."""


@dataclass(frozen=True)
class Facts:
    descends: bool
    """Whether the head descends from the present tip of the base branch."""
    files: tuple[FileChange, ...]
    before: Snapshot
    after: Snapshot
    domain: str
    sources: Sources
    """Every cited source that could be read, from the base commit."""
    source_hashes: Mapping[str, str]
    literal_faults: Mapping[str, tuple[str, ...]]
    """By `PageChange.key`. A statement that is missing here was not checked."""
    verdict: Verdict | None
    dropped: int
    reported_conflicts: tuple[Conflict, ...]
    """These two are not in the commits, so they can add a hold but never lift one."""

    @property
    def layout(self) -> Layout:
        return self.before.layout

    @cached_property
    def pages(self) -> tuple[PageChange, ...]:
        return changed_pages(self.before, self.after)

    def added(self) -> Iterator[tuple[PageChange, Written]]:
        return ((change, statement) for change in self.pages for statement in change.added)

    def versions(self, path: str) -> tuple[str, str]:
        return self.before.texts.get(path, ""), self.after.texts.get(path, "")

    @property
    def kind(self) -> ChangeKind:
        captured = f"{self.layout.raw}/captured/"
        if self.files and all(f.path.startswith(captured) and not f.old_mode for f in self.files):
            return ChangeKind.DEPOSIT
        hashes = (
            [page.frontmatter.text("source_hash") for page in (change.old, change.new)]
            for change in self.pages
        )
        if any(new and new != old for old, new in hashes) or any(self.added()):
            return ChangeKind.INGEST
        if self.pages and not any(change.removed for change in self.pages):
            return ChangeKind.UPKEEP
        return ChangeKind.OTHER
