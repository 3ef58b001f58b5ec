"""The text of a comment or a docstring, without the signs that make it one."""

import re
from collections.abc import Callable, Sequence

from kgbot.sources.lines import Line
from kgbot.sources.outline import Outline
from kgbot.sources.text import read_lines

_QUOTES = re.compile(r"\s*+(?:@\w+ +)?(?:[rRuU]|~[sS])?(\"\"\"|'''|\"|')")
_OPENER = re.compile(r"\s*+(?:/\*+!?|\{-\|?|<#|#=|--\[\[|<!--)")
_MARKER = re.compile(r"\s*+(?://+!?|#+['!:]?|;+|-{2,3}(?: ?\|)?|%+|\*(?!/))")
_CLOSER = re.compile(r"(?:\*{1,100}/|-\}|#>|=#|\]\]|-->)$")
_DIRECTIVE = re.compile(
    r"-\*-|(?:noqa|type:|pylint:|ruff:|mypy:|fmt:|vim?:|coding[:=]|go:|\+build|eslint|@ts-"
    r"|shellcheck |frozen_string_literal|prettier-|clang-format|NOLINT|rubocop:)"
)
_CODE_LIKE = re.compile(
    r"[{}]$|[)\]\w];$|^[\w.$\[\]-]+ ?[-+:]?= ?\S|^[\w.]+\(.*\)$"
    r"|^(?:import|from) [\w.]+(?: import|$)"
    r"|^(?:def|class|if|for|while|elif) .*:$|^(?:- )?[a-z_][\w-]*:(?: \S+)?$"
)
_FIELD = re.compile(r"\s*+(?:[@\\][a-z]+\b|:[a-z]+[^:`]{0,60}:(?!`)|[*\w]{1,60} : \S)")
_ENTRY = re.compile(r"\s++[*\w.]{1,60}(?: \([^()]{1,60}\))?: \S")
_LISTING = re.compile(r"\s*+[A-Z][\w ]{2,20}:")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")
_EXAMPLE = "@example"


def unmarked(lines: Sequence[Line], *, is_docstring: bool) -> list[Line]:
    """Lines for tools, such as `noqa`, come back empty."""
    quotes = _QUOTES.match(lines[0].text) if is_docstring else None
    result: list[Line] = []
    for line in (line._replace(text=line.text.rstrip()) for line in lines):
        if quotes:
            line = line if result else line.after(quotes.end())
            is_last = len(result) == len(lines) - 1
            text = line.text.removesuffix(quotes[1]) if is_last else line.text
        else:
            marker = _OPENER.match(line.text) or _MARKER.match(line.text)
            line = line.after(marker.end()) if marker else line
            text = _CLOSER.sub("", line.text)
        text = "" if _DIRECTIVE.match(text.lstrip()) else text.rstrip()
        result.append(line._replace(text=text))
    return result


def is_prose(lines: Sequence[Line]) -> bool:
    """Code that was commented out must not read as something that the author says."""
    texts = [line.text.strip() for line in lines if any(map(str.isalnum, line.text))]
    return 2 * sum(bool(_CODE_LIKE.search(text)) for text in texts) < len(texts)


def read_comment(outline: Outline, lines: Sequence[Line], language: str) -> None:
    """As plain text, but for examples and for lists of parameters."""
    prose: list[Line] = []
    at, is_listing = 0, False
    while at < len(lines):
        line, text = lines[at], lines[at].text.lstrip()
        is_listing = bool(_ENTRY.match(line.text)) and (is_listing or _opens_listing(prose))
        if is_listing or (_FIELD.match(text) and text != _EXAMPLE):
            read_lines(outline, prose)
            end = _field_end(lines, at)
            outline.field(lines[at:end])
        elif example := _example(lines, at, language):
            read_lines(outline, prose)
            code, declared, end = example
            outline.code(code, declared)
        else:
            prose.append(line)
            at += 1
            continue
        prose, at = [], end
    read_lines(outline, prose)


def _field_end(lines: Sequence[Line], at: int) -> int:
    return _first(lines, at, lambda line: _indent(line) <= _indent(lines[at]))


def _opens_listing(prose: Sequence[Line]) -> bool:
    return bool(prose and _LISTING.fullmatch(prose[-1].text))


def _example(
    lines: Sequence[Line], at: int, language: str
) -> tuple[Sequence[Line], str, int] | None:
    """The code that starts on a line, its language, and where the comment goes on."""
    text, margin = lines[at].text.lstrip(), _indent(lines[at])
    if text.startswith("```"):
        end = _first(lines, at, lambda line: line.text.lstrip().startswith("```"))
        return lines[at + 1 : end], text.strip("`") or language, end + 1
    if text == _EXAMPLE:
        end = _first(lines, at, lambda line: _FIELD.match(line.text))
        return lines[at + 1 : end], language, end
    if text.startswith(">>> "):
        end = _first(lines, at, lambda line: not line.text)
        return lines[at:end], "pycon", end
    if not (text and at) or lines[at - 1].text or _ITEM.match(text):
        return None
    if at > 2 and lines[at - 2].text.endswith(":") and margin > _indent(lines[at - 2]):
        end = _first(lines, at, lambda line: line.text and _indent(line) < margin)
        return lines[at:end], "", end
    end = _first(lines, at, lambda line: not line.text)
    return None if is_prose(lines[at:end]) or text.endswith(":") else (lines[at:end], "", end)


def _first(lines: Sequence[Line], after: int, test: Callable[[Line], object]) -> int:
    return next((at for at in range(after + 1, len(lines)) if test(lines[at])), len(lines))


def _indent(line: Line) -> int:
    return len(line.text[: len(line.text) - len(line.text.lstrip())].expandtabs())
