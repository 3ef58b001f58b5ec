"""Arrivals that their owner has marked as private, and that are never filed in the open."""

import re
from pathlib import Path

from kgbot.jobs.adding.arrivals import Arrival
from kgbot.jobs.adding.shelf import Shelf
from kgbot.sources.private_notes import says_private
from kgbot.wiki.sensitivity import is_private

_OF_MACOS = re.compile(r"^/private/(?=(?:tmp|var|etc)/)")


def in_private_folder(file: Path) -> bool:
    """On a Mac, /tmp and /var are links into /private, which says nothing of what is in them."""
    return is_private(_OF_MACOS.sub("/", file.as_posix()))


def objection(arrival: Arrival, shelf: Shelf) -> str:
    """Why it is not to be filed on this side of the genome, if there is a reason."""
    if shelf.private:
        return ""
    if inside := shelf.path_of(arrival.file):
        if is_private(inside):
            return "It is one of the genome's private files. Add it with --private."
    elif any(in_private_folder(path) for path in (arrival.file, arrival.typed) if path):
        return (
            "It is in a folder called private. Add it with --private or, if anyone may read it, "
            "move it out of that folder."
        )
    if says_private(arrival.name, arrival.data):
        return (
            "Its frontmatter says `private: true`. Add it with --private or, if anyone may read "
            "it, remove that line."
        )
    return ""
