"""Exports of chats and histories of coding agents, with who said what, and when."""

from kgbot.errors import UnreadableSource
from kgbot.sources.archive import open_archive
from kgbot.sources.conversations.exports import KINDS, Members, in_file
from kgbot.sources.conversations.limits import MAX_MEMBER_BYTES, within_limits
from kgbot.sources.conversations.transcript import document_of
from kgbot.wiki.source import Document


def read(data: bytes) -> Document:
    if data.startswith(b"PK"):
        found = Members(open_archive(data), MAX_MEMBER_BYTES).conversations()
    else:
        found = in_file(data)
    services, conversations = within_limits(found)
    if not services:
        raise UnreadableSource(f"it is a zip, but not {KINDS}. Unpack it, and add its files.")
    if not conversations:
        raise UnreadableSource(
            "nobody says anything in it: it has only tool calls, notices or a sub-agent's work. "
            "Remove or ignore the file."
        )
    return document_of(" and ".join(sorted(services)), conversations)
