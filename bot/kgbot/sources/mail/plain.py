"""A plain-text message as HTML, so that both kinds of message are read alike."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

_QUOTED = re.compile(r" {0,3}(?:[A-Z]{1,3}(?=> ))?>[> ]*")
_MARKER = re.compile(r" *(?:[-*+•]|(?P<step>\d{1,2}[.)])) +(?=\S)")


def as_html(text: str, *, is_flowed: bool = False, drops_space: bool = False) -> str:
    """In `format=flowed`, a line that ends in a space goes on in the next."""
    parts = []
    for is_quoted, group in groupby(text.split("\n"), key=lambda line: bool(_QUOTED.match(line))):
        lines = [_QUOTED.sub("", line, count=1) if is_quoted else line for line in group]
        body = "".join(_blocks(_unwrapped(lines, drops_space) if is_flowed else lines))
        parts.append(f"<blockquote>{body}</blockquote>" if is_quoted else body)
    return f"<div>{''.join(parts)}</div>"


def _unwrapped(lines: list[str], drops_space: bool) -> list[str]:
    parts = []
    for line in lines:
        goes_on = line.endswith(" ") and line != "-- " and line.strip()
        parts.append(line[: len(line) - drops_space] if goes_on else f"{line}\n")
    return "".join(parts).split("\n")


def _blocks(lines: list[str]) -> Iterator[str]:
    end = ""
    previous = ""
    for line in (*lines, ""):
        marker = _MARKER.match(line)
        # Wrapping can bring a dash or a number to the start of a line in mid-sentence.
        if marker and end == "</p>" and len(previous) > 60 and previous[-1] not in ".:!?":
            marker = None
        if marker or not line.strip():
            yield end
            end = ""
        if marker:
            tag = "ol" if marker["step"] else "ul"
            yield f"<{tag}><li>{escape(line[marker.end() :])}"
            end = f"</li></{tag}>"
        elif line.strip():
            yield ("<br>" if end else "<p>") + escape(line)
            end = end or "</p>"
        previous = line.rstrip()
