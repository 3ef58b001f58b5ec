"""Following a source to its new path. No word of a page changes, and no label."""

from collections.abc import Mapping
from dataclasses import replace

from kgbot.wiki import editing
from kgbot.wiki.diff import PageChange
from kgbot.wiki.frontmatter import read_frontmatter, set_key
from kgbot.wiki.parse import parse_page
from kgbot.wiki.provenance import source_line
from kgbot.wiki.snapshot import Snapshot


def is_repointed(change: PageChange) -> bool:
    old, new = (page.frontmatter.text("source_path") for page in (change.old, change.new))
    return bool(old and new) and old != new


def followed(wiki: Snapshot, moves: Mapping[str, str]) -> dict[str, str]:
    """The pages that change. A link that a person wrote is left for them to mend."""
    own = (p for p, entry in wiki.entries.items() if wiki.layout.owns(p) and not entry.private)
    texts = {
        path: _with_keys(path, _with_notes(path, wiki.texts[path], moves), moves) for path in own
    }
    return {path: text for path, text in texts.items() if text != wiki.texts[path]}


def _with_notes(path: str, text: str, moves: Mapping[str, str]) -> str:
    for note in reversed(parse_page(text).footnotes if "[^" in text else ()):
        if note.citation and note.citation.path in moves:
            moved = replace(note.citation, path=moves[note.citation.path])
            text = editing.splice(text, note.lines, [moved.footnote(note.label, path)])
    return text


def _with_keys(path: str, text: str, moves: Mapping[str, str]) -> str:
    keys = read_frontmatter(text)
    old = keys.text("source_path")
    if old not in moves:
        return text
    text = set_key(text, "source_path", moves[old])
    if old in keys.texts("sources") and keys.is_flat("sources"):
        text = set_key(text, "sources", [moves.get(one, one) for one in keys.texts("sources")])
    line = source_line(read_frontmatter(text), path)
    return text.replace(f"\n{source_line(keys, path)}", f"\n{line}", 1)
