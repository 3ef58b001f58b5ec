"""Which sources the wiki's pages cite, in any of the ways that people and agents write it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from kgbot.wiki.addresses import addresses_in
from kgbot.wiki.layout import CONFLICT, Layout, relative
from kgbot.wiki.links import Resolver, path_key, targets_in
from kgbot.wiki.names import bare_name
from kgbot.wiki.page import Page
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Form
from kgbot.wiki.twins import TELLING_NAME_BYTES, Twins
from kgbot.wiki.vocabulary import ARCHIVE, SOURCE_WORD

_MAX_PATH = 400

_KEY = re.compile(
    rf"(?:.*[_-])?(?:{SOURCE_WORD}|origin(?:al)?)(?:[_-]?(?:file|path|ref|doc|note|link|source)s?)?",
    re.I,
)
_LABEL = re.compile(rf"(?<![^\W_])(?:{SOURCE_WORD})[*_]{{0,2}}(?:[:：]| *\|)|\^\[", re.I)
_HEADING = re.compile(
    rf"[\W\d]*(?:(?:raw|related|primary|key|main) )?(?:{SOURCE_WORD})"
    r"(?: (?:files?|anchors?|links?|list|notes?|used|cited|consulted))?[\W\d]*",
    re.I,
)
"""Not any heading with such a word, since "Sources to read" lists what is still pending."""
_HEADING_PARTS = re.compile(r"[/&]| and ")
_KEY_LINE = re.compile(r"([^\s:#-][^:]*):")
_NAMING_KEYS = ("aliases", "tags")
"""kgbot adds to these on anybody's page, in a source's words."""
_NAME_START = re.compile(r"(?<![\w./-])(?=\w)")
_NAME_END = re.compile(r"(?![\w/-]|\.\w)")
_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")


@dataclass(frozen=True)
class Cited:
    sources: frozenset[str]
    addresses: frozenset[str]
    """The web pages that people and other agents name, by `address_key`."""
    by_others: frozenset[str]
    """The sources that are cited elsewhere than on kgbot's pages and in its footnotes."""


def cited_in(wiki: Snapshot, renamed: Mapping[str, str] | None = None) -> Cited:
    """`renamed` gives the present paths of files that pages may know by earlier ones.

    A mention in the index, in the log, in a block of code or on a conflict page is no citation.
    Nor is one in what kgbot took from a source, or a source could keep another from being read.
    """
    renamed = renamed or {}
    paths = {*wiki.paths, *renamed}
    sources = set(filter(wiki.layout.is_source, paths))
    anything, only_sources = Resolver(wiki.layout, paths), Resolver(wiki.layout, sources)
    names, addresses = _Names(wiki.layout, sources), set[str]()
    cited, by_others, twins = set[str](), set[str](), Twins(sources)
    for path in (path for path, entry in wiki.entries.items() if entry.type != CONFLICT):
        page = parse_page(wiki.texts[path])
        found = {anything.resolve(link.target, path) for link in page.links}
        noted = {note.citation.path for note in page.footnotes if note.citation}
        for target in _named_in_keys(page):
            meant = anything.resolve(target, path)
            if meant in (path, None):
                meant = only_sources.resolve(target, path) or names.by_stem(target)
            if meant is None and "kgbot_format" not in page.frontmatter.keys:
                # Many vaults keep a PDF out of git, and commit only its text.
                is_left_out = wiki.layout.is_source(target) and target not in noted
                meant = names.refiled(target)
                if meant is None and is_left_out:
                    meant = names.archived(target) or twins.of(target)
            found.add(meant)
        for line, lists_sources in _others_lines(wiki.texts[path], page):
            found.update(names.mentioned(line, lists_sources))
            addresses.update(addresses_in(line))
        here = {renamed.get(source, source) for source in found if source in sources and source}
        cited |= here
        if "kgbot_format" not in page.frontmatter.keys:
            by_others |= here - {renamed.get(source, source) for source in noted}
    return Cited(frozenset(cited), frozenset(addresses), frozenset(by_others))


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


