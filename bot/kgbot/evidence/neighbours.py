"""The statements of the wiki that a reviewer is shown beside a new one."""

from dataclasses import dataclass, replace

from kgbot.evidence.claims import MAX_NEIGHBOUR, NEIGHBOURS, Neighbour
from kgbot.evidence.disagreement import compare
from kgbot.evidence.nearest import Existing, nearest_in, said_in, source_of
from kgbot.evidence.said import Said
from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import visible
from kgbot.wiki.page import Written
from kgbot.wiki.quoting import Sources
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.supersession import is_retired, names_source

MIN_LIKENESS = 0.25


@dataclass(frozen=True)
class Search:
    """For the neighbours of one new statement."""

    wiki: Snapshot
    change: PageChange
    sources: Sources
    statement: Written

    def nearest(self, said: Said) -> tuple[Neighbour, ...]:
        """Those that code can compare it with come first: topics' pages, then the latest."""
        own = frozenset(citation.path for citation in self.statement.citations)
        compared, alike = [], []
        for likeness, existing in nearest_in(self.wiki, said, own):
            if compare(said, said_in(self.wiki, existing)):
                compared.append(self._neighbour(existing))
            elif likeness >= MIN_LIKENESS and existing.statement not in self.change.removed:
                alike.append(existing)
        compared.sort(key=lambda n: (bool(n.setting.topic), n.date), reverse=True)
        found: dict[str, Neighbour] = {}
        for neighbour in (*compared, *map(self._neighbour, alike[: 2 * NEIGHBOURS])):
            found.setdefault(neighbour.text, neighbour)
        return tuple(found.values())[:NEIGHBOURS]

    def _neighbour(self, existing: Existing) -> Neighbour:
        said, source = said_in(self.wiki, existing), source_of(self.wiki, existing)
        around = (said.title, said.heading, said.lead_in, said.topic)
        title, heading, lead_in, topic = (for_agents(visible(text)) for text in around)
        neighbour = Neighbour(
            visible(said.text)[:MAX_NEIGHBOUR],
            heading=heading,
            page="" if existing.entry.path == self.change.path else topic or title,
            key=existing.key,
            setting=Said("", title, heading, lead_in, topic, said.columns),
        )
        if source is None:
            return neighbour
        our_path = self.statement.citations[0].path
        ours, theirs = (
            self.sources.documents[our_path],
            self.sources.documents.get(source.source_path),
        )
        them, us = (
            (ours.title, source.source_path, source.title),
            (source.title, our_path, ours.title),
        )
        is_superseded = names_source(ours.supersedes, *them) or (
            theirs is not None and names_source(theirs.superseded_by, *us)
        )
        supersedes = names_source(ours.superseded_by, *them) or (
            theirs is not None and names_source(theirs.supersedes, *us)
        )
        if not (is_superseded or supersedes):
            is_superseded, supersedes = is_retired(source.source_status), is_retired(ours.status)
        return replace(
            neighbour,
            source=title,
            date=source.source_date,
            status=source.source_status,
            is_superseded=is_superseded,
            supersedes=supersedes,
        )
