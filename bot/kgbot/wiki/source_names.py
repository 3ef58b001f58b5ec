"""The sources that a line of a page names, by the end of a path in any spelling."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from kgbot.wiki.layout import Layout, relative
from kgbot.wiki.links import path_key
from kgbot.wiki.vocabulary import SOURCE_WORD

TELLING_STEM_BYTES = 20
"""Without its extension, a shorter name may as well be a term, such as `vector-search`."""
_MAX_PATH, _MAX_NAMESAKES = 400, 16

LABEL = re.compile(rf"(?<![^\W_])(?:{SOURCE_WORD})[*_]{{0,2}}(?:[:：]| *\|)|\^\[", re.I)
_WORD = re.compile(r"/|[^\W_]+(?:['’][^\W_]+)*[+#]*")
_EXTENSION = re.compile(r"\.[a-z\d]{1,10}(?![a-z\d/-]|_[^\W_]|\.[a-z\d])")
_END = re.compile(r"(?![\w/-]|\.\w| [^`|,;:/()\[\]]{0,80}\.[a-z]{2,4}\b)")
"""Of a path without its extension, and so not before the rest of a longer name."""
_MID_NAME = re.compile(r"(?:[^\W_][-_.]*|[^\s.]/)$")
_WORD_BEFORE = re.compile(r"[^\W_] $")
"""It may be the first word of a longer name."""
_UNFINISHED = re.compile(r"[^\s`|*<>\[\](),;:][^`|*<>\[\](),;:]*(?<!/) ")
_TOKEN = re.compile(r"(?<![\w./#-])\w[\w.-]*\w(?![\w/-])|(?<=`)[^`]+(?=`)|(?<=\[\[)[^\[\]|#]+")
_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
"""Models write a name's curly quotes as straight ones."""


class Mention(NamedTuple):
    path: str
    """A source, or a path in a source folder where there is no file."""
    is_sure: bool = False
    """It is spelt as it is, and either given as a source or with its folder."""
    is_stem: bool = False


