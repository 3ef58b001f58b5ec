"""Org, as Emacs shows it, with the nodes of org-roam."""

import re
from collections.abc import Iterator, Sequence

from kgbot.sources.decoding import decode_lines
from kgbot.sources.inline import Kind, Mark
from kgbot.sources.lines import aligned, numbered
from kgbot.sources.org_blocks import Body
from kgbot.sources.org_inline import OrgMarkup
from kgbot.sources.org_tree import Node, Tree, parse_tree
from kgbot.sources.outline import METADATA, Outline
from kgbot.wiki.source import Document, Form, Origin

MAX_LABEL_WORDS = 3

_CITABLE = ("id", "roam_aliases", "roam_refs")
_AGENT = re.compile(r"(?i)\b(?:agent|ai|assistant|claude|codex|copilot|gemini|llm|model|\w*gpt)\b")


def read(data: bytes) -> Document:
    source = decode_lines(data)
    texts = aligned(source)
    tree = parse_tree(numbered(texts))
    markup = OrgMarkup(tree.macros)
    outline = Outline(texts, markup)
    _describe(outline, tree)
    _Walker(outline, markup, Body(outline, markup, source)).walk(tree.root)
    return outline.document()


def _describe(outline: Outline, tree: Tree) -> None:
    """The IDs come first, since a node's ID is what other notes know it by."""
    properties = {name: value.text for name, (_, value) in tree.root.properties.items()}
    for name, value in {**properties, **tree.keywords}.items():
        outline.metadata.fields[name] = outline.inline(value).bare()
    fields = outline.metadata.fields
    fields.pop("subject", None)
    origins = {origin.value: origin for origin in Origin}
    outline.metadata.origin = origins.get(fields.get("origin", "").lower(), Origin.DOCUMENT)
    if _AGENT.search(fields.get("created_by", "")):
        outline.metadata.origin = Origin.MODEL
    outline.open_aside(METADATA)
    for node in tree.root.subtree():
        if lines := [node.properties[name][0] for name in _CITABLE if name in node.properties]:
            outline.open_aside(outline.inline(node.title.text).bare())
            for line in lines:
                outline.field([line.stripped().after(1)])
            outline.close_aside()
    outline.close_aside()


class _Walker:
    def __init__(self, outline: Outline, markup: OrgMarkup, body: Body) -> None:
        self._outline, self._markup, self._body = outline, markup, body

    def walk(self, node: Node) -> None:
        if "summary" in node.properties:
            self._outline.paragraph([node.properties["summary"][1]])
        self._body.read(node.body)
        is_outline = _is_outline(node.children)
        for child in node.children:
            if child.has_text:
                self._heading(child)
                self.walk(child)
            elif is_outline or not _is_label(child):
                self._outline.heading(child.level, [])
                self._item(child)

    def _heading(self, node: Node) -> None:
        title = node.title._replace(text=f"{node.state} {node.title.text}".strip())
        self._outline.heading(node.level, [title if node.state else node.title])

    def _item(self, node: Node) -> None:
        """In an outline, a headline with nothing under it is the note itself."""

        def marks(text: str) -> Iterator[Mark]:
            start = len(text) - len(node.title.text)
            if start:
                yield Mark(0, start, Kind.OPEN, f"{node.state} ")
            yield from (mark for mark in self._markup(text) if mark.start >= start)

        self._outline.open_item(Form.ITEM)
        self._outline.paragraph([node.headline], marks)
        for child in node.children:
            self._item(child)
        self._outline.close_item()


def _is_outline(siblings: Sequence[Node]) -> bool:
    return 2 * sum(node.has_text for node in siblings) < len(siblings)


def _is_label(node: Node) -> bool:
    """Among sections with text, it is only a section that is still empty."""
    is_more = node.state or node.children or "id" in node.properties
    return not is_more and len(node.title.text.split()) <= MAX_LABEL_WORDS
