"""A page as HTML. Raw HTML stays text, and nothing is loaded from another host."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from kgbot.wiki.markup import INLINE
from kgbot.wiki.page import Footnote
from kgbot.wiki.parse import parse_page, split_lines

IMAGES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
"""Endings, and their media types. SVG is left out, since it can hold script."""

_WEB = re.compile(r"(?i)https?://|mailto:")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_CALLOUT = re.compile(r"(?m)^(> *)\[!\w+\][+-]? *")


@dataclass(frozen=True)
class Setting:
    """Where a page's links lead."""

    link: Callable[[str], str | None] = lambda target: None
    evidence: Callable[[str], str] = lambda label: ""
    marked: Collection[str] = ()
    """The labels of statements to highlight."""


@dataclass(frozen=True)
class Note:
    number: int
    footnote: Footnote
    href: str
    """Empty for a footnote that is no citation."""
    html: Markup


@dataclass(frozen=True)
class Rendered:
    html: Markup
    notes: Sequence[Note]


def render_page(text: str, setting: Setting) -> Rendered:
    page, lines = parse_page(text), split_lines(text)
    apart = {n for note in page.footnotes for n in range(note.lines.start, note.lines.end)}
    apart |= set(range(len(split_lines(page.frontmatter.raw))))
    body = "".join("\n" if n in apart else line for n, line in enumerate(lines))
    hrefs = {f.label: setting.evidence(f.label) if f.citation else "" for f in page.footnotes}
    writer = _Writer(setting, hrefs)
    html = writer.html(_CALLOUT.sub(r"\1", body.removeprefix("\ufeff")))
    by_label = {footnote.label: footnote for footnote in page.footnotes}
    labels = dict.fromkeys([*writer.numbers, *by_label])
    notes = []
    for number, footnote in enumerate((by_label[label] for label in labels), start=1):
        own = "" if footnote.citation else footnote.raw.partition("]:")[2].strip()
        notes.append(Note(number, footnote, hrefs[footnote.label], _Writer(setting).html(own)))
    return Rendered(html, notes)


def render_text(markdown: str) -> Markup:
    return _Writer(Setting()).html(markdown)


@dataclass
class _Writer:
    setting: Setting
    hrefs: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)

    def html(self, markdown: str) -> Markup:
        parser = _parser()
        tokens = parser.parse(markdown)
        for token in tokens:
            if style := token.attrs.pop("style", None):  # The content security policy forbids it.
                token.attrs["class"] = str(style).removeprefix("text-align:")
            token.children = token.children and self._inline(token.children)
        return Markup(parser.renderer.render(tokens, parser.options, {}))

    def _inline(self, tokens: list[Token]) -> list[Token]:
        """Wraps the text up to each footnote mark, so that the whole sentence can be clicked."""
        done: list[Token] = []
        start = depth = 0
        for token in tokens:
            depth += token.nesting
            done.append(self._made_safe(token))
            if token.type == "note" and token.content in self.hrefs and not depth:
                marked = " marked" * (token.content in self.setting.marked)
                if marked or len(done) > start + 1:
                    done.insert(start, _raw(Markup('<span class="statement{}">').format(marked)))
                    done.append(_raw(Markup("</span>")))
                start = len(done)
        return done

    def _made_safe(self, token: Token) -> Token:
        match token.type:
            case "note":
                return _raw(self._mark(token.content))
            case "wikilink":
                href = self.setting.link(token.info.partition("#")[0].strip())
                if href and token.markup and _is_image(href):
                    return _raw(Markup('<img src="{}" alt="{}">').format(href, token.content))
                return _raw(_link(href, token.content))
            case "image":
                href = self._href(str(token.attrs["src"]))
                if href and href.startswith("/") and _is_image(href):
                    return _raw(Markup('<img src="{}" alt="{}">').format(href, token.content))
                return _raw(_link(href, f"Image: {token.content or 'no description'}"))
            case "link_open":
                href = self._href(str(token.attrs["href"]))
                token.attrs = {"href": href, "rel": "noreferrer"} if href else {"class": "broken"}
        return token

    def _href(self, address: str) -> str | None:
        if _SCHEME.match(address):
            return address if _WEB.match(address) else None
        return self.setting.link(unquote(address.partition("#")[0]))

    def _mark(self, label: str) -> Markup:
        if label not in self.hrefs:
            return escape(f"[^{label}]")
        number = self.numbers.setdefault(label, len(self.numbers) + 1)
        mark = Markup('<a class="cite" href="{}" aria-label="Evidence {}">{}</a>')
        return mark.format(self.hrefs[label] or f"#note-{number}", number, number)


def _link(href: str | None, text: str) -> Markup:
    if href is None:
        return Markup('<a class="broken">{}</a>').format(text)
    return Markup('<a href="{}" rel="noreferrer">{}</a>').format(href, text)


def _is_image(href: str) -> bool:
    return href.rpartition(".")[2].lower() in IMAGES


def _raw(html: Markup) -> Token:
    return Token("html_inline", "", 0, content=str(html))


def _brackets(state: StateInline, silent: bool) -> bool:
    """Footnote marks and wikilinks, found by the pattern that the gate finds them with."""
    if not state.src.startswith(("[^", "[[", "![["), state.pos):
        return False
    match = INLINE.match(state.src, state.pos, state.posMax)
    if match is None or not (match["label"] or match["target"] is not None):
        return False
    if not silent:
        token = state.push("note" if match["label"] else "wikilink", "", 0)
        token.content = match["label"] or match["alias"] or match["target"]
        token.info, token.markup = match["target"] or "", match["embed"] or ""
    state.pos = match.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "brackets", _brackets)
    return parser
