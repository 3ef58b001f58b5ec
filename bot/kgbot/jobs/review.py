"""The operator's word on a pull request: approving, rejecting, retrying or asking for changes."""

import getpass
from collections.abc import Iterator
from dataclasses import replace
from difflib import unified_diff

from kgbot.config.home import Home
from kgbot.errors import KgbotError, UsageError
from kgbot.evidence.credentials import masked
from kgbot.forges.pulls import (
    MAX_REQUEST_CHARACTERS,
    Approval,
    ChangeRequest,
    PullKind,
    PullRequest,
    PullState,
)
from kgbot.gate.approval import NEVER_LIFTED, finding_key
from kgbot.jobs.clock import today
from kgbot.jobs.committing import decision_on, gate_report
from kgbot.jobs.crew import Crew
from kgbot.jobs.genome import Genome
from kgbot.jobs.landing import Landing
from kgbot.jobs.private_context import private_side
from kgbot.jobs.reconciling import reconcile
from kgbot.jobs.records import draft_key, setaside_key
from kgbot.jobs.replay import is_outdated, left_behind, merge_as_it_stands, replay
from kgbot.jobs.workspace import Workspace, reading
from kgbot.store.snapshots import Commits, encode
from kgbot.wiki.markup import visible
from kgbot.wiki.parse import split_lines

MIN_COMMIT_DIGITS = 7


def find_pull(workspace: Workspace, number: int) -> PullRequest:
    """The latest, since a genome that moved to another forge may have a number twice."""
    for pull in reversed(workspace.forge.all_pull_requests()):
        if pull.number == number:
            return pull
    raise UsageError(f"There is no pull request {number}. `kgbot review list --all` shows them.")


def side_of(genome: Genome, home: Home, number: int) -> Genome:
    """The key is fetched only for a pull request that needs it."""
    with reading(genome, home) as workspace:
        is_private = find_pull(workspace, number).proposal.is_private
    return private_side(genome, home) if is_private else genome


def head_of(workspace: Workspace, pull: PullRequest) -> str:
    """What would merge, which is a person's commit once they have pushed to the branch."""
    pushed = workspace.forge.branch_head(pull.proposal.branch) if pull.is_open else None
    return pushed or pull.proposal.head


def diff_of(workspace: Workspace, pull: PullRequest) -> str:
    """Empty once git has cleared away the commit of a rejected pull request."""
    git, head, base = workspace.commits.clone.git, head_of(workspace, pull), pull.proposal.base
    if not (git.resolve(head) and git.resolve(base)):
        return ""
    if pull.is_open:
        base = git.answer("merge-base", workspace.forge.tip(), head) or base
    if workspace.genome.keyring:
        return "".join(_decrypted_diff(workspace.commits, base, head))
    patch = git.run("-c", "core.quotePath=false", "diff-tree", "-p", base, head)
    return patch.decode(errors="replace")


def _decrypted_diff(commits: Commits, base: str, head: str) -> Iterator[str]:
    """In memory, since git would hand its text converter a temporary file."""
    for path in commits.differences(base, head):
        old, new = (split_lines(commits.text(commit, path) or "") for commit in (base, head))
        lines = unified_diff(old, new, f"a/{path}", f"b/{path}")
        yield from (
            encode(line).decode(errors="replace").removesuffix("\n") + "\n" for line in lines
        )


def approve(crew: Crew, number: int, seen: str | None) -> Landing:
    """`seen` is the commit that the operator read. Without it, it is the one that is there."""
    workspace, forge = crew.workspace, crew.workspace.forge
    pull = _require_key(workspace, _open_pull(workspace, number))
    head, gate = head_of(workspace, pull), pull.proposal.gate
    if seen is not None and (len(seen) < MIN_COMMIT_DIGITS or not head.startswith(seen.lower())):
        raise KgbotError(
            f"Pull request {number} is at {head[:12]}, which --head does not name. Read it again "
            f"with `kgbot review show {number}`."
        )
    if is_theirs := head != pull.proposal.head:
        decision = decision_on(crew, forge.tip(), head, None, None, crew.plan.policy)
        if fatal := [rule for rule in decision.blocking if rule.id in NEVER_LIFTED]:
            raise KgbotError(
                f"No approval lifts the rule {fatal[0].id}, which the commits pushed to "
                f"{pull.proposal.branch} fail: {fatal[0].findings[0]}"
            )
        gate = gate_report(decision)
    elif forge.is_in_use(pull):
        raise KgbotError(
            f"{pull.proposal.branch} is checked out, or was aimed at another base. Switch to "
            f"{pull.target} or aim it back, and approve it again."
        )
    elif is_outdated(crew, pull):
        raise KgbotError(
            f"The source of pull request {number} has changed. `kgbot run` updates it."
        )
    keys = (finding_key(rule.id, f.path, f.message) for rule in gate.rules for f in rule.findings)
    approval = Approval(_operator(workspace), today(), head, tuple(keys))
    pull = forge.amend(replace(pull, approval=approval, is_retried=False))
    landing = merge_as_it_stands(crew, pull) if is_theirs else replay(crew, pull)
    if landing is None:
        why = find_pull(workspace, number).remark
        raise KgbotError(f"Pull request {number} had to be withdrawn. {why}")
    if landing.is_merged:
        reconcile(workspace)
        for _, job in left_behind(crew, lambda note: None):
            job()
    return landing


