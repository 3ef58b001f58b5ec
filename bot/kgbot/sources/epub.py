"""An EPUB 2 or 3 book, in reading order."""

from functools import cache
from urllib.parse import unquote

from lxml.html import HtmlElement

from kgbot.errors import UnreadableSource
from kgbot.sources.blocks import in_place
from kgbot.sources.characters import fold
from kgbot.sources.flow import Flow
from kgbot.sources.html.hidden import drop_hidden
from kgbot.sources.html.parsing import decode_page, parse, set_of, words_of
from kgbot.sources.html.walking import HEADINGS, Walker
from kgbot.sources.outline import METADATA
from kgbot.sources.package import Element, Package, beside, mislabelled, value
from kgbot.wiki.source import Document

_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_PAGES = ("application/xhtml+xml", "text/html")
_PAPERWORK = set_of(
    "cover titlepage halftitlepage imprint colophon copyright toc landmarks loi lot"
)
_GUTENBERG = "pg-boilerplate"

_Contents = dict[tuple[str, str], str]
"""The label of each entry in the table of contents, by its file and the ID within that."""


def read(data: bytes) -> Document:
    package = Package(data)
    if _CONTAINER not in package:
        raise mislabelled("an EPUB")
    name = beside("", value(package.xml(_CONTAINER).find(".//rootfile"), "full-path"))
    book = package.xml(name)
    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    spine = (items.get(entry.get("idref")) for entry in book.iterfind("spine/itemref"))
    pages = [
        beside(name, value(item, "href"))
        for item in spine
        if value(item, "media-type") in _PAGES and "nav" not in value(item, "properties").split()
    ]
    _refuse_locked(package, pages)

    flow = Flow()
    title = _describe(flow, book)
    contents = _contents(package, name, list(items.values()))
    guide = (entry for entry in book.iterfind("guide/reference") if "#" not in value(entry, "href"))
    paperwork = {beside(name, value(e, "href")) for e in guide if _is_paperwork(value(e, "type"))}
    sheet = cache(lambda part: package.read(part).decode(errors="replace"))
    flow.start("opening")
    for page in dict.fromkeys(pages):
        if page in paperwork and len(pages) > 1:
            continue
        root = parse(decode_page(package.read(page).strip() or b"<p>"))
        links = (beside(page, href) for href in root.xpath("//link[@rel='stylesheet']/@href"))
        drop_hidden(root, [sheet(part) for part in dict.fromkeys(links) if part in package])
        _drop_paperwork(root)
        _Chapters(flow, title, contents, page).read(root)
    return flow.blocks.document()


class _Chapters(Walker):
    """Places name the entry of the table of contents that a reader's app would show."""

    def __init__(self, flow: Flow, title: str, contents: _Contents, page: str) -> None:
        super().__init__(flow, title=title)
        self._contents, self._page = contents, page

    def read(self, root: HtmlElement) -> None:
        if label := self._contents.get((self._page, "")):
            self._start(label)
            if next(root.iter(*HEADINGS), None) is None and root.text_content().strip():
                self._flow.heading(len(HEADINGS), label)
        elif not self._contents:
            self._start(self._page.rpartition("/")[2].rpartition(".")[0])
        super().read(root)

    def enter(self, element: HtmlElement) -> None:
        anchor = element.get("id") or element.get("name")
        if anchor and (label := self._contents.get((self._page, anchor))):
            self._start(label)

    def _start(self, label: str) -> None:
        name = in_place(label.replace("’", "").replace("'", ""))
        self._flow.start(f"chapter {name}" if name.isdigit() else name)


def _refuse_locked(package: Package, pages: list[str]) -> None:
    """Many free books scramble their fonts, and list only those as encrypted."""
    listed = package.xml(_ENCRYPTION).iter("CipherReference") if _ENCRYPTION in package else ()
    if {beside("", value(entry, "URI")) for entry in listed}.intersection(pages):
        raise UnreadableSource(
            "it is locked by DRM. Use an edition without DRM, or export your highlights."
        )


def _describe(flow: Flow, book: Element) -> str:
    """The date is left out: it is the edition's, and says nothing of when the text was true."""
    title = fold(book.findtext("metadata//title") or "")
    flow.blocks.metadata.fields["title"] = title
    authors = [fold(author.text) for author in book.iterfind("metadata//creator") if author.text]
    if authors:
        flow.start("metadata")
        with flow.blocks.aside(METADATA):
            flow.field(f"Author: {', '.join(authors)}")
    return title


def _contents(package: Package, name: str, items: list[Element]) -> _Contents:
    parts = [(item, beside(name, value(item, "href"))) for item in items]
    for item, part in parts:
        if "nav" in value(item, "properties").split() and part in package:
            links = parse(decode_page(package.read(part))).xpath("(//nav)[1]//a[@href]")
            return _labelled(part, [(link.get("href"), link.text_content()) for link in links])
    for item, part in parts:
        if value(item, "media-type") == "application/x-dtbncx+xml" and part in package:
            points = parse(decode_page(package.read(part))).iter("navpoint")
            paths = ("string((.//content)[1]/@src)", "string((.//text)[1])")
            return _labelled(part, [(p.xpath(paths[0]), p.xpath(paths[1])) for p in points])
    return {}


def _labelled(part: str, entries: list[tuple[str, str]]) -> _Contents:
    return {(beside(part, to), unquote(to.partition("#")[2])): fold(text) for to, text in entries}


def _is_paperwork(kind: str) -> bool:
    return kind.replace("-page", "page").replace("copyrightpage", "copyright") in _PAPERWORK


def _drop_paperwork(root: HtmlElement) -> None:
    for element in list(root.iter("body", "section", "div", "nav", "header", "footer")):
        is_marked = words_of(element, "epub:type", "role") & _PAPERWORK
        if is_marked or element.tag == "nav" or _GUTENBERG in element.classes:
            element.drop_tree()
