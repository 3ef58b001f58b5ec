"""What is to be filed, and what became of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from kgbot.errors import KgbotError, UnreadableSource
from kgbot.sources.read import refuse_by_name_and_size

MAX_FILES = 10_000

_NOT_WRITTEN_BY_HAND = frozenset({"node_modules", "__pycache__", "site-packages"})


class Refused(KgbotError):
    """One thing is not filed. The others go on."""


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    REMOVED = "removed"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    """Found in a folder or a project, and no source."""
    REFUSED = "refused"


@dataclass(frozen=True)
class Result:
    origin: str
    outcome: Outcome
    path: str = ""
    reason: str = ""
    credentials: tuple[str, ...] = ()
    """What kind each is, and where. Never the credential."""
    is_pending: bool | None = None
    """Whether a run will take it up. Known only of what was filed and committed."""

    def noting(self, note: str) -> "Result":
        return replace(self, reason=f"{self.reason} {note}".strip())


@dataclass(frozen=True)
class Arrival:
    origin: str
    """A path or a URL, fit to be recorded."""
    name: str
    """Its file name, after the folders that it is to keep."""
    data: bytes
    is_fetched: bool = False
    is_same_by_origin: bool = False
    """Whether its origin alone shows that it is a later version of what came from there."""
    is_named_outright: bool = True
    file: Path | None = None
    typed: Path | None = None
    """The way by which the file was reached, which a link can make another."""
    commit: str = ""
    blob: str = ""


def shown(path: Path) -> str:
    """The home folder's name is nobody else's business."""
    home = Path.home().resolve()
    text = f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
    return os.fsencode(text).decode(errors="replace")


def files_at(path: Path, checkout: Path) -> list[tuple[Path, str]]:
    """Each with the name to file it under. Hidden files in a folder are passed over."""
    if path.is_file():
        return [(path, path.name)]
    if not path.is_dir():
        raise Refused("There is no such file or folder. A URL starts with http:// or https://.")
    if path == checkout:
        raise Refused("That is the genome itself. Name a folder or a file in it.")
    found: list[tuple[Path, str]] = []
    for file in _walk(path, checkout):
        found.append((file, file.relative_to(path.parent).as_posix()))
        if len(found) > MAX_FILES:
            raise Refused(f"It has over {MAX_FILES:,} files. Add a part of it.")
    if not found:
        raise Refused("It has no files but hidden ones.")
    return found


def _walk(top: Path, checkout: Path) -> Iterator[Path]:
    def unlisted(error: OSError) -> None:
        raise Refused(f"{error.filename} cannot be listed: {error.strerror}.")

    for folder, folders, names in os.walk(top, onerror=unlisted):
        inner = {name for name in folders if name[0] != "." and Path(folder, name) != checkout}
        unentered = {n for n in inner if n in _NOT_WRITTEN_BY_HAND or Path(folder, n).is_symlink()}
        folders[:] = sorted(inner - unentered)
        yield from (Path(folder, name) for name in sorted([*names, *unentered]) if name[0] != ".")


def why_passed_over(found: Path) -> str:
    """For what is in a folder, and is no plain file."""
    if found.is_symlink():
        return "It is a link, which is not followed. To file what it leads to, add it by name."
    if found.is_dir():
        return "A program made this folder. To file what is in it, add it by name."
    return "" if found.is_file() else "It is a pipe, a socket or a device, not a file."


def from_file(file: Path, name: str, *, is_named_outright: bool) -> Arrival:
    try:
        format = refuse_by_name_and_size(file.name, file.stat().st_size)
        with file.open("rb") as stream:
            data = stream.read(format.max_bytes + 1)
    except OSError as error:
        raise Refused(f"It cannot be read: {error.strerror}.") from None
    return Arrival(shown(file), name, data, is_named_outright=is_named_outright, file=file)


def unreadable(origin: str, name: str, error: UnreadableSource, is_named_outright: bool) -> Result:
    reason = str(error).removeprefix(f"{name.rpartition('/')[2]}: ")
    outcome = Outcome.REFUSED if is_named_outright else Outcome.SKIPPED
    return Result(origin, outcome, reason=reason[:1].upper() + reason[1:])
