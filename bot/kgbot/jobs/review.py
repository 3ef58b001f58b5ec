"""Looking at pull requests."""

from kgbot.errors import UsageError
from kgbot.forges.protocol import PullRequest
from kgbot.jobs.workspace import Workspace


def find_pull(workspace: Workspace, number: int) -> PullRequest:
    for pull in workspace.forge.pull_requests():
        if pull.number == number:
            return pull
    raise UsageError(f"There is no pull request {number}. `kgbot review list --all` shows them.")


def diff_of(workspace: Workspace, pull: PullRequest) -> str:
    """Empty once git has cleared away the commit of a rejected pull request."""
    git, proposal = workspace.commits.clone.git, pull.proposal
    if not (git.resolve(proposal.head) and git.resolve(proposal.base)):
        return ""
    patch = git.run("-c", "core.quotePath=false", "diff-tree", "-p", proposal.base, proposal.head)
    return patch.decode(errors="replace")
