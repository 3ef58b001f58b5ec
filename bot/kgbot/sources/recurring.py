"""Tells apart the sections of a source that have one name, such as each vendor's "Risks".

A page has one section to a name, and the second's text may be false under the first's. A number
alone would pass to another vendor when one is added, and says nothing once a vendor is left out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from kgbot.sources.characters import label

MAX_ANCHOR = 60

_Path = tuple[str, ...]


class Recurrences:
    def __init__(self) -> None:
        self._filled: set[_Path] = set()
        self._counts: dict[_Path, int] = {}
        self._siblings: dict[_Path, list[tuple[str, str]]] = defaultdict(list)
        """Under each parent, every heading as it is written and as `name` gave it."""

    def fill(self, headings: Sequence[str]) -> None:
        """There is text under these."""
        path = _folded(headings)
        self._filled.update(path[:end] for end in range(1, len(path) + 1))

    def name(self, above: Sequence[str], text: str) -> str:
        """With a number if it comes back after a sibling. Straight after itself, it continues."""
        parent, key = _folded(above), text.casefold()
        count, siblings = self._counts.get((*parent, key), 1), self._siblings[parent]
        is_continued = bool(siblings) and siblings[-1][0].casefold() == key
        while not is_continued and (*parent, _numbered(key, count)) in self._filled:
            count += 1
        self._counts[*parent, key] = count
        siblings.append((text, _numbered(text, count)))
        return siblings[-1][1]

    def namer(self) -> Callable[[_Path], _Path]:
        """Once all are known, one that recurs is named after the last sibling that does not."""
        names = cache(self._names_under)

        @cache
        def renamed(path: _Path) -> _Path:
            keys = _folded(path)
            return tuple(names(keys[:at]).get(keys[at], text) for at, text in enumerate(path))

        return renamed

    def _names_under(self, parent: _Path) -> dict[str, str]:
        names, taken, anchor = dict[str, str](), Counter[tuple[str, str]](), ""
        for text, numbered in self._siblings.get(parent, ()):
            if self._counts[*parent, text.casefold()] == 1:
                anchor = label(text, MAX_ANCHOR)
            elif anchor and numbered.casefold() not in names:
                taken[key := (text.casefold(), anchor.casefold())] += 1
                again = f", {taken[key]}" * (taken[key] > 1)
                names[numbered.casefold()] = f"{text} (after {anchor}{again})"
        return names


def _numbered(text: str, count: int) -> str:
    return f"{text} ({count})" if count > 1 else text


def _folded(headings: Sequence[str]) -> _Path:
    return tuple(heading.casefold() for heading in headings)
