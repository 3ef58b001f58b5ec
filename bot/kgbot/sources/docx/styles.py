"""What a Word document's styles and numbering make of a paragraph or a run."""

import re
from typing import NamedTuple

from kgbot.sources.package import Element, value, whole_number
from kgbot.sources.runs import Style
from kgbot.wiki.source import Form

MAX_BASES = 20
BODY_LEVEL = 9
TOO_SMALL = 2
"""In half points."""

_HEADING = re.compile(r"heading ?([1-9])")
_LIST = re.compile(r"list (?:bullet|number) ([2-5])")
_CODE = re.compile(r"\b(?:source code|code|verbatim|preformatted)\b")
_OFF = ("0", "false", "off")
_SCRIPTS = {"superscript": Style.RAISED, "subscript": Style.LOWERED}


class Listed(NamedTuple):
    form: Form
    depth: int


class Look(NamedTuple):
    style: Style
    is_hidden: bool
    """Marked as hidden, too small to see, or white with nothing behind it."""
    is_bold: bool


class Styles:
    """Word keeps the names of its own styles in English, in whatever language it shows them."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = {value(style, "styleId"): style for style in _children(styles, "style")}
        kinds = {value(k, "abstractNumId"): k for k in _children(numbering, "abstractNum")}
        self._formats = {
            value(use, "numId"): {
                whole_number(value(level, "ilvl")): value(level.find("numFmt"))
                for level in _children(kinds.get(value(use.find("abstractNumId"))), "lvl")[:9]
            }
            for use in _children(numbering, "num")
        }
        self._chains: dict[str, list[Element]] = {}

    def name(self, paragraph: Element) -> str:
        own = value(paragraph.find("pPr/pStyle"))
        return next((value(style.find("name")) for style in self._chain(own)), own).lower()

    def heading_level(self, paragraph: Element) -> int:
        """0 for body text."""
        if named := _HEADING.fullmatch(self.name(paragraph)):
            return int(named[1])
        level = whole_number(value(self._of_paragraph(paragraph, "outlineLvl")), BODY_LEVEL)
        return level + 1 if 0 <= level < BODY_LEVEL else 0

    def listed(self, paragraph: Element) -> Listed | None:
        use = value(self._of_paragraph(paragraph, "numPr/numId"))
        level = whole_number(value(self._of_paragraph(paragraph, "numPr/ilvl")))
        format = self._formats.get(use, {}).get(level, "none")
        if format == "none":
            return None
        named = _LIST.fullmatch(self.name(paragraph))
        depth = level or (int(named[1]) - 1 if named else 0)
        return Listed(Form.ITEM if format == "bullet" else Form.STEP, depth)

    def is_code(self, paragraph: Element) -> bool:
        return bool(_CODE.search(self.name(paragraph)))

    def look(self, run: Element, paragraph: Element) -> Look:
        own = self._chain(value(run.find("rPr/rStyle")))
        styles = [*own, *self._chain(value(paragraph.find("pPr/pStyle")))]
        found = {e.tag: e for holder in [*reversed(styles), run] for e in holder.iterfind("rPr/*")}
        on = {tag for tag, element in found.items() if value(element) not in _OFF}
        style = _SCRIPTS.get(value(found.get("vertAlign")), Style.PLAIN)
        if on & {"strike", "dstrike"}:
            style |= Style.STRUCK
        if any(_CODE.search(value(s.find("name")).lower()) for s in own):
            style |= Style.CODE
        is_white = value(found.get("color")).upper() == "FFFFFF" and "highlight" not in found
        is_hidden = (
            "vanish" in on
            or whole_number(value(found.get("sz")), TOO_SMALL + 1) <= TOO_SMALL
            or (is_white and not self._has_background(paragraph, found.get("shd")))
        )
        return Look(style, is_hidden, "b" in on)

    def _has_background(self, paragraph: Element, shading: Element | None) -> bool:
        if paragraph.xpath("ancestor::tc | ancestor::txbxContent | /document/background"):
            return True
        fills = (shading, self._of_paragraph(paragraph, "shd"))
        return any(value(fill, "fill").upper() not in ("", "AUTO", "FFFFFF") for fill in fills)

    def _of_paragraph(self, paragraph: Element, path: str) -> Element | None:
        holders = (paragraph, *self._chain(value(paragraph.find("pPr/pStyle"))))
        return next((e for holder in holders for e in holder.iterfind(f"pPr/{path}")), None)

    def _chain(self, name: str) -> list[Element]:
        """The style and those that it is based on."""
        if name not in self._chains:
            chain: list[Element] = []
            style = self._styles.get(name)
            while style is not None and len(chain) < MAX_BASES:
                chain.append(style)
                style = self._styles.get(value(style.find("basedOn")))
            self._chains[name] = chain
        return self._chains[name]


def _children(parent: Element | None, tag: str) -> list[Element]:
    return [] if parent is None else parent.findall(tag)
