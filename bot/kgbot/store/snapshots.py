"""The public view of a commit. This is where `private/` directories cease to exist."""

from collections.abc import Mapping

from kgbot.store.objects import Blob, Clone
from kgbot.wiki.ciphertext import has_header
from kgbot.wiki.layout import Layout
from kgbot.wiki.sensitivity import Sensitivity, is_private
from kgbot.wiki.snapshot import Snapshot

MAX_PAGE_BYTES = 2 * 1024 * 1024
"""A larger page is not read, so no change to it merges."""


class Commits:
    """Reads each tree and each page once, however many commits share it."""

    def __init__(self, clone: Clone, layout: Layout, sensitivity: Sensitivity) -> None:
        self.clone, self.layout, self.sensitivity = clone, layout, sensitivity
        self._trees: dict[str, dict[str, Blob]] = {}
        self._texts: dict[tuple[str, bool], str | None] = {}
        self._last: tuple[str, Snapshot] | None = None

    def visible(self, commit: str) -> Mapping[str, Blob]:
        return {path: blob for path, blob in self._tree(commit).items() if not is_private(path)}

    def private_paths(self, commit: str) -> tuple[str, ...]:
        """Only so that a mention of one can be kept out of public text."""
        return tuple(filter(is_private, self._tree(commit)))

    def differences(self, base: str, head: str) -> dict[str, tuple[Blob | None, Blob | None]]:
        """Private paths included, since the gate must see a change to one."""
        old, new = self._tree(base), self._tree(head)
        pairs = {path: (old.get(path), new.get(path)) for path in sorted({*old, *new})}
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    def text(self, commit: str, path: str) -> str | None:
        blob = self.visible(commit).get(path)
        return self._read({path: blob}).get(path) if blob and blob.is_file else None

    def source(self, path: str, blob_id: str) -> bytes:
        return self.clone.read([blob_id])[blob_id]

    def has_version(self, commit: str, path: str, blob_id: str) -> bool:
        """Whether a past version of a source is still to be had."""
        return self.clone.git.answer("cat-file", "-e", blob_id) is not None

    def stored(self, path: str, text: str) -> bytes:
        """What a commit holds for that text."""
        return encode(text)

    def snapshot(self, commit: str) -> Snapshot:
        if self._last is None or self._last[0] != commit:
            self._last = commit, self._snapshot(commit)
        return self._last[1]

    def _snapshot(self, commit: str) -> Snapshot:
        layout, tree = self.layout, self.visible(commit)
        wanted = {
            path: blob
            for path, blob in tree.items()
            if blob.is_file
            if path in layout.books or (layout.is_page(path) and blob.size <= MAX_PAGE_BYTES)
        }
        return Snapshot(layout, frozenset(tree), self._read(wanted), self.sensitivity)

    def _read(self, blobs: Mapping[str, Blob]) -> dict[str, str]:
        keys = {path: (blob.id, is_private(path)) for path, blob in blobs.items()}
        missing = {key: path for path, key in keys.items() if key not in self._texts}
        data = self.clone.read(blob_id for blob_id, _ in missing)
        self._texts |= {key: self._decoded(path, data[key[0]]) for key, path in missing.items()}
        return {path: text for path, key in keys.items() if (text := self._texts[key]) is not None}

    def _decoded(self, path: str, data: bytes) -> str | None:
        return None if has_header(data) else decode(data)

    def _tree(self, commit: str) -> dict[str, Blob]:
        if commit not in self._trees:
            recent = list(self._trees.items())[-3:]
            self._trees = dict([*recent, (commit, self.clone.tree(commit))])
        return self._trees[commit]


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 come back from `encode` as they were."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
