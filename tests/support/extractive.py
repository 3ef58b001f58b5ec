"""Feeds Markdown notes to the extractive writer, one after another, and keeps the wiki."""

from kgbot.agents.binding import Binder
from kgbot.agents.extractive.select import select
from kgbot.agents.view import View
from kgbot.sources.read import read_source
from kgbot.store.search import SearchIndex
from kgbot.wiki.changes import ChangeSet, Provenance
from kgbot.wiki.layout import GENOME
from kgbot.wiki.parse import parse_page
from kgbot.wiki.render import render
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Source, new_source_id


class Wiki:
    def __init__(self, *notes: str) -> None:
        self.snapshot = Snapshot(GENOME, frozenset(), {})
        for number, note in enumerate(notes):
            self._ingest(f"raw/articles/note-{number}.md", note)

    def _ingest(self, path: str, note: str) -> None:
        document, index = read_source(path, note.encode()), SearchIndex()
        draft = select(document, View(self.snapshot, index))
        index.close()
        source = Source(new_source_id(path), path, "0" * 40, Sensitivity.ORDINARY)
        edits = tuple(Binder(path, document, self.snapshot).edits(draft))
        changes = ChangeSet(Provenance.of(source, document), edits, "run", "extractive")
        files = render(self.snapshot, changes, "notes", "2024-01-01").files
        texts = {**self.snapshot.texts, **files}
        self.snapshot = Snapshot(GENOME, frozenset(texts), texts)

    @property
    def topics(self) -> dict[str, str]:
        """Each topic's type, by its title."""
        return {entry.title: entry.type for entry in self.snapshot.topics}

    def text(self, title: str = "") -> str:
        """A topic's page or, with no title, the first source's."""
        entry = self.snapshot.topic([title]) if title else None
        assert entry or not title, f"No page on {title} among {list(self.topics)}"
        return self.snapshot.texts[entry.path if entry else "wiki/sources/note-0.md"]

    def said(self, title: str = "") -> list[str]:
        return [s.words for s in parse_page(self.text(title)).statements if s.citations]

    def lead(self, title: str) -> list[str]:
        return [s.words for s in parse_page(self.text(title)).statements if not s.section]


def padding(sections: int) -> str:
    """Sections on nothing in particular, which make a source too long to be kept whole."""
    paragraph = "On day {0} of the survey it rained for {1} hours. We stayed in the hut until noon."
    return "".join(
        f"\n## Week {n}\n\n" + "".join(f"{paragraph.format(7 * n + d, d)}\n\n" for d in range(2, 6))
        for n in range(sections)
    )
