"""Text with its escapes undone, in which a name or a credential can be looked for."""

import re
import unicodedata
from html import unescape
from urllib.parse import unquote

_DISGUISE = re.compile(
    r"\\{1,4}(?P<escaped>[!-/:-@\[\]-`{-~])"
    r"|\\(?:u(?P<wide>[0-9a-fA-F]{4})|x(?P<narrow>[0-9a-fA-F]{2}))"
    r"|(?P<entity>\\?&\\?#?\w{1,32};)"
    r"|(?P<percent>(?:%[0-9a-fA-F]{2})+)"
    r"|[`*]|<!--[^<>\n]{0,80}-->|</?(?:b|code|em|i|span|strong|u|wbr)>"
    r"|(?P<other>[^\x01-\x7f])"
)


def undisguised(text: str) -> str:
    """Without backslashes, entities, percent-encoding, code marks and invisible characters.

    Twice, because a footnote escapes whatever escapes its source had. Lines stay as they are.
    """
    return _DISGUISE.sub(_plain, _DISGUISE.sub(_plain, text))


def origins(text: str) -> list[int]:
    """Where in the text each character of `undisguised(text)` starts, and where the text ends."""
    first = _origins(text)
    return [first[at] for at in _origins(_DISGUISE.sub(_plain, text))]


def _origins(text: str) -> list[int]:
    places, position = list[int](), 0
    for match in _DISGUISE.finditer(text):
        places += [*range(position, match.start()), *[match.start()] * len(_plain(match))]
        position = match.end()
    return [*places, *range(position, len(text) + 1)]


def _plain(match: re.Match[str]) -> str:
    if code := match["wide"] or match["narrow"]:
        text = chr(int(code, 16))
    elif match["entity"]:
        text = unescape(match["entity"].replace("\\", ""))
    else:
        text = match["escaped"] or match["other"] or unquote(match["percent"] or "")
    shown = (" " if c.isspace() else c for c in text if c.isspace() or c.isprintable())
    return unicodedata.normalize("NFKC", "".join(shown))
