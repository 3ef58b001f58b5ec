"""ChatGPT's `conversations.json`, in which each conversation is a tree of messages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from kgbot.sources.conversations.messages import Conversation, Message, branch
from kgbot.sources.conversations.records import Record, moment, part_of, text_of
from kgbot.wiki.voice import Role

NAME = "ChatGPT"

_HIDDEN = (
    "is_visually_hidden_from_conversation",
    "is_user_system_message",
    "is_thinking_preamble_message",
)
_WIDGET = re.compile(
    " ?【\\d+(?::\\d+)?†[^【】]{0,200}】|\ue200([^\ue200\ue201]*+)\ue201|[\ue200-\ue206]"
)


def is_conversation(record: Record) -> bool:
    return any(isinstance(node, dict) and "message" in node for node in _nodes(record).values())


def conversation(record: Record) -> Conversation:
    nodes = {key: node for key, node in _nodes(record).items() if isinstance(node, dict)}
    parents = {key: text_of(node, "parent") for key, node in nodes.items()}
    leaf = text_of(record, "current_node")
    if leaf not in nodes:
        leaves = sorted(nodes.keys() - parents.values())
        leaf = max(leaves, key=lambda key: _written(nodes[key]), default="")
    shown = (part_of(nodes[key], "message") for key in branch(parents, leaf))
    return Conversation(text_of(record, "title"), [m for one in shown for m in _said(one)])


def record_of(conversation: Conversation, own_id: str) -> Record:
    """A record that reads as this conversation, and holds nothing else."""
    nodes = {
        str(number): {
            "parent": str(number - 1) if number else None,
            "message": {
                "author": {"role": "user" if message.role is Role.USER else "assistant"},
                "create_time": message.time.timestamp() if message.time else None,
                "content": {"content_type": "text", "parts": [message.text]},
            },
        }
        for number, message in enumerate(conversation.messages)
    }
    leaf = str(len(nodes) - 1)
    return {"id": own_id, "title": conversation.title, "current_node": leaf, "mapping": nodes}


def _nodes(record: Record) -> Record:
    return part_of(record, "mapping")


def _written(node: Record) -> float:
    time = moment(part_of(node, "message").get("create_time"))
    return time.timestamp() if time else 0


def _said(message: Record) -> Iterator[Message]:
    """Custom instructions, memories, thoughts and tool calls each have another type or address."""
    author, content = part_of(message, "author"), part_of(message, "content")
    role = {"user": Role.USER, "assistant": Role.MODEL}.get(text_of(author, "role"))
    parts = content.get("parts")
    if (
        role is None
        or not isinstance(parts, list)
        or text_of(content, "content_type") not in ("text", "multimodal_text", "")
        or text_of(message, "recipient") not in ("all", "")
        or text_of(message, "channel") == "analysis"
        or any(map(part_of(message, "metadata").get, _HIDDEN))
        or (role is Role.USER and part_of(author, "metadata").get("real_author"))
    ):
        return
    text = _WIDGET.sub(_widget, "\n\n".join(map(_part, parts)))
    name = NAME if role is Role.MODEL else ""
    yield Message(role, name, text, moment(message.get("create_time")))


def _part(part: object) -> str:
    if isinstance(part, dict) and part.get("content_type") == "audio_transcription":
        return text_of(part, "text")
    return part if isinstance(part, str) else ""


def _widget(match: re.Match[str]) -> str:
    """Citations and galleries show no words. An entity shows its name, and a link its text."""
    kind, value, *_ = f"{match[1] or ''}\ue202".split("\ue202")
    if kind.endswith("entity"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(value)[1])
    return value if kind in ("url", "link_title") else ""
