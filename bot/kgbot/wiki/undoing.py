"""Taking a source out of the wiki again. Whatever a person wrote stays, and so does its page."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kgbot.wiki import editing
from kgbot.wiki.authorship import Authorship
from kgbot.wiki.curation.succession import unrelated
from kgbot.wiki.diff import PageChange, changed_pages
from kgbot.wiki.frontmatter import set_key
from kgbot.wiki.index import updated_index, without_entries
from kgbot.wiki.layout import CONFLICT
from kgbot.wiki.links import targets_in
from kgbot.wiki.log import Deed, LogEntry, appended_log
from kgbot.wiki.markup import INLINE, escape, markdown_words
from kgbot.wiki.names import slug
from kgbot.wiki.page import Page, Written
from kgbot.wiki.page_keys import dated, with_derived_keys
from kgbot.wiki.parse import parse_page
from kgbot.wiki.provenance import source_line
from kgbot.wiki.snapshot import Entry, Snapshot


@dataclass(frozen=True)
class Undoing:
    files: dict[str, str | None]
    pages: tuple[PageChange, ...]
    kept: tuple[tuple[str, str], ...]
    """Each page on which something of the source remains, and what."""
    slug: str


def undo(
    wiki: Snapshot, own: Entry, changes: Sequence[PageChange], authors: Authorship, date: str
) -> Undoing:
    """`changes` are the source's, newest first. A page that is still as one left it is put back."""
    before, wiki = wiki, unrelated(wiki, own.path)
    layout, source = wiki.linking, own.source_path
    texts = {p: wiki.texts[p] for p, e in wiki.entries.items() if layout.owns(p) and not e.private}
    kept = []
    for change in changes:
        if change.before is not None and texts.get(change.path) == change.after:
            texts[change.path] = change.before
        elif any(not _cites(s, source) for s in change.removed):
            kept.append((change.path, "What this source displaced is not put back in its place."))
    for path in (path for path in texts if wiki.entries[path].type != CONFLICT):
        stale = _stale_paths(wiki, path, texts[path], changes, own)
        texts[path] = _without_statements(texts[path], {source, *stale})
    touched = {own.path, *(path for path, text in texts.items() if text != wiki.texts[path])}
    gone = {path for path in touched if _is_spent(wiki, path, texts, authors)}
    for path in texts.keys() - gone:
        text = _without_links(wiki, path, texts[path], gone, own.path, authors)
        if text != wiki.texts[path] or path == own.path:
            text = _without_headings(path, text, authors)
            text = set_key(text, "source_hash", "") if path == own.path else text
            texts[path] = dated(layout, with_derived_keys(layout, wiki.texts[path], text), date)
        is_empty = path == own.path or (path in touched and not _said(parse_page(text), path))
        kept += [(path, why) for why in _remains(texts[path], source, is_empty)]
    after = {p: text for p, text in {**wiki.texts, **texts}.items() if p not in gone}
    pages = changed_pages(before, replace(wiki, texts=after))
    subject = slug(posixpath.basename(own.path).removesuffix(".md"))
    files: dict[str, str | None] = {page.path: page.after for page in pages}
    removed = sum(len(page.removed) for page in pages)
    deed = Deed("revert", "none", [source], list(files), f"Removed {removed} statements.")
    log, index = wiki.texts.get(layout.log), wiki.texts.get(layout.index)
    files[layout.log] = appended_log(layout, log, LogEntry(date, subject, "REVERT"), deed)
    if index is not None:
        files[layout.index] = updated_index(
            layout, without_entries(layout, index, pages), pages, date
        )
    return Undoing(files, pages, tuple(dict.fromkeys(sorted(kept))), subject)


def _cites(statement: Written, *sources: str) -> bool:
    return any(citation.path in sources for citation in statement.citations)


def _stale_paths(
    wiki: Snapshot, path: str, text: str, changes: Sequence[PageChange], own: Entry
) -> set[str]:
    """A page that is put back may cite this source by an earlier path, or one that is gone."""
    if text == wiki.texts[path]:
        return set()
    earlier = {change.entry.source_path for change in changes if change.path == own.path}
    then, now = (
        {c.path for statement in parse_page(one).statements for c in statement.citations}
        for one in (text, wiki.texts[path])
    )
    return {cited for cited in then - now if cited in earlier or cited not in wiki.paths}


