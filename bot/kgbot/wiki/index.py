"""The index, derived from the pages that changed. The gate derives it again in the same way."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from operator import gt

from kgbot.wiki.diff import PageChange
from kgbot.wiki.editing import append_to_section, delete_lines, splice
from kgbot.wiki.layout import CONFLICT, Layout, PageType
from kgbot.wiki.links import page_link, targets_in
from kgbot.wiki.long_lists import skimmed
from kgbot.wiki.markup import INLINE, escape, markdown_words, words
from kgbot.wiki.names import bare_name, name_key
from kgbot.wiki.page import Lines, Page
from kgbot.wiki.page_keys import dated
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import entry_of
from kgbot.wiki.source import Form, Origin
from kgbot.wiki.statement import MAX_CITATIONS, footnote_labels, standing
from kgbot.wiki.summary import lead_words
from kgbot.wiki.vocabulary import SUMMARY_WORD

SEPARATORS = (": ", " — ", " – ", " - ", " : ", "：")

_SUMMARY_COLUMN = re.compile(SUMMARY_WORD, re.I)


def updated_index(
    layout: Layout, index: str | None, changes: Iterable[PageChange], date: str
) -> str:
    text = "# Index\n" if index is None else index
    for change in changes:
        if change.after is None:
            continue
        if change.before is None:
            text = _insert(layout, text, change)
            continue
        for number, link in _bots_entries(layout, text, change):
            # The label may be a person's. What follows it is derived.
            line = _entry(layout, link, change.new, _columns_at(text, number))
            old = split_lines(text)[number].rstrip("\r\n")
            if line[1:] != old[1:]:
                text = splice(text, Lines(number, number + 1), [old[0] + line[1:]])
            break
    return text if text == index else dated(layout, text, date)


def without_entries(layout: Layout, index: str, changes: Iterable[PageChange]) -> str:
    """Without the bot's lines for the pages that are deleted."""
    for change in (change for change in changes if change.after is None):
        title = markdown_words(_link(layout, change.path, change.before or ""))
        for number, link in _bots_entries(layout, index, change):
            if markdown_words(link) == title:
                index = delete_lines(index, Lines(number, number + 1))
                break
    return index


def _link(layout: Layout, path: str, text: str) -> str:
    return page_link(layout, path, entry_of(path, text).title, layout.index)


def _entry(layout: Layout, link: str, page: Page, columns: tuple[str, ...]) -> str:
    """An item, or a row if there are columns."""
    head, summary = link + _status(page), escape(lead_words(page))
    if not columns:
        return f"- {head}{layout.index_separator}{summary}" if summary else f"- {head}"
    told = next((n for n, name in enumerate(columns) if n and _SUMMARY_COLUMN.search(name)), None)
    cells = [head, *(summary if n == told else "" for n in range(1, len(columns)))]
    return "|" + "".join(" " + cell.replace("|", "\\|") + " |" for cell in cells)


def _columns_at(index: str, number: int) -> tuple[str, ...]:
    if not split_lines(index)[number].startswith("|"):
        return ()
    return next((s.columns for s in parse_page(index).statements if s.lines.start == number), ())


def _bots_entries(layout: Layout, index: str, change: PageChange) -> Iterator[tuple[int, str]]:
    """The lines that kgbot wrote for a page, and their links."""
    # Its name may have come to be shared since, or ceased to be.
    forms = layout, replace(layout, shared_names=None), replace(layout, shared_names=frozenset())
    targets = {next(targets_in(_link(form, change.path, ""))) for form in forms}
    lines = split_lines(index)
    for number in (n for n, line in enumerate(lines) if _target_of(line) in targets):
        item = _as_item(lines[number].rstrip("\r\n"))
        if link := INLINE.match(item, len("- ")):
            rest = item[link.end() :].removeprefix(_status(change.old))
            is_labelled = "|" in link[0] or change.old.frontmatter.text("kgbot_format")
            if is_labelled and _is_bots(rest, change.old):
                yield number, link[0]


