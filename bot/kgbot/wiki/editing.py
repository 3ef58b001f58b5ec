"""Edits to one page's text. Every byte that an edit is not about stays as it was."""

import re
from collections.abc import Collection, Sequence

from kgbot.wiki.markup import to_markdown, words
from kgbot.wiki.page import Heading, Lines, Page, Written
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.source import HEADING_JOINT

MAX_SECTION_DEPTH = 5


def splice(text: str, lines: Lines, new: Sequence[str]) -> str:
    """Replaces a range of lines, ending the new ones as the page ends its own."""
    old = split_lines(text)
    end = "\r\n" if old and old[0].endswith("\r\n") else "\n"
    head = "".join(old[: lines.start])
    if new and head and not head.endswith(("\n", "\r")):
        head += end
    return head + "".join(line + end for line in new) + "".join(old[lines.end :])


def insert_block(text: str, before_line: int, block: Sequence[str]) -> str:
    """Puts lines after the last text above `before_line`, with a blank line on either side."""
    old = split_lines(text)
    at = before_line
    while at > 0 and not old[at - 1].strip():
        at -= 1
    gap = [""] if at < len(old) and old[at].strip() else []
    return splice(text, Lines(at, at), [*([""] if at else []), *block, *gap])


def append_to_section(
    text: str,
    section: Sequence[str],
    block: Sequence[str],
    above: Sequence[str] = (),
    later: Collection[tuple[str, ...]] = (),
) -> str:
    """Makes the headings that are missing.

    A new section goes before those named in `above`, and before its siblings among `later`.
    """
    if len(section) > MAX_SECTION_DEPTH:
        kept = MAX_SECTION_DEPTH - 1
        section = [*section[:kept], HEADING_JOINT.join(section[kept:])]
    page = parse_page(text)
    depth = len(section)
    while depth and find_section(page, section[:depth]) is None:
        depth -= 1
    parent = find_section(page, section[:depth]) if depth else None
    below = [h for h in page.headings if h.section and h.lines.start > _start(parent)]
    siblings = [h for h in below if h.section in later and _same(h.section[:-1], section[:depth])]
    if depth < len(section) and parent:
        below = [h for h in below if h in siblings or h.level <= parent.level]
    elif depth < len(section):
        below = [h for h in below if h in siblings or any(_same(h.section, [t]) for t in above)]
    level = parent.level if parent else 1
    headings = [
        line
        for offset, title in enumerate(section[depth:], start=1)
        for line in (f"{'#' * min(6, level + offset)} {to_markdown(title)}", "")
    ]
    return insert_block(
        text, below[0].lines.start if below else _body_end(text), [*headings, *block]
    )


def find_section(page: Page, section: Sequence[str]) -> Heading | None:
    return next((h for h in page.headings if h.section and _same(h.section, section)), None)


def is_bare(text: str, heading: Heading) -> bool:
    """Nothing at all stands under it, not even a lower heading."""
    page, lines = parse_page(text), split_lines(text)
    ends = [h.lines.start for h in page.headings if h.level <= heading.level]
    ends += [note.lines.start for note in page.footnotes]
    end = min((n for n in ends if n >= heading.lines.end), default=len(lines))
    return not "".join(lines[heading.lines.end : end]).strip()


def last_in(page: Page, section: Sequence[str]) -> Written | None:
    return next((s for s in reversed(page.statements) if _same(s.section, section)), None)


def table_end(page: Page, section: Sequence[str], columns: Sequence[str]) -> int | None:
    """Where more rows go, if the section ends in a table of the bot's with these columns."""
    last = last_in(page, section)
    if last and last.is_bots and not last.credit and columns:
        return last.container.end if last.columns == tuple(map(words, columns)) else None
    return None


def append_footnotes(text: str, footnotes: Sequence[str]) -> str:
    page = parse_page(text)
    if _body_end(text) == page.length:
        return insert_block(text, page.length, footnotes)
    end = page.footnotes[-1].lines.end
    return splice(text, Lines(end, end), footnotes)


def replace_within(text: str, lines: Lines, old: str, new: str) -> str:
    """Replaces Markdown inside some lines, however a person has wrapped it since."""
    split = split_lines(text)
    block = "".join(split[lines.start : lines.end])
    pattern = r"\s[\s>]*".join(map(re.escape, old.split()))
    if not new:
        pattern = rf"{pattern}[ \t]+(?=\S)|\s[\s>]*{pattern}"
    block = re.sub(pattern, lambda _: new, block, count=1)
    return "".join([*split[: lines.start], block, *split[lines.end :]])


def remove_statement(text: str, statement: Written) -> str:
    """Takes its table or quotation along when nothing else is in it. Headings always stay."""
    page = parse_page(text)
    box = statement.container
    others = [s.lines for s in page.statements if s is not statement and s != statement]
    others += [x.lines for part in (page.pointers, page.headings, page.footnotes) for x in part]
    if statement.lines in others:
        text = replace_within(text, statement.lines, statement.raw, "")
    elif any(box.start <= lines.start < box.end for lines in others):
        text = delete_lines(text, statement.lines)
    else:
        text = delete_lines(text, box)
    return remove_footnotes(text, statement.labels)


def remove_footnotes(text: str, labels: Sequence[str]) -> str:
    """Keeps any that a person has since referred to elsewhere."""
    for note in reversed(parse_page(text).footnotes):
        if note.label in labels and text.count(f"[^{note.label}]") == 1:
            text = delete_lines(text, note.lines)
    return text


def delete_lines(text: str, lines: Lines) -> str:
    old = split_lines(text)
    above = lines.start > 0 and not old[lines.start - 1].strip("> \t\r\n")
    below = lines.end == len(old) or not old[lines.end].strip("> \t\r\n")
    if above and below and lines.end < len(old) and old[lines.end].strip():
        return splice(text, Lines(lines.start, lines.end + 1), [])
    return splice(text, Lines(lines.start - (above and below), lines.end), [])


def _body_end(text: str) -> int:
    """The line where the footnotes at the foot of the page start."""
    page, lines = parse_page(text), split_lines(text)
    end = page.length
    for note in reversed(page.footnotes):
        if "".join(lines[note.lines.end : end]).strip():
            break
        end = note.lines.start
    return end


def _start(heading: Heading | None) -> int:
    return heading.lines.start if heading else -1


def _same(found: Sequence[str], wanted: Sequence[str]) -> bool:
    return [title.casefold() for title in found] == [words(title).casefold() for title in wanted]
