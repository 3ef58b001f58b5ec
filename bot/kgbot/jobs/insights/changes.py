"""How the graph has changed since an earlier commit."""

import posixpath
from collections import Counter
from dataclasses import dataclass, replace

from kgbot.jobs.opening.recoding import recoded
from kgbot.jobs.opening.sharing import shareable_at
from kgbot.store.history import renames
from kgbot.store.snapshots import Commits
from kgbot.wiki.graph import LINK, Edge, Graph, Node, graph_of
from kgbot.wiki.withholding import Shareable


@dataclass(frozen=True)
class Changes:
    since: str
    added: tuple[Node, ...] = ()
    removed: tuple[Node, ...] = ()
    edited: tuple[Node, ...] = ()
    moved: tuple[tuple[Node, Node], ...] = ()
    links_added: int = 0
    links_removed: int = 0
    relations_added: tuple[Edge, ...] = ()
    rising: tuple[tuple[Node, int], ...] = ()
    """Pages that were there before, with how many more pages link to each."""
    orphaned: tuple[Node, ...] = ()
    """Pages that have lost their last inbound link."""


def changes_since(commits: Commits, since: str, tip: str, now: Shareable, new: Graph) -> Changes:
    """A page that is private now is not named for what it was then."""
    if since == tip:
        return Changes(since)
    wiki = recoded(commits.snapshot(since))
    went = _moves(commits, since, tip)
    hidden_names = set(map(posixpath.basename, now.hidden))
    gone = (path for path in wiki.entries if went.get(path, path) not in new.by_path)
    withdrawn = (p for p in gone if posixpath.basename(went.get(p, p)) in hidden_names)
    then = shareable_at(commits, since, [*now.hidden, *withdrawn]).wiki
    old = graph_of(then)
    pairs = [(node, new.by_path.get(went.get(path, path))) for path, node in old.by_path.items()]
    kept = [(before, after) for before, after in pairs if after]
    ids = {before.id: after.id for before, after in kept}
    was = {_unweighted(edge, ids) for edge in old.edges}
    has = {_unweighted(edge, {}) for edge in new.edges}
    gain = Counter(e.target for e in has if e.type == LINK)
    gain.subtract(e.target for e in was if e.type == LINK)
    rising = ((after, gain[after.id]) for _, after in kept if gain[after.id] > 0)
    stayed = set(ids.values())
    return Changes(
        since,
        tuple(node for node in new.nodes.values() if node.id not in stayed),
        tuple(before for before, after in pairs if not after),
        tuple(b for a, b in kept if then.texts[a.path] != now.wiki.texts[b.path]),
        tuple((a, b) for a, b in kept if a.path != b.path),
        sum(edge.type == LINK for edge in has - was),
        sum(edge.type == LINK for edge in was - has),
        tuple(sorted(edge for edge in has - was if edge.type != LINK)),
        tuple(sorted(rising, key=lambda pair: -pair[1])),
        tuple(b for a, b in kept if old.incoming[a.id] and not new.incoming[b.id]),
    )


def _moves(commits: Commits, since: str, tip: str) -> dict[str, str]:
    came: dict[str, str] = {}
    for before, after in renames(commits.clone.git, f"{since}..{tip}"):
        came[after] = came.pop(before, before)
    return {before: after for after, before in came.items()}


def _unweighted(edge: Edge, ids: dict[str, str]) -> Edge:
    source, target = (ids.get(end, end) for end in (edge.source, edge.target))
    return replace(edge, source=source, target=target, weight=1)
