"""Spells out the formatting that changes what a run of text says, in formats without markup."""

import re
from collections.abc import Iterable, Iterator
from enum import Flag, auto
from itertools import groupby
from typing import NamedTuple

from kgbot.sources.characters import code_span
from kgbot.sources.inline import Kind, Mark, code_marks, script

_MARKED = re.compile(
    r"(?<!`)(?P<fence>`{1,4}+)(?!`)(?P<code>.{1,1000}?)(?<!`)(?P=fence)(?!`)|(?<!~)~~(?!~)"
)


class Style(Flag):
    PLAIN = 0
    CODE = auto()
    STRUCK = auto()
    RAISED = auto()
    LOWERED = auto()


class Run(NamedTuple):
    text: str
    style: Style = Style.PLAIN


def spelt(runs: Iterable[Run]) -> str:
    """As in Markdown: `` `code` `` and `~~struck~~`; and `10^6`, `H_2O`."""
    parts = []
    for is_struck, stretch in groupby(runs, key=lambda run: Style.STRUCK in run.style):
        alike = groupby(stretch, key=lambda run: run.style)
        text = "".join(_styled("".join(run.text for run in same), style) for style, same in alike)
        parts.append(_around(text, f"~~{text.strip().replace('~', '∼')}~~") if is_struck else text)
    return "".join(parts)


def marks(text: str) -> Iterator[Mark]:
    """Finds what `spelt` wrote."""
    found = list(_MARKED.finditer(text))
    tildes = sum(not match["fence"] for match in found)
    kinds = iter([Kind.STRIKE_OPEN, Kind.STRIKE_CLOSE] * (tildes // 2))
    for match in found:
        if match["fence"]:
            yield from code_marks(match.start(), match.end(), match["code"])
        elif kind := next(kinds, None):
            yield Mark(match.start(), match.end(), kind)


def _styled(text: str, style: Style) -> str:
    if Style.CODE in style:
        return _around(text, code_span(text))
    if style & (Style.RAISED | Style.LOWERED):
        return _around(text, script("^" if Style.RAISED in style else "_", text.strip()))
    return text


def _around(text: str, core: str) -> str:
    """Keeps the spaces at either end outside the marks."""
    return " " * text[0].isspace() + core + " " * text[-1].isspace() if text.strip() else text
