"""How much talk one source may hold."""

from collections.abc import Iterable

from kgbot.errors import UnreadableSource
from kgbot.sources.conversations.messages import Conversation
from kgbot.sources.formats import MIB

MAX_MEMBER_BYTES = 200 * MIB
MAX_CONVERSATIONS = 200
MAX_MESSAGES = 20_000
MAX_SAID_BYTES = 4 * MIB
"""Without tool output and the like, which is most of a file."""


class TooLarge(UnreadableSource):
    """One page could not do it justice."""

    def __init__(self, size: str) -> None:
        super().__init__(
            f"{size}, which is too much for one source. Run `kgbot split FILE FOLDER` for a file "
            "for each conversation, and commit those that matter in its place."
        )


def within_limits(found: Iterable[tuple[str, Conversation]]) -> tuple[set[str], list[Conversation]]:
    """The services, and the conversations in which something is said. It stops at a limit."""
    services, conversations, count, size = set(), [], 0, 0
    for service, conversation in found:
        services.add(service)
        messages = [message for message in conversation.messages if message.text.strip()]
        conversations += [conversation._replace(messages=messages)] if messages else []
        count += len(messages)
        size += sum(len(message.text.encode(errors="replace")) for message in messages)
        if len(conversations) > MAX_CONVERSATIONS:
            raise TooLarge(f"it has over {MAX_CONVERSATIONS} conversations")
        if count > MAX_MESSAGES:
            raise TooLarge(f"it has over {MAX_MESSAGES:,} messages")
        if size > MAX_SAID_BYTES:
            raise TooLarge(f"its messages are over {MAX_SAID_BYTES // MIB} MiB")
    return services, conversations
