"""Whether the sources that a vault's manifest records have been edited since."""

from collections.abc import Collection
from functools import cached_property

from kgbot.jobs.renames import is_kgbots
from kgbot.store.history import last_edits
from kgbot.store.snapshots import Commits
from kgbot.wiki.manifest import ingested_sources, is_as_recorded

MAX_COMPARED_BYTES = 16 << 20


class Recorded:
    """Some tools hash what they made of a source, so a hash that does not fit proves nothing."""

    def __init__(self, commits: Commits, tip: str) -> None:
        self._commits, self._tip, self._git = commits, tip, commits.clone.git
        self._wiki, self._tree = commits.snapshot(tip), commits.visible(tip)
        self._hashes = ingested_sources(self._wiki)
        self._manifest_before: tuple[str, str] = ("", "")

    @property
    def paths(self) -> Collection[str]:
        return self._hashes.keys()

    def is_edited(self, path: str) -> bool:
        if not self._can_compare(path) or self._fits(path):
            return False
        return self._has_plain_hashes or self._was_edited_later(path)

    def _can_compare(self, path: str) -> bool:
        blob = self._tree[path]
        return bool(self._hashes[path]) and blob.is_file and blob.size <= MAX_COMPARED_BYTES

    def _fits(self, path: str) -> bool:
        return is_as_recorded(self._hashes[path], self._commits.source(path, self._tree[path].id))

    @cached_property
    def _has_plain_hashes(self) -> bool:
        """Those that kgbot wrote say nothing of the other tool's."""
        pages = self._wiki.source_pages
        theirs = (p for p in self._hashes if not (p in pages and is_kgbots(pages[p])))
        return any(map(self._fits, filter(self._can_compare, theirs)))

    def _was_edited_later(self, path: str) -> bool:
        """So it was if the manifest had this hash before the source's last edit."""
        if (commit := self._last_edits.get(path)) is None:
            return False
        if self._manifest_before[0] != commit:
            name = f"{commit}^:{self._wiki.layout.manifest}"
            blob_id = self._git.answer("rev-parse", "--quiet", "--verify", name)
            text = self._git.text("cat-file", "-p", blob_id) if blob_id else ""
            self._manifest_before = commit, text.lower()
        return self._hashes[path] in self._manifest_before[1]

    @cached_property
    def _last_edits(self) -> dict[str, str]:
        return last_edits(self._git, self._tip)
