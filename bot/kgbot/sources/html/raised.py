"""Text that a style, and no tag, raises or lowers. Read flat, $59 and 95 cents would be $5995."""

import re
from collections.abc import Mapping

from lxml.html import HtmlElement

from kgbot.sources.html.parsing import set_of, words_of

_INLINE = set_of("span small font i em b strong")
_CENTS = set_of("cent cents fraction decimal decimals pence sup super superscript")
_SETTING_APART = ("vertical-align", "font-size", "top", "bottom")
_WHOLE_PART = re.compile(r"\d[.,]$")


def script_tag(element: HtmlElement, declared: Mapping[str, str]) -> str:
    """`sup` or `sub` for an element that is shown as one, and otherwise nothing."""
    if element.tag not in _INLINE or not element.attrib:
        return ""
    names, alignment = words_of(element, "class"), declared.get("vertical-align")
    is_raised, is_lowered = alignment == "super", alignment == "sub"
    if not (names & _CENTS or any(map(declared.get, _SETTING_APART))):
        return ""
    text = element.text_content()
    if not text.lstrip("-−+")[:1].isalnum() or _WHOLE_PART.search(before := _before(element)):
        return ""
    if is_raised or is_lowered:
        return "sup" if is_raised else "sub"
    # An editor gives every run a size, and may end a run within a number.
    is_set_off = names & _CENTS or alignment in ("top", "text-top") or _is_smaller(declared)
    is_cents = len(text.strip()) == 2 and text.strip().isdecimal() and before[-1:].isdecimal()
    return "sup" if is_cents and (is_set_off or declared.get("top", "").startswith("-")) else ""


def _is_smaller(declared: Mapping[str, str]) -> bool:
    return bool(re.fullmatch(r"[1-8]\d%|0?\.[1-8]\d*em|smaller", declared.get("font-size", "")))


def _before(element: HtmlElement) -> str:
    """The end of the text that touches it."""
    text = ""
    while (parent := element.getparent()) is not None:
        for other in element.itersiblings(preceding=True):
            if len(text := other.text_content() + (other.tail or "") + text) > 1:
                return text[-2:]
        text = (parent.text or "") + text
        if len(text) > 1 or parent.tag not in _INLINE:
            break
        element = parent
    return text[-2:]
