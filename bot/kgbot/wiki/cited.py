"""Which sources the wiki's pages cite, in any of the ways that people and agents write it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kgbot.wiki.addresses import addresses_in, files_on_forges
from kgbot.wiki.layout import CONFLICT, Layout, PageType
from kgbot.wiki.links import Resolver, targets_in
from kgbot.wiki.page import Page
from kgbot.wiki.pairing import Hints
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.preprints import own_preprint
from kgbot.wiki.snapshot import Entry, Snapshot
from kgbot.wiki.source import Form
from kgbot.wiki.source_names import LABEL, Mention, SourceNames, only_tokens
from kgbot.wiki.twins import Twins
from kgbot.wiki.vocabulary import SOURCE_WORD

_KEY = re.compile(
    rf"(?:.*[_-])?(?:{SOURCE_WORD}|origin(?:al)?)(?:[_-]?(?:file|path|ref|doc|note|link|source)s?)?",
    re.I,
)
_HEADING = re.compile(
    rf"[\W\d]*(?:(?:raw|related|primary|key|main) )?(?:{SOURCE_WORD})"
    r"(?: (?:files?|anchors?|links?|list|notes?|used|cited|consulted))?[\W\d]*",
    re.I,
)
"""Not any heading with such a word, since "Sources to read" lists what is still pending."""
_READING = re.compile(r"reference|citation|related|参考|參考", re.I)
"""Such a list also has works that nobody has read, so a title in it proves nothing."""
_FILE_FIELD = re.compile(
    r"[\s>*_|-]*(?:file(?:[ _-]?name)?|document|pdf|datei|archivo|arquivo|fichier|файл|"
    r"文件名?|檔案|檔名|ファイル名?|파일명?)[*_]{0,2}(?:[:：]| *\|)",
    re.I,
)
"""On a page about a source, this can only be the source's own file."""
_FILE = re.compile(r"[^:/]*/.*\.\w{2,8}")
_HEADING_PARTS = re.compile(r"[/&]| and ")
_UNREAD = re.compile(
    r"(?<![a-z])(?:(?:not(?: yet)?(?: been)?|never|to be) (?:ingested|compiled|summari[sz]ed)|"
    r"not yet (?:been )?(?:read|processed)|un-?ingested|unread[ _-](?:sources|files)|"
    r"(?:unprocessed|pending|uncompiled)[ _-](?:raw|sources?|files|ingest)|"
    r"(?:to|awaiting)[ _-]ingest(?:ion)?\W*(?::|$))|"
    r"[未待] ?(?:摄[入取]|攝[入取]|消化|收[录錄]|ingest)",
    re.I,
)
_LATER = r"to[ _-]?(?:do|read)|next|pending|backlog|queue|unread|further|wanted|待|下一步|延伸"
_AHEAD = re.compile(rf"(?<![a-z])(?:{_LATER})(?![a-z])", re.I)
_TO_DO = re.compile(rf"\W*(?:\[ \]|(?:{_LATER})[\w *]{{0,20}}[:：])", re.I)
_NAMES = re.compile(r"\[\[[^\[\]]*\]\]|\]\([^()]*\)|`[^`]*`|[\w-]+\.[a-z]\w*")
"""A word in a file's name is no remark on it."""
_MAX_REMARK = 240
_KEY_LINE = re.compile(r"([^\s:#-][^:]*):")
_NAMING_KEYS = ("aliases", "tags")
"""kgbot adds to these on anybody's page, in a source's words."""


@dataclass(frozen=True)
class Cited:
    sources: frozenset[str]
    addresses: frozenset[str]
    """The web pages that people and other agents name, by `address_key`."""
    by_others: frozenset[str]
    """The sources that are cited elsewhere than on kgbot's pages and in its footnotes."""
    hints: Hints


class _Line(NamedTuple):
    text: str
    under: str = ""
    """Its key or heading, if that is for sources."""
    is_unread: bool = False
    """The page says that what is named here has not been taken in, so not even a link counts."""
    is_ahead: bool = False
    """It is about work to come, so only a link or a path counts."""

    @classmethod
    def heading(cls, words: str, is_for_sources: bool) -> "_Line":
        under = words if is_for_sources else ""
        return cls(words, under, bool(_UNREAD.search(words)), bool(_AHEAD.search(words)))

    def over(self, text: str) -> "_Line":
        remarks = _NAMES.sub(" ", text) if len(text) <= _MAX_REMARK else ""
        is_unread = self.is_unread or bool(_UNREAD.search(remarks))
        return _Line(text, self.under, is_unread, self.is_ahead or bool(_TO_DO.match(text)))


