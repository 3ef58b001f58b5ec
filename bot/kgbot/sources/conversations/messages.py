"""What every kind of export is reduced to."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from kgbot.wiki.voice import Role


class Message(NamedTuple):
    role: Role
    name: str
    text: str
    """Markdown."""
    time: datetime | None
    line: int = 0
    """In a file that has a line for each."""
    account: str = ""
    """Where two people may have one name."""


class Conversation(NamedTuple):
    title: str
    messages: Sequence[Message]


def branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """From the root to `leaf`. Edited questions and regenerated answers are on other branches."""
    return list(_upwards(parents, leaf))[::-1]


def _upwards(parents: Mapping[str, str], node: str) -> Iterator[str]:
    seen = set()
    while node in parents and node not in seen:
        seen.add(node)
        yield node
        node = parents[node]
