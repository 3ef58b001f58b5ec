"""Fetching one page or file from the web, within limits."""

import ipaddress
import re
import socket
from contextlib import closing, suppress
from email.message import Message
from pathlib import PurePosixPath

import httpx

from kgbot import __version__
from kgbot.jobs.adding.addresses import recordable
from kgbot.jobs.adding.arrivals import Arrival, Refused
from kgbot.jobs.landing.deadline import deadline
from kgbot.sources.formats import MIB, extension, format_of

MAX_REDIRECTS = 5
MAX_SECONDS = 300
QUIET_SECONDS = 30

_HEADERS = {"User-Agent": f"kgbot/{__version__}", "Accept-Encoding": "gzip"}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_EXTENSIONS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "application/epub+zip": ".epub",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/vtt": ".vtt",
    "message/rfc822": ".eml",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    **{f"image/{kind}": f".{kind}" for kind in ("png", "jpeg", "webp", "tiff")},
    "audio/mpeg": ".mp3",
    "video/mp4": ".mp4",
}
_PAGE_LIKE = (".html", ".htm", ".xhtml", ".php")
_FRONT_PATH = re.compile(
    r"(?i)(?:/(?:en|de|fr|es|it|pt|nl|pl|ru|ja|ko|zh)(?:[_-][a-z]{2,4})?)?"
    r"(?:/(?:home|(?:index|default|home)\.(?:html?|php|aspx?)))?/*"
)
_OF_THE_VISIT = re.compile(r"(?i)lang|locale|hl|from|ref|source|error|redirect\w*|\w*404\w*")
"""Keys of a query that name no page, as `p` in `/?p=12` does."""
_BY_HAND = "Open it in a browser, save it, and add the file."


def fetch(url: str) -> Arrival:
    origin, is_whole = recordable(url)
    if not re.match(r"(?i)https?://", url):
        raise Refused("Only http:// and https:// are fetched. Download it, and add the file.")
    try:
        with (
            deadline(MAX_SECONDS),
            httpx.Client(headers=_HEADERS, timeout=QUIET_SECONDS) as client,
            closing(_answer(client, url)) as response,
        ):
            if _is_front_page(end := str(response.url)) and not _is_front_page(url):
                raise Refused(
                    "It redirects to a site's front page, so the page is probably gone. If the "
                    f"front page is meant, add {recordable(end)[0]} instead."
                )
            name = _name(response)
            data = _body(response, name)
    except (TimeoutError, httpx.TimeoutException):
        raise Refused(
            f"The server was silent for {QUIET_SECONDS} seconds, or took over {MAX_SECONDS} in "
            f"all. {_BY_HAND}"
        ) from None
    except (httpx.InvalidURL, ValueError):
        raise Refused("That is no valid URL. Copy it again.") from None
    except httpx.HTTPError as error:
        # The library's own message may repeat the URL as it was typed.
        raise Refused(
            f"It could not be fetched ({type(error).__name__}). Check the address and the network."
        ) from None
    return Arrival(origin, name, data, is_fetched=True, is_same_by_origin=is_whole)


def _answer(client: httpx.Client, url: str) -> httpx.Response:
    """httpx sends a URL's password to that host alone."""
    request = client.build_request("GET", url)
    first = request.url.host
    for _ in range(MAX_REDIRECTS + 1):
        response = client.send(request, stream=True)
        if response.status_code == httpx.codes.OK:
            return response
        response.close()
        if response.next_request is None:
            raise Refused(f"The server answered {response.status_code}, not the page. {_BY_HAND}")
        request = response.next_request
        if request.url.scheme not in ("http", "https") or leads_inside(first, request.url.host):
            raise Refused(
                "It redirects away from the web, to this machine or to its network. "
                "If that is meant, add the address that it leads to."
            )
    raise Refused(f"It redirects more than {MAX_REDIRECTS} times. {_BY_HAND}")


def _is_front_page(url: str) -> bool:
    address = httpx.URL(recordable(url)[0])
    keys = address.params.keys()
    return bool(_FRONT_PATH.fullmatch(address.path)) and all(map(_OF_THE_VISIT.fullmatch, keys))


def leads_inside(first: str, host: str) -> bool:
    """A public page must not get an inner one committed, and pushed."""
    return host != first and _is_inner(host) and not _is_inner(first)


def _is_inner(host: str) -> bool:
    with suppress(OSError, ValueError):
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        return not all(ipaddress.ip_address(entry[4][0]).is_global for entry in found)
    return False


def _name(response: httpx.Response) -> str:
    """The type that the server states wins over the URL, which for a page may end in anything."""
    headers = Message()
    headers["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    given = (headers.get_filename() or response.url.path).replace("\\", "/")
    name = PurePosixPath(given).name.partition(";")[0].lstrip(".") or response.url.host
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    own = extension(name)
    if stated := _EXTENSIONS.get(kind):
        stem = name[: -len(own)] if own and (own in _PAGE_LIKE or own == stated) else name
        return stem + stated
    if own and format_of(name):
        return name
    if kind == "text/plain":
        return f"{name}.txt"
    raise Refused(f"The server sends a format that kgbot does not read. {_BY_HAND}")


def _body(response: httpx.Response, name: str) -> bytes:
    format = format_of(name)
    assert format
    too_large = Refused(f"It is over the size limit of {format.max_bytes // MIB} MiB.")
    stated = response.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > format.max_bytes:
        raise too_large
    # Each layer of packing multiplies what a few bytes can unpack to.
    if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
        raise Refused(f"The server packs it in a way that was not asked for. {_BY_HAND}")
    data = bytearray()
    for part in response.iter_bytes():
        data += part
        if len(data) > format.max_bytes:
            raise too_large
    return _self_describing(bytes(data), response)


def _self_describing(data: bytes, response: httpx.Response) -> bytes:
    """An encoding that only the header names would be lost with the header."""
    charset = response.charset_encoding
    if charset and response.headers["Content-Type"].lower().startswith("text/"):
        try:
            data.decode()
        except UnicodeDecodeError:
            with suppress(LookupError, UnicodeError):
                is_latin = charset.lower() in ("iso-8859-1", "latin1")  # As browsers take it.
                return data.decode("cp1252" if is_latin else charset).encode("utf-8-sig")
    return data
