"""Links between pages and to sources: writing, finding and resolving them."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from kgbot.wiki.layout import Layout
from kgbot.wiki.markup import INLINE, escape, markdown_words, visible

_BREAKS_TARGET = re.compile(r"[\[\]|#^<>`\\$*]|%%|\s\s|\s$")
_IN_LABEL = str.maketrans("[]|<>`\\$%", "()/‹›'/＄％")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


@dataclass(frozen=True)
class Link:
    target: str
    line: int
    shown: str = ""
    anchor: str = ""


def label_for(title: str) -> str:
    """A wikilink's label cannot be escaped, so characters that would end it get look-alikes."""
    return visible(title).translate(_IN_LABEL)


def page_link(layout: Layout, path: str, label: str, on_page: str) -> str:
    if not _fits_wikilink(path):
        return _markdown_link(path, label_for(label), on_page)
    return f"[[{layout.link_target(path)}|{label_for(label)}]]"


def source_link(path: str, on_page: str) -> str:
    return f"[[{path}]]" if _fits_wikilink(path) else _markdown_link(path, path, on_page)


def _fits_wikilink(path: str) -> bool:
    return not _BREAKS_TARGET.search(path) and visible(path) == path


def _markdown_link(path: str, label: str, on_page: str) -> str:
    return f"[{escape(visible(label))}]({'../' * on_page.count('/')}{quote(path)})"


def targets_in(markdown: str) -> Iterator[str]:
    return (link.target for link in links_in(markdown, 0))


def links_in(markdown: str, line: int) -> Iterator[Link]:
    """Each link into the repository. Code spans and web links are passed over."""
    for match in INLINE.finditer(markdown):
        if match["target"] is not None:
            target, _, anchor = match["target"].partition("#")
        elif match["url"] and not _SCHEME.match(match["url"].lstrip("< ")):
            url = re.sub(r'\s"[^"]*"$', "", match["url"].strip()).strip("<> ")
            target, _, anchor = map(unquote, url.partition("#"))
        else:
            continue
        if target := target.strip() if match["target"] else target:
            yield Link(target, line, markdown_words(match[0]), anchor)


def links_to_web(markdown: str) -> bool:
    urls = (match["url"] for match in INLINE.finditer(markdown)) if "](" in markdown else ()
    return any(url and _SCHEME.match(url.lstrip("< ")) for url in urls)


class Resolver:
    """Finds the file that a link means, as Obsidian does: by path, else by the end of one."""

    def __init__(self, layout: Layout, paths: Iterable[str]) -> None:
        self._layout = layout
        self._paths = frozenset(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        # A bare name that is both a page and a source means the page.
        for path in sorted(self._paths, key=lambda p: (not layout.is_page(p), len(p), p)):
            self._by_name[path_key(posixpath.basename(path))].append(path)

    def resolve(self, target: str, on_page: str) -> str | None:
        names = (target, f"{target}.md")
        for folder in (self._layout.wiki, "", posixpath.dirname(on_page)):
            for name in names:
                path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
                if path in self._paths:
                    return path
        for name in reversed(names):
            ending = "/" + path_key(re.sub(r"^(?:\.{0,2}/)+", "", name))
            for path in self._by_name.get(posixpath.basename(ending), ()):
                if f"/{path_key(path)}".endswith(ending):
                    return path
        return None


def path_key(path: str) -> str:
    """Equal for paths that a Mac would take for one file."""
    return unicodedata.normalize("NFC", path).casefold()
