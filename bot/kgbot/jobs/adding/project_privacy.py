"""What a project keeps private, so that neither its files' names nor its commits tell of it."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from kgbot.errors import UnreadableSource
from kgbot.sources.formats import format_of
from kgbot.sources.private_notes import says_private
from kgbot.store.git import Git
from kgbot.store.objects import Clone
from kgbot.wiki.names import file_stem
from kgbot.wiki.sensitivity import is_private, names_private

BATCH = 64

Version = tuple[str, str]
"""A file's path and its blob's ID."""


def private_among(git: Git, versions: Iterable[Version]) -> set[str]:
    """The paths that are private in any of these versions, by their folder or their own word."""
    versions = set(versions)
    found = {path for path, _ in versions if is_private(path)}
    limits = {
        (path, blob): format.max_bytes
        for path, blob in versions
        if path not in found and (format := format_of(path)) and format.module == "markdown"
    }
    notes = list(limits)
    for batch in (notes[start : start + BATCH] for start in range(0, len(notes), BATCH)):
        sizes = _sizes(git, [blob for _, blob in batch])
        small = {note[1] for note in batch if 0 <= sizes.get(note[1], -1) <= limits[note]}
        data = Clone(git).read(small)
        found.update(path for path, blob in batch if _may_be_private(path, data.get(blob)))
    return found


def _sizes(git: Git, blobs: list[str]) -> dict[str, int]:
    listed = git.run("cat-file", "--batch-check", stdin="\n".join([*blobs, ""]).encode())
    rows = (line.split() for line in listed.decode().splitlines())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def _may_be_private(path: str, data: bytes | None) -> bool:
    """A note that cannot be read cannot show that it is public."""
    try:
        return data is None or says_private(path, data)
    except UnreadableSource:
        return True


def public_commits(
    git: Git, commits: Iterable[tuple[str, str]], private: Collection[str], public: Collection[str]
) -> list[str]:
    """Of IDs with their subjects, the subjects that neither touch nor name a private file."""
    changes = [(subject, list(_changed_by(git, commit))) for commit, subject in commits]
    hidden = {*private, *private_among(git, (v for _, versions in changes for v in versions))}
    # A private README.md must not take every mention of the public one with it.
    names = {_spaced(file_stem(p)) for p in hidden} - {_spaced(file_stem(p)) for p in public}
    names |= {_spaced(path) for path in hidden if posixpath.dirname(path)}
    return [
        subject
        for subject, versions in changes
        if hidden.isdisjoint(path for path, _ in versions) and not _names_any(subject, names)
    ]


def _names_any(subject: str, names: Iterable[str]) -> bool:
    words = _spaced(subject)
    return names_private(subject) or any(name in words for name in names if name.strip())


def _spaced(text: str) -> str:
    """So that `divorce-plan` is found in "Link the Divorce Plan", and `a` not in "Tank"."""
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "


def _changed_by(git: Git, commit: str) -> Iterator[Version]:
    """Both sides of each change, since a private file may have been deleted or made public."""
    options = "-r", "-z", "--root", "--no-commit-id", "--no-renames", "--no-abbrev"
    fields = _fields(git.run("diff-tree", *options, commit, "--"))
    for change, path in zip(fields[::2], fields[1::2], strict=True):
        yield from ((path, blob) for blob in change.split()[2:4] if blob.strip("0"))


@lru_cache(maxsize=16)
def renamed_since(git: Git, since: str, head: str) -> Mapping[str, str]:
    """Each old path with its new one, if the project still has that commit."""
    if not has_commit(git, since):
        return {}
    options = "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R"
    fields = _fields(git.run("diff-tree", *options, since, head, "--"))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def has_commit(git: Git, recorded: str) -> bool:
    """A record is anybody's to edit, so only an ID reaches git."""
    return bool(re.fullmatch("[0-9a-f]{40,64}", recorded) and git.resolve(recorded))


def _fields(listed: bytes) -> list[str]:
    return listed.decode(errors="backslashreplace").split("\0")[:-1]
