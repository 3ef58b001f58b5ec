"""The wiki as it may be passed on: without its private pages, and without references to them."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import unquote

from kgbot.wiki.frontmatter import Frontmatter, read_frontmatter, write_frontmatter
from kgbot.wiki.link_spans import prose_blocks
from kgbot.wiki.links import Resolver, targets_in
from kgbot.wiki.markup import CODE_SPANS, INLINE
from kgbot.wiki.names import name_key
from kgbot.wiki.parse import parse_page, split_lines
from kgbot.wiki.private_names import PrivateNames
from kgbot.wiki.relations import stated_relations
from kgbot.wiki.screening import Screen
from kgbot.wiki.sensitivity import is_private
from kgbot.wiki.snapshot import Snapshot

WITHHELD = "(private)"

_LEVELS = "private|internal|pii|personal|confidential|secret|restricted"
_TAG = rf"(?:private|confidential|visibility/(?:{_LEVELS}))(?![\w-])"
_KEY = re.compile(
    rf"""(?im)^["']?(?:private["']?\s*:\s*["']?(?:true|yes|on|1)"""
    rf"""|visibility["']?\s*:[\s\["'-]*(?:{_LEVELS}))\b"""
)
_TAGS = re.compile(r"""(?im)^["']?tags?["']?\s*:(.*(?:\n(?:[ \t-].*|\r?$))*)""")
_LISTED_TAG = re.compile(rf"""(?i)(?<![^\s\["',#]){_TAG}(?! +\w)""")
_INLINE_TAG = re.compile(rf"(?i)#(?<!\S#){_TAG}")
_NAMING_KEYS = ("related", "links", "see_also", "parent", "up", "source", "sources")
_PATH = re.compile(r"(?<![\w%./~-])[\w%~-]*+[./][\w%./~-]*[\w%~-]")
_ENTRY = re.compile(
    rf"(?m)^[ \t>]*+(?:[-*+]|\d+[.)]|\||\[[^\]\n]+\]:)[ \t*_]*+{re.escape(WITHHELD)}.*\n?"
)
"""A line that opens with a link is about what it links to."""


@dataclass(frozen=True)
class Shareable:
    wiki: Snapshot
    """Has no books, since they name every page."""
    hidden: frozenset[str]
    """The files that it lacks."""
    altered: frozenset[str]
    """The pages that lost a reference."""


def shareable(wiki: Snapshot, private_paths: Iterable[str]) -> Shareable:
    """A page that cannot be read, being encrypted or too large, is withheld too."""
    hidden = {path for path in filter(wiki.layout.is_page, wiki.paths) if path not in wiki.texts}
    hidden |= {path for path in wiki.entries if is_private(path) or says_private(wiki.texts[path])}
    hidden |= set(private_paths)
    for path, entry in wiki.entries.items():
        if is_private(entry.source_path) or not hidden.isdisjoint((path, entry.source_path)):
            hidden |= {path, entry.source_path} - {""}
    texts = _without_evidence(wiki, hidden)
    hidden |= wiki.entries.keys() - texts.keys()
    censor = _Censor(wiki, hidden)
    texts = {path: censor.page(path, text) for path, text in texts.items()}
    altered = frozenset(path for path, text in texts.items() if text != wiki.texts[path])
    public = replace(wiki, paths=wiki.paths - hidden, texts=texts)
    return Shareable(public, frozenset(hidden), altered)


def _without_evidence(wiki: Snapshot, hidden: set[str]) -> dict[str, str]:
    """Each page less what rests on a source that is marked private, if it says anything else."""
    texts = {path: wiki.texts[path] for path in wiki.entries if path not in hidden}
    sources = {path for path in hidden if wiki.layout.is_source(path) and not is_private(path)}
    screen = Screen(wiki.layout, wiki.paths, sources, ())
    for path, text in list(texts.items()) if sources else ():
        page = parse_page(text)
        if any(screen.is_derived(statement, path) for statement in page.statements):
            gone, lines = screen.lines(path, text, page), enumerate(split_lines(text), 1)
            texts[path] = "".join(line for number, line in lines if number not in gone)
            if all(statement.line in gone for statement in page.statements):
                del texts[path]
    return texts


