"""Which source another tool's page means, where it gives a name and no working path.

Names must be equal but for their spelling. A likeness is never enough, since the next part of a
series is very like the last, and a source that is wrongly taken for done is never read.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from kgbot.wiki.layout import relative
from kgbot.wiki.links import path_key
from kgbot.wiki.names import bare_name, name_key
from kgbot.wiki.preprints import papers_meant
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.twins import without_format
from kgbot.wiki.vocabulary import ARCHIVE, SOURCE_PAGES

TELLING_KEY_BYTES = 15
"""A shorter name, such as "meeting notes", is often another document's too."""
HABIT = 3
"""So many pages named after their sources show that a vault names them so."""

_MAX_PHRASE, _MAX_PIECES, _MAX_NAMESAKES = 600, 8, 8
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-3]\d)(?!\d)")
_LABEL = "|".join(map(re.escape, ("src", *SOURCE_PAGES)))
_LABELLED = re.compile(rf"^(?:{_LABEL})[-_:：]|(?:[-_]| [-–—] )(?:{_LABEL})$", re.I)
_EXTENSION = re.compile(r"\.[a-z][a-z\d]{0,7}$")
_BREAK = re.compile(r"([][()（）“”\"«»《》「」|,;，；·*`]|(?:^| )[-–—]+ |\. |[:：])")
_SEQUEL = re.compile(
    r"\W*(?:(?:part|pt|vol|volume|chapter|ch|episode|ep|no|v|第)\W*)?"
    r"(?:\d{1,3}|[ivx]+|[一二三四五六七八九十上中下续續])(?![a-z\d])|\W*(?:part|vol|cont)",
    re.I,
)


@dataclass(frozen=True)
class Hints:
    """What the pages of others say about their sources that is no sure path to a file."""

    paths: list[tuple[str, str]] = field(default_factory=list)
    """A page, and the path of its source, where there is no file."""
    phrases: list[tuple[str, str]] = field(default_factory=list)
    """A page, and words that it gives as a source."""
    pages: list[str] = field(default_factory=list)
    """Those that are about a source, and cite none."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """A page, and a file that it names in passing or in another spelling. It may have moved."""
    stems: list[tuple[str, str]] = field(default_factory=list)
    """A page, and a source whose name it has without the extension, and so may be a page's."""
    preprints: list[tuple[str, str]] = field(default_factory=list)
    """One of `pages`, and the arXiv number that it gives as its source's."""

    def __bool__(self) -> bool:
        return bool(self.paths or self.phrases or self.pages or self.files or self.stems)


@dataclass(frozen=True)
class _Name:
    keys: frozenset[str]
    dates: frozenset[tuple[str, ...]]
    numbers: frozenset[str]

    @classmethod
    def of(cls, *spellings: str) -> "_Name":
        dates = frozenset(date for text in spellings for date in DATE.findall(text))
        undated = [DATE.sub("-", text).strip("-_ ") for text in spellings]
        keys = frozenset(filter(None, (_key(_LABELLED.sub("", text)) for text in undated)))
        return cls(keys, dates, frozenset(re.findall(r"[1-9]\d*", " ".join(undated))))

    def agrees_with(self, other: "_Name") -> bool:
        """One may leave out a date or a number, but not give another."""
        return (self.dates <= other.dates or other.dates <= self.dates) and (
            self.numbers <= other.numbers or other.numbers <= self.numbers
        )


def paired(
    wiki: Snapshot,
    hints: Hints,
    titles: Mapping[str, str],
    could_know: Callable[[str, str], bool],
) -> dict[str, str]:
    """For each source that is meant, a page that means it.

    `titles` has every source, cited or not, with its own title if it has one. `could_know` says
    whether a page was written when a source was already there.
    """
    shelf, found = _Shelf(wiki, titles, could_know, _stem), dict[str, str]()
    stems = [(page, file) for page, file in hints.stems if not shelf.is_a_page(_bare_stem(file))]
    for page, file in dict.fromkeys((*stems, *hints.files)):
        if file in titles and could_know(page, file):
            found[file] = page
    for page, dead in (*hints.paths, *(hint for hint in hints.files if hint[1] not in titles)):
        if source := shelf.moved_from(dead, page):
            found[source] = page
    for page, phrase in hints.phrases:
        found.update(dict.fromkeys(shelf.named_in(phrase, page), page))
    found |= _by_file_name(wiki, hints.pages, titles, could_know)
    found.update(papers_meant(wiki, hints.preprints, titles, could_know))
    names = {page: _Name.of(_stem(page), wiki.entries[page].title) for page in hints.pages}
    # A page about code, data or a picture is named without that extension too.
    shelves = [shelf]
    if names and any(_stem(path) != _bare_stem(path) for path in titles):
        shelves.append(_Shelf(wiki, titles, could_know, _bare_stem))

    def about(page: str, shortest: int) -> str | None:
        return next(filter(None, (one.only(names[page], page, shortest) for one in shelves)), None)

    by_any = {page: about(page, shortest=1) for page in names}
    count = len(set(by_any.values()) - {None})
    is_habit = count >= HABIT and 2 * count > len(names)
    for page in names:
        if source := by_any[page] if is_habit else about(page, TELLING_KEY_BYTES):
            found[source] = page
    return found