class _Ending:
    """A tree of the words of paths, from the last one back. A branch grows when it is looked at."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, tuple[str, ...]]] = []
        self._before: dict[str, _Ending] = defaultdict(_Ending)
        self.paths: list[str] = []
        """Those in which a folder's or the file's name starts here."""

    def add(self, path: str, words: tuple[str, ...]) -> None:
        """`words` are those that come before this place."""
        if words:
            self.paths += [path] * (words[-1] == "/")
            self._waiting.append((path, words))

    def before(self, word: str) -> "_Ending | None":
        for path, words in self._waiting:
            self._before[words[-1]].add(path, words[:-1])
        self._waiting.clear()
        return self._before.get(word)


class SourceNames:
    def __init__(self, layout: Layout, sources: Collection[str], paths: Iterable[str]) -> None:
        self._layout, self._sources = layout, sources
        self._endings, self._by_key = _Ending(), {path_key(path): path for path in sources}
        self._by_stem: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._bare: dict[str, str] = {}
        # Without its extension, a name means a note before it means a PDF.
        for path in sorted(paths, key=lambda path: (not path.endswith(".md"), path)):
            self._endings.add(path, ("/", *_words.__wrapped__(path_key(path))))
            if path in sources:
                stem = posixpath.splitext(path_key(path))[0]
                self._by_stem[_words(posixpath.basename(stem))].append(path)
                self._bare.setdefault(relative(stem, path_key(layout.root)), path)
        self._raws, self._top = _tops(layout.root, layout.raws)

    def by_stem(self, name: str) -> str | None:
        found = self._by_stem.get(_words(path_key(name)), [])
        found = [p for p in found if posixpath.splitext(path_key(p))[0].endswith(path_key(name))]
        return found[0] if len(found) == 1 else None

    def folders_in(self, lines: Iterable[str]) -> set[str]:
        """The subfolders of source folders that are given, alone or on the way to a file."""
        text = "\n".join(_plain(line) for line in lines if "/" in line)
        return {
            f"{self._raws[top[1]]}/{rest[: end.start()]}".casefold()
            for top in self._top.finditer(text)
            for rest in [text[top.end() : top.end() + _MAX_PATH].partition("\n")[0]]
            for end in list(re.finditer("/", rest))[:_MAX_NAMESAKES]
        }

    def mentioned(
        self, line: str, lists_sources: bool, folders: Collection[str] = ()
    ) -> Iterator[Mention]:
        """A file in one of `folders` needs no more than its name."""
        text = _plain(line)
        label, start = LABEL.search(text), 0
        for end in _EXTENSION.finditer(text):
            before = text[max(start, end.end() - _MAX_PATH) : end.end()]
            is_given = lists_sources or bool(label and label.end() <= end.start())
            found = self._ending(before, is_given, folders)
            start = end.end() if found else start
            if found := found or self._absent(before):
                yield found
        for top in self._top.finditer(text):
            rest = text[top.start() : top.start() + _MAX_PATH]
            names = [rest[: end.start()] for end in _END.finditer(rest)]
            if name := next((name for name in reversed(names) if name in self._bare), ""):
                yield Mention(self._bare[name], is_sure=True)
        yield from self.by_tokens(_long_tokens(text))

    def by_tokens(self, tokens: Iterable[str]) -> Iterator[Mention]:
        for stems in filter(None, map(self._by_stem.get, map(_words, tokens))):
            if len({posixpath.splitext(path)[0] for path in stems}) == 1:
                yield Mention(stems[0], is_stem=True)

    def _ending(self, text: str, is_given: bool, folders: Collection[str]) -> Mention | None:
        """The one file whose path ends as the text does, over as many words as any does."""
        name, fitting = self._longest(text)
        if len(fitting) > _MAX_NAMESAKES:
            fitting = list(filter(None, (self._by_key.get(f"{f}/{name}") for f in folders)))
        tails = {p: "/".join(path_key(p).split("/")[-name.count("/") - 1 :]) for p in fitting}
        exact = [path for path, tail in tails.items() if text.endswith(tail)] or [
            path for path, tail in tails.items() if text.endswith(tail.translate(_STRAIGHT))
        ]
        fitting = exact or fitting
        near = [path for path in fitting if posixpath.dirname(path_key(path)) in folders]
        if is_given or near:
            fitting = near or [path for path in fitting if path in self._sources]
        if self._top.match(name) and exact:
            fitting = sorted(fitting, key=lambda path: (path not in self._sources, len(path)))[:1]
        if len(fitting) != 1 or fitting[0] not in self._sources:
            return None
        is_placed = is_given or bool(near) or "/" in name
        before = "" if self._top.match(name) else text.removesuffix(name)
        if self._is_within_a_name(before) or not (is_placed or _is_telling(name)):
            return None
        may_be_an_end = _WORD_BEFORE.search(before) and not re.search("[ /]", name)
        return Mention(fitting[0], is_sure=is_placed and bool(exact) and not may_be_an_end)

    def _is_within_a_name(self, before: str) -> bool:
        """As after `raw/papers/Annual `, where `report.pdf` is no file of its own."""
        rest = before[max((top.end() for top in self._top.finditer(before)), default=len(before)) :]
        return bool(_UNFINISHED.fullmatch(rest)) and not _EXTENSION.search(rest)

    def _longest(self, text: str) -> tuple[str, list[str]]:
        ending, best = self._endings, ("", list[str]())
        for word in reversed(list(_WORD.finditer(text))):
            if (earlier := ending.before(_folded(word[0]))) is None:
                break
            ending, start = earlier, word.start()
            # Before a source folder there may be any other, as in a path from somebody's home.
            above = text[:start].rstrip("_.")
            top = self._top.search(text, len(above))
            is_top = bool(top and top.start() <= start)
            if ending.paths and (is_top or not _MID_NAME.search(text[max(0, start - 8) : start])):
                best = text[top.start() if top and is_top else start :], ending.paths
        return best

    def _absent(self, text: str) -> Mention | None:
        tops = list(self._top.finditer(text))
        inner = text[tops[-1].end() :] if tops else ""
        is_path = inner and not re.search(r"[`|*<>]|/ ", inner)
        return Mention(f"{self._raws[tops[-1][1]]}/{inner}") if is_path else None


def only_tokens(layout: Layout, line: str) -> list[str] | None:
    """For a line that can name a source by no more than its stem, what `by_tokens` needs."""
    text = _plain(line)
    has_more = _EXTENSION.search(text) or _tops(layout.root, layout.raws)[1].search(text)
    return None if has_more else _long_tokens(text)


def _long_tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(text)
    return [t for t in tokens if len(t.encode()) >= TELLING_STEM_BYTES and len(t) <= _MAX_PATH]


@lru_cache(maxsize=8)
def _tops(root: str, folders: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    raws = {path_key(relative(raw, root)): raw for raw in folders}
    return raws, re.compile(rf"(?<![a-z0-9_-])({'|'.join(map(re.escape, sorted(raws)))})/")


def _is_telling(name: str) -> bool:
    """Prose about software is full of `package.json` and `notes.md` that are nobody's source."""
    stem, extension = posixpath.splitext(name)
    is_document = extension in (".pdf", ".docx", ".epub", ".pptx", ".xlsx")
    return is_document or not re.fullmatch(r"[a-z]{1,12}(?:\.[a-z]+)*", stem)


def _plain(line: str) -> str:
    text = unquote(re.sub(r"https?://\S+", " ", line))
    return path_key(_ESCAPE.sub("", text)).replace("\\", "/")


@lru_cache(maxsize=1 << 12)
def _words(text: str) -> tuple[str, ...]:
    return tuple(map(_folded, _WORD.findall(text)))


def _folded(word: str) -> str:
    """Without accents or apostrophes, which slugs leave out."""
    if word.isascii():
        return word.replace("'", "")
    return re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", word))
