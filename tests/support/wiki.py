"""Wikis and change sets in memory, for the layers that do no I/O."""

from dataclasses import replace

from kgbot.sources.read import read_source
from kgbot.wiki.changes import Add, ChangeSet, Provenance, Topic
from kgbot.wiki.key_editing import remove_key
from kgbot.wiki.layout import GENOME, PageType
from kgbot.wiki.page_keys import MIX
from kgbot.wiki.render import render
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Form, Source, new_source_id
from kgbot.wiki.statement import Citation, Statement

TODAY = "2026-05-04"
EMPTY = Snapshot(GENOME, frozenset(), {})


class Filed:
    """A source, and edits that cite it."""

    def __init__(self, text, path="raw/tank.md"):
        self.path, self.document = path, read_source(path, text.encode())
        self.source = Source(new_source_id(path), path, f"hash{len(text)}", Sensitivity.ORDINARY)

    def says(self, text, *numbers, form=Form.PROSE, **more):
        cited = tuple(Citation.of(self.path, self.document.sentence(n)) for n in numbers)
        return Statement(form, text, cited, **more)

    def quotes(self, number, **more):
        return Statement.quoting(self.path, self.document.sentence(number), **more)

    def changes(self, *edits):
        return ChangeSet(Provenance.of(self.source, self.document), edits, "run-1", "scripted")

    def played(self, base, *edits):
        """Without the count of statements, which the edits that tests go on to make would upset."""
        rendered = render(base, self.changes(*edits), "garden", TODAY).files
        files = {path: remove_key(text, MIX) for path, text in rendered.items()}
        return with_files(replace(base, paths=base.paths | {self.path}), files)


def add(title, *statements, section=(), credited=False, kind=PageType.CONCEPT, **topic):
    return Add(Topic(title, kind, **topic), section, statements, credited)


def with_files(wiki, files):
    return Snapshot(wiki.layout, wiki.paths | set(files), {**wiki.texts, **files})


def edited(wiki, path, old, new):
    assert old in wiki.texts[path], wiki.texts[path]
    return with_files(wiki, {path: wiki.texts[path].replace(old, new, 1)})
