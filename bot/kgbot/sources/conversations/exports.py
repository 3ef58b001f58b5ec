"""Tells the exports apart by their shape, in a file or in the zip that a service hands out."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from zipfile import ZipFile

from kgbot.errors import UnreadableSource
from kgbot.sources.conversations import chatgpt, claude, claude_code, codex, slack
from kgbot.sources.conversations.limits import TooLarge
from kgbot.sources.conversations.messages import Conversation
from kgbot.sources.conversations.records import Record, records_in, text_of

LOOKED_AT = 200
"""A history starts with bookkeeping, so its first record need not show what it is."""
KINDS = "an export of ChatGPT, Claude or Slack, or a history of Claude Code or Codex"

_CHATS = re.compile(r"conversations(?:-\d+)?\.json")


class Unknown(UnreadableSource):
    """JSON, but no conversation."""


def in_file(data: bytes) -> Iterator[tuple[str, Conversation]]:
    """Each with its service."""
    numbered = records_in(data)
    first: list[tuple[int, Record]] = []
    for line, record in islice(numbered, LOOKED_AT):
        first.append((line, record))
        every = chain(first, numbered)
        for chat in (chatgpt, claude):
            if chat.is_conversation(record):
                return ((chat.NAME, chat.conversation(one)) for _, one in every)
        for agent in (claude_code, codex):
            if agent.is_record(record):
                return iter([(agent.NAME, agent.conversation(every))])
        if slack.is_message(record):
            channel, messages = text_of(record, slack.CHANNEL), (one for _, one in every)
            return iter([(slack.NAME, slack.conversation(channel, messages, {}))])
    raise Unknown(
        f"it is JSON, but no conversation in {KINDS}. "
        "Save what matters in it as Markdown or CSV, or ignore the file."
    )


class Members:
    """The files of a zip that hold conversations."""

    def __init__(self, archive: ZipFile, max_bytes: int) -> None:
        self._archive, self._max_bytes = archive, max_bytes
        names = sorted({name for name in archive.namelist() if not _is_litter(name)})
        self.chats = [n for n in names if _CHATS.fullmatch(posixpath.basename(n))]
        self.histories = [name for name in names if name.endswith(".jsonl")]
        self.days = [name for name in names if slack.DAY.fullmatch(posixpath.basename(name))]
        self._users = [name for name in names if posixpath.basename(name) == "users.json"]

    def read(self, name: str) -> bytes:
        if self._archive.getinfo(name).file_size > self._max_bytes:
            raise TooLarge(f"its {name} is over {self._max_bytes // 2**20:,} MiB")
        with self._archive.open(name) as member:
            return member.read(self._max_bytes)

    def users(self) -> dict[str, Record]:
        listed = (user for name in self._users[:1] for _, user in records_in(self.read(name)))
        return {text_of(user, "id"): user for user in listed}

    def channels(self) -> Iterator[tuple[str, Sequence[str]]]:
        for folder, days in groupby(self.days, posixpath.dirname):
            yield posixpath.basename(folder), list(days)

    def conversations(self) -> Iterator[tuple[str, Conversation]]:
        for name in (*self.chats, *self.histories):
            try:
                found = in_file(self.read(name)) if self._archive.getinfo(name).file_size else ()
                stem = posixpath.basename(name).rpartition(".")[0] * (name in self.histories)
                yield from ((by, one._replace(title=one.title or stem)) for by, one in found)
            except Unknown:
                continue
            except TooLarge:
                raise
            except UnreadableSource as error:
                raise UnreadableSource(f"in {name}, {error}") from None
        users = self.users() if self.days else {}
        for channel, days in self.channels():
            records = (record for day in days for _, record in records_in(self.read(day)))
            yield slack.NAME, slack.conversation(channel, records, users)


def _is_litter(name: str) -> bool:
    return name.startswith("__MACOSX/") or posixpath.basename(name).startswith("._")
