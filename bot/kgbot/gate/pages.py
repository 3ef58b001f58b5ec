"""Rules on pages: what people wrote stays, and the frontmatter is true."""

import re
from collections.abc import Hashable, Iterator
from itertools import groupby

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki import provenance
from kgbot.wiki.diff import PageChange, only_in
from kgbot.wiki.frontmatter import Frontmatter
from kgbot.wiki.page import Page, Written
from kgbot.wiki.parse import split_lines
from kgbot.wiki.statement import opens_list

_BOTS_KEYS = ("last_updated", "aliases", *provenance.KEYS)
_OPTIONAL_KEYS = ("aliases", "kgbot_format", *provenance.KEYS)


def no_page_goes(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for file in facts.files:
        if file.new_mode is None:
            yield Finding(file.path, "The file is deleted or renamed. Restore it.")


def human_text_stays(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Byte for byte. Only on a line that they share with the bot are statements compared."""
    for change in facts.pages:
        made = provenance.source_line(change.old.frontmatter, change.path)
        theirs = [s for s in change.old.statements if not s.is_bots and s.raw != made]
        gone = only_in(theirs, change.new.statements, lambda s: s.raw)
        lost = {statement.line: statement.raw for statement in gone}
        old = enumerate(split_lines(change.before or ""), start=1)
        new = enumerate(split_lines(change.after or ""), start=1)
        lost |= dict(only_in(old, new, lambda line: line[1].rstrip("\r\n")))
        shared = _bots_lines(change) - {statement.line for statement in gone}
        for number, text in sorted(lost.items()):
            if number not in shared and text.strip() not in ("", made):
                message = f"A person's text is changed or gone: {excerpt(text)}. Restore it."
                yield Finding(change.path, message, number)


def human_text_keeps_its_setting(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """A note such as "That one is poisoned." changes its meaning with the sentence above it."""
    for change in facts.pages:
        present = {statement.raw for statement in change.new.statements}
        old, new = (_settings(page, change.path) for page in (change.old, change.new))
        for _, statement in only_in(old, new, lambda pair: pair[0]):
            if statement.raw in present:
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


def _bots_lines(change: PageChange) -> set[int]:
    """The lines that work on the bot's own statements, footnotes and keys may touch."""
    page = change.old
    labels = {label for statement in page.by_label.values() for label in statement.labels}
    ranges = [statement.container for statement in page.statements if statement.is_bots]
    ranges += [note.lines for note in page.footnotes if note.label in labels]
    lines = {number for span in ranges for number in range(span.start + 1, span.end + 1)}
    lines -= {x.lines.start + 1 for part in (page.headings, page.pointers) for x in part}
    keys = enumerate(split_lines(page.frontmatter.raw), start=1)
    return lines | {number for number, line in keys if line.partition(":")[0] in _BOTS_KEYS}


def human_keys_stay(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        old, new = change.old.frontmatter, change.new.frontmatter
        if change.before is None or old.raw == new.raw:
            continue
        keys = sorted({*old.keys, *new.keys} - set(_BOTS_KEYS))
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
        if change.new_names and not change.added:
            yield Finding(
                change.path, "New aliases or tags need a statement to be reviewed with.", 1
            )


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
    for key, is_valid, wanted in (
        ("title", text("title").strip(), "some text"),
        ("type", text("type") in layout.types, "one of " + ", ".join(sorted(layout.types))),
        ("domain", text("domain") == facts.domain, facts.domain),
        ("maturity", text("maturity") in layout.maturities, "draft, stable or deprecated"),
        ("last_updated", re.fullmatch(r"\d{4}-\d\d-\d\d", text("last_updated")), "YYYY-MM-DD"),
        ("private", text("private") == "false", "false outside a private/ directory"),
        ("tags", isinstance(tags, list) and len(tags) == len(frontmatter.texts("tags")), "a list"),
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
            if new.text(key) != value:
                yield Finding(
                    change.path, f"{key} is not the source's. Make it {excerpt(value)}.", 1
                )
