"""Whether the sources that a vault's manifest records have been edited since."""

from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property

from kgbot.jobs.pending.renames import is_kgbots
from kgbot.store.history import last_edits
from kgbot.store.snapshots import Commits
from kgbot.wiki.manifest import ingested_sources, is_as_recorded, may_be_ledger
from kgbot.wiki.sensitivity import is_private

MAX_COMPARED_BYTES = 16 << 20


class Recorded:
    """Some tools hash what they made of a source, so a hash that does not fit proves nothing."""

    def __init__(self, commits: Commits, tip: str) -> None:
        self._commits, self._tip, self._git = commits, tip, commits.clone.git
        self._wiki, self._tree = commits.snapshot(tip), commits.visible(tip)
        self._ledgers = [p for p in self._tree if may_be_ledger(commits.layout, p)]
        texts = [commits.text(tip, path) or "" for path in self._ledgers]
        self._hashes = ingested_sources(self._wiki, texts)
        self._manifest_before: tuple[str, str] = ("", "")
        self._fitting: dict[str, bool] = {}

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
        """Its neighbours are read along with it, since they are asked about next."""
        if is_private(path):
            return self._matches(path, self._commits.source(path, self._tree[path].id))
        if path not in self._fitting:
            batch, size = [path], self._tree[path].size
            for other in self._comparable[bisect_right(self._comparable, path) :]:
                if (size := size + self._tree[other].size) > MAX_COMPARED_BYTES:
                    break
                batch.append(other)
            data = self._commits.clone.read(self._tree[one].id for one in batch)
            self._fitting |= {one: self._matches(one, data[self._tree[one].id]) for one in batch}
        return self._fitting[path]

    def _matches(self, path: str, data: bytes) -> bool:
        return is_as_recorded(self._hashes[path], data)

    @cached_property
    def _comparable(self) -> list[str]:
        return sorted(p for p in self._hashes if self._can_compare(p) and not is_private(p))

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
            names = (f"{commit}^:{p}" for p in (self._wiki.layout.manifest, *self._ledgers) if p)
            ids = (self._git.answer("rev-parse", "--quiet", "--verify", name) for name in names)
            texts = (self._git.text("cat-file", "-p", blob_id) for blob_id in ids if blob_id)
            self._manifest_before = commit, "\n".join(texts).lower()
        return self._hashes[path] in self._manifest_before[1]

    @cached_property
    def _last_edits(self) -> dict[str, str]:
        return last_edits(self._git, self._tip)
