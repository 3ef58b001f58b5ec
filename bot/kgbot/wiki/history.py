"""A page's history: the values that it once gave, each with its source and date."""

import re
from collections.abc import Callable

from kgbot.wiki.page import Page, Written
from kgbot.wiki.source import HEADING_JOINT, Form
from kgbot.wiki.statement import opens_list

_LEANS = re.compile(r"(?:it|its|they|their|this|that|these|those|he|she|but|so|then)\b", re.I)

Outlives = Callable[[str, str, str], bool]
"""Whether a sentence can stay when the one before it goes, given the one before that, if any."""


def is_history(statement: Written, heading: str) -> bool:
    """A source, a writer or a person may well have a "History" of the topic itself."""
    cited = (citation.heading.split(HEADING_JOINT) for citation in statement.citations)
    is_sources_heading = any(heading in headings for headings in cited)
    return statement.section == (heading,) and bool(statement.credit) and not is_sources_heading


def leans_back(words: str) -> bool:
    """Whether a sentence would mean something else after another than the one that it follows."""
    return bool(_LEANS.match(words))


def movable(page: Page, statement: Written, outlives: Outlives) -> tuple[Written, ...]:
    """A statement with what leans on it. Nothing, if a person's text or a procedure needs it."""
    later = page.statements[page.statements.index(statement) + 1 :]
    earlier = page.statements[: page.statements.index(statement)]
    before = next((s.words for s in earlier[-1:] if s.lines == statement.lines), "")
    run = [statement]
    for following in later:
        if following.lines != statement.lines or not leans_back(following.words):
            break
        if len(run) == 1 and outlives(following.words, statement.words, before):
            break
        run.append(following)
    beside = [s for s in later[: len(run)] if s.section == statement.section]
    beside += [s for s in page.statements if s.unit == statement.unit]
    sources = {citation.path for s in run for citation in s.citations}
    is_needed = statement.form is Form.STEP or opens_list(run[-1].words)
    is_needed |= statement.form is Form.ITEM and any(
        statement.words in s.lead_in for s in beside if s not in run
    )
    is_free = all(s.is_bots for s in (*run, *beside)) and len(sources) == 1 and not is_needed
    return tuple(run) if is_free else ()
