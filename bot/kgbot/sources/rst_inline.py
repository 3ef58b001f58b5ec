"""Inline markup of reStructuredText, with Sphinx's roles."""

import re
from collections.abc import Iterator, Mapping

from kgbot.sources.characters import fold
from kgbot.sources.inline import Kind, Mark, code_marks, script

_MAX_REFERENCE = 1_000
_BEFORE = r"(?<![^\s\-:/'\"<(\[{‘“«–—\u3000-\u303f\uff00-\uffef])"
_AFTER = r"(?![^\s\-.,:;!?\\/'\")\]}>’”»–—…\u3000-\u303f\uff00-\uffef])"
_ROLE = r":([A-Za-z][\w.+:-]{0,40}):"
_START = re.compile(
    r"(?P<escape>\\[\s\S])"
    r"|(?P<address>\bhttps?://[^\s<>`*]++)"
    rf"|(?P<note>(?:(?<=\S)\s)?\[(?P<label>\d{{1,9}}|\*|#?[\w.-]{{0,60}})\]_{_AFTER})"
    r"|(?P<colons>(?<!:)\s?::$)"
    rf"|{_BEFORE}(?:(?P<mark>``|\*\*|\*(?!\*)|(?:{_ROLE}|_)?`(?!`))(?=\S)"
    rf"|\|(?P<substitution>[^\s|][^|\n]{{0,80}})\|_{{0,2}}{_AFTER}"
    rf"|(?P<name>[^\W_]{{1,60}}+(?:[-._+][^\W_]{{1,60}}+){{0,8}})__?{_AFTER})"
)
_ENDS = {
    "``": re.compile(r"(?<=\S)``(?!`)"),
    "**": re.compile(rf"(?<=[^\s\\])\*\*{_AFTER}"),
    "*": re.compile(rf"(?<=[^\s\\])\*{_AFTER}"),
    "`": re.compile(rf"(?<=[^\s\\])`(?:(__?)|{_ROLE})?{_AFTER}"),
}
_PAIRS = frozenset({"()", "[]", "{}", "<>", '""', "''", "‘’", "“”"})
_CODE_ROLES = frozenset(
    {"attr", "class", "code", "command", "const", "data", "envvar", "exc", "file", "func", "kbd"}
    | {"literal", "macro", "math", "member", "meth", "mod", "obj", "option", "samp", "type", "var"}
)
_VERBATIM_ROLES = frozenset({"code", "literal", "math", "samp", "file", "kbd"})
_STRIKE_ROLES = frozenset({"del", "s", "strike", "strikethrough", "strikeout"})
_SCRIPT_SIGNS = {"sup": "^", "superscript": "^", "sub": "_", "subscript": "_"}


class RstMarkup:
    def __init__(self, substitutions: Mapping[str, str], targets: frozenset[str]) -> None:
        self._substitutions = substitutions
        self._targets = targets

    def __call__(self, text: str) -> Iterator[Mark]:
        return self._marks(text, 0, len(text), frozenset())

    def _marks(self, text: str, at: int, end: int, outer: frozenset[str]) -> Iterator[Mark]:
        # Searching again for an end that is known to be missing would take quadratic time.
        unclosed = set(outer)
        while match := _START.search(text, at, end):
            start, at = match.span()
            if not match["mark"]:
                yield from self._simple(match)
                continue
            sign = match["mark"] if match["mark"] in _ENDS else "`"
            if sign in unclosed or (
                sign[0] == "*" and text[start - 1 : start] + text[at] in _PAIRS
            ):
                continue
            closer = _ENDS[sign].search(text, at + 1, end)
            if closer is None:
                unclosed.add(sign)
                continue
            content = text[at : closer.start()]
            if sign == "``":
                yield from code_marks(start, closer.end(), content)
            elif sign == "`":
                yield from _interpreted(match, closer, content)
            else:
                yield Mark(start, at, Kind.OPEN)
                yield from self._emphasised(content, at, outer | {sign})
                yield Mark(*closer.span(), Kind.CLOSE)
            at = closer.end()

    def _emphasised(self, content: str, offset: int, outer: frozenset[str]) -> Iterator[Mark]:
        """The format has no nesting, but people write it and mean it."""
        for mark in self._marks(content, 0, len(content), outer):
            yield mark._replace(start=mark.start + offset, end=mark.end + offset)

    def _simple(self, match: re.Match[str]) -> Iterator[Mark]:
        start, end = match.span()
        if match["escape"]:
            sign = match[0][1]
            if sign.isspace():
                yield Mark(start, end, Kind.OPEN)
            elif not sign.isalnum():  # C:\Users has lost nothing by being left alone.
                yield Mark(start, end, Kind.TEXT, sign)
        elif match["note"]:
            if match["label"][:1].isalpha():
                # A citation such as [Knuth84]_ is often the subject of its sentence.
                yield Mark(end - 1, end, Kind.CLOSE)
            else:
                yield Mark(start, end, Kind.CLOSE)
        elif match["colons"]:
            yield Mark(start, end, Kind.CLOSE, ":" if match[0] == "::" else "")
        elif name := match["substitution"]:
            if name in self._substitutions:
                shown = self._substitutions[name]
                yield Mark(start, end, Kind.TEXT if shown else Kind.IMAGE, shown or name)
        elif match["name"] and (match[0].endswith("__") or match["name"].lower() in self._targets):
            # Without a target, class_ is somebody's variable and not a link.
            yield Mark(match.end("name"), end, Kind.CLOSE)


def _interpreted(opener: re.Match[str], closer: re.Match[str], content: str) -> Iterator[Mark]:
    start, end = opener.start(), closer.end()
    role = (opener["mark"].strip("_`") or closer[2] or "").strip(":").rpartition(":")[2].lower()
    if role in _STRIKE_ROLES:
        yield Mark(start, opener.end(), Kind.STRIKE_OPEN)
        yield Mark(closer.start(), end, Kind.STRIKE_CLOSE)
    elif role in _VERBATIM_ROLES or not (role or closer[1] or opener["mark"] == "_`"):
        yield from code_marks(start, end, content)
    elif len(content) <= _MAX_REFERENCE:
        yield Mark(start, end, *_reference(role, fold(content)))


def _reference(role: str, content: str) -> tuple[Kind, str]:
    title, bracket, target = content.rpartition("<")
    titled = bool(bracket) and target.endswith(">") and title[-1:] in ("", " ")
    text = (title.strip() or target[:-1]) if titled else content
    text = re.sub(r"\\(.)", r"\1", text)
    if role in _CODE_ROLES:
        text = text.lstrip("!")
        return Kind.CODE, text[1:].rpartition(".")[2] if text.startswith("~") else text
    if role in _SCRIPT_SIGNS:
        return Kind.TEXT, script(_SCRIPT_SIGNS[role], text)
    if role in ("pep", "rfc") and not titled:
        return Kind.TEXT, f"{role.upper()} {text.partition('#')[0].lstrip('0') or '0'}"
    if role in ("ref", "doc", "term") and not titled:
        return Kind.TEXT, re.sub(r"^[\w-]+:(?=\w)", "", text)
    return Kind.TEXT, text
