"""Conversations as sentences. Each message is read alone, so its text cannot name its speaker."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kgbot.errors import UnreadableSource
from kgbot.sources.blocks import Blocks, Piece
from kgbot.sources.characters import label
from kgbot.sources.conversations.messages import Conversation, Message
from kgbot.sources.conversations.placeholders import with_placeholders_shown
from kgbot.sources.markdown import read_fragment
from kgbot.sources.metadata import MAX_TITLE
from kgbot.sources.outline import QUOTATION
from kgbot.sources.speakers import told_apart
from kgbot.wiki.source import Document, Origin, Sentence
from kgbot.wiki.voice import Role, Voice

MIN_ECHO = 25
"""A shorter sentence, in letters, may be the same as a model's by chance."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_LETTER = re.compile(r"[\W_]+")


def document_of(service: str, conversations: Sequence[Conversation]) -> Document:
    threads = _threads(conversations) if len(conversations) > 1 else [""]
    names = told_apart({m.account: m.name for c in conversations for m in c.messages if m.account})
    sentences: list[Sentence] = []
    for thread, conversation in zip(threads, conversations, strict=True):
        before = None
        for message, place, voice, sentence in _spoken(conversation, names):
            block = sentences[-1].block if sentences else 0
            block += before != (message, voice, sentence.block)
            before = message, voice, sentence.block
            sentences.append(
                replace(
                    sentence,
                    number=len(sentences) + 1,
                    place=place,
                    headings=(thread, *sentence.headings) if thread else sentence.headings,
                    block=block,
                    voice=voice,
                    thread=thread,
                )
            )
    dates = sorted({s.voice.date for s in sentences if s.voice and s.voice.date})
    if len(conversations) > 1:
        title = f"{service} conversations"
    else:
        title = _title(conversations[0].title) or ", ".join([f"{service} conversation", *dates[:1]])
    date = dates[-1] if dates else ""
    return Document(title, "", tuple(sentences), date, origin=Origin.CONVERSATION)


def _title(text: str) -> str:
    return label(text.replace("`", "").replace("›", ">"), MAX_TITLE)


def _threads(conversations: Sequence[Conversation]) -> list[str]:
    """Two conversations with one title are still two."""
    seen: Counter[str] = Counter()
    titles = []
    for title in (_title(conversation.title) or "Untitled" for conversation in conversations):
        seen[title.casefold()] += 1
        count = seen[title.casefold()]
        titles.append(title if count == 1 else f"{title} ({count})")
    return titles


def _spoken(
    conversation: Conversation, names: Mapping[str, str]
) -> Iterator[tuple[int, str, Voice, Sentence]]:
    """What a person pastes back from a model's answer is still the model's."""
    first_said: dict[str, Voice] = {}
    for number, message in enumerate(conversation.messages, 1):
        day = message.time.date().isoformat() if message.time else ""
        name = names.get(message.account, message.name)
        own, place = Voice.named(message.role, name, day), _place(number, message)
        for sentence in _sentences(message):
            letters = _NO_LETTER.sub("", sentence.plain).casefold()
            first = first_said.setdefault(letters, own) if len(letters) >= MIN_ECHO else own
            yield number, place, _voice(own, first, sentence), sentence


def _voice(own: Voice, first: Voice, sentence: Sentence) -> Voice:
    if first.is_machine and not own.is_machine:
        return first
    return own.quoting if QUOTATION in sentence.headings else own


def _place(number: int, message: Message) -> str:
    where = f"line {message.line}" if message.line else f"message {number}"
    return f"{where} at {message.time:%H:%M}" if message.time else where


def _sentences(message: Message) -> Sequence[Sentence]:
    """One message that is past a limit of Markdown is read as plain text, and the rest stay."""
    text = _SURROGATE.sub("\ufffd", message.text)
    try:
        return read_fragment(with_placeholders_shown(text) if message.role is Role.USER else text)
    except UnreadableSource:
        blocks = Blocks()
        for line in text.split("\n"):
            blocks.paragraph(Piece(line, ""))
        return blocks.document().sentences
