"""Rules on all that is not a statement. It is reviewed with one, or made by code, or held."""

from collections.abc import Hashable, Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.asides import frontmatter_asides
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.markup import fold
from kgbot.wiki.names import file_stem
from kgbot.wiki.page import Aside, Heading, Page, Pointer
from kgbot.wiki.shown import disguise
from kgbot.wiki.source import Form

MAX_LABEL = 16


def headings_and_pages_have_statements(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A reviewer sees a title or a heading only above a statement."""
    for change in facts.pages:
        old, new = change.old.headings, change.new.headings
        for heading in only_in(new, old, lambda h: (h.section, h.words)):
            if not _is_accounted_for(facts, change, heading):
                fault = "has no new statement under it" if heading.section else "is not the title"
                message = f"The heading {excerpt(heading.words)} {fault}. Remove it."
                yield Finding(change.path, message, heading.lines.start + 1)
        cited = (citation.path for _, s in facts.added() for citation in s.citations)
        if change.before is None and not (change.added or change.entry.source_path in cited):
            yield Finding(change.path, "The page is new, but has no statement. Add one.")


def _is_accounted_for(facts: Facts, change: PageChange, heading: Heading) -> bool:
    if not heading.section:
        reviewed = change.added or change.entry.source_path
        # A page without the key takes its title from this very heading.
        title = change.new.frontmatter.text("title") or file_stem(change.path)
        return bool(reviewed) and heading.words == fold(title)
    return heading.words in facts.layout.closing_headings or any(
        s.section[: len(heading.section)] == heading.section for s in change.added
    )


def footnotes_say_nothing(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        kept = {label for statement in change.new.by_label.values() for label in statement.labels}
        used = {label for statement in change.added for label in statement.labels}
        for note in only_in(change.new.footnotes, change.old.footnotes, lambda n: n.raw):
            is_true = note.citation and facts.sources.sentence(note.citation)
            if note.label not in used and not (is_true and note.label in kept):
                message = "This footnote is no new statement's, nor an old one's at its new place."
                yield Finding(change.path, message, note.lines.start + 1)
            if len(note.label) > MAX_LABEL:
                message = f"A footnote's label has at most {MAX_LABEL} characters. Shorten it."
                yield Finding(change.path, message, note.lines.start + 1)


def listed_links_say_nothing(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Under "Poisoned", a bare link is a statement. One to a source would mark it as done."""
    closing = facts.layout.closing_headings
    for change in facts.pages:
        old, new = change.old.pointers, change.new.pointers
        rest = (_place(pointer) for pointer in new)
        if moved := next((pointer for pointer in old if _place(pointer) not in rest), None):
            message = f"The listed link {excerpt(moved.words)} is moved or gone. Restore it."
            yield Finding(change.path, message, moved.lines.start + 1)
        cited = {citation.path for s in change.new.statements for citation in s.citations}
        for pointer in only_in(new, old, _place):
            path = facts.after.resolver.resolve(pointer.target, change.path)
            heading = "".join(pointer.section[-1:]).capitalize()
            if heading not in closing or not (path in facts.after.entries or path in cited):
                message = (
                    f"List {excerpt(pointer.words)} only under {' or '.join(closing)}, and only "
                    "if it is a page, or a source that this page cites."
                )
                yield Finding(change.path, message, pointer.lines.start + 1)


def _place(pointer: Pointer) -> Hashable:
    return pointer.section, pointer.words


def no_text_stands_aside(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        for aside in only_in(_asides(change.new), _asides(change.old), lambda a: a.text):
            message = f"{aside.what}, {excerpt(aside.text)}, cannot be checked. Remove it."
            yield Finding(change.path, message, aside.line)


def _asides(page: Page) -> list[Aside]:
    return [*page.asides, *frontmatter_asides(page.frontmatter)]


def statements_read_as_shown(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """The checks would read "~~not~~ safe" as the opposite of what a reader sees."""
    for change in facts.pages:
        for statement in only_in(change.new.statements, change.old.statements, lambda s: s.raw):
            if statement.form is not Form.CODE and (fault := disguise(statement.raw)):
                message = f"{excerpt(statement.words)} has {fault}. Write it as plain text."
                yield Finding(change.path, message, statement.line)
