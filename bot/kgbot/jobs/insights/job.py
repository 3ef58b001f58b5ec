"""The `insights` job. It writes nothing but a note, in kgbot's home, of the commit that it saw."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from kgbot.config.home import Home
from kgbot.jobs.insights.changes import Changes, changes_since
from kgbot.jobs.insights.terms import Term, recurring_terms
from kgbot.jobs.opening.genome import Genome, base_commit, commit_of
from kgbot.jobs.opening.scratch import scratch_clone
from kgbot.jobs.opening.sharing import shareable_at
from kgbot.jobs.opening.workspace import commits_of
from kgbot.wiki.graph import Graph, graph_of
from kgbot.wiki.shape import Shape


@dataclass(frozen=True)
class Insights:
    name: str
    commit: str
    graph: Graph
    shape: Shape
    terms: list[Term]
    changes: Changes | None
    """`None` at a first look."""


def insights(genome: Genome, home: Home, since: str | None) -> Insights:
    tip = base_commit(genome)
    note = home.state / "insights" / hashlib.sha256(ascii(genome.label).encode()).hexdigest()[:16]
    since = commit_of(genome.git, since, "--base") if since else _last_seen(genome, note)
    with scratch_clone(genome.git, home) as clone:
        commits = commits_of(genome, clone)
        now = shareable_at(commits, tip)
        graph = graph_of(now.wiki)
        changes = changes_since(commits, since, tip, now, graph) if since else None
    terms = recurring_terms(now.wiki, graph)
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(f"{tip}\n")
    return Insights(genome.name, tip, graph, Shape(graph), terms, changes)


def _last_seen(genome: Genome, note: Path) -> str | None:
    commit = note.read_text(errors="replace").strip() if note.is_file() else ""
    return genome.git.resolve(commit) if re.fullmatch("[0-9a-f]{40,64}", commit) else None