class Trace(NamedTuple):
    """What of a page may cite a source, whichever files there are. It survives being JSON."""

    is_others: bool
    links: list[str]
    """The targets that are not among `linked`."""
    noted: list[str]
    keyed: list[str]
    unread: list[str]
    """The targets of links to what the page says has not been taken in."""
    linked: list[str]
    """Those on the other lines that are not kgbot's."""
    lines: list[tuple[str, str, bool] | str]
    """Each that may name a source, with its heading and `is_ahead`; or just a word that may."""
    preprint: str


def trace_of(layout: Layout, text: str) -> Trace:
    page = parse_page(text)
    said, is_others = list(_others_lines(text, page)), "kgbot_format" not in page.frontmatter.keys
    lines: list[tuple[str, str, bool] | str] = []
    for line in (line for line in said if not line.is_unread):
        is_labelled = line.under or LABEL.search(line.text) or "://" in line.text
        if is_labelled or (tokens := only_tokens(layout, line.text)) is None:
            lines.append((line.text, line.under, line.is_ahead))
        elif is_others and not line.is_ahead:
            lines += tokens
    links = dict.fromkeys(link.target for link in page.links)
    unread = [t for line in said if line.is_unread for t in targets_in(line.text)]
    linked = dict.fromkeys(t for line in said if not line.is_unread for t in targets_in(line.text))
    noted = dict.fromkeys(note.citation.path for note in page.footnotes if note.citation)
    own = [target for target in links if target not in linked]
    keyed = [*_named_in_keys(page)]
    preprint = own_preprint(page, split_lines(text)) if "arxiv.org" in text else ""
    return Trace(is_others, own, [*noted], keyed, unread, [*linked], lines, preprint)


def cited_in(
    wiki: Snapshot,
    renamed: Mapping[str, str] | None = None,
    read: Callable[[str], Trace] | None = None,
) -> Cited:
    """`renamed` gives the present paths of files that pages may know by earlier ones.

    A mention in the index, in the log, in a block of code or on a conflict page is no citation.
    Nor is one in what kgbot took from a source, or a source could keep another from being read.
    """
    renamed = renamed or {}
    paths = {*wiki.paths, *renamed}
    sources = set(filter(wiki.layout.is_source, paths))
    anything, only_sources = Resolver(wiki.layout, paths), Resolver(wiki.layout, sources)
    names, addresses = SourceNames(wiki.layout, sources, paths), set[str]()
    cited, by_others, twins = set[str](), set[str](), Twins(sources)
    hints = Hints()

    @lru_cache(maxsize=1024)
    def mentioned(text: str, is_given: bool, folders: frozenset[str]) -> list[Mention]:
        """Many pages have the same line."""
        return list(names.mentioned(text, is_given, folders))

    for path, entry in wiki.entries.items():
        if entry.type == CONFLICT:
            continue
        trace, dead = read(path) if read else trace_of(wiki.layout, wiki.texts[path]), []
        is_others, noted, keyed = trace.is_others, set(trace.noted), set[str | None]()
        for target in trace.keyed:
            meant = anything.resolve(target, path)
            if meant in (path, None):
                meant = only_sources.resolve(target, path) or names.by_stem(target)
            if meant is None and is_others and target not in noted and _FILE.fullmatch(target):
                # Many vaults keep a PDF out of git, and commit only its text.
                meant = twins.of(target) if wiki.layout.is_source(target) else None
                dead += [] if meant else [target]
            keyed.add(meant)
        is_summary = is_others and _is_about_a_source(wiki.layout, entry)
        texts = (line[0] for line in trace.lines if not isinstance(line, str))
        folders = frozenset(names.folders_in(texts) if is_summary else ())
        found = {anything.resolve(target, path) for target in trace.links}
        unread = {anything.resolve(target, path) for target in trace.unread}
        found = found - unread | noted & found | keyed
        found.update([anything.resolve(target, path) for target in trace.linked])
        for line in trace.lines:
            if isinstance(line, str):
                hints.stems.extend((path, mention.path) for mention in names.by_tokens([line]))
                continue
            text, under, is_ahead = line
            addresses.update(addresses_in(text))
            is_given = bool(under or (is_summary and _FILE_FIELD.match(text)))
            mentions = mentioned(text, is_given, folders)
            found.update(sure := {mention.path for mention in mentions if mention.is_sure})
            if not is_others or is_ahead:
                continue
            # A forge's address may be of another repository, so it counts only as a name does.
            hints.paths.extend((path, f) for f in files_on_forges(text) if f in sources)
            for file, is_sure, is_stem in mentions:
                if not is_sure:
                    meant = file if file in sources else twins.of(file) or file
                    (hints.stems if is_stem else hints.files).append((path, meant))
            words = "" if sure else _given_as_source(text, under)
            if words and not any(anything.resolve(t, path) for t in targets_in(text)):
                hints.phrases.append((path, words))
        here = {renamed.get(source, source) for source in found if source in sources and source}
        cited |= here
        if is_others:
            by_others |= here - {renamed.get(source, source) for source in noted}
            hints.paths.extend((path, target) for target in dead)
            if is_summary and not (here or dead):
                hints.pages.append(path)
                if trace.preprint:
                    hints.preprints.append((path, trace.preprint))
    return Cited(frozenset(cited), frozenset(addresses), frozenset(by_others), hints)


