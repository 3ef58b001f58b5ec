"""A message, a mailbox of them, or a web page saved in the same form (MHTML)."""

import codecs
import re
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import label
from kgbot.sources.decoding import decode_lines
from kgbot.sources.flow import Flow
from kgbot.sources.html import read_page
from kgbot.sources.html.hidden import drop_hidden
from kgbot.sources.html.parsing import parse
from kgbot.sources.mail import parts
from kgbot.sources.mail.replies import Reply
from kgbot.sources.outline import METADATA, QUOTATION
from kgbot.wiki.source import Document

ATTACHMENTS = "Attachments (not read)"
MAX_MESSAGES = 20_000
MAX_NAME_IN_HEADING = 80

_SEPARATOR = re.compile(rb"^From \S[^\n]{0,200}? \d\d?:\d\d[^\n]{0,40}\n(?=[\w-]+:)", re.M)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.M)
_REPLY_PREFIX = re.compile(r"^(?:(?:re|aw|sv|fwd?|wg) ?: *)+", re.I)


def read(data: bytes) -> Document:
    try:
        messages = _messages(data)
        if len(messages) == 1 and _is_saved_page(messages[0]):
            return _saved_page(messages[0])
        return _mail(messages)
    except RecursionError:
        raise UnreadableSource(
            "its parts nest too deep. Save the message that you want on its own."
        ) from None


def _messages(data: bytes) -> list[Message]:
    if not data.strip() or b"\0" in data[:100]:
        data = "\n".join(decode_lines(data)).encode()
    data = data.removeprefix(codecs.BOM_UTF8).lstrip().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    texts = [data]
    if _SEPARATOR.match(data):
        texts = [_ESCAPED_FROM.sub(rb"\1", text) for text in _SEPARATOR.split(data)[1:]]
    if len(texts) > MAX_MESSAGES:
        raise UnreadableSource(f"it has over {MAX_MESSAGES:,} messages. Export fewer at a time.")
    messages = list(map(message_from_bytes, texts))
    if not any(name in messages[0] for name in ("from", "subject", "date", "content-type")):
        raise UnreadableSource(
            "it has no mail headers. Export the message as .eml, or give it its true extension."
        )
    if len(messages) == 1:
        if parts.is_encrypted(messages[0]):
            raise UnreadableSource("it is encrypted. Save the decrypted message instead.")
        if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in messages[0].defects):
            raise UnreadableSource("it is truncated. Save or export it again.")
    return messages


def _is_saved_page(message: Message) -> bool:
    """Browsers write `From: <Saved by Blink>`, which is no address."""
    has_page = any(part.get_content_type() == "text/html" for part in message.walk())
    return has_page and "@" not in parts.header(message, "from") and "to" not in message


def _saved_page(message: Message) -> Document:
    page = next(part for part in message.walk() if part.get_content_type() == "text/html")
    sheets = (parts.content(p) for p in message.walk() if p.get_content_type() == "text/css")
    styles = [sheet.decode(errors="replace") for sheet in sheets]
    return read_page(parts.html_of(page), styles, str(page.get("Content-Location", "")))


def _mail(messages: list[Message]) -> Document:
    flow = Flow()
    subjects = [_REPLY_PREFIX.sub("", parts.header(message, "subject")) for message in messages]
    is_thread = len(set(subjects)) == 1
    # A statement from the first message must not pass for one of the last message's day.
    days = {parts.sent(message)[:10] for message in messages}
    flow.blocks.metadata.fields |= {"title": subjects[0] * is_thread, "date": min(days)}
    for number, (message, subject) in enumerate(zip(messages, subjects, strict=True), 1):
        flow.start(f"message {number}")
        who = f"From {label(parts.sender(message), MAX_NAME_IN_HEADING)}"
        about = "" if is_thread else label(subject, MAX_NAME_IN_HEADING)
        flow.heading(1, ", ".join(filter(None, (who, parts.sent(message), about))))
        if not parts.is_encrypted(message):
            _body(flow, message)
    if not flow.blocks.metadata.title:
        # Without this, the heading of a lone message would be taken for its title.
        flow.heading(1, METADATA)
    return flow.blocks.document()


def _body(flow: Flow, message: Message) -> None:
    reply = Reply(flow)
    for part in parts.shown_parts(message):
        if part.get_content_type() == "message/rfc822":
            for attached in parts.children(part):
                with flow.blocks.aside(QUOTATION):
                    flow.field(f"From: {parts.sender(attached)}")
                    _body(flow, attached)
        elif parts.is_body(part):
            root = parse(parts.html_of(part))
            drop_hidden(root)
            reply.read(root)
        elif part.get_content_disposition() == "attachment" and (name := part.get_filename()):
            with flow.blocks.aside(ATTACHMENTS):
                flow.field(parts.decoded(name))
