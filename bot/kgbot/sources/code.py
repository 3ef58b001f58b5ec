"""Source code: what documents it is prose, and the rest is code, under the names it defines."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from kgbot.sources.code_comments import is_prose, read_comment, unmarked
from kgbot.sources.code_lexing import Lexed, Role, lex
from kgbot.sources.decoding import decode_lines
from kgbot.sources.lines import Line, numbered
from kgbot.sources.outline import Outline
from kgbot.sources.text import code_spans
from kgbot.wiki.source import Document

_DOCUMENTING = re.compile(r"\s*(?:/\*[*!]|//[/!]|#'|-- ?\||---)")
_LICENCE = re.compile(r"(?i)\bcopyright\b.{0,20}\d{4}|SPDX-License|\blicensed under\b")
_DECORATOR = re.compile(r"\s*(?:@\w|#\[|\[[A-Z]\w*[(\]]|template ?<)")


class _Section(NamedTuple):
    start: int
    level: int
    name: str


def read(data: bytes) -> Document:
    return read_named("", data)


def read_named(name: str, data: bytes) -> Document:
    """The file's name tells its language, and is its title."""
    source = decode_lines(data)
    lexed = lex(name, source)
    outline = Outline(source, code_spans)
    outline.metadata.fields["title"] = name
    lines = numbered(source)
    sections = [_Section(0, 0, ""), *_sections(lines, lexed)]
    ends = [section.start for section in sections[1:]] + [len(lines)]
    for section, end in zip(sections, ends, strict=True):
        if section.level:
            outline.heading(section.level, [Line(section.start, 0, section.name)])
        _read_section(outline, lines[section.start : end], lexed)
    return outline.document()


def _sections(lines: Sequence[Line], lexed: Lexed) -> list[_Section]:
    """One for each definition at the margin or directly in a class, with what stands before it."""
    sections: list[_Section] = []
    in_class, members = False, 0
    for line in lines:
        if lexed.roles[line.row] is not Role.CODE or line.row in lexed.continued:
            continue
        indent = len(line.text) - len(line.text.lstrip())
        name, is_class = lexed.definitions.get(line.row, ("", False))
        if name and not indent:
            in_class, members = is_class, 0
            sections.append(_Section(_lead(lines, line.row, lexed), 1, name))
        elif name and in_class and indent <= (members := members or indent):
            sections.append(_Section(_lead(lines, line.row, lexed), 2, name))
        elif not indent and sections and sections[-1].name and _follows_gap(lines, line, lexed):
            in_class = False
            sections.append(_Section(_lead(lines, line.row, lexed), 1, ""))
    return sections


def _follows_gap(lines: Sequence[Line], line: Line, lexed: Lexed) -> bool:
    """Whether a line at the margin starts something new, and does not close what was open."""
    start = _lead(lines, line.row, lexed)
    is_word = re.match(r"(?!end\b|\w+:$)[\w$]", line.text)
    return bool(is_word) and lexed.roles[start - 1] is Role.BLANK


def _lead(lines: Sequence[Line], row: int, lexed: Lexed) -> int:
    """Where the comments and decorators directly above a line start."""
    while row and row - 1 not in lexed.definitions:
        role = lexed.roles[row - 1]
        if role is not Role.COMMENT and not (
            role is Role.CODE and _DECORATOR.match(lines[row - 1].text)
        ):
            break
        row -= 1
    return row


def _read_section(outline: Outline, lines: Sequence[Line], lexed: Lexed) -> None:
    """A comment within a body stays in it, so that the code is not cut to pieces."""
    code: list[Line] = []
    for role, group in groupby(lines, key=lambda line: lexed.roles[line.row]):
        run = list(group)
        first = run[0]
        stands_out = not code or not first.text[:1].isspace() or _DOCUMENTING.match(first.text)
        is_note = role is Role.DOCSTRING or (role is Role.COMMENT and stands_out)
        text = unmarked(run, is_docstring=role is Role.DOCSTRING) if is_note else []
        if not (text and (role is Role.DOCSTRING or is_prose(text))):
            code += run
            continue
        outline.code(code, lexed.language)
        code = []
        is_licence = not lines[0].row and any(_LICENCE.search(line.text) for line in text)
        # The aside also keeps a heading in the comment from outlasting it.
        outline.open_aside("Copyright" if is_licence and role is Role.COMMENT else "")
        read_comment(outline, text, lexed.language)
        outline.close_aside()
    outline.code(code, lexed.language)
