"""Rules on frontmatter: it is valid, true, and still has what people put there."""

import re
from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki import provenance
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.frontmatter import Frontmatter
from kgbot.wiki.layout import Layout, PageType
from kgbot.wiki.names import file_stem, short_hash, slug
from kgbot.wiki.page import FORMAT
from kgbot.wiki.page_keys import CREATED, DERIVED, UPDATED, category_of, derived_keys, updated_keys

DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])")

_OPTIONAL_KEYS = ("aliases", "kgbot_format", *provenance.KEYS)


def bots_keys(layout: Layout, change: PageChange) -> set[str]:
    derived = derived_keys(layout, change.old, change.new)
    return {"aliases", *updated_keys(layout), *provenance.KEYS, *derived}


def human_keys_stay(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        old, new = change.old.frontmatter, change.new.frontmatter
        if change.before is None or old.raw == new.raw:
            continue
        keys = sorted({*old.keys, *new.keys} - bots_keys(facts.layout, change))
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
        old, new = (
            _faults(facts, change.path, page.frontmatter) for page in (change.old, change.new)
        )
        for fault, _ in only_in(new, () if change.before is None else old, repr):
            yield Finding(change.path, fault, 1)


def derived_keys_are_true(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """No reviewer reads a summary, and a list of sources marks them as done."""
    for change in facts.pages:
        old, new = change.old.frontmatter.keys, change.new.frontmatter.keys
        derived = derived_keys(facts.layout, change.old, change.new)
        for key in DERIVED:
            if key in facts.layout.keys and new.get(key) not in (old.get(key), derived.get(key)):
                message = f"The key {key} is made from the page's statements. Leave it to kgbot."
                yield Finding(change.path, message, 1)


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
        kinds = {*PageType, *(prefix.rstrip("-") for prefix in facts.layout.prefixes.values())}
        said = [word for word in said if word not in kinds] or said
        if is_new and not (facts.layout.is_private or all(word in own for word in said)):
            yield Finding(change.path, "Name the file after the page's title or an alias.")


def _faults(facts: Facts, path: str, frontmatter: Frontmatter) -> Iterator[tuple[str, object]]:
    """Each with the value at fault, so that an old one does not cover for another."""
    if frontmatter.problem:
        yield f"The page {frontmatter.problem}. Give it a valid YAML block.", None
        return
    layout, text = facts.layout, frontmatter.text
    for key in layout.keys:
        if key not in (*frontmatter.keys, *_OPTIONAL_KEYS, *DERIVED):
            yield f"The key {key} is missing. Add it.", None
    for key in sorted({*frontmatter.keys} - {*layout.keys, *_OPTIONAL_KEYS}):
        message = f"The key {excerpt(key)} is not in the layout, and nothing checks it. Remove it."
        yield message, None
    tags, folder = frontmatter.keys.get("tags"), category_of(layout, path)
    mark, where = ("true", "inside") if layout.is_private else ("false", "outside")
    for key, is_valid, wanted in (
        ("title", text("title").strip(), "some text"),
        ("type", text("type") in layout.types, "one of " + ", ".join(sorted(layout.types))),
        ("category", text("category") in {folder, *layout.types}, "the page's folder or type"),
        ("domain", text("domain") == facts.domain, facts.domain),
        ("maturity", text("maturity") in layout.maturities, "draft, stable or deprecated"),
        ("lifecycle", text("lifecycle") == "draft", "draft"),
        *((key, DATE.fullmatch(text(key)), "YYYY-MM-DD") for key in (*CREATED, *UPDATED)),
        ("private", text("private") == mark, f"{mark} {where} a private/ directory"),
        ("tags", isinstance(tags, list) and len(tags) == len(frontmatter.texts("tags")), "a list"),
        ("aliases", frontmatter.is_flat("aliases"), "a list"),
        ("kgbot_format", text("kgbot_format") == str(FORMAT), str(FORMAT)),
        ("source_id", re.fullmatch("s[0-9a-f]{12}", text("source_id")), "s and 12 hex digits"),
    ):
        if key in frontmatter.keys and not is_valid:
            yield f"The key {key} must be {wanted}.", frontmatter.keys[key]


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
