"""The folders that pages give as a source. That cites no file, but the owner may want to know."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from kgbot.wiki.cited import trace_of
from kgbot.wiki.layout import relative
from kgbot.wiki.links import path_key
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source_names import LABEL

_MAX_PATH = 400
_END = re.compile(r"/?(?=\s*$|[`\]|\"'])|/(?=[,;，；])")
"""The end of a value. What goes on may be a longer name, a pattern or a reservation."""


def folders_given(wiki: Snapshot, folders: Collection[str]) -> dict[str, str]:
    """For those of the folders that a page of others gives whole, the first such page."""
    root, found = wiki.layout.root, dict[str, str]()
    by_key = {path_key(relative(folder, root)): folder for folder in folders}
    tops = "|".join(re.escape(path_key(relative(raw, root))) for raw in wiki.layout.raws)
    start = re.compile(rf"(?<![\w-])(?:{tops})/")
    for page, line in _lines_on_sources(wiki) if by_key else ():
        text = path_key(unquote(line))
        for rest in (text[top.start() :][:_MAX_PATH] for top in start.finditer(text)):
            for name in by_key.keys() & {rest[: end.start()] for end in _END.finditer(rest)}:
                found.setdefault(by_key[name], page)
    return found


def _lines_on_sources(wiki: Snapshot) -> Iterator[tuple[str, str]]:
    for path, entry in sorted(wiki.entries.items()):
        if entry.private or "kgbot_format:" in wiki.texts[path]:
            continue
        for line in trace_of(wiki.layout, wiki.texts[path]).lines:
            text, under, is_ahead = ("", "", True) if isinstance(line, str) else line
            if not is_ahead and (under or LABEL.search(text)):
                yield path, text
