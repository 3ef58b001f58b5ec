"""Gathers the gate's facts from two commits."""

from kgbot.evidence.wording import check_wording, run_ons
from kgbot.gate.facts import Account, Facts, FileChange
from kgbot.gate.verdict import Verdict
from kgbot.jobs.library import Library
from kgbot.jobs.workspace import Workspace
from kgbot.wiki.changes import ChangeSet, Conflict
from kgbot.wiki.diff import changed_pages


def gather_facts(
    workspace: Workspace,
    library: Library,
    base: str,
    head: str,
    verdict: Verdict | None,
    changes: ChangeSet | None,
) -> Facts:
    commits = workspace.commits
    before, after = commits.snapshot(base), commits.snapshot(head)
    pages = changed_pages(before, after)
    sources = library.behind(base, pages)
    tree, differences = commits.visible(base), commits.differences(base, head)
    filtered = commits.clone.filtered(base, differences)
    return Facts(
        descends=commits.clone.git.is_ancestor(base, head),
        files=tuple(
            FileChange(path, old.mode if old else None, new.mode if new else None, path in filtered)
            for path, (old, new) in differences.items()
        ),
        before=before,
        after=after,
        domain=workspace.genome.name,
        sources=sources,
        source_hashes={path: tree[path].id for path in sources.documents},
        literal_faults=check_wording(pages, sources),
        verdict=verdict,
        account=changes and _account(changes),
        run_ons=run_ons(pages, sources),
    )


def _account(changes: ChangeSet) -> Account:
    conflicts = tuple(edit for edit in changes.edits if isinstance(edit, Conflict))
    return Account(sum(setback.dropped for setback in changes.setbacks), conflicts)
