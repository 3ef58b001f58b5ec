"""The index, derived from the pages that changed. The gate derives it again in the same way."""

from collections.abc import Iterable

from kgbot.wiki.diff import PageChange
from kgbot.wiki.editing import append_to_section, find_section, splice
from kgbot.wiki.frontmatter import set_key
from kgbot.wiki.layout import Layout, PageType
from kgbot.wiki.links import page_link, targets_in
from kgbot.wiki.markup import escape, markdown_words
from kgbot.wiki.page import Lines
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import entry_of

MAX_SUMMARY = 260
"""A longer lead gives no summary, because a cut sentence is no longer the one that was checked."""


def updated_index(
    layout: Layout, index: str | None, changes: Iterable[PageChange], date: str
) -> str:
    text = "# Index\n" if index is None else index
    for change in changes:
        if change.after is None:
            continue
        line = _line(layout, change.path, change.after)
        if change.before is None:
            text = _insert(layout, text, change, line)
            continue
        # A line that a person has reworded no longer matches, and stays.
        lines = [old.rstrip("\r\n") for old in split_lines(text)]
        old = _line(layout, change.path, change.before)
        if old != line and old in lines:
            text = splice(text, Lines(lines.index(old), lines.index(old) + 1), [line])
    return text if text == index else set_key(text, "last_updated", date)


def _line(layout: Layout, path: str, text: str) -> str:
    line = f"- {page_link(layout, path, entry_of(path, text).title, layout.index)}"
    page = parse_page(text)
    status = page.frontmatter.text("source_status")
    line += escape(f" ({status})") if status else ""
    lead = page.lead
    if lead is None or not lead.is_bots or len(lead.words) > MAX_SUMMARY:
        return line
    return f"{line}: {escape(lead.words + (f' — {lead.credit}' if lead.credit else ''))}"


def _insert(layout: Layout, text: str, change: PageChange, line: str) -> str:
    kind = PageType(change.entry.type) if change.entry.type in set(PageType) else PageType.CONCEPT
    section = [layout.index_sections[kind]]
    index, lines = parse_page(text), split_lines(text)
    heading = find_section(index, section)
    start = heading.lines.end if heading else len(lines)
    end = next((h.lines.start for h in index.headings if h.lines.start >= start), len(lines))
    items = [x.lines for part in (index.pointers, index.statements) for x in part]
    starts = {item.start for item in items if start <= item.start < end}
    entries = sorted(n for n in starts if lines[n].startswith("- [") and any(targets_in(lines[n])))
    if not entries:
        return append_to_section(text, section, [line])
    title = markdown_words(line).casefold()
    at = next((n for n in entries if markdown_words(lines[n]).casefold() > title), None)
    if at is None:
        at = entries[-1] + 1
        while at < end and lines[at].strip():
            at += 1
    return splice(text, Lines(at, at), [line])
