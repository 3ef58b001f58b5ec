"""Which sources are pending, and why the others that no page covers are not."""

from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase

from kgbot import __version__
from kgbot.forges.checkouts import checkout_of, uncommitted
from kgbot.forges.protocol import PullRequest, PullState
from kgbot.jobs.genome import Genome
from kgbot.jobs.records import SETASIDES, Setaside
from kgbot.jobs.workspace import Workspace
from kgbot.wiki.cited import cited_sources
from kgbot.wiki.source import Source, new_source_id

_ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".ico")


class Standing(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    DONE = "done"
    OPEN = "open"
    REJECTED = "rejected"
    SKIPPED = "skipped"
    FAILED = "failed"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Candidate:
    source: Source
    standing: Standing
    reason: str = ""
    open_pull: PullRequest | None = None
    setaside: Setaside | None = None

    @property
    def is_pending(self) -> bool:
        return self.standing in (Standing.NEW, Standing.CHANGED)


def survey(workspace: Workspace, writer: str | None) -> list[Candidate]:
    """Every public source in the order of work: by path, with any that has failed before last.

    What another writer than `writer` gave up on is pending again.
    """
    genome, tip = workspace.genome, workspace.forge.tip()
    wiki = workspace.commits.snapshot(tip)
    cited = cited_sources(wiki)
    pulls = {
        pull.proposal.source: pull
        for pull in workspace.forge.pull_requests()
        if pull.state is not PullState.WITHDRAWN and not pull.proposal.conflict
    }
    setasides = {
        (note.path, note.hash): note
        for note in workspace.state.all(SETASIDES, Setaside)
        if note.kgbot == __version__ and (writer is None or note.writer in ("", writer))
    }
    candidates = []
    for path, blob in sorted(workspace.commits.visible(tip).items()):
        if not genome.layout.is_source(path) or path.lower().endswith(_ATTACHMENTS):
            continue
        page = wiki.source_pages.get(path)
        known = page.source_id if page and page.source_id.isalnum() else ""
        source = Source(known or new_source_id(path), path, blob.id, genome.sensitivity)
        recorded, pull = page.source_hash if page else "", pulls.get(path)
        if not recorded and path in cited and pull and pull.state is PullState.MERGED:
            recorded = pull.proposal.source_hash  # Its page was deleted, but other pages cite it.
        if recorded == blob.id or (not recorded and path in cited):
            candidates.append(Candidate(source, Standing.DONE, "The wiki cites it already."))
        elif page and page.private:
            candidates.append(Candidate(source, Standing.IGNORED, "Its page is marked private."))
        elif any(_matches(path, pattern) for pattern in genome.settings.ignore):
            candidates.append(Candidate(source, Standing.IGNORED, "kgbot.toml ignores it."))
        else:
            note = setasides.get((path, blob.id))
            candidates.append(_undone(workspace, source, bool(recorded), pull, note))
    return sorted(candidates, key=lambda c: c.setaside.count if c.setaside else 0)


def _undone(
    workspace: Workspace,
    source: Source,
    has_page: bool,
    pull: PullRequest | None,
    note: Setaside | None,
) -> Candidate:
    is_current = pull is not None and pull.proposal.source_hash == source.hash
    open_pull = pull if pull and pull.state is PullState.OPEN else None
    if open_pull and (is_current or workspace.forge.is_in_use(open_pull)):
        reason = f"It waits in pull request {open_pull.number}."
        return Candidate(source, Standing.OPEN, reason, open_pull)
    if pull and is_current:
        fate = "closed" if pull.state is PullState.CLOSED else "merged and then undone"
        return Candidate(source, Standing.REJECTED, f"Pull request {pull.number} was {fate}.")
    if note and note.is_final:
        return Candidate(source, Standing(note.kind), note.reason, open_pull, note)
    standing = Standing.CHANGED if has_page or open_pull else Standing.NEW
    return Candidate(source, standing, "", open_pull, note)


def _matches(path: str, pattern: str) -> bool:
    return fnmatchcase(path, pattern) or f"{path}/".startswith(pattern.rstrip("/") + "/")


def uncommitted_sources(workspace: Workspace) -> list[str]:
    """Saved in the checkout but not committed, so that no run can see them."""
    genome = workspace.genome
    checkout = checkout_of(genome.git, genome.base)
    paths = (
        uncommitted(checkout, genome.layout.raw) if checkout and checkout.directory.is_dir() else []
    )
    return list(filter(genome.layout.is_source, paths))


def elsewhere(genome: Genome) -> str:
    """A word for the operator whose checkout does not show the branch that kgbot works on."""
    if genome.git.text("rev-parse", "--is-bare-repository") == "true":
        return ""
    current = genome.git.answer("symbolic-ref", "--quiet", "--short", "HEAD")
    if current == genome.base:
        return ""
    return f"kgbot works on {genome.base}, but the checkout is on {current or 'no branch'}."
