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
    r"(?: (?:said|asked|replied|wrote))?(?: \d{1,3}| [-–—·] \d[\w :./,-]{3,30})?(?: ?\(.*?\))?"
    r"[*_]{0,3}(?:(?P<colon>[:：])[*_]{0,3}(?:\s*$|\s*(?P<words>\S))|[^\w.?!,]{0,4}$)"
)
_QUESTION = re.compile(r"[\W_]{0,4}\w[\w .-]{0,30}[*_]{0,3}[:：].*[?？]")


def is_chat_page(address: str) -> bool:
    return bool(_CHAT.match(address.strip()))


def is_chat_text(lines: Iterable[str]) -> bool:
    """Whether a user and an assistant take turns in it, under headings or labels.

    An answer can hold a heading `You` of its own, so these cannot tell which words are whose.
    """
    texts = list(filter(None, map(str.strip, lines)))
    labels = _labels(texts)
    answers = [answer for _, answer in _exchanges(labels) if not answer["words"]]
    if _opens_as_chat(labels) or len(answers) > 1 or any(answer["product"] for answer in answers):
        return True
    return _answers_a_name(labels, texts)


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


def _answers_a_name(labels: Sequence[_Label], texts: Sequence[str]) -> bool:
    """The user may go by name. Then one assistant speaks twice, or once after a question.

    A comparison has several assistants.
    """
    own = [(at, m) for at, m in labels if not (m["user"] or m["response"] or m["vague"])]
    turns = [(at, m) for at, m in own if at > 0]
    if not turns or turns[0][0] >= _OPENING:
        return False
    if len({m["product"].lower() for _, m in own if m["product"]}) > 1:
        return False
    spoken = [at for at, m in own if m["colon"]]
    if len(spoken) > 1 or any(at > 0 and _QUESTION.fullmatch(texts[at - 1]) for at in spoken):
        return True
    # Under headings, the other's name comes back as well.
    first, bare = turns[0][0], [m[0] for _, m in turns if not m["words"]]
    return len(set(bare)) < len(bare) and not set(texts[:first]).isdisjoint(texts[first:])


def _opens_as_chat(labels: Sequence[_Label]) -> bool:
    return any(at < _OPENING and not answer["vague"] for at, answer in _exchanges(labels))


def _lines(document: Document) -> Iterator[str]:
    above: tuple[str, ...] = ()
    for sentence in document.sentences:
        yield from (heading for heading in sentence.headings if heading not in above)
        above = sentence.headings
        if sentence.form is Form.PROSE:
            yield sentence.plain
