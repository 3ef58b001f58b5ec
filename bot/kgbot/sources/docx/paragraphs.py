"""A Word paragraph as it reads once every tracked change is accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from kgbot.sources.docx.styles import Styles
from kgbot.sources.package import Element, value
from kgbot.sources.runs import Run, Style, spelt

_NOT_CURRENT = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "Fallback"})
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = dict(
    zip(
        bytes.fromhex("2d 61 62 64 6d 70 44 57 a3 ae b0 b1 b3 b4 b9 bb"),
        "−αβδμπΔΩ≤→°±≥×≠≈",
        strict=True,
    )
)
"""The commonest signs of the Symbol font, by their codes in it."""


@dataclass
class Paragraph:
    runs: list[Run] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    """The kind and the ID of each footnote and endnote that it refers to."""
    boxes: list[Element] = field(default_factory=list)
    is_bold: bool = True

    @property
    def text(self) -> str:
        return spelt(self.runs)


def blocks_in(parent: Element) -> Iterator[Element]:
    """Paragraphs and tables, out of whatever controls wrap them."""
    return within(parent, "p", "tbl")


def within(parent: Element, *tags: str) -> Iterator[Element]:
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_CURRENT and not _is_generated(child):
            yield from within(child, *tags)


def runs_on(paragraph: Element) -> bool:
    """Whether its end was deleted, which joins it to the next."""
    return bool(paragraph.xpath("pPr/rPr/del | pPr/rPr/moveFrom"))


def gather(element: Element, styles: Styles, into: Paragraph) -> Paragraph:
    for run in within(element, "r", "oMath"):
        if run.tag == "oMath":
            into.runs.append(_formula(run))
            continue
        look = styles.look(run, element)
        if look.is_hidden:
            continue
        for part in run:
            if part.tag in ("footnoteReference", "endnoteReference"):
                into.notes.append((str(part.tag).removesuffix("Reference"), value(part, "id")))
            elif text := _text(part):
                into.runs.append(Run(text, look.style))
                into.is_bold &= look.is_bold or text.isspace()
            else:
                into.boxes += within(part, "txbxContent")
    return into


def _text(part: Element) -> str:
    if part.tag == "t":
        return part.text or ""
    if part.tag == "ruby":
        return "".join(text.text or "" for text in within(part, "t"))
    if part.tag == "sym":
        code = value(part, "char")[-2:].upper() if value(part, "font") == "Symbol" else ""
        return next((sign for n, sign in _SYMBOLS.items() if f"{n:02X}" == code), "(symbol)")
    return _SIGNS.get(str(part.tag), "")


def _formula(formula: Element) -> Run:
    """The signs of a fraction or a power, run together, would say something else."""
    if all(part.tag == "r" for part in formula):
        return Run("".join(text.text or "" for text in within(formula, "t")), Style.CODE)
    return Run("(formula)")


def _is_generated(element: Element) -> bool:
    """A table of contents, or a control that still shows its prompt."""
    if element.tag != "sdt":
        return False
    gallery = value(element.find("sdtPr/docPartObj/docPartGallery"))
    return gallery == "Table of Contents" or element.find("sdtPr/showingPlcHdr") is not None
