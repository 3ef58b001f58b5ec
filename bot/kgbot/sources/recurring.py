"""Tells apart the sections of a source that have one name, such as each vendor's "Risks"."""

from collections.abc import Sequence

_Path = tuple[str, ...]


class Recurrences:
    """A page has one section to a name, and the second's text may be false under the first's."""

    def __init__(self) -> None:
        self._filled: set[_Path] = set()
        self._counts: dict[_Path, int] = {}
        self._last: dict[_Path, str] = {}

    def fill(self, headings: Sequence[str]) -> None:
        """There is text under these."""
        path = _folded(headings)
        self._filled.update(path[:end] for end in range(1, len(path) + 1))

    def name(self, above: Sequence[str], text: str) -> str:
        """With a number if it comes back after a sibling. Straight after itself, it continues."""
        parent, key = _folded(above), text.casefold()
        count = self._counts.get((*parent, key), 1)
        while self._last.get(parent) != key and (*parent, _numbered(key, count)) in self._filled:
            count += 1
        self._counts[*parent, key], self._last[parent] = count, key
        return _numbered(text, count)


def _numbered(text: str, count: int) -> str:
    return f"{text} ({count})" if count > 1 else text


def _folded(headings: Sequence[str]) -> _Path:
    return tuple(heading.casefold() for heading in headings)
