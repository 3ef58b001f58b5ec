"""The pictures that a note embeds."""

import re
from collections.abc import Iterator

PICTURE = "png|jpe?g|gif|webp|tiff?|bmp"

_OPENER = re.compile(r"!\[[^\[\]]*+\]\(|\[\[|src=.|image:: |figure:: ", re.IGNORECASE)
_PATH = re.compile(rf"[^\]]*?\.(?:{PICTURE})", re.IGNORECASE)


def pictures_in(line: str) -> Iterator[str]:
    """In linear time, since a saved page may be one line of megabytes."""
    return (path[0] for piece in _OPENER.split(line)[1:] if (path := _PATH.match(piece)))
