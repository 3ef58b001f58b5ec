"""The headers and the MIME parts of a message, whatever rules its sender broke."""

from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import fold
from kgbot.sources.html.parsing import decode_declared, decode_page
from kgbot.sources.mail.plain import as_html

MAX_HEADER = 4_000

_TEXT = ("text/plain", "text/html")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def header(message: Message, name: str) -> str:
    raw = next((text for key, text in message.raw_items() if key.lower() == name), "")
    return decoded(str(raw))


def decoded(raw: str) -> str:
    data = fold(raw[:MAX_HEADER]).encode(errors="surrogateescape")
    text = _text(data, "")
    if not data.isascii():
        return text
    try:
        words = decode_header(text)
    except HeaderParseError:
        return text
    return fold("".join(w if isinstance(w, str) else _text(w, of or "") for w, of in words))


def sender(message: Message) -> str:
    """With the address, since anyone can sign with any name."""
    written = header(message, "from")
    name, address = parseaddr(written.replace(",", "\x01"))
    shown = f"{name} ({address})" if name and "@" in address else written.strip("<>")
    return shown.replace("\x01", ",") or "Unknown sender"


def sent(message: Message) -> str:
    """By the sender's clock, as `2024-03-05 14:02`."""
    try:
        return f"{parsedate_to_datetime(header(message, 'date')):%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return ""


def shown_parts(part: Message) -> Iterator[Message]:
    """Of alternatives, the one that a mail program shows: the last that has text."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        choices = [list(shown_parts(child)) for child in children(part)]
        yield from next((parts for parts in reversed(choices) if any(map(is_body, parts))), ())
    else:
        for child in children(part):
            yield from shown_parts(child)


def children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def is_body(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in _TEXT and not is_attached and bool(content(part).strip())


def is_encrypted(message: Message) -> bool:
    is_armoured = (
        content(p).lstrip().startswith(b"-----BEGIN PGP MESSAGE") for p in message.walk()
    )
    return message.get_content_type() in _ENCRYPTED or any(is_armoured)


def html_of(part: Message) -> str:
    charset = part.get_content_charset("")
    if part.get_content_type() == "text/html":
        return decode_page(content(part), charset)
    format, drops = (str(part.get_param(name, "")).lower() for name in ("format", "delsp"))
    text = decode_declared(content(part), charset)
    return as_html(text, is_flowed=format == "flowed", drops_space=drops == "yes")


def content(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(data: bytes, charset: str) -> str:
    try:
        return decode_declared(data, charset)
    except UnreadableSource:
        return data.decode(errors="replace")
