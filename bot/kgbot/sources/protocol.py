"""What the reader of one format provides."""

from typing import Protocol

from kgbot.wiki.source import Document


class Reader(Protocol):
    """A module that reads one format, the same way every time and without I/O."""

    def read(self, data: bytes) -> Document:
        """Leaves the title and name empty where the source gives none.

        Raises `UnreadableSource` with a reason and a fix; the caller adds the path.
        """
        ...