def _by_file_name(
    wiki: Snapshot,
    pages: Sequence[str],
    sources: Iterable[str],
    could_know: Callable[[str, str], bool],
) -> dict[str, str]:
    """A title such as `ADR.md` is a file's name, however short it is."""
    named = defaultdict(list)
    for path in sources if pages else ():
        named[path_key(posixpath.basename(path))].append(path)
    titled = ((page, named[path_key(wiki.entries[page].title)]) for page in pages)
    only = ((page, paths[0]) for page, paths in titled if len(paths) == 1)
    return {path: page for page, path in only if "." in path[-9:] and could_know(page, path)}


class _Shelf:
    def __init__(
        self,
        wiki: Snapshot,
        titles: Mapping[str, str],
        could_know: Callable[[str, str], bool],
        stem: Callable[[str], str],
    ) -> None:
        self._layout, self._could_know = wiki.layout, could_know
        self._pages: dict[str, set[str]] = defaultdict(set)
        for path, entry in wiki.entries.items():
            for called in (_stem(path), *entry.names):
                self._pages[_key(called)].add(path)
        self._names = {path: _Name.of(stem(path), title) for path, title in titles.items()}
        self._by_key: dict[tuple[object, ...], list[str]] = defaultdict(list)
        for path, name in self._names.items():
            for key in name.keys:
                for place in ((key,), *((key, date) for date in name.dates or [None])):
                    self._by_key[place].append(path)
        self._openings = {_opening(key) for name in self._names.values() for key in name.keys}
        self._openings |= set(map(_opening, self._pages))

    def is_a_page(self, name: str) -> bool:
        return _key(name) in self._pages

    def only(self, name: _Name, page: str, shortest: int = TELLING_KEY_BYTES) -> str | None:
        """The one document of that name. Of its formats, a note stands for the others."""
        keys = [key for key in name.keys if len(key.encode()) + 8 * len(name.dates) >= shortest]
        dates = [(date,) for date in (*name.dates, None)] if name.dates else [()]
        lists = [self._by_key.get((key, *date), ()) for key in keys for date in dates]
        if any(len(paths) > _MAX_NAMESAKES for paths in lists):
            return None
        named = {p for paths in lists for p in paths if name.agrees_with(self._names[p])}
        known = sorted(p for p in named if self._could_know(page, p))
        if len({without_format(path) for path in known}) != 1:
            return None
        return next((path for path in known if path.endswith(".md")), known[0])

    def named_in(self, phrase: str, page: str) -> Iterator[str]:
        """A name stands between marks such as quotes or commas, and the longest wins.

        The name of another page means that page.
        """
        parts, start = _BREAK.split(phrase[:_MAX_PHRASE]), 0
        ends = [end for end in range(len(parts)) if not end % 2 and _ends_name(parts, end)]
        while start < len(parts):
            rest = _LABELLED.sub("", "".join(parts[start:]).strip()[:40])
            reach = 2 * _MAX_PIECES if _opening(_key(rest)) in self._openings else 0
            for end in reversed([end for end in ends if 0 <= end - start < reach]):
                words = without_format("".join(parts[start : end + 1]).strip())
                pages = self._pages.get(_key(words), ())
                is_page = len(pages) > (page in pages)
                source = None if is_page else self.only(_Name.of(words), page)
                if source or is_page:
                    yield from filter(None, [source])
                    start = end
                    break
            start += 2

    def moved_from(self, dead: str, page: str) -> str | None:
        source = self.only(_Name.of(_stem(dead)), page)
        return source if source and self._may_have_moved(posixpath.dirname(dead), source) else None

    def _may_have_moved(self, folder: str, source: str) -> bool:
        """Into a subfolder, out of one, or away into an archive."""
        was, now = (path_key(f).lstrip("./") for f in (folder, posixpath.dirname(source)))
        shorter, longer = sorted((f"/{was}/", f"/{now}/"), key=len)
        is_put_away = self._in_archive(posixpath.dirname(source)) and not self._in_archive(folder)
        return shorter in longer or (is_put_away and self._layout.is_source(f"{folder}/file"))

    def _in_archive(self, folder: str) -> bool:
        names = relative(folder, self._layout.root).split("/")
        return any(bare_name(name) in ARCHIVE for name in names)


def _ends_name(parts: Sequence[str], end: int) -> bool:
    """Not before a subtitle, or before what tells one part of a series from another."""
    if end + 1 == len(parts):
        return bool(parts[end].strip())
    following = "".join(parts[end + 2 : end + 7])
    is_continued = parts[end + 1] in ":：" or _SEQUEL.match(following) or DATE.search(following)
    return bool(parts[end].strip()) and not is_continued


def _stem(path: str) -> str:
    return without_format(posixpath.basename(path))


def _bare_stem(path: str) -> str:
    stem = _stem(path)
    return _EXTENSION.sub("", stem) if stem == path_key(posixpath.basename(path)) else stem


def _opening(key: str) -> str:
    """Most words open no name, and this shows it cheaply."""
    return re.sub(r"[\d ]", "", key)[:4]


def _key(name: str) -> str:
    """Without case, spaces or punctuation, but 1.10 is not 11.0."""
    return re.sub(r"(?<!\d) | (?!\d)", "", name_key(name))
