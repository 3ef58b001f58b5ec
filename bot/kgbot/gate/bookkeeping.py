"""Rules on what holds the pages together: the log, the links and the index."""

from collections.abc import Iterable, Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import only_in
from kgbot.wiki.index import updated_index
from kgbot.wiki.log import EMPTY_LOG, LogEntry, read_entries
from kgbot.wiki.parse import parse_page
from kgbot.wiki.snapshot import Snapshot


def log_only_grows(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """The log is the audit trail, so an entry is never edited."""
    before, after = facts.versions(facts.layout.log)
    if not after.startswith(before):
        yield Finding(
            facts.layout.log, "An earlier entry changed. Restore it and append a new one."
        )
    elif not _new_entries(facts):
        yield Finding(facts.layout.log, "Append one well-formed INGEST entry, and nothing else.")


def links_resolve(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        for link in only_in(change.new.links, change.old.links, lambda link: link.target):
            if facts.after.resolver.resolve(link.target, change.path) is None:
                message = f"The link to {excerpt(link.target)} leads nowhere. Fix or remove it."
                yield Finding(change.path, message, link.line)


def no_new_orphan(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A source's page is exempt: it may be all that the source has to give."""
    changed = [change.path for change in facts.pages]
    at_risk = {change.path for change in facts.pages if change.before is None}
    at_risk |= _linked_from(facts.before, changed)
    at_risk -= _linked_from(facts.after, changed)
    at_risk = {p for p in at_risk if (e := facts.after.entries.get(p)) and not e.source_path}
    if at_risk:
        for path in sorted(at_risk - _linked_from(facts.after, facts.after.entries)):
            yield Finding(path, "No other page links here. Link it from a related page.")


def index_is_derived(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Deriving it again shows both that every new page is in it and that nothing else is."""
    layout, entries = facts.layout, _new_entries(facts)
    before, date = facts.before.texts.get(layout.index), entries[-1].date if entries else ""
    if facts.after.texts.get(layout.index) != updated_index(layout, before, facts.pages, date):
        yield Finding(layout.index, "The index does not follow from the pages. Derive it again.")
    listed = _linked_from(facts.after, [layout.index])
    for change in facts.pages:
        if change.before is None and change.path not in listed:
            yield Finding(change.path, "The page is not in the index. Add it.")


def _new_entries(facts: Facts) -> list[LogEntry] | None:
    log = facts.layout.log
    before, after = facts.before.texts.get(log, EMPTY_LOG), facts.after.texts.get(log, "")
    return read_entries(after.removeprefix(before))


def _linked_from(wiki: Snapshot, pages: Iterable[str]) -> set[str]:
    return {
        target
        for page in pages
        for link in parse_page(wiki.texts.get(page, "")).links
        if (target := wiki.resolver.resolve(link.target, page)) and target != page
    }
