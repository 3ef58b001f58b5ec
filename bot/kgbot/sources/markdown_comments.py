"""Blanks out what a Markdown viewer hides: comments, scripts and styles.

They can span blocks, so this happens before the blocks are read.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from kgbot.sources.inline import BLANK

HIDING = re.compile(r"<!--|%%|<(script|style|template)(?=[\s>])", re.IGNORECASE)
_CANDIDATE = re.compile(
    rf"\\[<%`]|(?<!`)(`{{1,8}}+)(?!`)(?:[^`\n]|\n(?!\n)|(?!\1(?!`))`++){{1,1000}}+\1(?!`)"
    rf"|(?P<opener>{HIDING.pattern})",
    re.IGNORECASE,
)


def blank_comments(lines: Sequence[str], code: Sequence[tuple[int, int]]) -> list[str]:
    """`code` has the rows of the code blocks, where the same signs are only text."""
    text = "\n".join(lines)
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    parts = []
    at = 0
    for start, end in _hidden(text, [(offsets[first], offsets[last]) for first, last in code]):
        blanks = "\n".join(BLANK * len(part) for part in text[start:end].split("\n"))
        parts += [text[at:start], blanks]
        at = end
    blanked = "".join([*parts, text[at:]]).split("\n")
    return [line if line.strip(f"{BLANK} \t") or BLANK not in line else "" for line in blanked]


def _hidden(text: str, code: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    unclosed: set[str] = set()
    at = 0
    while match := _CANDIDATE.search(text, at):
        start, at = match.span()
        block = bisect_right(code, start, key=lambda span: span[0]) - 1
        if block >= 0 and start < code[block][1]:
            at = code[block][1]
            continue
        opener = (match["opener"] or "").lower()
        if not opener or (opener == "%%" and text[start - 1 : start].isdigit()):
            continue
        closer = {"<!--": "-->", "%%": "%%"}.get(opener, f"</{opener[1:]}>")
        found = closer not in unclosed and re.compile(closer, re.IGNORECASE).search(text, start + 2)
        if found:
            at = found.end()
            yield start, at
        elif _opens_line(text, start) and (opener != "%%" or text[at : at + 1].isspace()):
            yield start, len(text)
            return
        else:
            unclosed.add(closer)


def _opens_line(text: str, start: int) -> bool:
    """Only there does a comment that is never closed hide the rest of the file."""
    return text[max(0, start - 4) : start].rstrip(" ")[-1:] in ("", "\n")
