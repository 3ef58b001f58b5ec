"""Claude's `conversations.json`."""

from collections.abc import Iterator, Sequence

from kgbot.sources.conversations.injected import without_tags
from kgbot.sources.conversations.messages import Conversation, Message, branch
from kgbot.sources.conversations.records import Record, moment, parts_of, text_of
from kgbot.wiki.voice import Role

NAME = "Claude"


def is_conversation(record: Record) -> bool:
    return isinstance(record.get("chat_messages"), list)


def conversation(record: Record) -> Conversation:
    shown = _shown(parts_of(record, "chat_messages"), text_of(record, "current_leaf_message_uuid"))
    return Conversation(text_of(record, "name"), [m for one in shown for m in _said(one)])


def record_of(conversation: Conversation, own_id: str) -> Record:
    """A record that reads as this conversation, and holds nothing else."""
    messages = [
        {
            "sender": "human" if message.role is Role.USER else "assistant",
            "created_at": message.time.isoformat() if message.time else None,
            "text": message.text,
        }
        for message in conversation.messages
    ]
    return {"uuid": own_id, "name": conversation.title, "chat_messages": messages}


def _shown(messages: Sequence[Record], leaf: str) -> Sequence[Record]:
    """Older exports do not say which message answers which, so all their versions are read."""
    by_id = {text_of(message, "uuid"): message for message in messages}
    parents = {key: text_of(message, "parent_message_uuid") for key, message in by_id.items()}
    if not messages or not all(list(parents.values())[1:]) or len(by_id) < len(messages):
        return messages
    latest = max(reversed(by_id), key=lambda key: text_of(by_id[key], "created_at"))
    return [by_id[key] for key in branch(parents, leaf if leaf in by_id else latest)]


def _said(message: Record) -> Iterator[Message]:
    """Where there are blocks, `text` has the thinking in it too. Attachments are not read."""
    role = {"human": Role.USER, "assistant": Role.MODEL}.get(text_of(message, "sender"))
    blocks = parts_of(message, "content")
    texts = [text_of(block, "text") for block in blocks if block.get("type") == "text"]
    text = "\n\n".join(texts) if blocks else text_of(message, "text")
    if role:
        text = without_tags(text, "antThinking", "antArtifact")
        name = NAME if role is Role.MODEL else ""
        yield Message(role, name, text, moment(message.get("created_at")))
