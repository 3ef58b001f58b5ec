"""A Word document, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from itertools import groupby

from kgbot.sources.characters import fold
from kgbot.sources.docx.paragraphs import Paragraph, blocks_in, gather, runs_on, within
from kgbot.sources.docx.styles import BODY_LEVEL, Styles
from kgbot.sources.docx.tables import cells_of, grid_of
from kgbot.sources.flow import CAPTION, FOOTNOTES, Flow
from kgbot.sources.outline import QUOTATION
from kgbot.sources.package import Element, Package, value
from kgbot.sources.runs import Run
from kgbot.wiki.source import Document, Form

MAX_BOLD_HEADING = 80
TEXT_BOX = "Text box"

_ASIDES = {
    **dict.fromkeys(("quote", "intense quote", "block text", "quotations"), QUOTATION),
    **dict.fromkeys(("caption", "image caption"), CAPTION),
}
_CONTENTS = re.compile(r"toc (?:\d|heading)|table of figures")
_TYPED_BULLET = re.compile(r"\s*[•◦▪‣·*-]\s+(?=\w)")


def read(data: bytes) -> Document:
    package = Package(data)
    name, document = package.main_part("document", "a Word document")
    names = {k: package.linked(name, k) for k in ("styles", "numbering", "footnotes", "endnotes")}
    parts = {kind: package.xml(part) for kind, part in names.items() if part}
    flow = Flow()
    reader = _Reader(flow, Styles(parts.get("styles"), parts.get("numbering")))
    reader.read(document)
    for kind in ("footnote", "endnote"):
        reader.read_notes(kind, {value(note, "id"): note for note in parts.get(f"{kind}s", ())})
    return flow.blocks.document()


class _Reader:
    def __init__(self, flow: Flow, styles: Styles) -> None:
        self._flow, self._styles = flow, styles
        self._outermost = BODY_LEVEL + 1
        self._notes: list[tuple[str, str]] = []

    def read(self, parent: Element) -> None:
        for is_code, blocks in groupby(self._blocks(parent), key=self._is_code):
            if is_code:
                self._flow.end_list()
                self._flow.code("\n".join("".join(r.text for r in p.runs) for _, p in blocks))
                continue
            for element, paragraph in blocks:
                if element.tag == "tbl":
                    self._table(element)
                else:
                    self._paragraph(element, paragraph)
                self._boxes(paragraph)
        self._flow.end_list()

    def read_notes(self, kind: str, notes: dict[str, Element]) -> None:
        """Only those that the current text refers to, numbered as Word numbers them."""
        used = dict.fromkeys(name for its, name in self._notes if its == kind and name in notes)
        if used:
            self._flow.heading(self._outermost, FOOTNOTES)
        for number, name in enumerate(used, 1):
            self._flow.start(f"{kind} {number}", is_counted=False)
            self._flow.paragraph(self._cell(notes[name]).text)

    def _blocks(self, parent: Element) -> Iterator[tuple[Element, Paragraph]]:
        paragraph = Paragraph()
        elements = list(blocks_in(parent))
        for element, following in zip(elements, [*elements[1:], None], strict=False):
            if element.tag == "p":
                gather(element, self._styles, paragraph)
                if runs_on(element) and following is not None and following.tag == "p":
                    continue
            self._notes += paragraph.notes
            yield element, paragraph
            paragraph = Paragraph()

    def _is_code(self, block: tuple[Element, Paragraph]) -> bool:
        return self._styles.is_code(block[0])

    def _paragraph(self, element: Element, paragraph: Paragraph) -> None:
        flow, name, text = self._flow, self._styles.name(element), paragraph.text
        if not text.strip() or _CONTENTS.fullmatch(name):
            return
        level, listed = self._styles.heading_level(element), self._styles.listed(element)
        if not level and listed:
            flow.item(*listed)
        elif not level and (bullet := _TYPED_BULLET.match(text)):
            flow.item(Form.ITEM, 0)
            text = text[bullet.end() :]
        else:
            flow.end_list()
            level = level or (BODY_LEVEL + 1) * (name not in _ASIDES and _is_bold_line(paragraph))
        if name == "title" and not flow.blocks.metadata.title:
            flow.blocks.metadata.fields["title"] = fold(text)
        elif level:
            self._outermost = min(self._outermost, level)
            flow.heading(level, text)
        elif name in _ASIDES:
            with flow.blocks.aside(_ASIDES[name]):
                flow.paragraph(text)
        else:
            flow.paragraph(text)

    def _boxes(self, paragraph: Paragraph) -> None:
        for box in paragraph.boxes:
            self._flow.end_list()
            with self._flow.blocks.aside(TEXT_BOX):
                self.read(box)

    def _table(self, table: Element) -> None:
        self._flow.end_list()
        rows = cells_of(table)
        cells = [cell for row in rows for cell in row]
        paragraphs = (paragraph for cell in cells for paragraph in within(cell, "p"))
        is_frame = len(rows) == 1 or len(cells) <= len(rows)
        if is_frame or any(map(self._styles.heading_level, paragraphs)):
            for cell in cells:
                self.read(cell)
        else:
            self._flow.table(*grid_of(table, self._cell))

    def _cell(self, cell: Element) -> Paragraph:
        whole = Paragraph()
        for element, paragraph in self._blocks(cell):
            inner = [c for row in cells_of(element) for c in row] if element.tag == "tbl" else []
            for part in (paragraph, *map(self._cell, inner + paragraph.boxes)):
                whole.runs += [*part.runs, Run(" ")]
                whole.is_bold &= part.is_bold
        return whole


def _is_bold_line(paragraph: Paragraph) -> bool:
    """Many people make a heading with the bold button."""
    text = paragraph.text.strip()
    is_label = len(text) <= MAX_BOLD_HEADING and "\n" not in text and ": " not in text
    return paragraph.is_bold and is_label and text[-1] not in ".!,;:。！："