def _is_about_a_source(layout: Layout, entry: Entry) -> bool:
    is_typed = entry.type.casefold().startswith(("source", "summary"))
    return is_typed or layout.kind_at(entry.path) is PageType.SOURCE


def _given_as_source(line: str, under: str) -> str:
    label = None if under else LABEL.search(line)
    called = label[0] if label else under
    if not called or _READING.search(called):
        return ""
    return line[label.end() if label else 0 :].strip()


def _named_in_keys(page: Page) -> Iterator[str]:
    for key, held in page.frontmatter.keys.items():
        if _KEY.fullmatch(str(key)) and (key == "source_path" or not _is_kgbots(page, key)):
            for value in _scalars(held):
                yield from [*targets_in(value)] or (value, *map(str.strip, value.split(",")))


def _is_kgbots(page: Page, key: str) -> bool:
    return "kgbot_format" in page.frontmatter.keys and key.startswith("source_")


def _scalars(value: object, depth: int = 3) -> Iterator[str]:
    """An unquoted `[[link]]` is a list within a list to YAML."""
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _scalars(inner, depth - 1)


def _others_lines(text: str, page: Page) -> Iterator[_Line]:
    """Each line that is not kgbot's or code."""
    lines, is_kgbots = split_lines(text), "kgbot_format" in page.frontmatter.keys
    spans = [s.container for s in page.statements if s.is_bots and s.credit]
    spans += [s.lines for s in page.statements if s.is_bots or s.form is Form.CODE]
    spans += [note.lines for note in page.footnotes if note.citation]
    headings = {heading.lines.start: heading for heading in page.headings}
    if any(statement.is_bots for statement in page.statements) or is_kgbots:
        spans += [part.lines for part in page.headings]
        spans += [p.lines for p in page.pointers if not p.target.startswith("http")]
    skipped = {number for span in spans for number in range(span.start, span.end)}
    start, above = len(split_lines(page.frontmatter.raw)), _Line("")
    yield from () if is_kgbots else _key_lines(lines[:start])
    for number, line in enumerate(lines[start:], start):
        if number in headings:
            words = headings[number].words
            is_for_sources = any(map(_HEADING.fullmatch, _HEADING_PARTS.split(words)))
            above = _Line.heading(words, is_for_sources)
        if number not in skipped:
            yield above.over(line)


def _key_lines(lines: Iterable[str]) -> Iterator[_Line]:
    """Read as text, since the YAML may be invalid, or a value may say more than a name."""
    key = ""
    for line in lines:
        key = named[1] if (named := _KEY_LINE.match(line)) else key
        if key not in _NAMING_KEYS:
            yield _Line.heading(key, bool(_KEY.fullmatch(key))).over(line)
