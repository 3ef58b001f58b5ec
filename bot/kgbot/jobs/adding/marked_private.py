"""Arrivals that their owner has marked as private, and that are never filed in the open."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from kgbot.jobs.adding.arrivals import Arrival
from kgbot.jobs.adding.shelf import Shelf
from kgbot.sources.private_notes import says_private
from kgbot.wiki.sensitivity import is_private

_OF_MACOS = re.compile(r"^/private/(?=(?:tmp|var|etc)/)")
_IN_FOLDER = (
    "It is in a folder called private. Add it with --private or, if anyone may read it, "
    "move it out of that folder."
)


def in_private_folder(file: Path) -> bool:
    """On a Mac, /tmp and /var are links into /private, which says nothing of what is in them."""
    return is_private(_OF_MACOS.sub("/", file.as_posix()))


def objection_to_folder(spellings: Iterable[Path], shelf: Shelf) -> str:
    """A project is read from git, so its documents come with no path of their own to judge."""
    is_marked = any(in_private_folder(folder / "file") for folder in spellings)
    return _IN_FOLDER if is_marked and not shelf.private else ""


def public_copy(arrival: Arrival, shelf: Shelf) -> str:
    """The unencrypted source that came from the same place, or else has the same bytes."""
    earlier = shelf.public_from(arrival.origin)
    path = earlier.path if earlier else shelf.copy_of(arrival.data) or ""
    return "" if is_private(path) or (path in shelf.unsaved and not earlier) else path


def still_public(path: str, shelf: Shelf) -> str:
    """Taking a source out is for its owner to do."""
    return (
        f"An earlier copy is still public, as {path}. To take it out, run `git rm -- "
        f"{shlex.join(shelf.files_of(path))}` in the genome and commit; the next run then "
        "proposes to remove what the wiki has from it. The history keeps both."
    )


def objection(arrival: Arrival, shelf: Shelf) -> str:
    """Why it is not to be filed on this side of the genome, if there is a reason."""
    if shelf.private:
        return ""
    if inside := shelf.path_of(arrival.file):
        if is_private(inside):
            return "It is one of the genome's private files. Add it with --private."
    elif any(in_private_folder(path) for path in (arrival.file, arrival.typed) if path):
        return _IN_FOLDER
    if says_private(arrival.name, arrival.data):
        return (
            "Its frontmatter says `private: true`. Add it with --private or, if anyone may read "
            "it, remove that line."
        )
    return ""