def reject(workspace: Workspace, number: int, reason: str) -> PullRequest:
    why = f"Rejected by {_operator(workspace)} on {today()}. {_comment(reason)}".strip()
    pull = _open_pull(workspace, number)
    return workspace.forge.finish(
        _require_key(workspace, pull) if reason else pull, PullState.CLOSED, why
    )


def retry(workspace: Workspace, number: int) -> PullRequest:
    """Makes its source pending. For a conflict, the next run raises it again."""
    reconcile(workspace)
    pull = _require_key(workspace, find_pull(workspace, number))
    proposal = pull.proposal
    page = workspace.wiki().source_pages.get(proposal.source)
    if proposal.kind is PullKind.REVERT:
        raise UsageError(f"Pull request {number} is a revert. Use `kgbot revert` for a new one.")
    if proposal.kind is PullKind.CONFLICT and pull.state is not PullState.CLOSED:
        raise UsageError(f"Pull request {number} is a conflict, and only a closed one comes back.")
    if proposal.kind is PullKind.INGEST:
        blob = workspace.commits.visible(workspace.forge.tip()).get(proposal.source)
        if blob is None or blob.id != proposal.source_hash:
            raise UsageError(
                f"The source of pull request {number} has changed or gone since. `kgbot pending` "
                "shows where it stands."
            )
        if page and page.source_hash == blob.id:
            raise UsageError("That source is in the wiki. `kgbot revert` takes it out first.")
    _require_ours(workspace, pull)
    return workspace.forge.amend(replace(pull, is_retried=True, approval=None), _fresh_start(pull))


def revise(workspace: Workspace, number: int, comment: str) -> PullRequest:
    if not (text := _comment(comment)):
        raise UsageError("The comment is empty. Say what the writer should change.")
    pull = _require_key(workspace, _open_pull(workspace, number))
    if pull.proposal.kind is not PullKind.INGEST:
        raise UsageError(f"No writer wrote pull request {number}. Approve or reject it.")
    _require_ours(workspace, pull)
    request = ChangeRequest(f"command-{len(pull.requests)}", _operator(workspace), text)
    return workspace.forge.amend(pull.with_requests([request]), _fresh_start(pull))


def _open_pull(workspace: Workspace, number: int) -> PullRequest:
    reconcile(workspace)
    pull = find_pull(workspace, number)
    if not pull.is_open:
        again = f" `kgbot review retry {number}` brings it back." * (pull.state is PullState.CLOSED)
        raise UsageError(f"Pull request {number} is {pull.state}.{again}")
    return pull


def _require_key(workspace: Workspace, pull: PullRequest) -> PullRequest:
    if pull.proposal.is_private and not workspace.genome.keyring:
        raise UsageError(f"Pull request {pull.number} is private. Add --private-context.")
    return pull


def _require_ours(workspace: Workspace, pull: PullRequest) -> None:
    if pull.is_open and workspace.forge.is_in_use(pull):
        raise UsageError(
            f"Somebody is working on {pull.proposal.branch}, so kgbot leaves it alone. To start "
            f"afresh, reject pull request {pull.number} and then retry it."
        )


def _fresh_start(pull: PullRequest) -> dict[str, None]:
    keys = setaside_key(pull.proposal.source_id), draft_key(pull.proposal.source_id)
    return dict.fromkeys(keys if pull.proposal.kind is PullKind.INGEST else ())


def _comment(text: str) -> str:
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise UsageError(f"The comment is over {MAX_REQUEST_CHARACTERS} characters. Shorten it.")
    return masked(visible(text))


def _operator(workspace: Workspace) -> str:
    git = workspace.genome.checkout or workspace.genome.git
    try:
        return visible(git.answer("config", "--get", "user.name") or getpass.getuser())[:80]
    except (KeyError, OSError):
        return "the operator"
