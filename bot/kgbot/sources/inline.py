"""A paragraph's characters, and the marks that say how its markup is shown.

Sentences are cut in the source's own characters and only then rendered, which is what keeps
every quotation verbatim.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from kgbot.errors import UnreadableSource
from kgbot.sources.characters import STRUCK, code_span, fold, visible

MAX_CODE_SPAN = 1_000
MAX_SIGNS = 200_000

OPENER, CLOSER, WORD = "\x01", "\x02", "\x03"
"""What markup looks like in a mask: it clings to what follows, to what precedes, or is a word."""
BLANK = "\u2063"
"""Overwrites a comment without moving what follows it."""

_SPACE = re.compile(rf"[^\S ]|[{OPENER}{CLOSER}{WORD}{BLANK}]")


class Kind(Enum):
    OPEN = auto()
    CLOSE = auto()
    """Also a footnote reference, which belongs to the sentence before it."""
    LINK_OPEN = auto()
    LINK_CLOSE = auto()
    STRIKE_OPEN = auto()
    STRIKE_CLOSE = auto()
    TEXT = auto()
    """Shown as other text, and never cut."""
    CODE = auto()
    IMAGE = auto()


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind
    shown: str = ""


Markup = Callable[[str], Iterable[Mark]]
"""Finds the marks in a paragraph, in order and without overlaps."""

_OPENING = (Kind.OPEN, Kind.LINK_OPEN, Kind.STRIKE_OPEN)
_CLOSING = (Kind.CLOSE, Kind.LINK_CLOSE, Kind.STRIKE_CLOSE)


def code_marks(start: int, end: int, code: str) -> list[Mark]:
    """A span too long for one sentence is left as it stands, so that it can be cut."""
    return [Mark(start, end, Kind.CODE, code)] if end - start <= MAX_CODE_SPAN else []


def script(sign: str, text: str) -> str:
    """Raised or lowered text, marked with `sign` so that 10^6 does not become 106."""
    if text in ("st", "nd", "rd", "th", "®", "™", ""):
        return text
    return f"{sign}{text}" if text.lstrip("-−+").isalnum() else f"{sign}({text})"


class Inline:
    def __init__(self, source: str, markup: Markup, *, struck: bool = False) -> None:
        if len(source) > MAX_SIGNS and sum(map(source.count, "()[]`*\\")) > MAX_SIGNS:
            raise UnreadableSource(
                f"one paragraph has over {MAX_SIGNS:,} brackets and markup signs. "
                "Break it up with blank lines, or mark it as code."
            )
        self._source = source
        self._marks = list(markup(source))
        self._starts = [mark.start for mark in self._marks]
        self._strikes = [int(struck)]
        for mark in self._marks:
            step = (mark.kind is Kind.STRIKE_OPEN) - (mark.kind is Kind.STRIKE_CLOSE)
            self._strikes.append(max(0, self._strikes[-1] + step))

    def mask(self) -> str:
        """As long as the source, with no punctuation or space where a cut would break markup."""
        source = _SPACE.sub(" ", self._source)
        parts: list[str] = []
        at = 0
        in_link = False
        for mark in self._marks:
            between = source[at : mark.start]
            parts.append(between.replace(" ", WORD) if in_link else between)
            size = mark.end - mark.start
            if mark.kind in _OPENING or mark.kind in _CLOSING:
                parts.append((OPENER if mark.kind in _OPENING else CLOSER) * size)
            elif mark.kind is Kind.TEXT and len(mark.shown) == 1:
                parts.append(" " * size if mark.shown.isspace() else mark.shown.rjust(size, OPENER))
            else:
                parts.append(WORD * size)
            if mark.kind in (Kind.LINK_OPEN, Kind.LINK_CLOSE):
                in_link = mark.kind is Kind.LINK_OPEN
            at = mark.end
        return "".join(parts) + source[at:]

    def plain(
        self, start: int = 0, end: int | None = None, *, spans: bool = True, images: bool = True
    ) -> str:
        """What a reader sees. Each part of a struck-out passage says that it is one."""
        end = len(self._source) if end is None else end
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        at = max(start, self._marks[first - 1].end) if first else start
        parts = [STRUCK] if self._strikes[first] else []
        for index in range(first, last):
            mark = self._marks[index]
            parts.append(self._source[at : mark.start])
            if bool(self._strikes[index]) != bool(self._strikes[index + 1]):
                parts.append(")" if self._strikes[index] else STRUCK)
            elif mark.kind is Kind.CODE and spans:
                # Two spans that touched would read as one longer fence.
                touching = len(parts) > 1 and not parts[-1] and parts[-2].endswith("`")
                parts.append(" " * touching + code_span(mark.shown))
            elif mark.kind is not Kind.IMAGE or images:
                parts.append(mark.shown)
            at = mark.end
        parts.append(self._source[at:end])
        if self._strikes[last]:
            parts.append(")")
        return fold(fold(visible("".join(parts))).replace(f"{STRUCK})", ""))

    def bare(self) -> str:
        """For a heading: no backticks, and no badges beside its words."""
        return self.plain(spans=False, images=False) or self.plain(spans=False)

    def shows_images(self) -> bool:
        return any(mark.kind is Kind.IMAGE for mark in self._marks)