@lru_cache(maxsize=1 << 16)
def _target_of(line: str) -> str | None:
    item = _as_item(line.rstrip("\r\n"))
    link = INLINE.match(item, len("- ")) if item.startswith("- [") else None
    return next(targets_in(link[0]), None) if link else None


@lru_cache(maxsize=1 << 16)
def _sorted_as(line: str) -> str | None:
    """Only an entry has a place in the order."""
    is_entry = line.startswith(("- ", "* ")) and any(targets_in(line))
    return markdown_words(line).casefold() if is_entry else None


def _as_item(line: str) -> str:
    if not line.startswith("| ["):
        return re.sub(r"^\* ", "- ", line)
    cells = (cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line))
    return "- " + ": ".join(filter(None, cells))


def _is_bots(rest: str, page: Page) -> bool:
    """True if nothing follows the link, or a summary that the label of a footnote was made for.

    That still holds when a person has corrected or cut the lead, which so does not live on here.
    """
    if not rest or any(targets_in(rest)) or "](" in rest:
        return rest == ""
    text = markdown_words(rest.removeprefix(next(filter(rest.startswith, SEPARATORS), "")))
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
    keys = page.frontmatter
    is_models = keys.text("source_origin") == Origin.MODEL
    return escape(standing(keys.text("source_status"), Origin.MODEL if is_models else Origin.USER))


def _section(layout: Layout, change: PageChange, index: Page) -> str:
    """A page of no known kind goes under the name of its folder."""
    entry, folder = change.entry, layout.link_target(change.path).rpartition("/")[0]
    if entry.type == CONFLICT:
        return layout.conflicts_section
    implied = PageType.SOURCE if entry.source_path else layout.kind_at(change.path)
    kind = PageType(entry.type) if entry.type in set(PageType) else implied
    name = bare_name(folder.partition("/")[0]).replace("-", " ")
    if kind or not name or posixpath.dirname(change.path) in layout.folders.values():
        return layout.index_sections[kind or PageType.CONCEPT]
    headings = (h.words for h in index.headings if h.section)
    named = (words for words in headings if name_key(bare_name(words)) == name_key(name))
    return next(named, name.capitalize())


def _insert(layout: Layout, text: str, change: PageChange) -> str:
    index, short = skimmed(text)
    lines, kept = short.lines, short.kept
    name = _section(layout, change, index)
    named = (
        h for h in index.headings if h.section and h.words.casefold() == words(name).casefold()
    )
    heading = min(named, key=lambda heading: len(heading.section), default=None)
    start = short.end(heading.lines.end) if heading else len(lines) if name else 0
    ends = (kept[h.lines.start] for h in index.headings if h.section or name)
    end = next((number for number in ends if number >= start), len(lines))
    link = _link(layout, change.path, change.after or "")
    rows = (s for s in index.statements if s.form is Form.ROW)
    row = next((s for s in reversed(list(rows)) if start <= kept[s.lines.start] < end), None)
    if row and lines[kept[row.lines.start]].startswith("| ["):
        at = short.end(row.lines.end)
        return splice(text, Lines(at, at), [_entry(layout, link, change.new, row.columns)])
    line = _entry(layout, link, change.new, ())
    items = {kept[x.lines.start] for part in (index.pointers, index.statements) for x in part}
    starts = sorted(n for n in items | short.left_out if start <= n < end)
    listed = {n: title for n in starts if (title := _sorted_as(lines[n])) is not None}
    entries, titles = list(listed), list(listed.values())
    if not entries:
        section = heading.section if heading else [name] if name else []
        return append_to_section(text, section, [line])
    title = markdown_words(line).casefold()
    at = next((n for n, other in zip(entries, titles, strict=True) if other > title), -1)
    # A list that is far from alphabetical is in an order of reading or of arrival.
    if at < 0 or 10 * sum(map(gt, titles, titles[1:])) > len(titles):
        at = entries[-1] + 1
        while at < end and lines[at].strip() and not re.match(r"<!--|---|```", lines[at]):
            at += 1
    return splice(text, Lines(at, at), [lines[entries[0]][0] + line[1:]])
