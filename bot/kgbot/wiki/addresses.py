"""Web addresses, compared as people mean them."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

_ADDRESS = re.compile(r"https?://(?:[^\s<>\"`()\[\]]|\([^\s()]*\))+", re.I)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|si|ref|ref_src|source)=")
_VIDEO = re.compile(r"(?:(?:www\.|m\.)?youtube\.com/watch\?(?:.*&)?v=|youtu\.be/)([\w-]+)", re.I)
"""Pages cite a video by its moments, as in `&t=52s`."""
_ON_A_FORGE = re.compile(
    r"https?://(?:raw\.githubusercontent\.com/[^/]+/[^/]+(?:/refs/heads)?|"
    r"(?:[^/]+/){3,8}?(?:blob|raw|src)(?:/(?:branch|commit|tag))?)/[^/]+/([^?#]+)",
    re.I,
)
_FIELD = re.compile(r"[\s>*-]*([^:：/]{1,30})[:：][\s*\"'<\[]*(?:[^\[\]]*\]\()?(?=https?://)", re.I)
OWN_WORDS = "url|link|source|origin|canonical|链接|連結|来源|來源|原文|출처"
_OWN = re.compile(OWN_WORDS, re.I)
_OTHERS = re.compile(
    r"author|channel|profile|site|home|feed|image|cover|thumb|icon|code|related|licen|parent", re.I
)


def own_address(head: Iterable[str]) -> str | None:
    """Where a source came from: the first field at its head that is for that, under any name."""
    for line in head:
        field = _FIELD.match(line)
        if field and _OWN.search(field[1]) and not _OTHERS.search(field[1]):
            return next(addresses_in(line[field.end() :]), None)
    return None


def files_on_forges(text: str) -> Iterator[str]:
    """The paths, within their repositories, of files that are given by a forge's address."""
    found = (_ON_A_FORGE.match(match[0].rstrip(".,;:!'*")) for match in _ADDRESS.finditer(text))
    return (unquote(match[1]) for match in found if match)


def addresses_in(text: str) -> Iterator[str]:
    return (address_key(match[0]) for match in _ADDRESS.finditer(text))


def address_key(address: str) -> str:
    """Equal whatever the scheme, `www.`, fragment, closing slash or tracking parameters."""
    rest = address.rstrip(".,;:!?'*").partition("://")[2].partition("#")[0]
    place, _, query = rest.partition("?")
    host, _, path = place.partition("/")
    if video := _VIDEO.match(rest):
        return f"youtube.com/watch?v={video[1]}"
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{host.lower().removeprefix('www.')}/{unquote(path).rstrip('/')}?{kept}"
