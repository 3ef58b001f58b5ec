"""Rules on pages: what people wrote stays, where they wrote it."""

from collections.abc import Hashable, Iterator
from itertools import groupby

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.keys import bots_keys
from kgbot.gate.policy import Policy
from kgbot.wiki import provenance
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.page import Page, Written
from kgbot.wiki.parse import split_lines
from kgbot.wiki.revisable import agents_statements
from kgbot.wiki.source_outline import spent_headings
from kgbot.wiki.statement import opens_list


def no_page_goes(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for file in facts.files:
        if file.new_mode is None:
            yield Finding(file.path, "The file is deleted or renamed. Restore it.")


def human_text_stays(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Byte for byte. Only on a line that they share with the bot are statements compared."""
    for change in facts.pages:
        made = provenance.source_line(change.old.frontmatter, change.path)
        agents = _revised_of_agents(facts, change)
        theirs = [s for s in change.old.statements if not s.is_bots and s.raw != made]
        theirs = [statement for statement in theirs if statement not in agents]
        gone = only_in(theirs, change.new.statements, lambda s: s.raw)
        lost = {statement.line: statement.raw for statement in gone}
        spent = {heading.lines.end for heading in spent_headings(change)}
        old = [x for x in enumerate(split_lines(change.before or ""), start=1) if x[0] not in spent]
        new = enumerate(split_lines(change.after or ""), start=1)
        lost |= dict(only_in(old, new, lambda line: line[1].rstrip("\r\n")))
        shared = _bots_lines(change, bots_keys(facts.layout, change))
        shared |= {n + 1 for s in agents for n in range(s.lines.start, s.lines.end)}
        shared -= {statement.line for statement in gone}
        for number, text in sorted(lost.items()):
            if number not in shared and text.strip() not in ("", made):
                message = f"A person's text is changed or gone: {excerpt(text)}. Restore it."
                yield Finding(change.path, message, number)


def _revised_of_agents(facts: Facts, change: PageChange) -> list[Written]:
    """In a folder that agents wrote. The reviewer judges each, as it does any removal."""
    agents = agents_statements(facts.layout, change.path, change.old).values()
    return [statement for statement in change.removed if statement in agents]


def human_text_keeps_its_setting(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A note such as "That one is poisoned." changes its meaning with the sentence above it."""
    for change in facts.pages:
        present = {statement.raw for statement in change.new.statements}
        agents = agents_statements(facts.layout, change.path, change.old).values()
        old, new = (_settings(page, change.path) for page in (change.old, change.new))
        for _, statement in only_in(old, new, lambda pair: pair[0]):
            if statement.raw in present and statement not in agents:
                said = excerpt(statement.words)
                message = f"The text around a person's {said} changes. See that it still fits."
                yield Finding(change.path, message, statement.line)


def _settings(page: Page, path: str) -> Iterator[tuple[Hashable, Written]]:
    """Each statement of a person's, with what it leans on and, if it opens a list, what on it."""
    made = provenance.source_line(page.frontmatter, path)
    for section, run in groupby((s for s in page.statements if s.raw != made), lambda s: s.section):
        statements = list(run)
        texts = ["", *(statement.words for statement in statements)]
        for above, statement in zip(texts, statements, strict=False):
            if not statement.is_bots:
                opens = opens_list(statement.words)
                below = tuple(s.words for s in statements if opens and s.unit == statement.unit)
                yield (statement.raw, section, statement.lead_in, above, below), statement


def _bots_lines(change: PageChange, own_keys: set[str]) -> set[int]:
    """The lines that work on the bot's own statements, footnotes and keys may touch."""
    page = change.old
    labels = {label for statement in page.by_label.values() for label in statement.labels}
    ranges = [statement.container for statement in page.statements if statement.is_bots]
    ranges += [note.lines for note in page.footnotes if note.label in labels]
    lines = {number for span in ranges for number in range(span.start + 1, span.end + 1)}
    lines -= {x.lines.start + 1 for part in (page.headings, page.pointers) for x in part}
    keys = enumerate(split_lines(page.frontmatter.raw), start=1)
    return lines | {number for number, line in keys if line.partition(":")[0] in own_keys}
