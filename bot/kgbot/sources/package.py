"""The XML parts of an Office file or an EPUB, and the links between them."""

import posixpath
from urllib.parse import unquote

from lxml import etree

from kgbot.errors import UnreadableSource
from kgbot.sources.archive import open_archive
from kgbot.sources.formats import MIB

MAX_PART_BYTES = 100 * MIB
MAX_READ_BYTES = 400 * MIB
MAX_TAGS = 4_000_000

Element = etree._Element


class Package:
    """Elements lose their namespaces, which differ between editions of the same format."""

    def __init__(self, data: bytes) -> None:
        self._archive = open_archive(data)
        self._members = {m.filename.replace("\\", "/").lower(): m for m in self._archive.infolist()}
        self._read = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        member = self._members.get(name.lower())
        if member is None:
            raise damaged()
        self._read += member.file_size
        if member.file_size > MAX_PART_BYTES or self._read > MAX_READ_BYTES:
            raise UnreadableSource(
                f"its text unpacks to more than the limit of {MAX_PART_BYTES // MIB} MiB in one "
                f"part, or {MAX_READ_BYTES // MIB} MiB in all. Split it into smaller files."
            )
        return self._archive.read(member)

    def xml(self, name: str) -> Element:
        data = self.read(name)
        if data.count(b"<") > MAX_TAGS:
            raise UnreadableSource(f"it has over {MAX_TAGS:,} tags. Split it into smaller files.")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(data.lstrip(), parser)
        except etree.XMLSyntaxError:
            raise damaged() from None
        if next(root.iter(etree.Entity), None) is not None:
            raise UnreadableSource("it uses XML entities, which are not read. Save it again.")
        for element in root.iter():
            element.tag = str(element.tag).rpartition("}")[2]
        return root

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """For each ID that an Office part uses, the kind of part that it means and its name."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                beside(name, link.get("Target", "")),
            )
            for link in (self.xml(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        }

    def linked(self, name: str, kind: str) -> str:
        """The first part of that kind that the named part links to, if any."""
        found = (part for its, part in self.links(name).values() if its == kind and part in self)
        return next(found, "")

    def main_part(self, root_tag: str, called: str) -> tuple[str, Element]:
        name = self.linked("", "officeDocument")
        root = self.xml(name) if name else None
        if root is None or root.tag != root_tag:
            raise mislabelled(called)
        return name, root


def beside(name: str, address: str) -> str:
    """The name of the part that an address within the named part leads to."""
    path = posixpath.join(posixpath.dirname(name), unquote(address.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def value(element: Element | None, name: str = "val") -> str:
    """An attribute, in whatever namespace."""
    pairs = element.items() if element is not None else ()
    return next((text for key, text in pairs if key.rpartition("}")[2] == name), "")


def link_id(element: Element, name: str = "id") -> str:
    return next((text for key, text in element.items() if key.endswith(f"ships}}{name}")), "")


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 15 and text.removeprefix("-").isdecimal() else default


def damaged() -> UnreadableSource:
    return UnreadableSource("a part of it is missing or damaged. Open it and save it again.")


def mislabelled(called: str) -> UnreadableSource:
    return UnreadableSource(
        f"it is a zip archive, but not {called}. Give it the extension of its real format."
    )
