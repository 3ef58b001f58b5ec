"""All that a person needs in order to decide on an open pull request, private text aside."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff

from kgbot.forges.pulls import PullKind, PullRequest
from kgbot.jobs.records import Work, work_key
from kgbot.jobs.review import head_of
from kgbot.jobs.tracing import Trace, Tracer, is_shown
from kgbot.jobs.workspace import Workspace
from kgbot.store.snapshots import MAX_PAGE_BYTES
from kgbot.wiki.diff import PageChange, changed_pages
from kgbot.wiki.page import Written
from kgbot.wiki.parse import split_lines
from kgbot.wiki.sensitivity import Sensitivity, is_private


@dataclass(frozen=True)
class Change:
    """From where the branch left the base to its head."""

    head: str
    pages: tuple[PageChange, ...]
    diffs: dict[str, list[str]]
    """Of every file, pages included."""


@dataclass(frozen=True)
class Row:
    page: PageChange
    statement: Written
    traces: tuple[Trace, ...]
    doubts: tuple[str, ...]
    """The gate's findings on its line, and the reviewer's objection."""
    is_removal: bool

    @property
    def labels(self) -> list[str]:
        """One for each trace. A person's own footnote may stand among a statement's."""
        notes = (self.page.old if self.is_removal else self.page.new).footnotes
        cited = {note.label for note in notes if note.citation}
        return [label for label in self.statement.labels if label in cited]


def is_confidential(workspace: Workspace, pull: PullRequest) -> bool:
    return pull.proposal.is_private or workspace.genome.sensitivity is not Sensitivity.ORDINARY


def change_of(workspace: Workspace, pull: PullRequest) -> Change | None:
    """`None` if any part of it is private, since half a change is nothing to approve."""
    if is_confidential(workspace, pull):
        return None
    commits, head, tip = workspace.commits, head_of(workspace, pull), workspace.forge.tip()
    base = commits.clone.git.answer("merge-base", tip, head) or tip
    before, after, now = map(commits.snapshot, (base, head, tip))
    paths = commits.differences(base, head)
    if pull.proposal.source in before.paths and _has_become_private(workspace, pull):
        return None
    for path in paths:
        versions = (wiki for wiki in (before, after, now) if path in wiki.paths)
        if is_private(path) or not all(is_shown(wiki, path) for wiki in versions):
            return None
    diffs = {}
    for path, blobs in paths.items():
        is_text = all(blob.is_file and blob.size <= MAX_PAGE_BYTES for blob in filter(None, blobs))
        old, new = (commits.text(commit, path) if is_text else None for commit in (base, head))
        lines = list(unified_diff(split_lines(old or ""), split_lines(new or ""), n=2))[2:]
        diffs[path] = lines or ["Its mode changed, or it is not text that can be shown here."]
    return Change(head, changed_pages(before, after), diffs)


def _has_become_private(workspace: Workspace, pull: PullRequest) -> bool:
    """A source that has left the public view may have gone into `private/`."""
    wiki, source = workspace.wiki(), pull.proposal.source
    if source in wiki.paths:
        return not is_shown(wiki, source)
    return pull.proposal.kind is not PullKind.REVERT


def rows_of(
    workspace: Workspace, pull: PullRequest, change: Change, tracer: Tracer
) -> Iterator[Row]:
    is_ours = change.head == pull.proposal.head
    is_ingest = pull.proposal.kind is PullKind.INGEST
    work = workspace.state.get(work_key(pull.proposal.source_id), Work) if is_ingest else None
    objections = work.verdict.objections() if work and work.verdict else {}
    findings = [f for rule in pull.proposal.gate.rules for f in rule.findings if is_ours]
    for page in change.pages:
        lines = [statement.line for statement in page.added]
        for is_removal, statements in ((False, page.added), (True, page.removed)):
            for statement in statements:
                if is_ours and pull.proposal.kind is PullKind.CONFLICT and not statement.citations:
                    continue  # The template's own words.
                objection = objections.get(page.key(statement, removal=is_removal))
                doubts = [objection.reason or objection.ruling.value] if objection else []
                # A finding names a line, and a paragraph's sentences share one.
                if not (doubts or is_removal) and lines.count(statement.line) == 1:
                    here = page.path, statement.line
                    doubts = [f.message for f in findings if (f.path, f.line) == here]
                traces = tuple(map(tracer.trace, statement.citations))
                yield Row(page, statement, traces, tuple(doubts), is_removal)
