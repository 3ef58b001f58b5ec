"""A URL as it may be recorded, and when two of them are one page."""

import re
from urllib.parse import unquote_plus, urlsplit, urlunsplit

from kgbot.evidence.credentials import masked

_TRACKING = re.compile(r"(?i)utm_\w+|fbclid|gclid|dclid|msclkid|igshid|mc_[ce]id|ref_src")
_SECRET = re.compile(
    r"(?i)x-(?:amz|goog)-.*|.*(?:token|secret|passw(?:or)?d|signature|credentials?|key|key-?id)"
    r"|.*sess(?:ion)?_?id|auth|authorization|code|jwt|otp|pass|pwd|session|sid|sig|ticket"
)
_PATH_SESSION = re.compile(r"(?i);\w*sess\w*=[^/]*")


def is_url(text: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", text))


def recordable(url: str) -> tuple[str, bool]:
    """Without credentials and tracking. Also says whether it is still sure to name that page."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "(a malformed URL)", False
    pairs = [
        pair for pair in parts.query.split("&") if pair and not _TRACKING.fullmatch(_key(pair))
    ]
    kept = [pair for pair in pairs if not _SECRET.fullmatch(_key(pair)) and _is_harmless(pair)]
    host, path = parts.netloc.rpartition("@")[2].lower(), _PATH_SESSION.sub("", parts.path)
    is_whole = kept == pairs and masked(path) == path
    return urlunsplit((parts.scheme, host, masked(path), "&".join(kept), "")), is_whole


def page_key(url: str) -> str:
    """Equal for the ways in which one page is linked: `http`, `www.`, a closing slash."""
    address, mark, query = recordable(url)[0].partition("://")[2].partition("?")
    return address.removeprefix("www.").rstrip("/") + mark + "&".join(sorted(query.split("&")))


def _key(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def _is_harmless(pair: str) -> bool:
    return masked(text := unquote_plus(pair)) == text
