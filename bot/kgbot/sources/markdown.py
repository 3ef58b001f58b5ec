"""Markdown, as CommonMark defines it and as GitHub, Obsidian and MkDocs extend it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import plain_spaces
from kgbot.sources.chat_pages import is_chat_text
from kgbot.sources.decoding import decode_lines
from kgbot.sources.frontmatter import read_frontmatter
from kgbot.sources.header import read_header
from kgbot.sources.inline import BLANK, Kind, Mark
from kgbot.sources.lines import Line, numbered
from kgbot.sources.markdown_comments import HIDING, blank_comments
from kgbot.sources.markdown_html import HtmlBlocks
from kgbot.sources.markdown_inline import MarkdownMarkup
from kgbot.sources.metadata import Metadata
from kgbot.sources.outline import MAX_NESTING, QUOTATION, Outline, Row, too_deep
from kgbot.wiki.source import Document, Form, Origin, Sentence

_MAX_LEVEL = 2 * MAX_NESTING + 4
_MAX_READ_AHEAD = 200_000
_CALLOUT = re.compile(r"\[!([\w-]{1,30})(?:\|[^\]]{0,60})?\][+-]?\s*")
_TASK = re.compile(r"\[([ xX-])\](?=\s)")
_TASK_STATES = {" ": "(to do)", "x": "(done)", "-": "(cancelled)"}
_HEADING_ID = re.compile(r"\s\{#[\w:.-]{1,100}\}$")
_CELL_EDGE = re.compile(r"\\.|(\|)")
_LENIENT_CELL_EDGE = re.compile(r"\\.|`[^`]{1,200}`|\[\[[^\[\]]{1,200}\]\]|(\|)")


def read(data: bytes) -> Document:
    source = [plain_spaces(line.lstrip("\f")) for line in decode_lines(data)]
    return _outline(source, *read_frontmatter(source), may_have_header=True).document(title_level=1)


def read_fragment(text: str) -> Sequence[Sentence]:
    """Markdown within another format, which has no frontmatter, header or title of its own."""
    source = [plain_spaces(line) for line in re.split("\r\n?|\n", text)]
    return _outline(source, Metadata(), 0, may_have_header=False).sentences


def _outline(
    source: list[str], metadata: Metadata, start: int, *, may_have_header: bool
) -> Outline:
    # The parser would make a stray NUL visible.
    lines = [""] * start + [line.replace("\0", BLANK) for line in source[start:]]
    tokens, references = _blocks(lines)
    if any(map(HIDING.search, lines)):
        code = [_rows(token) for token in tokens if token.type in ("fence", "code_block")]
        if (blanked := blank_comments(lines, code)) != lines:
            lines = blanked
            tokens, references = _blocks(lines)
    markup = MarkdownMarkup(references)
    outline = Outline(source, markup)
    outline.metadata = metadata
    trimmed = numbered([line.rstrip() for line in lines]) if may_have_header and not start else []
    if trimmed and (start := read_header(trimmed, outline)):
        tokens, _ = _blocks([""] * start + lines[start:])
    _Walker(outline, markup, lines, tokens).walk()
    is_declared = metadata.fields.get("origin", "").strip().lower() in (
        Origin.USER,
        Origin.DOCUMENT,
    )
    if may_have_header and not is_declared and is_chat_text(_outside_lists(tokens)):
        metadata.origin = Origin.MODEL
    return outline


def _outside_lists(tokens: Sequence[Token]) -> Iterator[str]:
    """The lines of headings and paragraphs, and so none of code or of a table."""
    depth = 0
    for token in tokens:
        depth += token.nesting * (token.tag in ("li", "table"))
        if token.type == "inline" and not depth:
            yield from token.content.split("\n")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL}).enable("table")
    parser.use(admon_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("blockquote", _bounded_quotation, {"alt": interrupts})
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser.disable(["inline", "text_join"])


def _bounded_quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser reads ahead to a blank line for each quotation, which can take quadratic time."""
    if not blockquote(state, start, end, silent):
        return False
    row = state.line
    if silent or row >= end or state.isEmpty(row):
        return True
    if not any(rule(state, row, end, True) for rule in state.md.block.ruler.getRules("blockquote")):
        state.env["read ahead"] += next((n for n in range(row, end) if state.isEmpty(n)), end) - row
        if state.env["read ahead"] > _MAX_READ_AHEAD:
            raise UnreadableSource(
                "hundreds of its quotations run into the text after them. "
                "Put a blank line after each."
            )
    return True


def _blocks(lines: Sequence[str]) -> tuple[list[Token], dict[str, Any]]:
    environment: dict[str, Any] = {"read ahead": 0}
    try:
        tokens = _parser().parse("\n".join(lines) + "\n", environment)
    except RecursionError:
        raise too_deep() from None
    # Past its limit the parser drops text without a word.
    if any(token.level >= _MAX_LEVEL - 1 for token in tokens):
        raise too_deep()
    return tokens, environment.get("references", {})


def _rows(token: Token) -> tuple[int, int]:
    first, end = token.map or (0, 0)
    return first, end


