"""Which statements a writer may revise: the bot's own, and those of agents that came before it."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping

from kgbot.wiki.layout import Layout, is_under
from kgbot.wiki.links import links_to_web
from kgbot.wiki.page import Page, Written
from kgbot.wiki.source import Form

_ANCHORED = re.compile(r"%%|<|!\[|\s\^[\w-]+\s*$|^\[[ xX]\]|==")
"""A comment, markup, a picture, a block that others link to, a task or a highlight."""
_GOES_ON = re.compile(r"[.!?]\W*\s\w|[。！？]\W*\w")


def revisable(layout: Layout, path: str, page: Page) -> Mapping[str, Written]:
    """By label."""
    return {**agents_statements(layout, path, page), **page.by_label}


def is_agents(layout: Layout, path: str) -> bool:
    return any(is_under(path, folder) for folder in layout.agent_folders)


def agents_statements(layout: Layout, path: str, page: Page) -> dict[str, Written]:
    """Plain sentences that stand alone, each under a label made up for it.

    A whole paragraph is not one, since its revision would drop whatever else it says.
    One with a footnote may be a person's correction, and so is all else on a page of kgbot's.
    """
    if not is_agents(layout, path) or "kgbot_format" in page.frontmatter.keys:
        return {}
    counts = Counter(statement.raw for statement in page.statements)
    marked = {s.lines for s in page.statements if _ANCHORED.search(s.raw)}
    return {
        "k" + hashlib.sha256(f"{path}\n{s.raw}".encode(errors="replace")).hexdigest()[:8]: s
        for s in page.statements
        if s.form in (Form.PROSE, Form.ITEM) and counts[s.raw] == 1 and s.lines not in marked
        if not (s.labels or s.credit or links_to_web(s.raw) or _GOES_ON.search(s.words))
        if not any(s.lines.start < aside.line <= s.lines.end for aside in page.asides)
    }
