"""Inline markup of Org."""

import re
from collections.abc import Iterator, Mapping
from html.entities import html5

from kgbot.sources.inline import Kind, Mark, code_marks, script

MAX_MACRO = 200
"""A longer expansion is left as it was typed."""

_BEFORE = r"(?<![^\s\-({\['\"‘“«–—\u3000-\u303f\uff00-\uffef])"
_AFTER = r"(?![^\s\-.,;:!?')}\[\]\"\\’”»–—…\u3000-\u303f\uff00-\uffef])"
_START = re.compile(
    r"\[\[(?P<target>(?:[^\[\]\\]|\\.){1,2000}+)\](?:\[(?P<text>[^\[\]]{1,1000}+)\])?\]"
    r"|(?P<note>(?:(?<=\S)\s)?\[fn:[\w-]{1,100}\])"
    r"|\[fn:[\w-]{0,100}:(?P<aside>(?:[^\[\]]|\[\[[^\[\]]{1,500}+\](?:\[[^\[\]]{1,500}+\])?\])"
    r"{1,1000}+)\]"
    r"|\{\{\{(?P<macro>[A-Za-z][\w-]{0,60})(?:\((?P<arguments>[^{}]{0,500})\))?\}\}\}"
    r"|(?P<hidden>@@[\w-]{1,30}:(?:[^@]|@(?!@)){0,2000}+@@|(?<!<)<<[\w-]{1,100}>>(?!>)|\\\\$)"
    r"|[<\[](?P<time>\d{4}-\d\d-\d\d(?: [^\n<>\[\]]{1,40})?)[>\]]"
    r"|(?P<address>\bhttps?://[^\s<>\[\]]++)"
    r"|\\(?P<entity>[A-Za-z]{2,20})(?:\{\}|(?![\w\\{]))"
    r"|(?<=\w)(?P<sign>[_^])\{(?P<script>[^{}\n]{1,40})\}"
    rf"|{_BEFORE}(?P<mark>[*/_+=~])(?=\S)",
    re.MULTILINE,
)
_ENDS = {
    # As in Emacs, emphasis spans two lines at most.
    sign: re.compile(rf"[^\n]{{0,1000}}?(?:\n[^\n]{{0,200}}?)??(?<=\S){re.escape(sign)}{_AFTER}")
    for sign in "*/_+=~"
}
_MAX_UNCLOSED = 200
_IMAGE = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|bmp|tiff?)$")
_OWN_PREFIX = re.compile(r"^(?:file:|roam:|[*#])")
_ENTITIES = {"to": "→", "vert": "|", "dots": "…", "ldots": "…", "under": "_", "ast": "*"}


class OrgMarkup:
    def __init__(self, macros: Mapping[str, str]) -> None:
        self._macros = macros

    def __call__(self, text: str) -> Iterator[Mark]:
        return self._marks(text, 0, "")

    def _marks(self, text: str, offset: int, outer: str) -> Iterator[Mark]:
        at = unclosed = 0
        while match := _START.search(text, at):
            start, at = offset + match.start(), match.end()
            if not (sign := match["mark"]):
                yield from self._simple(match, offset, outer)
            elif sign in outer or unclosed > _MAX_UNCLOSED:
                continue
            elif not (closer := _ENDS[sign].match(text, at + 1)):
                unclosed += 1
            elif not _is_literal(sign, content := text[at : closer.end() - 1]):
                at = closer.end()
                end, is_struck = offset + at, sign == "+"
                if sign in "=~":
                    yield from code_marks(start, end, content)
                    continue
                yield Mark(start, start + 1, Kind.STRIKE_OPEN if is_struck else Kind.OPEN)
                yield from self._marks(content, start + 1, outer + sign)
                yield Mark(end - 1, end, Kind.STRIKE_CLOSE if is_struck else Kind.CLOSE)

    def _simple(self, match: re.Match[str], offset: int, outer: str) -> Iterator[Mark]:
        start, end = offset + match.start(), offset + match.end()
        if inner := next((name for name in ("text", "aside", "time") if match[name]), None):
            first, last = offset + match.start(inner), offset + match.end(inner)
            if inner == "text" and _IMAGE.search(match[inner]) and ":" in match[inner]:
                yield Mark(start, end, Kind.IMAGE)
                return
            opener, closer = (" (", ")") if inner == "aside" else ("", "")
            yield Mark(start, first, Kind.LINK_OPEN, opener)
            yield from self._marks(match[inner], first, outer)
            yield Mark(last, end, Kind.LINK_CLOSE, closer)
        elif target := match["target"]:
            is_image = _IMAGE.search(target)
            shown = "" if is_image else _OWN_PREFIX.sub("", target)
            yield Mark(start, end, Kind.IMAGE if is_image else Kind.TEXT, shown)
        elif match["note"] or match["hidden"]:
            yield Mark(start, end, Kind.CLOSE)
        elif match["script"]:
            yield Mark(start, end, Kind.TEXT, script(match["sign"], match["script"]))
        elif (name := match["entity"]) and (sign := _ENTITIES.get(name) or html5.get(f"{name};")):
            # In C:\copy it is a folder.
            if match[0].endswith("}") or not match.string[match.start() - 1 :].startswith(":\\"):
                yield Mark(start, end, Kind.TEXT, sign)
        elif match["macro"] and (text := self._expanded(match["macro"], match["arguments"] or "")):
            yield Mark(start, end, Kind.TEXT, text)

    def _expanded(self, name: str, arguments: str) -> str:
        """Empty for a macro that is unknown, or that only Emacs could work out."""
        template = self._macros.get(name.lower(), "")
        if len(template) > MAX_MACRO or template.startswith("(eval") or "{{{" in template:
            return ""
        values = [value.strip().replace("\\,", ",") for value in re.split(r"(?<!\\),", arguments)]
        text = re.sub(r"\$([1-9])", lambda n: "".join(values[int(n[1]) - 1 : int(n[1])]), template)
        return re.sub(r"@@[\w-]+:.*?@@", "", text) if len(text) <= MAX_MACRO else ""


def _is_literal(sign: str, content: str) -> bool:
    """`/usr/local/` and `__init__` would lose characters that they need."""
    return sign not in "=~" and (not content.strip(sign) or (sign in "/_" and _is_name(content)))


def _is_name(content: str) -> bool:
    return " " not in content and ("/" in content or content.startswith("_"))
