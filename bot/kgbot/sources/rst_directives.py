"""What each directive of reStructuredText means for a reader. Unknown ones keep their text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from kgbot.sources.lines import Line
from kgbot.sources.outline import QUOTATION

_DIRECTIVE = re.compile(r"\.\. +(?:\w{1,20}:)?([\w.+-]{1,60}) ?::(?: +|$)")
_OPTION = re.compile(r":([\w -]{1,40}):(?: +|$)")

_CODE = frozenset({"code", "code-block", "sourcecode"})
_FIXED_LANGUAGE = {"math": "math", "doctest": "pycon", "testcode": "python", "mermaid": "mermaid"}
_FIXED_LANGUAGE |= dict.fromkeys(("parsed-literal", "productionlist", "testoutput"), "text")
_FIXED_LANGUAGE |= {"graphviz": "dot", "ipython": "python"}
_SKIPPED = frozenset(
    {"raw", "include", "literalinclude", "image", "contents", "toctree", "index", "meta", "role"}
    | {"default-role", "sectnum", "target-notes", "title", "autosummary", "currentmodule"}
    | {"testsetup", "testcleanup", "tabularcolumns", "header", "footer"}
)
_ADMONITIONS = {
    name: name.capitalize()
    for name in ("attention", "caution", "danger", "error", "hint", "important", "note", "tip")
}
_ADMONITIONS |= {"warning": "Warning", "seealso": "See also", "todo": "To do"}
_ADMONITIONS |= dict.fromkeys(("epigraph", "pull-quote"), QUOTATION)
_VERSIONS = {"versionadded": "Added in", "versionchanged": "Changed in"}
_VERSIONS |= {"deprecated": "Deprecated since", "versionremoved": "Removed in"}
_UNTITLED = frozenset(
    {"figure", "container", "only", "compound", "glossary", "hlist", "rst-class", "highlights"}
)


class Treatment(Enum):
    TEXT = auto()
    CODE = auto()
    HIGHLIGHT = auto()
    LIST_TABLE = auto()
    CSV_TABLE = auto()
    RUBRIC = auto()
    SKIP = auto()


_TABLES = {"list-table": Treatment.LIST_TABLE, "csv-table": Treatment.CSV_TABLE}


@dataclass(frozen=True)
class Directive:
    treatment: Treatment
    title: str = ""
    body: Sequence[Line] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    language: str = ""


def parse_directive(line: Line, rest: Sequence[Line]) -> Directive | None:
    match = _DIRECTIVE.match(line.text)
    if not match:
        return None
    name, argument = match[1].lower(), line.after(match.end())
    options, body = _options(rest)
    if name in _SKIPPED:
        return Directive(Treatment.SKIP)
    if name in _CODE:
        # Style guides show wrong code on purpose, and say so only in its class.
        title = "Bad example" if "bad" in options.get("class", "").split() else ""
        return Directive(Treatment.CODE, title, body, language=argument.text)
    if name == "highlight":
        return Directive(Treatment.HIGHLIGHT, language=argument.text)
    if name in _TABLES:
        return Directive(_TABLES[name], argument.text, body, options)
    if name == "rubric":
        return Directive(Treatment.RUBRIC, body=[argument])
    if name in _FIXED_LANGUAGE:
        lines = [argument, *body] if argument.text and name == "math" else body
        return Directive(Treatment.CODE, body=lines, language=_FIXED_LANGUAGE[name])
    if name in _ADMONITIONS:
        return Directive(Treatment.TEXT, _ADMONITIONS[name], [argument, *body])
    if name in _VERSIONS:
        version = argument.text.partition(" ")[0]
        remark = argument.after(len(version)).stripped()
        return Directive(Treatment.TEXT, f"{_VERSIONS[name]} version {version}", [remark, *body])
    if name in _UNTITLED:
        return Directive(Treatment.TEXT, body=body)
    title = name.replace("-", " ").capitalize()
    if _reads_as_prose(argument.text, body):
        return Directive(Treatment.TEXT, title, [argument, *body])
    return Directive(Treatment.TEXT, argument.text or title, body)


def _reads_as_prose(argument: str, body: Sequence[Line]) -> bool:
    """An unknown directive's argument is either a name for its body or the start of its text."""
    goes_on = bool(body and body[0].text) and argument[:1].isupper() and "(" not in argument
    return argument.count(" ") >= 2 and (argument[-1] in ".!" or goes_on)


def _options(lines: Sequence[Line]) -> tuple[dict[str, str], Sequence[Line]]:
    options: dict[str, str] = {}
    for at, line in enumerate(lines):
        if option := _OPTION.match(line.text):
            options[option[1]] = line.text[option.end() :]
        elif not (options and line.indent):
            return options, lines[at:]
    return options, ()
