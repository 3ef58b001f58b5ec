"""Which lines of a program are comments, docstrings and definitions, as Pygments finds them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Name, String, _TokenType
from pygments.util import ClassNotFound

from kgbot.errors import UnreadableSource

MAX_LINE = 20_000
MAX_CHARACTERS = 4_000_000

_BY_EXTENSION = {"h": "cpp", "pl": "perl", "r": "r", "sql": "sql", "cjs": "javascript"}
"""Where Pygments has several languages, or none."""
_NO_COMMENT = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_CLASS = "class|struct|enum|trait|interface|impl|module|defmodule|namespace|object|message|service"
_DEFINITION = re.compile(
    r"\s*+\(?(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|async"
    r"|abstract|final|sealed|data|unsafe|local|override|open) +){0,5}"
    rf"(?:(?P<class>{_CLASS})|def|defp|defn|defun|defmacro|fn|fun|func|function|sub|type)"
    r" +(?:\([^()]{1,100}\) *)?(?P<name>[^\W\d][\w.?!-]{0,99})"
)
_METHOD = re.compile(
    r"\s*+(?:(?:async|static|get|set|public|private|protected) +){0,3}"
    r"(?!(?:if|for|while|switch|catch|with|function)\b)(?P<name>\w{1,100})\([^()]*+\)[^=;(]*\{\s*$"
)
_INTERPRETER = re.compile(r"#!\S*?(?:env +)?([a-z]+)[\d.]*(?: -\w+)*\s*$")


class Role(Enum):
    BLANK = auto()
    CODE = auto()
    COMMENT = auto()
    DOCSTRING = auto()


@dataclass
class Lexed:
    language: str
    roles: list[Role]
    """For each line. One that has any code is code."""
    definitions: dict[int, tuple[str, bool]] = field(default_factory=dict)
    """By row: the name, and whether it can have members."""
    continued: set[int] = field(default_factory=set)
    """The rows that start inside a string."""


def lex(name: str, lines: Sequence[str]) -> Lexed:
    text = "\n".join(lines) + "\n"
    if len(text) > MAX_CHARACTERS or max(map(len, lines)) > MAX_LINE:
        raise UnreadableSource(
            f"it has over {MAX_CHARACTERS:,} characters, or a line of over {MAX_LINE:,}, as "
            "minified and generated code has. Add the code that it was made from."
        )
    lexer = _lexer(name, lines[0])
    lexed = Lexed(lexer.aliases[0] if lexer.aliases else "", [Role.BLANK] * len(lines))
    named: dict[int, str] = {}
    row = 0
    for _, kind, value in lexer.get_tokens_unprocessed(text):
        role, parts = _role(kind, value), value.split("\n")
        for at, part in enumerate(parts[: len(lines) - row], row):
            is_inside = role is not Role.CODE and row < at < row + len(parts) - 1
            if (part.strip() or is_inside) and lexed.roles[at] is not Role.CODE:
                lexed.roles[at] = role
            if at > row and _is(kind, String) and role is Role.CODE:
                lexed.continued.add(at)
        if kind is Name.Function:
            named.setdefault(row, value)
        row += len(parts) - 1
    for row, line in enumerate(lines):
        if lexed.roles[row] is not Role.CODE or row in lexed.continued:
            continue
        if match := _DEFINITION.match(line):
            lexed.definitions[row] = match["name"], bool(match["class"])
        elif method := _METHOD.match(line):
            lexed.definitions[row] = method["name"], False
        elif row in named and line.rstrip().endswith(("{", ")")) and f"{named[row]}(" in line:
            lexed.definitions[row] = named[row], False
    return lexed


def _role(kind: _TokenType, value: str) -> Role:
    if _is(kind, String.Doc) and value.lstrip().startswith("/"):  # Rust's, which stand above.
        return Role.COMMENT
    if _is(kind, String.Doc):
        return Role.DOCSTRING
    return Role.COMMENT if _is(kind, Comment) and kind not in _NO_COMMENT else Role.CODE


def _is(kind: _TokenType, family: _TokenType) -> bool:
    return kind[: len(family)] == family


def _lexer(name: str, first_line: str) -> Lexer:
    try:
        if known := _BY_EXTENSION.get(name.lower().rpartition(".")[2]):
            return get_lexer_by_name(known)
        if "." not in name and (interpreter := _INTERPRETER.match(first_line[:200])):
            return get_lexer_by_name(interpreter[1])
        return get_lexer_for_filename(name.lower() if "." in name else name)
    except ClassNotFound:
        return get_lexer_by_name("text")
