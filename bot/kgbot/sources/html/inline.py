"""The text of an element, with the formatting that changes its meaning."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from kgbot.sources.html.parsing import set_of, words_of
from kgbot.sources.runs import Run, Style, spelt

BLOCKS = set_of(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "p pre section summary table tbody td tfoot th thead tr ul"
)

_STYLES = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Style.CODE),
    **dict.fromkeys(("del", "s", "strike"), Style.STRUCK),
    "sup": Style.RAISED,
    "sub": Style.LOWERED,
}
_LINE_NUMBERS = frozenset({"linenos", "lineno", "gutter"})
_ON_ONE_LINE = frozenset({"mi", "mn", "mo", "mrow"})
_SPACE = re.compile(r"\s+")


def style_in(element: HtmlElement, outer: Style) -> Style:
    return outer | _STYLES.get(str(element.tag), Style.PLAIN)


def run_of(text: str | None, style: Style) -> list[Run]:
    return [Run(_SPACE.sub(" ", text), style)] if text else []


def stand_in(element: HtmlElement, style: Style) -> list[Run] | None:
    """What is read in place of an element that has no text, or none that could be run together."""
    if element.tag == "br":
        return [Run("\n")]
    if element.tag == "math" or (element.tag == "span" and "katex" in element.classes):
        tex = element.get("alttext") or element.findtext(".//annotation")
        if not tex and {part.tag for part in element.iterdescendants()} <= _ON_ONE_LINE:
            tex = element.text_content()
        return run_of(tex, style | Style.CODE) or [Run("(formula)", style)]
    if element.tag == "img":
        names = words_of(element, "class")
        if names & {"math", "latex", "tex"}:
            return run_of(element.get("alt"), style | Style.CODE)
        return run_of(element.get("alt"), style) if "emoji" in names else []
    if element.tag == "input" and element.get("type") == "checkbox":
        return [Run("(done) " if "checked" in element.attrib else "(to do) ")]
    return None


def text_of(element: HtmlElement, style: Style = Style.PLAIN) -> str:
    """On one line, as for a heading or a cell."""
    lines = [line.strip() for line in spelt(_runs(element, style)).split("\n") if line.strip()]
    is_list = element.find(".//li") is not None
    joints = (";" * (is_list and line[-1] not in ".,;:!?") for line in lines[:-1])
    return " ".join(line + joint for line, joint in zip(lines, [*joints, ""], strict=False))


def code_of(element: HtmlElement) -> str:
    parts = [element.text or ""]
    for child in element:
        is_margin = child.tag == "button" or words_of(child, "class") & _LINE_NUMBERS
        text = "\n" if child.tag == "br" else "" if is_margin else code_of(child)
        is_line = child.tag in BLOCKS or (child.tag == "code" and not child.tail)
        ends = is_line and not text.endswith("\n") and not (child.tail or "").startswith("\n")
        parts += text, "\n" * ends, child.tail or ""
    return "".join(parts).replace("\xa0", " ")


def _runs(element: HtmlElement, style: Style) -> Iterator[Run]:
    if (runs := stand_in(element, style)) is not None:
        yield from runs
        return
    style = style_in(element, style)
    edge = [Run("\n")] if element.tag in BLOCKS else []
    yield from (*edge, *run_of(element.text, style))
    for child in element:
        yield from _runs(child, style)
        yield from run_of(child.tail, style)
    yield from edge
