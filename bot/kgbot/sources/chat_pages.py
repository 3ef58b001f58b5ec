"""Knows a saved chat with an assistant, by its address or its turns. All of it is a model's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from kgbot.wiki.source import Document, Form, Origin

_OPENING = 8
"""An export's first turn is among so many lines. Further down, an article may quote an example."""
_REACH = 120
_Label = tuple[int, re.Match[str]]

_CHAT = re.compile(
    r"(?i)https?://(?:www\.)?(?:"
    r"(?:chatgpt\.com|chat\.openai\.com)/(?:c|g|s|share|canvas|chat)/"
    r"|claude\.ai/(?:chat|share|public/artifacts)/"
    r"|(?:gemini|bard)\.google\.com/(?:u/\d+/)?(?:app|share|gem|chat)\b|g\.co/(?:gemini|bard)/share/"
    r"|aistudio\.google\.com/(?:u/\d+/)?(?:app/)?prompts/|notebooklm\.google\.com/notebook/"
    r"|copilot\.microsoft\.com/(?:chats|shares)/|github\.com/copilot/(?:c|share)/"
    r"|perplexity\.ai/(?:search|page)/|grok\.com/(?:c|chat|share)/|x\.com/i/grok"
    r"|poe\.com/(?:chat|s)/|chat\.(?:deepseek\.com|mistral\.ai|qwen\.ai)/\w"
    r")"
)
_LABEL = re.compile(
    r"(?i)(?![-+`|]|\* )[\W_]{0,12}(?:\[![\w-]+\][+-]? )?(?:\d{1,3}\. )?"
    r"(?:(?P<user>you|me|user|human|prompt|du|vous|tú|用户)"
    r"|(?P<product>chat ?gpt|gpt-?\d[\w.-]*|claude|gemini|bard|(?:github )?copilot|perplexity"
    r"|grok|deepseek|codex)(?: (?:code|opus|sonnet|haiku|pro|flash|\d[\w.-]*)){0,3}"
    r"|(?:ai )?assistant|ai|助手|(?P<response>response)|(?P<vague>model|bot|cursor))"
    r"(?: (?:said|asked|replied|wrote))?(?: ?\([^()]{1,40}\)| \d{1,3}| [-–—·] \d[\w :./,-]{3,30})?"
    r"[*_]{0,3}(?:(?P<colon>[:：])[*_]{0,3}(?:\s*$|\s*(?P<words>\S))|[^\w.?!,]{0,4}$)"
)


def is_chat_page(address: str) -> bool:
    return bool(_CHAT.match(address.strip()))


def is_chat_text(lines: Iterable[str]) -> bool:
    """Whether a user and an assistant take turns in it, under headings or labels.

    An answer can hold a heading `You` of its own, so these cannot tell which words are whose.
    """
    labels = _labels(lines)
    answers = [answer for _, answer in _exchanges(labels) if not answer["words"]]
    if _opens_as_chat(labels) or len(answers) > 1 or any(answer["product"] for answer in answers):
        return True
    # The user may go by name. A comparison of assistants has several of those.
    products = [m["product"].lower() for _, m in labels if m["product"] and m["colon"]]
    return len(products) > 1 and set(products) == {"chatgpt"} and labels[0][0] < _OPENING


def with_chat_marked(document: Document) -> Document:
    """For a format that cannot declare its origin, so a paper's examples must not decide it."""
    if document.origin is Origin.DOCUMENT and _opens_as_chat(_labels(_lines(document))):
        return replace(document, origin=Origin.MODEL)
    return document


def _labels(lines: Iterable[str]) -> list[_Label]:
    texts = filter(None, map(str.strip, lines))
    return [(at, m) for at, text in enumerate(texts) if (m := _LABEL.match(text[:_REACH]))]


def _exchanges(labels: Sequence[_Label]) -> Iterator[_Label]:
    """Where each starts, and the label of its answer. A manual has `User` and `Response` too."""
    for (at, asked), (_, answer) in pairwise(labels):
        user = (asked["user"] or "").lower()
        if user and not answer["user"] and (user == "prompt" or not answer["response"]):
            yield at, answer


def _opens_as_chat(labels: Sequence[_Label]) -> bool:
    return any(at < _OPENING and not answer["vague"] for at, answer in _exchanges(labels))


def _lines(document: Document) -> Iterator[str]:
    above: tuple[str, ...] = ()
    for sentence in document.sentences:
        yield from (heading for heading in sentence.headings if heading not in above)
        above = sentence.headings
        if sentence.form is Form.PROSE:
            yield sentence.plain
