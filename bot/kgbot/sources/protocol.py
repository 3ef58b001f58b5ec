"""What the reader of one format provides."""

from typing import Protocol, runtime_checkable

from kgbot.wiki.source import Document


class Reader(Protocol):
    """A module that reads one format, the same way every time and without I/O."""

    def read(self, data: bytes) -> Document:
        """Leaves the title and name empty where the source gives none.

        Raises `UnreadableSource` with a reason and a fix; the caller adds the path.
        """
        ...


@runtime_checkable
class NamedReader(Protocol):
    """For a format of which only the file's name tells all, such as the language of code."""

    def read_named(self, name: str, data: bytes) -> Document: ...
