"""Whether one source takes the place of another, by what either says of itself."""

import posixpath
import re
from collections.abc import Iterable

from kgbot.wiki.names import name_key

_RETIRED = re.compile(r"superseded|obsolete|replaced|outdated", re.IGNORECASE)
_SERIES = re.compile(r"([A-Z]{2,8}) (\d+)\b")


def is_retired(status: str) -> bool:
    return bool(_RETIRED.search(status))


def names_source(references: Iterable[str], by_title: str, path: str, title: str) -> bool:
    """By title, file name, path or number. A bare number is one in the series of `by_title`."""
    name = posixpath.basename(path)
    known = {name_key(text) for text in (title, path, name, posixpath.splitext(name)[0])}
    theirs, ours = _SERIES.match(title), _SERIES.match(by_title)
    if theirs:
        known.add(name_key(theirs[0]))
        known |= {theirs[2]} if ours and ours[1] == theirs[1] else set()
    keys = (re.sub(r"\b0+(?=\d+$)", "", name_key(reference)) for reference in references)
    known |= {re.sub(r"\b0+(?=\d+$)", "", key) for key in known}
    return any(key in known or key.removeprefix("the ") in known for key in keys if key)
