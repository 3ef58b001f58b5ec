"""Whether a renderer shows the same words that the checks read."""

import re
from functools import cache

from markdown_it import MarkdownIt

from kgbot.wiki.markup import INLINE, escape, markdown_words

_MAY_DIFFER = re.compile(r"[*_~&$=<\[]")
_TOKEN = re.compile(r"[^\W_]+")
_MATHS = re.compile(r"\$[^$]*\\[A-Za-z][^$]*\$")
_HIGHLIGHT = re.compile(r"==(\w+)==")
_PLAIN = {"text", "text_special", "code_inline", "softbreak", "hardbreak"}


def disguise(markdown: str) -> str:
    """What makes this inline Markdown read otherwise on a screen than in the file, if anything."""
    bare = INLINE.sub(lambda m: " " if m["escaped"] or m["code"] or m["label"] else m[0], markdown)
    if not _MAY_DIFFER.search(bare):
        return ""
    if "~~" in bare or re.search(r"(?<!\S)~\S[^~]*(?<=\S)~", bare):
        return "struck-out text"
    if _MATHS.search(bare):
        return "maths with commands in it"
    if re.search(r"&#?\w+;", bare.replace("&amp;", "")):
        return "a character reference"
    tokens = _parser().parseInline(INLINE.sub(_as_text, markdown))[0].children or []
    shown = "".join(
        token.content or " " * ("break" in token.type) for token in tokens if token.type in _PLAIN
    )
    read = markdown_words(markdown).replace("&amp;", "&")
    if _TOKEN.findall(_HIGHLIGHT.sub(r"\1", shown).replace("&amp;", "&")) != _TOKEN.findall(read):
        return "markup inside a word, an image or a tag"
    return ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark")


def _as_text(match: re.Match[str]) -> str:
    """CommonMark knows neither wikilinks nor footnotes."""
    is_foreign = match["label"] or (match["target"] is not None and not match["embed"])
    return escape(markdown_words(match[0])) if is_foreign else match[0]
