"""Goes through a tree of HTML and says what it finds: headings, paragraphs, lists and the rest."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from lxml.html import HtmlElement

from kgbot.sources.flow import CAPTION, FOOTNOTES, Flow
from kgbot.sources.html.inline import BLOCKS, code_of, run_of, stand_in, style_in, text_of
from kgbot.sources.html.parsing import set_of, words_of
from kgbot.sources.html.tables import grid_of, holds_data
from kgbot.sources.outline import MAX_HEADING, QUOTATION
from kgbot.sources.runs import Run, Style, spelt
from kgbot.wiki.source import Form

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
INFOBOX = "At a glance"

_VERSE = frozenset({"poem", "poetry", "verse", "stanza", "song", "hymn"})
_NOTES = set_of("footnote footnotes endnote endnotes rearnotes references reflist")
_CAPTIONS = frozenset({"thumbcaption", "gallerytext"})
_LANGUAGE = re.compile(r"\b(?:lang(?:uage)?|highlight-source|highlight)-(?!source)([\w+#]+)")
_BLANK_LINE = re.compile(r"\n(?:[^\S\n]*+\n)++")


class Walker:
    def __init__(self, flow: Flow, *, title: str = "", levels_above: int = 0) -> None:
        """The heading that repeats `title` is left out. The others go under `levels_above`."""
        self._flow, self._title, self._levels_above = flow, title, levels_above
        self._runs: list[Run] = []
        self._asides: list[str] = []
        self._is_verse = False

    def read(self, root: HtmlElement) -> None:
        self._visit(root, Style.PLAIN)
        self.flush()

    def enter(self, element: HtmlElement) -> None:
        """Called before each element is read."""

    def paragraph(self, text: str) -> None:
        self._flow.paragraph(text, is_verse=self._is_verse)

    def flush(self) -> None:
        text, self._runs = spelt(self._runs), []
        for part in _BLANK_LINE.split(text):
            if part.strip():
                self.paragraph(part)

    @contextmanager
    def aside(self, title: str) -> Iterator[None]:
        """A quotation within a quotation gets no second heading."""
        with ExitStack() as stack:
            if title and title not in self._asides:
                stack.enter_context(self._flow.blocks.aside(title))
            self._asides.append(title)
            yield
            self._asides.pop()

    def _visit(self, element: HtmlElement, style: Style) -> None:
        self.enter(element)
        if (runs := stand_in(element, style)) is not None:
            self._runs += runs
        elif element.tag in BLOCKS:
            self.flush()
            self.block(element, style)
        else:
            marks = ("“", "”") if element.tag == "q" else ("", "")
            self._runs += run_of(marks[0], style)
            self._children(element, style_in(element, style))
            self._runs += run_of(marks[1], style)

    def _children(self, element: HtmlElement, style: Style) -> None:
        self._runs += run_of(element.text, style)
        for child in element:
            self._visit(child, style)
            self._runs += run_of(child.tail, style)

    def block(self, element: HtmlElement, style: Style) -> None:
        tag = str(element.tag)
        if tag in HEADINGS:
            self._heading(element, style)
        elif tag == "table" and "infobox" in element.classes:
            with self.aside(INFOBOX):
                self._flow.table((), [row for row in grid_of(element, style)[1] if len(row) > 1])
        elif tag == "pre":
            self._preformatted(element)
        elif tag == "table" and holds_data(element):
            with self.aside("".join(map(text_of, element.findall("caption")[:1]))):
                self._flow.table(*grid_of(element, style))
        elif tag == "dl":
            self._definitions(element, style)
        else:
            was_verse, names = self._is_verse, words_of(element, "class", "epub:type", "role")
            self._is_verse = was_verse or bool(names & _VERSE)
            with ExitStack() as stack:
                stack.enter_context(self.aside(_aside_title(element, names)))
                if tag == "li":
                    is_step = bool(element.xpath("parent::ol")) and FOOTNOTES not in self._asides
                    stack.enter_context(self._flow.blocks.item(Form.STEP if is_step else Form.ITEM))
                if self._is_verse and _is_stanza_of_blocks(element, names):
                    self.paragraph("\n".join(text_of(line, style) for line in element))
                else:
                    self._children(element, style)
                    self.flush()
            self._is_verse = was_verse

    def _heading(self, element: HtmlElement, style: Style) -> None:
        for inner in element.iterdescendants():
            self.enter(inner)
        text = text_of(element, style)
        if self._title and text.replace("`", "") == self._title:
            self._title = ""
        else:
            self._flow.heading(self._levels_above + int(str(element.tag)[1]), text)

    def _preformatted(self, element: HtmlElement) -> None:
        if self._is_verse or words_of(element, "class") & _VERSE:
            for stanza in _BLANK_LINE.split(code_of(element)):
                self._flow.paragraph(stanza, is_verse=True)
            return
        near = [*element.findall("code"), element, *list(element.iterancestors())[:2]]
        language = _LANGUAGE.search(" ".join(other.get("class", "") for other in near))
        self._flow.code(code_of(element), language[1] if language else "")

    def _definitions(self, element: HtmlElement, style: Style) -> None:
        """A term is one more heading over what is said of it."""
        terms: list[str] = []
        title = ""
        self._runs += run_of(element.text, style)
        for child in element:
            if child.tag == "dt" and _is_defined(child) and len(text_of(child)) <= MAX_HEADING:
                terms.append(text_of(child, style).replace("`", ""))
            elif child.tag == "div":
                self._definitions(child, style)
            else:
                title, terms = ", ".join(terms) or title, []
                with self.aside(title if child.tag == "dd" else ""):
                    self._visit(child, style)
            self._runs += run_of(child.tail, style)
        self.flush()


def _aside_title(element: HtmlElement, names: set[str]) -> str:
    if element.tag == "blockquote":
        return QUOTATION
    if element.tag == "figcaption" or names & _CAPTIONS:
        return CAPTION
    return FOOTNOTES if names & _NOTES and not element.xpath("h1 | h2 | h3 | h4") else ""


def _is_defined(term: HtmlElement) -> bool:
    return next(term.itersiblings("dd"), None) is not None


def _is_stanza_of_blocks(element: HtmlElement, names: set[str]) -> bool:
    """Some books make each line a paragraph of its own."""
    lines = [child for child in element if child.tag in ("p", "div")]
    has_more = (element.text or "").strip() or any((c.tail or "").strip() for c in element)
    is_flat = not element.xpath("*//br | */p | */div")
    return "stanza" in names and 1 < len(lines) == len(element) and is_flat and not has_more