def _without_statements(text: str, sources: Collection[str]) -> str:
    """From the foot of the page up, so that no list item outlives its parent."""
    for label, statement in reversed(list(parse_page(text).by_label.items())):
        if _cites(statement, *sources) and (now := parse_page(text).by_label.get(label)):
            text = editing.remove_statement(text, now)
    return text


def _is_spent(wiki: Snapshot, path: str, texts: Mapping[str, str], authors: Authorship) -> bool:
    """Nothing on it is a person's, and nothing of a person's links to it."""
    if path not in texts:
        return False
    page = parse_page(texts[path])
    has_comment = "#" in re.sub(r'".*"', "", page.frontmatter.raw)
    if _said(page, path) or page.asides or has_comment or not authors.is_all_bots(path, page):
        return False
    layout, going = wiki.linking, [PageChange(path, wiki.texts[path], None)]
    index = parse_page(without_entries(layout, wiki.texts.get(layout.index, ""), going))
    if any(wiki.resolver.resolve(link.target, layout.index) == path for link in index.links):
        return False
    others = (other for other in wiki.texts if other != path and wiki.layout.is_page(other))
    return not any(_needs(wiki, other, path, authors) for other in others)


def _needs(wiki: Snapshot, path: str, target: str, authors: Authorship) -> bool:
    """Whether the page at `path` has a link to `target` that kgbot may not take out."""
    page, entry = parse_page(wiki.texts[path]), wiki.entries[path]
    if any(wiki.resolver.resolve(to, path) == target for to in targets_in(page.frontmatter.raw)):
        return True
    links = [link for link in page.links if wiki.resolver.resolve(link.target, path) == target]
    if not links or entry.private or entry.type == CONFLICT or not wiki.layout.owns(path):
        return bool(links)
    ours = [pointer.lines for pointer in page.pointers if authors.is_bots(path, pointer)]
    ours += [statement.lines for statement in page.statements if statement.is_bots]
    shared = {statement.container for statement in page.statements if not statement.is_bots}
    ours += [s.container for s in page.statements if s.credit and s.container not in shared]
    for link in links:
        here = (s for s in page.statements if s.lines.start < link.line <= s.lines.end)
        if any(link.target in statement.raw and not statement.is_bots for statement in here):
            return True
    return not all(any(at.start < link.line <= at.end for at in ours) for link in links)


def _said(page: Page, path: str) -> list[Written]:
    made = source_line(page.frontmatter, path)
    return [statement for statement in page.statements if statement.raw != made]


def _without_links(
    wiki: Snapshot, path: str, text: str, gone: set[str], own: str, authors: Authorship
) -> str:
    """A listed link goes, and one in a statement of the bot's becomes the words that it showed."""

    def leads_to(target: str | None) -> str | None:
        return wiki.resolver.resolve(target.partition("#")[0], path) if target else None

    def unlinked(match: re.Match[str]) -> str:
        is_gone = leads_to(next(targets_in(match[0]), None)) in gone
        return escape(markdown_words(match[0])) if is_gone else match[0]

    page = parse_page(text)
    for pointer in reversed(page.pointers):
        is_credit = pointer.section == (wiki.layout.sources_heading,)
        to = leads_to(pointer.target)
        if (to in gone or (to == own and is_credit)) and authors.is_bots(path, pointer):
            text = editing.delete_lines(text, pointer.lines)
    for label in page.by_label:
        old = parse_page(text).by_label.get(label)
        if (
            old
            and not old.raw.startswith("`")
            and (new := INLINE.sub(unlinked, old.raw)) != old.raw
        ):
            text = editing.replace_within(text, old.lines, old.raw, new)
    return text


def _without_headings(path: str, text: str, authors: Authorship) -> str:
    """Those that kgbot made, and under which nothing is left."""
    for heading in reversed(parse_page(text).headings):
        if heading.section and editing.is_bare(text, heading) and authors.is_bots(path, heading):
            text = editing.delete_lines(text, heading.lines)
    return text


def _remains(text: str, source: str, is_empty: bool) -> Iterator[str]:
    left = [statement for statement in parse_page(text).statements if _cites(statement, source)]
    for statement in left:
        yield f"\"{statement.words[:200]}\" cites the source, and is a person's or a conflict's."
    if is_empty and not left:
        yield "The page stays, since a person wrote on it or links to it."