def _others_lines(text: str, page: Page) -> Iterator[tuple[str, bool]]:
    """Each line that is not kgbot's or code, and whether its key or heading is for sources."""
    lines, is_kgbots = split_lines(text), "kgbot_format" in page.frontmatter.keys
    spans = [s.container for s in page.statements if s.is_bots and s.credit]
    spans += [s.lines for s in page.statements if s.is_bots or s.form is Form.CODE]
    spans += [note.lines for note in page.footnotes if note.citation]
    headings = {heading.lines.start: heading for heading in page.headings}
    if any(statement.is_bots for statement in page.statements) or is_kgbots:
        spans += [part.lines for part in page.headings]
        spans += [p.lines for p in page.pointers if not p.target.startswith("http")]
    skipped = {number for span in spans for number in range(span.start, span.end)}
    start, lists_sources = len(split_lines(page.frontmatter.raw)), False
    yield from () if is_kgbots else _key_lines(lines[:start])
    for number, line in enumerate(lines[start:], start):
        if number in headings:
            lists_sources = any(
                map(_HEADING.fullmatch, _HEADING_PARTS.split(headings[number].words))
            )
        if number not in skipped:
            yield line, lists_sources


def _key_lines(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Read as text, since the YAML may be invalid, or a value may say more than a name."""
    key = ""
    for line in lines:
        key = named[1] if (named := _KEY_LINE.match(line)) else key
        if key not in _NAMING_KEYS:
            yield line, bool(_KEY.fullmatch(key))


class _Names:
    """Finds sources that are named without a link."""

    def __init__(self, layout: Layout, sources: Iterable[str]) -> None:
        self._layout = layout
        self._paths: dict[str, str] = {}
        self._files: dict[str, str | None] = {}
        self._stems: dict[str, str | None] = {}
        # A vault in a subfolder names its sources from there.
        tails = ("raw/", "_raw/", *(f"{path_key(relative(r, layout.root))}/" for r in layout.raws))
        # Without its extension, a name means a note before it means a PDF.
        for path in sorted(sources, key=lambda path: (not path.endswith(".md"), path)):
            parts = path_key(path).split("/")
            for tail in ("/".join(parts[start:]) for start in range(max(1, len(parts) - 1))):
                if tail == path_key(path) or tail.startswith(tails):
                    self._paths[tail] = path
                    self._paths.setdefault(posixpath.splitext(tail)[0], path)
                self._name(tail, path)
            self._name(parts[-1], path)
            stem = posixpath.splitext(parts[-1])[0]
            self._stems[stem] = None if stem in self._stems else path
        tops = sorted({re.escape(key.partition("/")[0]) for key in self._paths})
        self._top = re.compile(rf"(?<![a-z0-9_-])(?:{'|'.join(tops)})/")

    def _name(self, name: str, path: str) -> None:
        if posixpath.splitext(name)[1]:
            self._files[name] = path if self._files.get(name, path) == path else None

    def by_stem(self, name: str) -> str | None:
        return self._stems.get(path_key(name))

    def refiled(self, dead: str) -> str | None:
        """The one source of that name, if it has only gone into a subfolder or come out of one."""
        folder, name = posixpath.split(path_key(dead).lstrip("./"))
        path = self._only(name)
        here = posixpath.dirname(path_key(path or "").lstrip("./"))
        shorter, longer = sorted((f"/{folder}/", f"/{here}/"), key=len)
        return path if folder and shorter in longer else None

    def archived(self, dead: str) -> str | None:
        """The one source of that name, if it was put away before git saw it at its first path."""
        path = self._only(posixpath.basename(path_key(dead)))
        was, now = (_in_archive(self._layout, place) for place in (dead, path or ""))
        return path if now and not was else None

    def _only(self, name: str) -> str | None:
        return self._files.get(name) if len(name.encode()) >= TELLING_NAME_BYTES else None

    def mentioned(self, line: str, lists_sources: bool) -> Iterator[str | None]:
        """A path counts anywhere, and a file's name where the page says that it is a source."""
        label = _LABEL.search(line)
        if not ("/" in line or "\\" in line or label or lists_sources):
            return
        text = path_key(_ESCAPE.sub("", unquote(line))).replace("\\", "/")
        text = re.sub(r"https?://\S+", " ", text)
        for top in self._top.finditer(text):
            yield _longest(text, top.start(), self._paths)
        label = _LABEL.search(text)
        if label or lists_sources:
            after = label.end() if label and not lists_sources else 0
            for start in _NAME_START.finditer(text, after, after + _MAX_PATH):
                yield _longest(text, start.start(), self._files)


def _in_archive(layout: Layout, path: str) -> bool:
    return any(bare_name(name) in ARCHIVE for name in relative(path, layout.root).split("/")[:-1])


def _longest(text: str, start: int, known: Mapping[str, str | None]) -> str | None:
    ends = [end.start() for end in _NAME_END.finditer(text[start : start + _MAX_PATH])]
    names = (text[start : start + end] for end in reversed(ends))
    return next((known[name] for name in names if name in known), None)
