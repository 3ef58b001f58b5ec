"""The source folder of the operator's checkout: what is in it, and writing to it."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import count
from pathlib import Path

from kgbot.forges.checkouts import uncommitted
from kgbot.jobs.adding.addresses import is_url, page_key
from kgbot.jobs.adding.arrivals import Refused
from kgbot.jobs.adding.naming import same_file_key, split_extension
from kgbot.jobs.adding.origins import Record, digest, record_path, records_in
from kgbot.jobs.keys.encrypting import covered
from kgbot.store.git import Git, GitError
from kgbot.store.snapshots import decode, encode
from kgbot.wiki.frontmatter import read_frontmatter
from kgbot.wiki.layout import Layout
from kgbot.wiki.sensitivity import is_private

_FRONTMATTER_BYTES = 16_384


class Shelf:
    def __init__(self, git: Git, layout: Layout, *, private: bool) -> None:
        self.git, self.private = git, private
        self.folder = f"{layout.raw}/private" if private else layout.raw
        self.touched: dict[str, None] = {}
        """What is to be committed: sources and their records."""
        self._top, self._raw = git.directory, layout.raw
        self._sizes: dict[int, list[str]] = defaultdict(list)
        self.sources: set[str] = set()
        both_sides = layout.for_private()
        for folder, folders, names in os.walk(self._top / layout.raw):
            folders[:] = [name for name in folders if name[0] != "."]
            for file in (Path(folder, name) for name in sorted(names)):
                path = file.relative_to(self._top).as_posix()
                if both_sides.is_source(path) and file.is_file() and not file.is_symlink():
                    self.sources.add(path)
                    self._sizes[file.stat().st_size].append(path)
        self.unsaved = set(uncommitted(git, layout.raw))
        tracked = decode(git.run("ls-files", "-z", "--", layout.raw)).split("\0")
        self._taken = set(map(same_file_key, {*self.sources, *self.unsaved, *tracked}))
        self.records = {
            record.origin: record
            for record in records_in(self._top / self.folder)
            if record.path in self.sources and is_private(record.path) == private
        }

    def read(self, path: str) -> bytes:
        return (self._top / path).read_bytes()

    def has_folder(self, name: str) -> bool:
        return (self._top / self.folder / name).is_dir()

    def path_of(self, file: Path | None) -> str | None:
        """For a file that is in the checkout already."""
        inside = file and file.is_relative_to(self._top)
        return file.relative_to(self._top).as_posix() if file and inside else None

    def copy_of(self, data: bytes) -> str | None:
        """A source with these bytes: by choice one on this side, and one that is committed."""
        copies = (p for p in self._sizes[len(data)] if p in self.sources and self.read(p) == data)
        return min(
            copies, key=lambda p: (is_private(p) != self.private, p in self.unsaved), default=None
        )

    def from_origin(self, origin: str) -> Record | None:
        return _from_origin(self.records, origin)

    def public_from(self, origin: str) -> Record | None:
        """What came from there and is unencrypted, whichever side is being filed to."""
        return _from_origin(self._public_records if self.private else self.records, origin)

    def files_of(self, source: str) -> list[str]:
        """A public source and, if it has one, its record, which names it too."""
        record = record_path(self._raw, source)
        return [source, record] if (self._top / record).exists() else [source]

    @cached_property
    def _public_records(self) -> dict[str, Record]:
        records = records_in(self._top / self._raw)
        return {r.origin: r for r in records if r.path in self.sources and not is_private(r.path)}

    @cached_property
    def clips(self) -> dict[str, str]:
        """The Markdown sources of this side that name the page they were clipped from."""
        clips: dict[str, str] = {}
        for path in sorted(self.sources):
            if path.lower().endswith(".md") and is_private(path) == self.private:
                with (self._top / path).open("rb") as stream:
                    if url := clipped_from(stream.read(_FRONTMATTER_BYTES)):
                        clips.setdefault(page_key(url), path)
        return clips

    def is_as_filed(self, record: Record) -> bool:
        return digest(self.read(record.path)) == record.filed

    def free_path(self, wanted: str) -> str:
        """Not even that of a source whose deletion is still to be committed."""
        stem, ending = split_extension(wanted)
        paths = (f"{stem} {number}{ending}" if number > 1 else wanted for number in count(1))
        return next(
            path
            for path in paths
            if same_file_key(path) not in self._taken and not os.path.lexists(self._top / path)
        )

    def require_fit(self, path: str) -> None:
        file = self._top / path
        if file.resolve() != self._top.resolve() / path:
            raise Refused(f"{posixpath.dirname(path)} is a link, which git does not follow.")
        if is_private(path) and not self.private:
            raise Refused("It is in a folder called private. Add it with --private.")
        if self.private and len(covered(self.git, both := [path, self._record(path)])) < len(both):
            raise Refused("A .gitattributes keeps it from being encrypted there. Remove that line.")
        if self._is_ignored(path):
            raise Refused(f"git ignores {path}, so no run would see it. Change .gitignore.")

    def put(self, record: Record, data: bytes | None) -> None:
        """Without `data`, the source is in its place already."""
        if data is not None:
            self._write(record.path, data)
            self._sizes[len(data)].append(record.path)
        self._write(self._record(record.path), record.as_bytes())
        self.sources.add(record.path)
        self._taken.add(same_file_key(record.path))
        self.records[record.origin] = record
        self.include(record.path)

    def include(self, path: str) -> None:
        self.unsaved.discard(path)
        self.touched[path] = None
        if (self._top / self._record(path)).exists():
            self.touched[self._record(path)] = None

    def remove(self, record: Record) -> None:
        for path in (record.path, self._record(record.path)):
            (self._top / path).unlink(missing_ok=True)
            self.touched[path] = None
        self.sources.remove(record.path)
        del self.records[record.origin]

    def _record(self, path: str) -> str:
        return record_path(self.folder, path)

    def _write(self, path: str, data: bytes) -> None:
        """Whole or not at all. The hidden file is on the same side, so a kill leaks nothing."""
        file = self._top / path
        partial = file.with_name(f".{os.getpid()}.partial")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            partial.replace(file)
        except OSError as error:
            raise Refused(f"{path} cannot be written: {error.strerror}.") from None
        finally:
            if partial.exists():
                partial.unlink()

    def _is_ignored(self, path: str) -> bool:
        query = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin"
        try:
            return bool(self.git.run(*query, stdin=encode(path) + b"\0"))
        except GitError as error:
            if error.detail:
                raise
            return False


def _from_origin(records: Mapping[str, Record], origin: str) -> Record | None:
    if origin in records or not is_url(origin) or " " in origin:
        return records.get(origin)
    key = page_key(origin)
    fetched = (r for r in records.values() if is_url(r.origin) and not r.commit)
    return next((record for record in fetched if page_key(record.origin) == key), None)


def clipped_from(data: bytes) -> str | None:
    keys = read_frontmatter(decode(data[:_FRONTMATTER_BYTES]))
    values = (value for key in ("source", "url", "source_url") for value in keys.texts(key))
    return next(filter(is_url, values), None)
