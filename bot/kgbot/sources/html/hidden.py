"""Removes what a browser would not show as text, so that it is never cited as if it were."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from kgbot.sources.html.parsing import set_of, words_of
from kgbot.sources.html.raised import script_tag

MAX_RULES_FOR_A_NAME = 50

_NO_TEXT = set_of(
    "head title script style template noscript noembed noframes iframe object embed svg canvas "
    "audio video map datalist select textarea rt rp annotation-xml"
)
_HIDING_CLASSES = set_of(
    "hidden hide is-hidden d-none invisible sr-only visually-hidden visuallyhidden "
    "screen-reader-text screen-reader-only"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:\w+:|d-\w\w-)(?:block|flex|grid|inline|table)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_RULE_PART = re.compile(r"([^{}]*+)([{}]|$)")
_SELECTOR = re.compile(r"([a-z][a-z0-9]*+)?((?:[.#][\w-]++)++)")
_NOTHING = re.compile(r"0*+\.?0*+(?<=0)[a-z%]*|[01](?:\.\d+)?p[xt]")
_ZERO = re.compile(r"0*+\.?0*+(?<=0)[a-z%]*")
_FAR_OFF = re.compile(r"-\d{4,}|-\d{3}r?em")
_WHITE = dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white")
_NOTE_MARK = re.compile(r"\[[^\[\]]{1,25}\]|\(?(?:\d{1,4}|[a-z*†‡])\)?")
_SIGN = re.compile(r"[#¶§🔗^↩↑⚓\ufe0e\ufe0f\ue000-\uf8ff]{1,3}")

_Declared = dict[str, str]


class _Rule(NamedTuple):
    rank: tuple[int, int, int]
    tag: str
    names: frozenset[str]
    declared: _Declared


class Styles:
    """The rules whose selector is an element's own classes or ID, outside any `@media`."""

    def __init__(self, sheets: Iterable[str]) -> None:
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        rules = (rule for sheet in sheets for rule in _rules(sheet))
        for order, (selectors, body) in enumerate(rules):
            declared = _declared(body)
            for selector in selectors.split(","):
                if match := _SELECTOR.fullmatch(selector.strip()):
                    names = re.findall(r"[.#][\w-]+", match[2])
                    rank = selector.count("#"), len(names), order
                    rule = _Rule(rank, match[1] or "", frozenset(names), declared)
                    self._rules[names[-1]].append(rule)

    def of(self, element: HtmlElement) -> _Declared:
        names = {f"#{element.get('id')}", *(f".{n}" for n in element.get("class", "").split())}
        found = (r for name in names for r in self._rules.get(name, [])[-MAX_RULES_FOR_A_NAME:])
        declared: _Declared = {}
        for rule in sorted(found, key=lambda rule: rule.rank):
            if rule.names <= names and rule.tag in ("", element.tag):
                declared |= rule.declared
        return declared | _declared(element.get("style", ""))


def drop_hidden(root: HtmlElement, sheets: Iterable[str] = ()) -> None:
    """`sheets` are the style sheets that were saved beside the page. Reference marks go too."""
    own = (style.text or "" for style in root.iter("style") if style.get("media") != "print")
    styles = Styles([*sheets, *own])
    waiting = [(child, "", False) for child in root]
    while waiting:
        element, background, is_tiny = waiting.pop()
        declared = styles.of(element) if element.attrib else {}
        if tag := script_tag(element, declared):
            element.tag = tag
        elif element.tag == "svg":
            _as_picture(element)
        # Pages hide their body until a script has run.
        if element.tag != "body" and (_is_hidden(element, declared) or _is_mark(element)):
            element.drop_tree()
            continue
        fill = declared.get("background-color") or declared.get("background")
        background = fill or element.get("bgcolor") or background
        if size := declared.get("font-size"):
            is_tiny = bool(_NOTHING.fullmatch(size))
        if is_tiny or declared.get("color") in ("transparent", background):
            element.text = None
            for child in element:
                child.tail = None
        if "line-through" in declared.get("text-decoration", "") and element.tag == "span":
            element.tag = "s"
        waiting += ((child, background, is_tiny) for child in element)


def _as_picture(drawing: HtmlElement) -> None:
    """A drawing with a name, such as a tick in a table, stands for that name as a picture does."""
    if name := drawing.get("aria-label") or drawing.findtext("title"):
        drawing.tag, drawing.text, drawing[:] = "img", None, []
        drawing.set("alt", "".join(filter(str.isprintable, " ".join(name.split()))))


def _is_hidden(element: HtmlElement, declared: _Declared) -> bool:
    if element.tag in _NO_TEXT or (element.tag == "dialog" and element.get("open") is None):
        return True
    if not element.attrib:
        return False
    if element.get("hidden", "until-found") != "until-found":
        return True
    classes = element.get("class", "")
    is_named = _HIDING_CLASSES.intersection(classes.split()) and "display" not in declared
    if is_named and not _SHOWN_WHEN_WIDE.search(classes):
        return True
    sizes = (declared.get(side, "") for side in ("height", "max-height", "width", "max-width"))
    return (
        declared.get("display") == "none"
        or declared.get("visibility") in ("hidden", "collapse")
        or bool(_ZERO.fullmatch(declared.get("opacity", "")))
        or (declared.get("overflow") == "hidden" and any(map(_NOTHING.fullmatch, sizes)))
        or any(_FAR_OFF.match(declared.get(side, "")) for side in ("left", "top", "text-indent"))
    )


def _is_mark(element: HtmlElement) -> bool:
    """A footnote's number, a page's, or the sign that links to a heading."""
    if {"noteref", "backlink", "pagebreak", "pagenum", "editsection", "headerlink"} & words_of(
        element, "role", "epub:type", "class"
    ):
        return len(element.text_content().strip()) < 40 or element.tag == "span"
    if element.tag not in ("a", "sup"):
        return False
    text = element.text_content().strip()
    if not any("#" in link.get("href", "") for link in element.iter("a")):
        return element.tag == "sup" and text.startswith("[") and text.endswith("]")
    is_raised = element.tag == "sup" or element.find("sup") is not None or text[:1] == "["
    return bool(_SIGN.fullmatch(text) or (is_raised and _NOTE_MARK.fullmatch(text)))


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    opened: list[str] = []
    for text, sign in _RULE_PART.findall(_COMMENT.sub("", sheet)):
        if sign == "{":
            opened.append(text.rpartition(";")[2].replace("<!--", "").strip())
        elif sign and opened:
            selectors = opened.pop()
            if not opened:
                yield selectors, text


def _declared(style: str) -> _Declared:
    pairs = (part.partition(":") for part in "".join(style.lower().split()).split(";"))
    values = ((name, value.removesuffix("!important")) for name, _, value in pairs if value)
    return {name: _WHITE.get(value, value) for name, value in values}
