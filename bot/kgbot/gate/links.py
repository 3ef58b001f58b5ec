"""Rules on links: they lead somewhere, to what they show, and leave no page alone."""

from collections.abc import Iterable, Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.links import Link, label_for, links_in
from kgbot.wiki.names import name_key
from kgbot.wiki.parse import parse_page
from kgbot.wiki.provenance import source_line
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Form


def links_resolve(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        for link in only_in(change.new.links, change.old.links, lambda link: link.target):
            if facts.after.resolver.resolve(link.target, change.path) is None:
                message = f"The link to {excerpt(link.target)} leads nowhere. Fix or remove it."
                yield Finding(change.path, message, link.line)


def unreviewed_links_name_their_page(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Linking "the thief" to a person's page says something, in text that nobody reads again."""
    for change in facts.pages:
        for link in _new_links_in_old_text(change):
            if not names_its_page(facts.after, link, change.path):
                message = f"{excerpt(link.shown)} is no name of the page that it links to."
                yield Finding(change.path, f"{message} Link its title or an alias.", link.line)


def names_its_page(wiki: Snapshot, link: Link, on_page: str) -> bool:
    entry = wiki.entries.get(wiki.resolver.resolve(link.target, on_page) or "")
    if entry is None:
        return False
    names = [label_for(name) + plural for name in entry.names for plural in ("", "s", "es")]
    return link.shown == link.target or name_key(link.shown) in map(name_key, names)


def _new_links_in_old_text(change: PageChange) -> tuple[Link, ...]:
    checked = {s.raw for s in change.added} | {source_line(change.new.frontmatter, change.path)}
    kept = (s for s in change.new.statements if s.raw not in checked and s.form is not Form.CODE)
    ours = [link for s in kept for link in links_in(s.raw, s.line)]
    ours += [
        x for h in change.new.headings for x in change.new.links if x.line == h.lines.start + 1
    ]
    return only_in(ours, change.old.links, lambda link: (link.target, link.shown))


def no_new_orphan(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A source's page is exempt: it may be all that the source has to give."""
    changed = [change.path for change in facts.pages]
    at_risk = {change.path for change in facts.pages if change.before is None}
    at_risk |= linked_from(facts.before, changed)
    at_risk -= linked_from(facts.after, changed)
    at_risk = {p for p in at_risk if (e := facts.after.entries.get(p)) and not e.source_path}
    if at_risk:
        for path in sorted(at_risk - linked_from(facts.after, facts.after.entries)):
            yield Finding(path, "No other page links here. Link it from a related page.")


def linked_from(wiki: Snapshot, pages: Iterable[str]) -> set[str]:
    return {
        target
        for page in pages
        for link in parse_page(wiki.texts.get(page, "")).links
        if (target := wiki.resolver.resolve(link.target, page)) and target != page
    }
