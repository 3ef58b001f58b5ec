"""Rules on frontmatter: it is valid, true, and still has what people put there."""

import re
from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki import provenance
from kgbot.wiki.diff import only_in
from kgbot.wiki.frontmatter import Frontmatter
from kgbot.wiki.names import file_stem, short_hash, slug
from kgbot.wiki.page import FORMAT

BOTS_KEYS = ("last_updated", "aliases", *provenance.KEYS)
DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])")

_OPTIONAL_KEYS = ("aliases", "kgbot_format", *provenance.KEYS)


def human_keys_stay(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        old, new = change.old.frontmatter, change.new.frontmatter
        if change.before is None or old.raw == new.raw:
            continue
        keys = sorted({*old.keys, *new.keys} - set(BOTS_KEYS))
        changed = [key for key in keys if old.keys.get(key) != new.keys.get(key)]
        changed += [k for k in ("source_id", "source_path") if old.text(k) != new.text(k)]
        keeps_all = old.is_flat("aliases") and set(old.texts("aliases")) <= set(
            new.texts("aliases")
        )
        if not keeps_all and old.keys.get("aliases") != new.keys.get("aliases"):
            changed.append("aliases")
        for key in changed:
            yield Finding(change.path, f"The key {excerpt(key)} is not the bot's to change.", 1)


def frontmatter_is_valid(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Only new faults count, so that an untidy vault still gets merges."""
    for change in facts.pages:
        old = [] if change.before is None else list(_faults(facts, change.old.frontmatter))
        for fault in only_in(_faults(facts, change.new.frontmatter), old, str):
            yield Finding(change.path, fault, 1)


def new_names_are_reviewed(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        if change.new_names and not change.added:
            message = "New aliases or tags need a statement to be reviewed with."
            yield Finding(change.path, message, 1)


def new_names_are_the_pages_own(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Obsidian shows a file's name as its title, and later sources find a topic by its names."""
    for change in facts.pages:
        entry, is_new = change.entry, change.before is None
        names = (*change.new_names, *([entry.title] if is_new else ()))
        for name in (name for name in names if name in entry.names and not entry.source_path):
            owners = (wiki.topic([name]) for wiki in (facts.before, facts.after))
            if other := next((o for o in owners if o and o.path != change.path), None):
                yield Finding(change.path, f"{excerpt(name)} names {other.path}. Add to that.", 1)
        own = " ".join(map(slug, (*entry.names, file_stem(entry.source_path))))
        suffix = f"-{short_hash(entry.source_path or entry.title)}"  # For a name that is taken.
        said = slug(file_stem(change.path).replace(suffix, "")).split("-")
        if is_new and not (facts.layout.is_private or all(word in own for word in said)):
            yield Finding(change.path, "Name the file after the page's title or an alias.")


def _faults(facts: Facts, frontmatter: Frontmatter) -> Iterator[str]:
    if frontmatter.problem:
        yield f"The page {frontmatter.problem}. Give it a valid YAML block."
        return
    layout, text = facts.layout, frontmatter.text
    for key in layout.required_keys:
        if key not in frontmatter.keys:
            yield f"The key {key} is missing. Add it."
    for key in sorted({*frontmatter.keys} - {*layout.required_keys, *_OPTIONAL_KEYS}):
        yield f"The key {excerpt(key)} is not in the layout, and nothing checks it. Remove it."
    tags = frontmatter.keys.get("tags")
    mark, where = ("true", "inside") if layout.is_private else ("false", "outside")
    for key, is_valid, wanted in (
        ("title", text("title").strip(), "some text"),
        ("type", text("type") in layout.types, "one of " + ", ".join(sorted(layout.types))),
        ("domain", text("domain") == facts.domain, facts.domain),
        ("maturity", text("maturity") in layout.maturities, "draft, stable or deprecated"),
        ("last_updated", DATE.fullmatch(text("last_updated")), "YYYY-MM-DD"),
        ("private", text("private") == mark, f"{mark} {where} a private/ directory"),
        ("tags", isinstance(tags, list) and len(tags) == len(frontmatter.texts("tags")), "a list"),
        ("aliases", frontmatter.is_flat("aliases"), "a list"),
        ("kgbot_format", text("kgbot_format") == str(FORMAT), str(FORMAT)),
        ("source_id", re.fullmatch("s[0-9a-f]{12}", text("source_id")), "s and 12 hex digits"),
    ):
        if key in frontmatter.keys and not is_valid:
            yield f"The key {key} must be {wanted}."


def source_keys_are_true(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """They decide what is pending and how far a reader trusts the page."""
    for change in facts.pages:
        old, new = change.old.frontmatter, change.new.frontmatter
        if all(old.keys.get(key) == new.keys.get(key) for key in provenance.KEYS):
            continue
        path = new.text("source_path")
        document = facts.sources.documents.get(path)
        if document is None:
            yield Finding(change.path, "source_path names no readable source. Correct it.", 1)
            continue
        true = {
            "source_hash": facts.source_hashes[path],
            "source_date": document.date,
            "source_status": document.status,
            "source_origin": document.origin.value,
        }
        true |= {"title": document.title} if change.before is None else {}
        for key, value in true.items():
            if new.keys.get(key, "") != value:
                yield Finding(
                    change.path, f"{key} is not the source's. Make it {excerpt(value)}.", 1
                )