class _Walker:
    def __init__(
        self, outline: Outline, markup: MarkdownMarkup, lines: Sequence[str], tokens: list[Token]
    ) -> None:
        self._outline = outline
        self._markup = markup
        self._lines = lines
        self._tokens = tokens
        self._html = [HtmlBlocks(outline)]
        """One for each open container, whose end also ends the elements left open in it."""

    def walk(self) -> None:
        at = 0
        while at < len(self._tokens):
            at += self._block(at)

    def _block(self, at: int) -> int:
        """Returns how many tokens it has dealt with."""
        token, outline = self._tokens[at], self._outline
        if token.tag in ("li", "blockquote") or token.type in (
            "admonition_open",
            "admonition_close",
        ):
            if token.nesting > 0:
                self._html.append(HtmlBlocks(outline))
            else:
                self._html.pop().close()
        match token.type:
            case "heading_open":
                lines = self._located(self._tokens[at + 1])
                lines = [line._replace(text=_HEADING_ID.sub("", line.text)) for line in lines]
                outline.heading(int(token.tag[1]), lines)
            case "paragraph_open":
                opens_item = at > 0 and self._tokens[at - 1].type == "list_item_open"
                lines = self._located(self._tokens[at + 1])
                outline.paragraph(lines, self._item_marks if opens_item else None)
            case "list_item_open":
                outline.open_item(Form.STEP if token.info else Form.ITEM)
            case "list_item_close":
                outline.close_item()
            case "blockquote_open":
                return self._quotation(at)
            case "admonition_open":
                titled = self._tokens[at + 1].type == "admonition_title_open"
                title = self._tokens[at + 2].content if titled else ""
                outline.open_aside(outline.inline(title).bare())
            case "blockquote_close" | "admonition_close":
                outline.close_aside()
            case "fence" | "code_block":
                language = token.info.strip().partition(" ")[0]
                shown = token.content.split("\n")[:-1]
                outline.code(self._located(token), language, shown)
            case "html_block":
                self._html[-1].read(self._located(token))
            case "table_open":
                return self._table(at)
        return 1

    def _located(self, token: Token) -> list[Line]:
        """Finds a token's text in its lines, past the markers of the blocks around it."""
        row = _rows(token)[0] + (token.type == "fence")
        texts = token.content.split("\n")
        lines = []
        for text in texts if token.type == "inline" else texts[:-1]:
            source = self._lines[row]
            text = text.strip() if token.type == "inline" else text.rstrip()
            column = source.rfind(text)
            if column < 0:  # The parser has turned part of a tab into spaces.
                text = text.lstrip()
                column = source.rfind(text)
            lines.append(Line(row, column, text))
            row += 1
        return lines

    def _item_marks(self, text: str) -> Iterator[Mark]:
        """A task that is still open must not read as a thing that was done."""
        task = _TASK.match(text)
        if task:
            yield Mark(0, task.end(), Kind.OPEN, _TASK_STATES[task[1].lower()])
        yield from (mark for mark in self._markup(text) if not task or mark.start >= task.end())

    def _quotation(self, at: int) -> int:
        opens = self._tokens[at + 1].type == "paragraph_open"
        lines = self._located(self._tokens[at + 2]) if opens else []
        callout = _CALLOUT.match(lines[0].text) if lines else None
        if not callout:
            self._outline.open_aside(QUOTATION)
            return 1
        kind, title = callout[1].capitalize(), lines[0].after(callout.end())
        if kind in ("Quote", "Cite"):
            self._outline.open_aside(QUOTATION)
            self._outline.paragraph([title])
        elif len(lines) == 1 and self._tokens[at + 4].type == "blockquote_close":
            # Its title is all that it says.
            self._outline.open_aside(kind)
            self._outline.paragraph([title])
        else:
            self._outline.open_aside(self._outline.inline(title.text).bare() or kind)
        self._outline.paragraph(lines[1:])
        return 4

    def _table(self, at: int) -> int:
        names: list[str] = []
        rows: list[Row] = []
        end = at
        while (token := self._tokens[end]).type != "table_close":
            if token.type == "th_open":
                names.append(self._tokens[end + 1].content)
            elif token.type == "tr_open" and names:
                row = _rows(token)[0]
                rows.append(Row(row, row, _cells(self._lines[row], len(names))))
            end += 1
        first = _rows(self._tokens[at])[0]
        self._outline.table(Row(first, first, names), rows)
        return end - at


def _cells(line: str, count: int) -> list[str]:
    """The parser would drop surplus cells, which are mostly a bare | in code or a wikilink."""
    line = line.lstrip("> \t").rstrip()
    for pattern in (_CELL_EDGE, _LENIENT_CELL_EDGE):
        edges = [-1, *(match.start() for match in pattern.finditer(line) if match[1]), len(line)]
        cells = [line[left + 1 : right] for left, right in pairwise(edges)]
        cells = cells[not cells[0] : len(cells) - (not cells[-1])]
        if len(cells) <= count:
            break
    else:
        cells[count - 1 :] = ["|".join(cells[count - 1 :]).rstrip("| ")]
    return [cell.replace("\\|", "|").strip() for cell in cells]
