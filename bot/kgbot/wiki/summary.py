"""The one line that stands for a page in the index and in its own keys."""

import re

from kgbot.wiki.layout import CONFLICT
from kgbot.wiki.page import Page

MAX_SUMMARY = 260
"""A longer lead gives no summary, because a cut sentence is no longer the one that was checked."""

_TAKES_BACK = re.compile(
    r"\b(?:myth|wrong|false|untrue|mistake\w*|misconception|not|never|no longer|but|however|"
    r"in fact|actually)\b|n['’]t\b",
    re.IGNORECASE,
)


def lead_words(page: Page) -> str:
    """The lead with its credit, if that is the bot's and can stand alone."""
    lead = page.lead
    is_conflict = page.frontmatter.text("type") == CONFLICT
    if lead is None or is_conflict or not lead.is_bots or len(lead.words) > MAX_SUMMARY:
        return ""
    # Alone, the sentence would be without whatever the rest of its paragraph takes back.
    if any(
        _TAKES_BACK.search(s.words) for s in page.statements if s.lead_in and s.lines == lead.lines
    ):
        return ""
    return lead.words + (f" — {lead.credit}" if lead.credit else "")


def summary_of(page: Page) -> str:
    """YAML has no escapes that every plugin heeds, so a lead that looks like markup gives none."""
    words, status = lead_words(page), page.frontmatter.text("source_status")
    if not words or re.search(r"[<\[`]|^(?:javascript|vbscript|data|file):", words, re.IGNORECASE):
        return ""
    return f"({status}) {words}" if status else words