def says_private(page: str) -> bool:
    """By a key or a tag. The text is searched, so a slip in the YAML does not publish the page."""
    page = re.sub(r"^[\ufeff\udcff\udcfe\s]+", "", page.replace("\0", ""))
    page = re.sub(r"\r\n?", "\n", page)
    keys = read_frontmatter(page)
    block = keys.raw or (page if page.startswith("---") else "")
    if _KEY.search(block) or keys.text("private").casefold() in ("true", "yes", "on"):
        return True
    if any(map(_LISTED_TAG.search, (*_TAGS.findall(block), *keys.texts("tags")))):
        return True
    blocks = prose_blocks(page) if _INLINE_TAG.search(page) else ()
    return any(_INLINE_TAG.search(CODE_SPANS.sub("", page[start:end])) for start, end in blocks)


class _Censor:
    def __init__(self, wiki: Snapshot, hidden: set[str]) -> None:
        self._wiki, self._hidden = wiki, hidden
        self._resolver = Resolver(wiki.layout, wiki.paths | hidden)
        self._found: dict[tuple[str, str], str | None] = {}
        self._names = {_stem_key(path) for path in hidden}
        self._names |= {name_key(n) for p in hidden & wiki.entries.keys() for n in self._of(p)}
        self._names -= {name_key(n) for p in wiki.entries.keys() - hidden for n in self._of(p)}
        called = {path: (*self._of(path), _stem(path)) for path in wiki.entries}
        self._titles = PrivateNames(
            (name for path, names in called.items() if path in hidden for name in names),
            (name for path, names in called.items() if path not in hidden for name in names),
        )
        self._tops = tuple(f"{top}/" for top in (*wiki.layout.raws, wiki.layout.wiki, ".", ".."))
        forms = {form for p in hidden for form in (p, wiki.layout.link_target(p)) if "/" in form}
        self._spaced = sorted((f for f in forms if not _PATH.fullmatch(f)), key=len, reverse=True)

    def page(self, path: str, text: str) -> str:
        if not self._hidden and "private/" not in text.casefold():
            return text
        keys = read_frontmatter(text)
        block, body = keys.raw, text[len(keys.raw) :]
        for name in self._named_in(keys, path):
            whole = rf"""(?m)(?<=[\s\["',]){re.escape(name)}(?=["']?[ \t]*(?:[,\]}}#]|\r?$))"""
            block = re.sub(whole, WITHHELD, block)
        block, cut = self._without(block, path), self._without(body, path)
        cut = body if cut == body else _ENTRY.sub("", cut)
        block, cut = (self._titles.replace(part, WITHHELD) for part in (block, cut))
        if block != keys.raw and self._named_in(read_frontmatter(block), path):
            block = write_frontmatter({key: keys.text(key) for key in ("title", "type")})
        return block + cut

    def _of(self, path: str) -> tuple[str, ...]:
        return self._wiki.entries[path].names

    def _named_in(self, keys: Frontmatter, path: str) -> list[str]:
        names = [name for _, name in stated_relations(keys)]
        names += [name for key in _NAMING_KEYS for name in keys.texts(key)]
        targets = ((name, next(targets_in(name), name.partition("|")[0])) for name in names)
        return [name for name, to in targets if name != WITHHELD and self._is_hidden(to, path)]

    def _without(self, text: str, path: str) -> str:
        def link(match: re.Match[str]) -> str:
            if match["code"]:
                return match["ticks"] + INLINE.sub(link, match["code"]) + match["ticks"]
            is_link = match["target"] is not None or match["url"]
            is_hidden = is_link and any(self._is_hidden(t, path) for t in targets_in(match[0]))
            return WITHHELD if is_hidden else match[0]

        def written_path(match: re.Match[str]) -> str:
            name = unquote(match[0])
            is_gone = is_private(name) and name.startswith(self._tops)
            return WITHHELD if is_gone or self._resolve(name, path) in self._hidden else match[0]

        text = INLINE.sub(link, text)
        for form in self._spaced:
            text = text.replace(form, WITHHELD)
        likely = " ".join(word for word in text.split() if "/" in word or "." in word[:-1])
        return text if _PATH.sub(written_path, likely) == likely else _PATH.sub(written_path, text)

    def _is_hidden(self, target: str, on_page: str) -> bool:
        if found := self._resolve(target, on_page):
            return found in self._hidden
        return is_private(target) or bool({name_key(target), _stem_key(target)} & self._names)

    def _resolve(self, target: str, on_page: str) -> str | None:
        key = target, posixpath.dirname(on_page)
        if key not in self._found:
            self._found[key] = self._resolver.resolve(target, on_page)
        return self._found[key]


def _stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".md")


def _stem_key(path: str) -> str:
    return name_key(_stem(path))
