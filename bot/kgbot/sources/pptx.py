"""A PowerPoint deck: each slide's text, tables, chart data and speaker notes."""

from collections.abc import Iterator

from kgbot.sources.characters import fold
from kgbot.sources.charts import chart_table
from kgbot.sources.flow import Flow
from kgbot.sources.package import Element, Package, damaged, link_id, whole_number
from kgbot.sources.runs import Run, Style, spelt
from kgbot.wiki.source import Document, Form

SPEAKER_NOTES = "Speaker notes"
BAND = 200_000
"""Shapes whose tops lie within about this many EMU, half a centimetre, are read left to right."""

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum", "sldImg")
_BULLETED = ("body", "obj")
_ON = ("1", "true")


def read(data: bytes) -> Document:
    package = Package(data)
    name, deck = package.main_part("presentation", "a PowerPoint deck")
    links, flow = package.links(name), Flow()
    for number, entry in enumerate(deck.iterfind("sldIdLst/sldId"), 1):
        if link_id(entry) not in links:
            raise damaged()
        flow.start(f"slide {number}", is_counted=False)
        _Slide(flow, package, links[link_id(entry)][1], deck.find("sldSz")).read(number)
    return flow.blocks.document()


class _Slide:
    def __init__(self, flow: Flow, package: Package, name: str, size: Element | None) -> None:
        self._flow, self._package, self._name = flow, package, name
        self._size = _pair(size, "cx", "cy")
        self._links = package.links(name)

    def read(self, number: int) -> None:
        slide = self._package.xml(self._name)
        if slide.get("show", "1") not in _ON:
            return
        shapes = [s for tree in slide.iterfind("cSld/spTree") for s in self._shapes(tree)]
        titles = [shape for shape in shapes if _role(shape) in _TITLES and _text(shape)][:1]
        title = "".join(map(_text, titles))
        if number == 1:
            self._flow.blocks.metadata.fields["title"] = title
        others = [shape for shape in shapes if shape not in titles]
        # A heading cannot be cited, so a title with nothing under it is the slide's text.
        is_alone = number > 1 and not any(_text(s) or s.tag == "graphicFrame" for s in others)
        if number > 1 or not title:
            self._flow.heading(1, f"Slide {number}" if is_alone or not title else title)
        for shape in titles if is_alone else others:
            self._shape(shape)
        if notes := self._package.linked(self._name, "notesSlide"):
            self._flow.start(f"slide {number} notes", is_counted=False)
            bodies = (s for s in self._package.xml(notes).iter("sp") if _role(s) == "body")
            with self._flow.blocks.aside(SPEAKER_NOTES):
                for paragraph in (p for body in bodies for p in body.iter("p")):
                    self._flow.paragraph(_paragraph(paragraph))

    def _shapes(self, group: Element) -> Iterator[Element]:
        """From the top down. A placeholder that has no position of its own comes first."""
        chosen = group.xpath("sp | grpSp | graphicFrame | AlternateContent/Choice[1]/*")
        for shape in sorted(chosen, key=_reading_order):
            is_hidden = any(p.get("hidden") in _ON for p in shape.iterfind("*/cNvPr"))
            if is_hidden or (group.tag == "spTree" and self._is_off_the_slide(shape)):
                continue
            if shape.tag == "grpSp":
                yield from self._shapes(shape)
            elif _role(shape) not in _FURNITURE:
                yield shape

    def _is_off_the_slide(self, shape: Element) -> bool:
        corner, extent = (
            _pair(_frame(shape, "off"), "x", "y"),
            _pair(_frame(shape, "ext"), "cx", "cy"),
        )
        axes = zip(corner, extent, self._size, strict=True)
        return any(start + length < 0 or 0 < limit <= start for start, length, limit in axes)

    def _shape(self, shape: Element) -> None:
        if (table := shape.find(".//tbl")) is not None:
            self._table(table)
        elif (chart := self._part(shape.find(".//chart"), "id")) is not None:
            with self._flow.blocks.aside(f"Chart: {_chart_title(chart)}".removesuffix(": ")):
                self._flow.table(*chart_table(chart))
        elif (diagram := self._part(shape.find(".//relIds"), "dm")) is not None:
            for text in filter(None, map(_text, diagram.iterfind("ptLst/pt"))):
                self._flow.item(Form.ITEM, 0)
                self._flow.paragraph(text)
        else:
            paragraphs = [(p, _paragraph(p)) for p in shape.iterfind("txBody/p")]
            filled = [(paragraph, text) for paragraph, text in paragraphs if text.strip()]
            for paragraph, text in filled:
                self._begin(paragraph, _role(shape) in _BULLETED and len(filled) > 1)
                self._flow.paragraph(text)
        self._flow.end_list()

    def _begin(self, paragraph: Element, is_bulleted: bool) -> None:
        format = paragraph.find("pPr")
        tags = set() if format is None else {setting.tag for setting in format}
        if tags & {"buAutoNum", "buChar", "buBlip"} or (is_bulleted and "buNone" not in tags):
            depth = 0 if format is None else max(0, whole_number(format.get("lvl")))
            self._flow.item(Form.STEP if "buAutoNum" in tags else Form.ITEM, depth)
        else:
            self._flow.end_list()

    def _table(self, table: Element) -> None:
        rows: list[list[str]] = []
        for row in table.iterfind("tr"):
            above = dict(enumerate(rows[-1] if rows else ()))
            cells = enumerate(row.iterfind("tc"))
            rows.append(
                [above.get(n, "") if c.get("vMerge") in _ON else _text(c) for n, c in cells]
            )
        has_header = any(p.get("firstRow") in _ON for p in table.iterfind("tblPr"))
        self._flow.table(rows.pop(0) if has_header and rows else (), rows)

    def _part(self, reference: Element | None, attribute: str) -> Element | None:
        if reference is None:
            return None
        _, name = self._links.get(link_id(reference, attribute), ("", ""))
        return self._package.xml(name) if name in self._package else None


def _role(shape: Element) -> str:
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _frame(shape: Element, tag: str) -> Element | None:
    found = shape.findall(f"xfrm/{tag}") + shape.findall(f"*/xfrm/{tag}")
    return found[0] if found else None


def _pair(element: Element | None, first: str, second: str) -> tuple[int, int]:
    if element is None:
        return 0, 0
    return whole_number(element.get(first)), whole_number(element.get(second))


def _reading_order(shape: Element) -> tuple[int, int]:
    left, top = _pair(_frame(shape, "off"), "x", "y")
    return round(top / BAND), left


def _chart_title(chart: Element) -> str:
    return " ".join(map(_text, chart.iterfind("chart/title")))


def _text(holder: Element) -> str:
    return fold(" ".join(map(_paragraph, holder.iter("p"))))


def _paragraph(paragraph: Element) -> str:
    return spelt(_run(part) for part in paragraph)


def _run(part: Element) -> Run:
    if part.tag in ("br", "m"):
        return Run("\n" if part.tag == "br" else "(formula)")
    style = Style.PLAIN
    for format in part.iterfind("rPr"):
        if format.get("strike", "noStrike") != "noStrike":
            style |= Style.STRUCK
        if shift := whole_number(format.get("baseline", "").removesuffix("%")):
            style |= Style.RAISED if shift > 0 else Style.LOWERED
    return Run(part.findtext("t") or "", style)
