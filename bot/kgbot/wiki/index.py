"""The index, derived from the pages that changed. The gate derives it again in the same way."""

import re
from collections.abc import Iterable

from kgbot.wiki.diff import PageChange
from kgbot.wiki.editing import append_to_section, delete_lines, find_section, splice
from kgbot.wiki.frontmatter import set_key
from kgbot.wiki.layout import CONFLICT, Layout, PageType
from kgbot.wiki.links import page_link, targets_in
from kgbot.wiki.markup import INLINE, escape, markdown_words
from kgbot.wiki.page import Lines, Page
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import entry_of
from kgbot.wiki.statement import MAX_CITATIONS, footnote_labels

MAX_SUMMARY = 260
"""A longer lead gives no summary, because a cut sentence is no longer the one that was checked."""

_TAKES_BACK = re.compile(
    r"\b(?:myth|wrong|false|untrue|mistake\w*|misconception|not|never|no longer|but|however|"
    r"in fact|actually)\b|n['’]t\b",
    re.IGNORECASE,
)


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
        start = line.partition("|")[0] + "|"
        for number, old in enumerate(split_lines(text)):
            if old.startswith(start) and _is_bots(old.rstrip("\r\n"), change.old):
                # The label may be a person's. What follows it is derived.
                kept = old[: old.index("]]")] + line[line.index("]]") :]
                text = splice(text, Lines(number, number + 1), [kept])
                break
    return text if text == index else set_key(text, "last_updated", date)


def _line(layout: Layout, path: str, text: str) -> str:
    page = parse_page(text)
    line = f"- {page_link(layout, path, entry_of(path, text).title, layout.index)}{_status(page)}"
    lead = page.lead
    is_conflict = page.frontmatter.text("type") == CONFLICT
    if lead is None or is_conflict or not lead.is_bots or len(lead.words) > MAX_SUMMARY:
        return line
    # Alone, the sentence would be without whatever the rest of its paragraph takes back.
    if any(
        _TAKES_BACK.search(s.words) for s in page.statements if s.lead_in and s.lines == lead.lines
    ):
        return line
    return f"{line}: {escape(lead.words + _credited(lead.credit))}"


def _is_bots(line: str, page: Page) -> bool:
    """True if nothing follows the link, or a summary that the label of a footnote was made for.

    That still holds when a person has corrected or cut the lead, which so does not live on here.
    """
    link = INLINE.match(line, len("- "))
    rest = line[link.end() :].removeprefix(_status(page)) if link and "]]" in link[0] else None
    if not rest or any(targets_in(rest)) or "](" in rest:
        return rest == ""
    text = markdown_words(rest.removeprefix(": "))
    readings = [
        (text, ""),
        *((text[: m.start()], text[m.end() :]) for m in re.finditer(" — ", text)),
    ]
    labels, cited = [n.label for n in page.footnotes], [n.citation for n in page.footnotes]
    return any(
        footnote_labels(summary, (), credit, list(filter(None, cited[start:end])))[:1]
        == (labels[start],)
        for start in range(len(labels))
        for end in range(start + 1, min(start + MAX_CITATIONS, len(labels)) + 1)
        for summary, credit in readings
    )


def _status(page: Page) -> str:
    status = page.frontmatter.text("source_status")
    return escape(f" ({status})") if status else ""


def _credited(credit: str) -> str:
    return f" — {credit}" if credit else ""


def _insert(layout: Layout, text: str, change: PageChange, line: str) -> str:
    kind = PageType(change.entry.type) if change.entry.type in set(PageType) else PageType.CONCEPT
    is_conflict = change.entry.type == CONFLICT
    section = [layout.conflicts_section if is_conflict else layout.index_sections[kind]]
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


def without_entries(layout: Layout, index: str, changes: Iterable[PageChange]) -> str:
    """Without the bot's lines for the pages that are deleted."""
    for change in (change for change in changes if change.after is None):
        start = _line(layout, change.path, change.before or "").partition("]]")[0] + "]]"
        for number, line in enumerate(split_lines(index)):
            if line.startswith(start) and _is_bots(line.rstrip("\r\n"), change.old):
                index = delete_lines(index, Lines(number, number + 1))
                break
    return index
