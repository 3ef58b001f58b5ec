"""The pictures that a note embeds, and the scripts and styles that a web page loads."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

PICTURE = "png|jpe?g|gif|webp|tiff?|bmp"

_OPENER = re.compile(r"!\[[^\[\]]*+\]\(|\[\[|src=.|image:: |figure:: ", re.IGNORECASE)
_PATH = re.compile(rf"[^\]]*?\.(?:{PICTURE})", re.IGNORECASE)
_LOADED = re.compile(
    r"<(?:script|link)\b[^<>]{0,500}?\b(?:src|href)=[\"']?([^\"'<>#]{1,400})", re.I
)
SCRIPT_OR_STYLE = re.compile(r"\.(?:m?js|css)(?:[?@][^/]*)?$")
"""`wget` keeps an address's query in the file's name."""


def loaded_by(page: str, line: str) -> Iterator[str]:
    """The paths of those that lie beside the page, without any query."""
    for address in _LOADED.findall(line):
        yield without_query(posixpath.join(posixpath.dirname(page), unquote(address.strip())))


def without_query(path: str) -> str:
    return posixpath.normpath(re.sub(r"(\.(?:m?js|css))[?@][^/]*$", r"\1", path))


def pictures_in(line: str) -> Iterator[str]:
    """In linear time, since a saved page may be one line of megabytes."""
    return (path[0] for piece in _OPENER.split(line)[1:] if (path := _PATH.match(piece)))
