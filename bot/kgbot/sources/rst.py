"""reStructuredText.

This is a scanner of our own because docutils cannot give what a citation needs: it keeps no
columns, numbers lines only roughly inside lists and tables, expands the tabs in code, and drops
the text of any directive that only Sphinx knows. Nothing here can include a file or run anything.
"""

import re
from collections.abc import Iterator, Sequence

from kgbot.sources import rst_tables
from kgbot.sources.decoding import decode_lines
from kgbot.sources.header import read_header
from kgbot.sources.inline import Inline, Kind, Mark
from kgbot.sources.lines import Line, aligned, blank_at, dedented, indented_end, joined, numbered
from kgbot.sources.outline import MAX_HEADING, MAX_NESTING, METADATA, QUOTATION, Outline, too_deep
from kgbot.sources.rst_directives import Directive, Treatment, parse_directive
from kgbot.sources.rst_inline import RstMarkup
from kgbot.wiki.source import Document, Form

_RUBRIC_LEVEL = 100
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++$")
_BULLET = re.compile(r"[-*+•‣⁃](?: +|$)")
_ORDINAL = r"(?:\d{1,9}|#|[a-zA-Z]|[ivxl]{2,6}|[IVXL]{2,6})"
_ENUMERATOR = re.compile(rf"(?:{_ORDINAL}[.)]|\({_ORDINAL}\))(?: +|$)")
_FIELD = re.compile(r":([^:`\s][^:`]{0,80}):(?: +|$)")
_EXPLICIT = re.compile(r"(?:\.\.|__)(?: +|$)")
_FOOTNOTE = re.compile(r"\.\. +\[[\w#*.-]{1,60}\](?: +|$)")
_ATTRIBUTION = re.compile(r"(?:---?|—) *[^\s-]")
_LINE_BLOCK = re.compile(r"\|(?: +|$)")
_SUBSTITUTION = re.compile(r" *+\.\. \|([^|]{1,80})\| +(replace|image|unicode):: *(.{0,200})")
_TARGET = re.compile(r"\.\. _`?([^:`\n]{1,80})`?:|`([^`<\n]{1,80})\s<|_`([^`\n]{1,80})`")


def read(data: bytes) -> Document:
    original = decode_lines(data)
    source = aligned(original)
    lines = numbered(source)
    markup = _markup(source)
    outline = Outline(source, markup)
    _Scanner(outline, markup, original).scan(lines[read_header(lines, outline) :])
    return outline.document()


def _markup(source: Sequence[str]) -> RstMarkup:
    """Substitutions are not expanded within each other, so they cannot multiply."""
    text = "\n".join(source)
    targets = frozenset("".join(names).strip().lower() for names in _TARGET.findall(text))
    if "_" in text:
        targets |= {line.lower() for line in source if 0 < len(line) < 60 and " " not in line}
    basic = RstMarkup({}, targets)
    substitutions = {}
    for match in filter(None, map(_SUBSTITUTION.match, source)):
        name, kind, value = match.groups()
        if kind == "replace":
            substitutions[name] = Inline(value, basic).plain()
        elif kind == "image":
            substitutions[name] = ""
        elif point := re.match(r"(?:U\+|0x)([0-9A-Fa-f]{2,5})\b", value):
            substitutions[name] = chr(int(point[1], 16))
    return RstMarkup(substitutions, targets)


