"""Rules on statements: each has true quotations, and says no more than they do."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.links import label_for
from kgbot.wiki.markup import fold
from kgbot.wiki.page import Heading, Written
from kgbot.wiki.quoting import credit_fits
from kgbot.wiki.source import Form, Origin


def statements_are_cited(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change, statement in facts.added():
        said = excerpt(statement.words)
        if not statement.labels:
            fault = f"{said} has no footnote. Cite a source or remove it."
        elif not facts.sources.sentences(statement):
            fault = f"A footnote of {said} does not quote its source at that place. Correct it."
        elif not statement.is_bots:
            fault = f"The footnotes of {said} were made for other words. Cite it afresh."
        else:
            continue
        yield Finding(change.path, fault, statement.line)


def nothing_rides_along(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """New text outside statements must be reviewed with one, or be made by code."""
    for change in facts.pages:
        for heading in only_in(change.new.headings, change.old.headings, lambda h: h.words):
            if not _is_accounted_for(facts, change, heading):
                message = f"The heading {excerpt(heading.words)} has no new statement under it."
                yield Finding(change.path, message, heading.lines.start + 1)
        kept = {label for statement in change.new.by_label.values() for label in statement.labels}
        used = {label for statement in change.added for label in statement.labels}
        for note in only_in(change.new.footnotes, change.old.footnotes, lambda n: n.raw):
            is_true = note.citation and facts.sources.sentence(note.citation)
            if note.label not in used and not (is_true and note.label in kept):
                message = "This footnote is no new statement's, nor an old one's at its new place."
                yield Finding(change.path, message, note.lines.start + 1)
        for pointer in only_in(change.new.pointers, change.old.pointers, lambda p: p.raw):
            path = facts.after.resolver.resolve(pointer.target, change.path)
            entry = facts.after.entries.get(path or "")
            if entry is None or pointer.words != label_for(entry.title):
                message = f"The link {excerpt(pointer.words)} must show its page's title."
                yield Finding(change.path, message, pointer.lines.start + 1)


def _is_accounted_for(facts: Facts, change: PageChange, heading: Heading) -> bool:
    if not heading.section:
        reviewed = change.added or change.entry.source_path
        return bool(reviewed) and heading.words == fold(change.entry.title)
    return heading.words in facts.layout.closing_headings or any(
        s.section[: len(heading.section)] == heading.section for s in change.added
    )


def statements_are_supported(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change, statement in facts.added():
        if fault := _lacks(facts, change, statement):
            yield Finding(change.path, f"{excerpt(statement.words)} {fault}", statement.line)


def _lacks(facts: Facts, change: PageChange, statement: Written) -> str:
    sources, key = facts.sources, change.key(statement)
    if not sources.sentences(statement):
        return "has no true quotation to be checked against."
    for citation in statement.citations:
        document = sources.documents[citation.path]
        is_named = statement.credit or citation.path == change.entry.source_path
        if not credit_fits(statement, document):
            return "is credited to another source than it cites. Correct the credit."
        if document.origin is Origin.MODEL and not is_named:
            return "rests on what a model said, and does not show it. Credit the source."
    if sources.is_verbatim(statement):
        if sources.is_attributed(change, statement):
            return ""
    elif statement.form is Form.CODE:
        return "is not the source's code, byte for byte. Copy it."
    elif faults := facts.literal_faults.get(key, ("It was not checked.",)):
        return f"fails the literal check. {' '.join(faults)}"
    if facts.verdict and facts.verdict.judges_wording and facts.verdict.passes(key):
        return ""
    return "is no credited quotation, and no model reviewer passed it. Quote it or have it judged."
