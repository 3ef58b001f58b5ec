"""Slack's export: a folder for each channel, with a list of messages for each day."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping

from kgbot.sources.conversations.messages import Conversation, Message
from kgbot.sources.conversations.records import Record, moment, part_of, text_of
from kgbot.wiki.voice import Role

NAME = "Slack"
CHANNEL = "channel_name"
"""Slack names a channel only by its folder, so a message that leaves it gets this key."""
DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")

_SPOKEN = ("", "bot_message", "thread_broadcast", "file_share", "me_message")
_KEPT = ("type", "subtype", "ts", "thread_ts", "user")
_SLACKBOT = ("USLACKBOT", "USLACK")
_REFERENCE = re.compile(r"<([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")
_STRUCK = re.compile(r"(?<![\w~])~([^\s~](?:[^~\n]{0,1000}[^\s~])?)~(?![\w~])")
_BULLET = re.compile(r"^([ \t]*)[•◦▪] ")


def is_message(record: Record) -> bool:
    return record.get("type") == "message" and "ts" in record


def is_spoken(record: Record) -> bool:
    return is_message(record) and text_of(record, "subtype") in _SPOKEN


def conversation(
    channel: str, records: Iterable[Record], users: Mapping[str, Record]
) -> Conversation:
    """Replies follow the message that they answer."""
    spoken = list(filter(is_spoken, records))
    spoken.sort(key=lambda r: (text_of(r, "thread_ts", "ts").zfill(20), text_of(r, "ts").zfill(20)))
    names = {text_of(r, "user"): name for r in spoken if (name := _name(_profile(r, users)))}
    names = {key: _name(user) for key, user in users.items()} | names
    title = f"Slack channel {channel}" if channel else ""
    return Conversation(title, [_message(record, users, names) for record in spoken])


def standing_alone(record: Record, channel: str, users: Mapping[str, Record]) -> Record:
    """With what `users.json` says of its author and of those that it mentions.

    Files, link previews and whatever else is not read are left behind.
    """

    def labelled(match: re.Match[str]) -> str:
        name = _name(users.get(match[1].removeprefix("@"), {}))
        return f"<{match[1]}|{html.escape(name, quote=False)}>" if name else match[0]

    profile = _profile(record, users)
    known = {"real_name": _name(profile), "is_bot": _is_bot(record, profile)}
    text = _REFERENCE.sub(labelled, text_of(record, "text"))
    kept = {key: record[key] for key in _KEPT if key in record}
    kept |= {"username": app} if (app := _app(record)) else {}
    return {**kept, "text": text, "user_profile": known, CHANNEL: channel}


def _profile(record: Record, users: Mapping[str, Record]) -> Record:
    return users.get(text_of(record, "user")) or part_of(record, "user_profile")


def _name(user: Record) -> str:
    profile = part_of(user, "profile")
    return text_of({**user, **profile}, "real_name", "display_name", "name")


def _app(record: Record) -> str:
    return text_of(record, "username") or text_of(part_of(record, "bot_profile"), "name")


def _is_bot(record: Record, profile: Record) -> bool:
    """An app that posts in a person's name counts too: an assistant may have written it."""
    return bool(
        any(map(record.get, ("bot_id", "bot_profile", "app_id")))
        or any(map(profile.get, ("is_bot", "is_app_user", "is_workflow_bot")))
        or record.get("subtype") == "bot_message"
        or text_of(record, "user") in ("", *_SLACKBOT)
    )


def _message(record: Record, users: Mapping[str, Record], names: Mapping[str, str]) -> Message:
    user, is_bot = text_of(record, "user"), _is_bot(record, _profile(record, users))
    name = (_app(record) if is_bot else "") or names.get(user) or user
    text = "\n".join(_markdown(text_of(record, "text"), names))
    role, account = (Role.BOT, "") if is_bot else (Role.PERSON, user)
    return Message(role, name, text, moment(record.get("ts")), account=account)


def _markdown(text: str, names: Mapping[str, str]) -> Iterator[str]:
    """In Slack a line break is one, `~this~` is struck out, and code may start in mid-line."""

    def shown(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[0] in "@#":
            return target[0] + (names.get(target[1:]) or label or target[1:])
        return label or (f"@{target[1:]}" if target[0] == "!" else target)

    parts = _REFERENCE.sub(shown, text).split("```")
    for at, part in enumerate(parts):
        if at % 2 and at + 1 < len(parts):
            yield from ("```", html.unescape(part).strip("\n"), "```")
            continue
        for line in _STRUCK.sub(r"~~\1~~", part).split("\n"):
            pieces = re.sub("^&gt;", ">", _BULLET.sub(r"\1- ", line)).split("`")
            yield "`".join(html.unescape(p) if n % 2 else p for n, p in enumerate(pieces)) + "\n"
