"""How the headings of a source's own page follow an edit of the source."""

import posixpath
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from kgbot.wiki import editing
from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import to_markdown, words
from kgbot.wiki.names import name_key
from kgbot.wiki.page import Heading, Page, Written
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import HEADING_JOINT


def spent_headings(change: PageChange) -> Iterator[Heading]:
    """The source's own, as kgbot wrote them, over nothing but kgbot's statements, now all gone."""
    source = change.edited_source
    if not (source and "kgbot_format" in change.old.frontmatter.keys):
        return
    lines = split_lines(change.before or "")
    for heading in change.old.headings:
        is_as_written = lines[heading.lines.start].rstrip("\r\n") == _line(heading)
        before = _under(change.old, heading)
        is_copied = before and all(_has_it_from(source, s, heading) for s in before)
        if is_as_written and is_copied and not _under(change.new, heading):
            yield heading


def without_spent_headings(wiki: Snapshot, path: str, text: str) -> str:
    """One stays if a link leads to it, or if anything at all is left under it."""
    spent = {h.section for h in spent_headings(PageChange(path, wiki.texts.get(path), text))}
    if not spent:
        return text
    anchors = _anchors_into(wiki, path)
    for heading in reversed(parse_page(text).headings):
        is_free = heading.section in spent and name_key(heading.words.lower()) not in anchors
        if is_free and editing.is_bare(text, heading):
            text = editing.delete_lines(text, heading.lines)
    return text


def later_sections(
    outline: Sequence[tuple[str, ...]], section: tuple[str, ...]
) -> set[tuple[str, ...]]:
    """Those that follow it in the source, as a page has their headings."""
    later = outline[outline.index(section) + 1 :] if section in outline else ()
    return {tuple(map(words, one)) for one in later if len(one) <= len(section)}


def _line(heading: Heading) -> str:
    return f"{'#' * heading.level} {to_markdown(heading.words)}"


def _under(page: Page, heading: Heading) -> Sequence[Written]:
    depth = len(heading.section)
    return [s for s in page.statements if s.section[:depth] == heading.section]


def _has_it_from(source: str, statement: Written, heading: Heading) -> bool:
    cited = (c.heading.split(HEADING_JOINT) for c in statement.citations if c.path == source)
    return statement.is_bots and any(heading.words in headings for headings in cited)


def _anchors_into(wiki: Snapshot, path: str) -> set[str]:
    stem = posixpath.basename(path).removesuffix(".md").casefold()
    near = (p for p, text in wiki.texts.items() if p == path or stem in unquote(text).casefold())
    return {
        name_key(part.lower())
        for other in near
        for link in parse_page(wiki.texts[other]).links
        if link.anchor and (not link.target or wiki.resolver.resolve(link.target, other) == path)
        for part in link.anchor.split("#")
    }
