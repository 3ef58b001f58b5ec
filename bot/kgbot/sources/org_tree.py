"""The headlines of an Org file, each with its properties and the lines under it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kgbot.sources.lines import Line
from kgbot.sources.org_blocks import BEGIN, KEYWORD, Ends, is_read
from kgbot.sources.outline import MAX_NESTING, too_deep

_STARS = re.compile(r"(\*++)(?: +|$)")
_PRIORITY = re.compile(r"\[#\w{1,2}\] *")
_TAGS = re.compile(r":[\w@#%:]+:")
_PROGRESS = re.compile(r" \[(?:\d*%|\d*/\d*)\]$")
_PROPERTY = re.compile(r" *+:([^\s:]{1,100}): +")
_UNREAD_TAGS = frozenset({"noexport", "crypt"})
_STATES = {"TODO": "(to do)", "DONE": "(done)", "CANCELED": "(cancelled)"}
_STATES |= {word: f"({word.lower()})" for word in ("NEXT", "WAITING", "SOMEDAY", "CANCELLED")}
"""Beyond the first two, these are set in Emacs more often than in the file."""


@dataclass
class Node:
    level: int
    headline: Line
    """Without its stars and tags."""
    title: Line
    """Also without its state and priority."""
    state: str = ""
    is_hidden: bool = False
    body: list[Line] = field(default_factory=list)
    properties: dict[str, tuple[Line, Line]] = field(default_factory=dict)
    """Each one's whole line, and its value."""
    children: list["Node"] = field(default_factory=list)

    @cached_property
    def has_text(self) -> bool:
        own = "summary" in self.properties or any(map(is_read, self.body))
        return own or any(child.has_text for child in self.children)

    def subtree(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.subtree()


@dataclass
class Tree:
    root: Node
    keywords: dict[str, str] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
    states: dict[str, str] = field(default_factory=lambda: dict(_STATES))


def parse_tree(lines: Sequence[Line]) -> Tree:
    tree = Tree(Node(0, Line(0, 0, ""), Line(0, 0, "")))
    starts = [at for at, line in enumerate(lines) if line.text != "*" and _STARS.match(line.text)]
    bounds = zip([-1, *starts], [*starts, len(lines)], strict=True)
    sections = [_section(lines[start + 1 : end], tree) for start, end in bounds]
    tree.root.body, tree.root.properties = sections[0]
    path = [tree.root]
    for start, section in zip(starts, sections[1:], strict=True):
        node = _node(lines[start], tree)
        node.body, node.properties = section
        while path[-1].level >= node.level:
            path.pop()
        if not node.is_hidden:
            path[-1].children.append(node)
        path.append(node)
        if len(path) > MAX_NESTING + 1:
            raise too_deep()
    tree.macros = {key: tree.keywords.get(key, "") for key in ("title", "author", "date")} | (
        tree.macros
    )
    return tree


def _node(line: Line, tree: Tree) -> Node:
    stars = _STARS.match(line.text)
    assert stars
    headline = line.after(stars.end())
    text, _, last = headline.text.rpartition(" ")
    tags = last.split(":") if _TAGS.fullmatch(last) else []
    headline = headline._replace(text=_PROGRESS.sub("", text.rstrip() if tags else headline.text))
    word = headline.text.partition(" ")[0]
    state = tree.states.get(word, "")
    title = headline.after(len(word)).stripped() if state else headline
    if priority := _PRIORITY.match(title.text):
        title = title.after(priority.end())
    is_hidden = title.text.partition(" ")[0] == "COMMENT" or not _UNREAD_TAGS.isdisjoint(tags)
    return Node(len(stars[1]), headline, title, state, is_hidden)


def _section(lines: Sequence[Line], tree: Tree) -> tuple[list[Line], dict[str, tuple[Line, Line]]]:
    """Takes out the drawers that Emacs keeps for itself, and notes the file's keywords."""
    body: list[Line] = []
    properties = {}
    ends, at = Ends(lines), 0
    while at < len(lines):
        line, end = lines[at], at
        text = line.text.lstrip()
        if begin := BEGIN.match(text):
            end = ends.after(at, f"#+end_{begin[1]}") or at
        elif keyword := KEYWORD.match(text):
            _note(keyword[1].lower(), text[keyword.end() :], tree)
        elif text.upper() in (":PROPERTIES:", ":LOGBOOK:") and (last := ends.after(at, ":end:")):
            for inner in lines[at + 1 : last] if text.upper() == ":PROPERTIES:" else ():
                if name := _PROPERTY.match(inner.text):
                    properties[name[1].lower()] = inner, inner.after(name.end())
            body.append(line._replace(text=""))
            at = last + 1
            continue
        body += lines[at : end + 1]
        at = end + 1
    return body, properties


def _note(name: str, value: str, tree: Tree) -> None:
    if name == "macro":
        macro, _, text = value.partition(" ")
        tree.macros[macro.lower()] = text.strip()
    elif name in ("todo", "seq_todo", "typ_todo"):
        for word in (word.partition("(")[0] for word in value.split()):
            if word.replace("-", "").replace("_", "").isalnum():
                tree.states.setdefault(word, f"({word.lower()})")
    else:
        tree.keywords.setdefault(name, value)
