"""`hot.md`, an agent's note of what happened lately. kgbot keeps a few lines of its own in it."""

import re

from kgbot.wiki.editing import append_to_section, delete_lines, splice
from kgbot.wiki.links import page_link, targets_in
from kgbot.wiki.page import Lines
from kgbot.wiki.page_keys import dated
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import Entry, Snapshot, can_grow
from kgbot.wiki.vocabulary import RECENT_HEADING

KEPT = 3

_SECTION = "Recent Activity"
_RECENT = re.compile(RECENT_HEADING, re.I)
_OURS = re.compile(r"- \d{4}-\d\d-\d\d: kgbot ingested (?:\[\[[^\]]+\]\]|\[.+\]\([^()\s]+\))\s*")


def updated_hot(wiki: Snapshot, text: str, new: list[Entry], gone: set[str], date: str) -> str:
    """`new` are the pages of the sources that were ingested; `gone` those that no longer are."""
    layout, before = wiki.linking, text
    if not can_grow(text):
        return text
    for number in reversed(_own_lines(text)):
        target = next(targets_in(split_lines(text)[number]), "")
        if wiki.resolver.resolve(target, layout.hot) in {*gone, *(entry.path for entry in new)}:
            text = splice(text, Lines(number, number + 1), [])
    for entry in new:
        link = page_link(layout, entry.path, entry.title, layout.hot)
        text = _with_line(text, f"- {date}: kgbot ingested {link}")
    for number in reversed(_own_lines(text)[KEPT:]):
        text = delete_lines(text, Lines(number, number + 1))
    return text if text == before else dated(layout, text, date)


def _own_lines(text: str) -> list[int]:
    return [number for number, line in enumerate(split_lines(text)) if _OURS.fullmatch(line)]


def _with_line(text: str, line: str) -> str:
    """Above the others, since a reader of this file may stop early."""
    page, lines = parse_page(text), split_lines(text)
    heading = next((h for h in page.headings if h.section and _RECENT.search(h.words)), None)
    start = heading.lines.end if heading else len(lines)
    end = next((h.lines.start for h in page.headings if h.lines.start >= start), len(lines))
    items = (s.lines.start for s in page.statements if start <= s.lines.start < end)
    first = next((number for number in items if lines[number].startswith("- ")), None)
    if first is None:
        return append_to_section(text, heading.section if heading else [_SECTION], [line])
    return splice(text, Lines(first, first), [line])