class _Scanner:
    """Each method reads the block that starts at `at`, and returns where it ends."""

    def __init__(self, outline: Outline, markup: RstMarkup, original: Sequence[str]) -> None:
        self._outline = outline
        self._markup = markup
        self._original = original
        self._styles: list[tuple[str, bool]] = []
        self._depth = -1
        self._language = ""

    def scan(self, lines: Sequence[Line]) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise too_deep()
        at = 0
        while at < len(lines):
            at = self._block(lines, at) if lines[at].text else at + 1
        self._depth -= 1

    def _block(self, lines: Sequence[Line], at: int) -> int:
        text = lines[at].text
        if text[0] == " ":
            return self._indented(lines, at)
        if _EXPLICIT.match(text):
            return self._explicit(lines, at)
        if end := self._title(lines, at):
            return end
        if bullet := _BULLET.match(text):
            return self._item(lines, at, bullet.end(), Form.ITEM)
        if (enumerator := _ENUMERATOR.match(text)) and _is_enumerated(lines, at):
            return self._item(lines, at, enumerator.end(), Form.STEP)
        if _FIELD.match(text):
            return self._fields(lines, at)
        if rst_tables.GRID_BORDER.match(text):
            block = lines[at : blank_at(lines, at)]
            self._table(rst_tables.grid_table(block), block)
        elif rst_tables.SIMPLE_BORDER.match(text):
            block = lines[at : rst_tables.simple_table_end(lines, at)]
            self._table(rst_tables.simple_table(block), block)
        elif text.startswith(">>> "):
            block = lines[at : blank_at(lines, at)]
            self._code(block, "pycon")
        elif _LINE_BLOCK.match(text):
            block = lines[at : blank_at(lines, at)]
            self._outline.paragraph([_without(_LINE_BLOCK, line) for line in block])
        else:
            return self._paragraph(lines, at)
        return at + len(block)

    def _title(self, lines: Sequence[Line], at: int) -> int | None:
        if self._depth:
            return None
        first, second, third = [*(line.text for line in lines[at : at + 3]), "", ""][:3]
        overlined = bool(_ADORNMENT.match(first) and second and _ADORNMENT.match(third))
        if not overlined:
            underlined = _ADORNMENT.match(second) and len(second) >= min(len(first), 3)
            if not underlined or _ADORNMENT.match(first):
                return None
        style = ((first if overlined else second)[0], overlined)
        if style not in self._styles:
            self._styles.append(style)
        self._outline.heading(self._styles.index(style) + 1, [lines[at + overlined].stripped()])
        return at + 2 + overlined

    def _paragraph(self, lines: Sequence[Line], at: int) -> int:
        end = at + 1
        while end < len(lines) and _continues(lines[end - 1], lines[end]):
            end += 1
        last = lines[end - 1].text
        if last.endswith("::"):
            self._outline.paragraph(lines[at:end])
            literal_end = indented_end(lines, end)
            self._code(lines[end:literal_end], self._language)
            return literal_end
        if end == at + 1 and end < len(lines) and lines[end].text and len(last) <= MAX_HEADING:
            body_end = indented_end(lines, end)
            self._aside(last, dedented(lines[end:body_end]))
            return body_end
        self._outline.paragraph(lines[at:end])
        return end

    def _indented(self, lines: Sequence[Line], at: int) -> int:
        end = indented_end(lines, at)
        block = dedented(lines[at:end])
        last = max((n + 1 for n, line in enumerate(block) if not line.text), default=0)
        attributed = _ATTRIBUTION.match(block[last].text.lstrip()) and last
        self._aside(QUOTATION if attributed else "", block)
        return end

    def _item(self, lines: Sequence[Line], at: int, width: int, form: Form) -> int:
        end = indented_end(lines, at + 1)
        rest = lines[at + 1 : end]
        margin = min([width, *(line.indent for line in rest if line.text)])
        self._outline.open_item(form)
        self.scan([lines[at].after(width), *(line.after(margin) for line in rest)])
        self._outline.close_item()
        return end

    def _fields(self, lines: Sequence[Line], at: int) -> int:
        """A field list before any text describes the document."""
        describes = self._outline.is_empty and not self._depth
        self._outline.open_aside(METADATA if describes else "")
        while at < len(lines) and (field := _FIELD.match(lines[at].text)):
            end = indented_end(lines, at + 1)
            gap = blank_at(lines[at:end], 0) + at
            if value := joined(lines[at:gap])[field.end() :].strip():
                if describes:
                    self._outline.metadata.add(field[1], self._outline.inline(value).bare())
                self._outline.field(lines[at:gap], self._field_marks)
            self._aside("" if value else field[1], dedented(lines[gap:end]))
            at = end
        self._outline.close_aside()
        return at

    def _field_marks(self, text: str) -> Iterator[Mark]:
        yield Mark(0, 1, Kind.OPEN)
        yield from (mark for mark in self._markup(text) if mark.start)

    def _explicit(self, lines: Sequence[Line], at: int) -> int:
        """What is neither a footnote nor a directive is a comment, a target or a substitution."""
        line = lines[at]
        if line.text == ".." and (at + 1 == len(lines) or not lines[at + 1].text):
            return at + 1
        end = indented_end(lines, at + 1)
        rest = dedented(lines[at + 1 : end])
        if footnote := _FOOTNOTE.match(line.text):
            self.scan([line.after(footnote.end()), *rest])
        elif directive := parse_directive(line, rest):
            self._directive(directive)
        return end

    def _directive(self, directive: Directive) -> None:
        body, options = directive.body, directive.options
        rows = options.get("header-rows", "")
        heads = int(rows) if rows.isdecimal() and len(rows) < 4 else 0
        match directive.treatment:
            case Treatment.CODE:
                self._outline.open_aside(directive.title)
                self._code(body, directive.language or self._language)
                self._outline.close_aside()
            case Treatment.HIGHLIGHT:
                self._language = directive.language
            case Treatment.LIST_TABLE | Treatment.CSV_TABLE:
                self._outline.open_aside(self._outline.inline(directive.title).bare())
                if directive.treatment is Treatment.LIST_TABLE:
                    self._table(rst_tables.list_table(body, heads), body)
                else:
                    self._table(rst_tables.csv_table(body, heads, options.get("header", "")), body)
                self._outline.close_aside()
            case Treatment.RUBRIC:
                self._outline.heading(_RUBRIC_LEVEL, body[:1])
            case Treatment.TEXT:
                self._aside(directive.title, body)
            case Treatment.SKIP:
                pass

    def _aside(self, title: str, lines: Sequence[Line]) -> None:
        self._outline.open_aside(title and self._outline.inline(title).bare().rstrip(":"))
        self.scan(lines)
        self._outline.close_aside()

    def _table(self, table: rst_tables.Table | None, lines: Sequence[Line]) -> None:
        if table:
            self._outline.table(*table)
        else:
            self._code(lines, "")

    def _code(self, lines: Sequence[Line], language: str) -> None:
        """Shows the lines as they were saved, tabs and all, unless a list marker leads them."""
        saved = [self._original[line.row].lstrip("\f") for line in lines]
        whole = not lines or saved[0].split() == lines[0].text.split()
        self._outline.code(lines, language, saved if whole else ())


def _continues(previous: Line, line: Line) -> bool:
    """A full line that breaks off before an indented one is badly wrapped text, not a term."""
    if not line.indent:
        return bool(line.text)
    if previous.text.endswith("::"):
        return False
    broken_off = len(previous.text) >= 45 and previous.text[-1] not in ".:?"
    return bool(previous.indent) or (broken_off and line.text[line.indent].islower())


def _is_enumerated(lines: Sequence[Line], at: int) -> bool:
    """`A. Einstein was` starts a paragraph if the next line is not indented."""
    following = lines[at + 1].text if at + 1 < len(lines) else ""
    return following[:1] in ("", " ") or bool(_ENUMERATOR.match(following))


def _without(prefix: re.Pattern[str], line: Line) -> Line:
    match = prefix.match(line.text)
    return line.after(match.end()) if match else line
