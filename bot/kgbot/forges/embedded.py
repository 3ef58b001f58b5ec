"""The forge that needs no server: branches in the genome's repository, records on the state ref."""

from collections.abc import Mapping
from dataclasses import replace

from kgbot.errors import KgbotError
from kgbot.forges.checkouts import checkout_of, fast_forward
from kgbot.forges.protocol import BaseMoved, Proposal, PullRequest, PullState
from kgbot.store.git import Git, GitError
from kgbot.store.state import State


class EmbeddedForge:
    def __init__(self, repository: Git, base: str, state: State) -> None:
        self._git, self._base, self._state = repository, base, state

    def tip(self) -> str:
        tip = self.branch_head(self._base)
        if tip is None:
            raise KgbotError(f"The branch {self._base} is gone from {self._git.directory}.")
        return tip

    def branch_head(self, branch: str) -> str | None:
        return self._git.resolve(f"refs/heads/{branch}")

    def pull_requests(self) -> list[PullRequest]:
        return [replace(pull, state=self._observed(pull)) for pull in self._recorded()]

    def is_in_use(self, pull: PullRequest) -> bool:
        branch = pull.proposal.branch
        moved = self.branch_head(branch) not in (None, pull.proposal.head)
        return moved or checkout_of(self._git, branch) is not None

    def propose(
        self, proposal: Proposal, replacing: PullRequest | None, records: Mapping[str, object]
    ) -> PullRequest:
        number = replacing.number if replacing else len(self._state.all("pulls", PullRequest)) + 1
        pull = PullRequest(number, PullState.OPEN, self._base, proposal)
        expected = replacing.proposal.head if replacing else None
        self._state.save(
            f"Propose pull request {number}",
            {_record(pull): pull, **records},
            {f"refs/heads/{proposal.branch}": (expected, proposal.head)},
        )
        return pull

    def merge(self, pull: PullRequest) -> PullRequest:
        base, head = pull.proposal.base, pull.proposal.head
        try:
            if self.tip() == base:
                fast_forward(self._git, self._base, base, head)
        except KgbotError:
            if self.tip() == base:
                raise
        if not self._git.is_ancestor(head, self.tip()):
            raise BaseMoved(f"{self._base} moved while the change was being checked.")
        return self.finish(pull, PullState.MERGED)

    def settle(self) -> None:
        for pull in self._recorded():
            if (state := self._observed(pull)) is not pull.state:
                self.finish(pull, state)

    def _recorded(self) -> list[PullRequest]:
        pulls = self._state.all("pulls", PullRequest)
        return sorted((p for p in pulls if p.target == self._base), key=lambda pull: pull.number)

    def _observed(self, pull: PullRequest) -> PullState:
        if pull.state is not PullState.OPEN:
            return pull.state
        now, proposal = self.branch_head(pull.proposal.branch), pull.proposal
        if self._has(self.tip(), proposal.head):
            return PullState.MERGED
        if now is None:
            return PullState.CLOSED
        # A person may have amended or rebased it before merging.
        is_merged = self._has(self.tip(), now) and not self._has(proposal.base, now)
        return PullState.MERGED if is_merged else PullState.OPEN

    def _has(self, history: str, commit: str) -> bool:
        known = self._git.resolve(history) and self._git.resolve(commit)
        return bool(known) and self._git.is_ancestor(commit, history)

    def finish(self, pull: PullRequest, state: PullState) -> PullRequest:
        done, branch = replace(pull, state=state), pull.proposal.branch
        message, records = f"Pull request {pull.number} is {state}", {_record(done): done}
        if self.branch_head(branch) and not self.is_in_use(pull):
            try:
                self._state.save(
                    message, records, {f"refs/heads/{branch}": (pull.proposal.head, None)}
                )
            except GitError:
                pass  # The repository forbids deleting branches, or this one just moved. It stays.
            else:
                return done
        self._state.save(message, records)
        return done


def _record(pull: PullRequest) -> str:
    return f"pulls/{pull.number}"
