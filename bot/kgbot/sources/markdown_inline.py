"""Inline markup of Markdown, with GitHub's and Obsidian's additions.

markdown-it decides what is markup. It records no positions within a paragraph, so its rules are
wrapped to note them on the tokens that they make.
"""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from kgbot.errors import UnreadableSource
from kgbot.sources.inline import Kind, Mark, code_marks, script

MAX_MARKUP = 400_000
"""Bounds the time that one source can take: each of these signs starts a search."""
MAX_PARAGRAPH_MARKUP = 20_000

_Rule = Callable[[StateInline, bool], bool]

_SIGN = re.compile(r"[*_`\[<&\\~$^]|==")
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)")
_ALT = re.compile(r"""\salt\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
_SILENT_TAGS = frozenset(
    {"abbr", "b", "bdi", "bdo", "big", "cite", "dfn", "em", "font", "i", "ins", "mark", "nobr"}
    | {"picture", "small", "source", "span", "strong", "time", "u", "var", "wbr", "ruby", "kbd"}
    | {"code", "tt", "samp", "video", "audio", "iframe", "svg", "path", "button", "input", "label"}
)
BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"}
    | {"div", "dl", "dt", "figcaption", "figure", "footer", "form", "head", "header", "hr", "html"}
    | {"li", "link", "main", "meta", "nav", "noscript", "ol", "p", "pre", "section", "summary"}
    | {"table", "tbody", "td", "tfoot", "th", "thead", "title", "tr", "ul", "col", "colgroup"}
    | {"h1", "h2", "h3", "h4", "h5", "h6"}
)
STRIKE_TAGS = frozenset({"del", "s", "strike"})
_DUNDER = re.compile(
    r"__(?:(?:init|main|name|all|version|future|file|dict)__|[a-z_]+__(?:\(|\.\w))"
)
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|mov|wav)$", re.IGNORECASE)
_ADDITIONS = re.compile(
    r"(?P<embed>!?)\[\[(?P<page>[^\[\]\n]{1,300})\]\](?!\()"
    r"|(?P<note>\[\^[^\s\[\]]{1,60}\]|(?<=\s)\^[a-zA-Z0-9-]{4,40}$)"
    r"|(?P<math>\$\$[^$]{1,900}\$\$|\$(?![\s\d])[^$\n`]{1,200}(?<!\s)\$(?!\w))"
    r"|(?<![\w=])==(?P<highlight>(?=[^\s=])[^=]{1,900}(?<!\s))==(?![\w=])"
    r"|(?i:<(?P<tag>sup|sub|code|kbd|tt|samp)>(?P<inner>[^<]{1,900})</(?P=tag)>)"
)


class MarkdownMarkup:
    def __init__(self, references: dict[str, Any]) -> None:
        self._references = references
        self._signs = 0

    def __call__(self, text: str) -> Iterator[Mark]:
        signs = len(_SIGN.findall(text))
        if not signs:
            return
        self._signs += signs
        if signs > MAX_PARAGRAPH_MARKUP or self._signs > MAX_MARKUP:
            raise UnreadableSource(
                f"it has over {MAX_PARAGRAPH_MARKUP:,} markup signs in one paragraph or "
                f"{MAX_MARKUP:,} in all. Split it, or give it the extension .txt."
            )
        parser = _parser()
        tokens = parser.inline.parse(text, parser, {"references": self._references}, [])
        at = 0
        for mark in _marks(text, tokens):
            if mark.start >= at:
                at = mark.end
                yield mark


def _marks(text: str, tokens: list[Token]) -> Iterator[Mark]:
    kept: list[bool] = []
    for token in tokens:
        if "span" not in token.meta:
            continue
        start, end = token.meta["span"]
        match token.type:
            case "addition":
                yield token.meta["mark"]
            case "code_inline":
                yield from code_marks(start, end, token.content)
            case "text_special" if token.content != token.markup:
                yield Mark(start, end, Kind.TEXT, token.content)
            case "hardbreak":
                yield Mark(start, end, Kind.TEXT, " ")
            case "image":
                alt = "".join(
                    child.content or " " * ("break" in child.type) for child in token.children or ()
                )
                yield Mark(start, end, Kind.IMAGE, alt)
            case "link_open":
                yield Mark(start, end, Kind.LINK_OPEN)
            case "link_close":
                yield Mark(start, end, Kind.LINK_CLOSE)
            case "s_open":
                yield Mark(start, end, Kind.STRIKE_OPEN)
            case "s_close":
                yield Mark(start, end, Kind.STRIKE_CLOSE)
            case "em_open" | "strong_open":
                start = end - len(token.markup)
                kept.append(_is_meant_literally(text, start, end))
                if not kept[-1]:
                    yield Mark(start, end, Kind.OPEN)
            case "em_close" | "strong_close" if not kept.pop():
                yield Mark(start, start + len(token.markup), Kind.CLOSE)
            case "html_inline":
                yield from _tag(token.content, start, end)


def _is_meant_literally(text: str, start: int, end: int) -> bool:
    """CommonMark finds emphasis in 2*3*4 and __init__.py, but dropping it would misquote them."""
    around = text[start - 1 : start] + text[end : end + 1]
    within_word = len(around) == 2 and around.isascii() and around.isalnum()
    return within_word or bool(_DUNDER.match(text, start, start + 60))


def _tag(tag: str, start: int, end: int) -> Iterator[Mark]:
    """What is no HTML element, such as List<String> or <your name>, stays as text."""
    match = _TAG.match(tag)
    if not match:
        yield Mark(start, end, Kind.TEXT, " ")
        return
    closes, name = bool(match[1]), match[2].lower()
    edge = Kind.CLOSE if closes else Kind.OPEN
    if name == "img":
        alt = _ALT.search(tag)
        yield Mark(start, end, Kind.IMAGE, html.unescape(alt[1] or alt[2] or "") if alt else "")
    elif name in STRIKE_TAGS:
        yield Mark(start, end, Kind.STRIKE_CLOSE if closes else Kind.STRIKE_OPEN)
    elif name == "a":
        opens = "href" in tag.lower()
        yield Mark(start, end, Kind.LINK_OPEN if opens else Kind.LINK_CLOSE if closes else edge)
    elif name in ("sup", "sub", "rt"):
        yield Mark(start, end, edge, ")" if closes else {"sup": "^(", "sub": "_(", "rt": "("}[name])
    elif name == "q":
        yield Mark(start, end, edge, "”" if closes else "“")
    elif name == "br" or (
        name in BLOCK_TAGS and (closes or name in ("p", "li", "ul", "ol", "div"))
    ):
        yield Mark(start, end, Kind.TEXT, " ")
    elif name in _SILENT_TAGS or (name in BLOCK_TAGS and "=" in tag):
        yield Mark(start, end, edge)


def _addition(state: StateInline, silent: bool) -> bool:
    match = _ADDITIONS.match(state.src, state.pos, state.posMax)
    # While looking ahead for a link's end, a bracket taken here would count as a nested link.
    if not match or silent:
        return False
    start, end = match.span()

    def push(mark: Mark) -> None:
        state.push("addition", "", 0).meta = {"span": mark[:2], "mark": mark}

    if match["highlight"]:
        push(Mark(start, start + 2, Kind.OPEN))
        state.pos, limit, state.posMax = start + 2, state.posMax, end - 2
        state.md.inline.tokenize(state)
        state.posMax = limit
        push(Mark(end - 2, end, Kind.CLOSE))
    elif match["page"]:
        target, _, alias = match["page"].replace("\\|", "|").partition("|")
        page, _, section = target.partition("#")
        parts = (page.rpartition("/")[2].removesuffix(".md"), section.partition("^")[0])
        shown = alias or " › ".join(filter(None, parts))
        if match["embed"]:
            push(Mark(start, end, Kind.IMAGE, "" if _MEDIA.search(page) else shown))
        elif re.fullmatch(r"[\d\s,.-]*,[\d\s,.-]*", target):
            push(Mark(start, end, Kind.TEXT, match[0]))
        else:
            push(Mark(start, end, Kind.TEXT, shown))
    elif match["note"]:
        push(Mark(start - (state.src[start - 1 : start] == " "), end, Kind.CLOSE))
    elif match["math"]:
        push(Mark(start, end, Kind.TEXT, match[0]))
    elif sign := {"sup": "^", "sub": "_"}.get(match["tag"].lower()):
        inner = html.unescape(match["inner"]).strip()
        cites = sign == "^" and inner.startswith(("[", "\\["))
        push(Mark(start, end, Kind.CLOSE, "" if cites else script(sign, inner)))
    else:
        push(Mark(start, end, Kind.CODE, html.unescape(match["inner"])))
    state.pos = end
    return True


def _placed(rule: _Rule) -> _Rule:
    def placed(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent and len(state.tokens) > count:
            _place(state, start, state.tokens[count:])
        return True

    return placed


def _place(state: StateInline, start: int, tokens: list[Token]) -> None:
    """Works back from the end, since the first token can be the text that came before."""
    end, last = state.pos, tokens[-1]
    if last.type == "link_close":
        label_end = end - 1
        if state.src[start] == "[":
            label_end = state.md.helpers.parseLinkLabel(state, start, True)
        next(t for t in tokens if t.type == "link_open").meta["span"] = (start, start + 1)
        last.meta["span"] = (label_end, end)
    elif last.type == "text":
        for token in reversed(tokens):
            if end > start:
                token.meta["span"] = (end - len(token.content), end)
                end -= len(token.content)
    else:
        last.meta["span"] = (start, end)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 8}).enable("strikethrough")
    rules: dict[str, _Rule] = {
        "escape": rules_inline.escape,
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
        "html_inline": rules_inline.html_inline,
        "entity": rules_inline.entity,
    }
    for name, rule in rules.items():
        parser.inline.ruler.at(name, _placed(rule))
    parser.inline.ruler.before("link", "addition", _addition)
    parser.inline.ruler2.disable("fragments_join")
    # No address is followed or kept, so there is none to distrust.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser
