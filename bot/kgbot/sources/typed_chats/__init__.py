"""Plain text in which people take turns: WhatsApp's exports and the transcripts of meetings."""

from collections.abc import Sequence

from kgbot.sources.lines import Line
from kgbot.sources.typed_chats.meetings import meeting_in
from kgbot.sources.typed_chats.turns import Talk
from kgbot.sources.typed_chats.whatsapp import chat_in


def talk_in(lines: Sequence[Line]) -> Talk | None:
    return chat_in(lines) or meeting_in(lines)
