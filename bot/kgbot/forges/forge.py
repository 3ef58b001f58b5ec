"""A pull request's life, as far as it is the same on every forge: a branch and a record.

The two move in one atomic push, so a kill never leaves one without the other.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import replace

from kgbot.errors import KgbotError
from kgbot.forges.ledger import Ledger
from kgbot.forges.pulls import BaseMoved, Proposal, PullRequest, PullState, TakenOver
from kgbot.store.branches import Branches
from kgbot.store.records import Changes, Records
from kgbot.store.repository import Moves, PushRefused, RefsMoved, Repository


class Forge(ABC):
    def __init__(self, repository: Repository, base: str, records: Records) -> None:
        self._repository, self._git = repository, repository.git
        self._base, self._state, self._ledger = base, records.ref, Ledger(records)
        self._seen = Branches(self._git)

    def refresh(self) -> None:
        """Looks at what others have done since. Raises `Overtaken` if one of them is a kgbot."""
        self._repository.refresh()
        self._look_again()
        self._state.require_current(self._seen.state)

    def prepare(self) -> None:  # noqa: B027
        """Makes sure that a pull request can be opened, before a model is paid to write one."""

    def tip(self) -> str:
        tip = self.branch_head(self._base)
        if tip is None:
            raise KgbotError(f"The branch {self._base} is gone from {self._repository.name}.")
        return tip

    def branch_head(self, branch: str) -> str | None:
        """As of the last refresh or push. A push names what it expects, so that is enough."""
        return self._seen.heads.get(branch)

    def pull_requests(self) -> list[PullRequest]:
        """This side's for the base, oldest first, as they stand now that people have acted."""
        return [self._as_it_stands(pull) for pull in self._recorded() if self._ledger.is_own(pull)]

    def all_pull_requests(self) -> list[PullRequest]:
        """Public and private. Without the key, the private ones are as they are in the clear."""
        return [self._as_it_stands(pull) for pull in self._recorded()]

    def is_in_use(self, pull: PullRequest) -> bool:
        """Whether a person has pushed to its branch or is working on it."""
        return self.branch_head(pull.proposal.branch) not in (None, pull.proposal.head)

    def propose(
        self, proposal: Proposal, replacing: PullRequest | None, records: Changes
    ) -> PullRequest:
        """Opens a pull request, or moves one to a new commit, and keeps `records` with it."""
        if replacing:
            pull, expected = replace(replacing, proposal=proposal), replacing.proposal.head
        else:
            serial = len(self._ledger.all()) + 1
            pull, expected = replace(self._new(serial, proposal), opened=proposal.date), None
        try:
            self._save("Propose", pull, records, {_ref(pull): (expected, proposal.head)})
        except RefsMoved:
            raise TakenOver from None
        return self._shown(pull)

    def amend(self, pull: PullRequest, records: Changes | None = None) -> PullRequest:
        """Keeps a change to its record. The branch stays where it is."""
        if records or pull not in self._ledger.all():
            self._save("Amend", pull, records or {})
        return self._shown(pull) if pull.is_open else pull

    def merge(self, pull: PullRequest, head: str) -> PullRequest:
        """Lands that very commit of its branch, on a base that it contains.

        Raises `BaseMoved`, `MustWait` or `TakenOver`, and nothing has landed then.
        """
        self._land(pull, head)
        return self.finish(pull, PullState.MERGED)

    def finish(
        self, pull: PullRequest, state: PullState, why: str = "", records: Changes | None = None
    ) -> PullRequest:
        """Records how it ended, and deletes its branch unless that is in use."""
        done = self._shown(pull.ended(state, why))
        if self.branch_head(pull.proposal.branch) and not self._is_needed(pull):
            # The repository may forbid deleting branches, or this one has just moved. It stays.
            with suppress(PushRefused, RefsMoved):
                self._save("Finish", done, records or {}, {_ref(pull): (pull.proposal.head, None)})
                return done
        self._save("Finish", done, records or {})
        return done

    def settle(self) -> None:
        """Catches up with what people did, and with what a killed run left half done."""
        for recorded in self._recorded():
            pull, is_own = self._observed(recorded), self._ledger.is_own(recorded)
            if pull.is_open:
                self.amend(self._with_requests(pull) if is_own else pull)
            elif recorded.is_open:
                self.finish(pull, pull.state)

    @abstractmethod
    def _land(self, pull: PullRequest, head: str) -> None: ...

    def _new(self, serial: int, proposal: Proposal) -> PullRequest:
        return PullRequest(serial, serial, PullState.OPEN, self._base, proposal)

    def _shown(self, pull: PullRequest) -> PullRequest:
        """Once people can see it as it now is."""
        return pull

    def _with_requests(self, pull: PullRequest) -> PullRequest:
        return pull

    def _as_it_stands(self, recorded: PullRequest) -> PullRequest:
        pull = self._observed(recorded)
        return pull.ended(pull.state) if recorded.is_open and not pull.is_open else pull

    def _observed(self, pull: PullRequest) -> PullRequest:
        return replace(pull, state=self._state_in_git(pull)) if pull.is_open else pull

    def _state_in_git(self, pull: PullRequest) -> PullState:
        """A merge that left no commit of kgbot's on the base shows in the wiki, and not here."""
        if self._has(self.tip(), pull.proposal.head):
            return PullState.MERGED
        return pull.state if self.branch_head(pull.proposal.branch) else PullState.CLOSED

    def _require_unchanged(self, pull: PullRequest, head: str) -> str:
        """Gives the base, which for a person's own commit is any tip that it contains."""
        self.refresh()
        tip = self.tip()
        if self.branch_head(pull.proposal.branch) != head:
            raise TakenOver
        if not (tip == pull.proposal.base if head == pull.proposal.head else self._has(head, tip)):
            raise BaseMoved(f"{self._base} moved while the change was being checked.")
        return tip

    def _push_to_base(self, pull: PullRequest, base: str, head: str) -> None:
        """An exact compare-and-swap of the base, which also names what the branch must hold."""
        try:
            self._state.push({f"refs/heads/{self._base}": (base, head), _ref(pull): (head, head)})
        finally:
            self._look_again()

    def _is_needed(self, pull: PullRequest) -> bool:
        others = (p for p in self._recorded() if p.is_open and p.id != pull.id)
        return self.is_in_use(pull) or any(_ref(other) == _ref(pull) for other in others)

    def _has(self, history: str, commit: str) -> bool:
        return self._seen.contains(history, commit)

    def _look_again(self) -> None:
        self._seen = Branches(self._git)

    def _recorded(self) -> list[PullRequest]:
        """With those for a branch that is gone, if the base is that branch under a new name."""
        return [
            pull if pull.target == self._base else replace(pull, target=self._base)
            for pull in self._ledger.all()
            if pull.target == self._base
            or (not self.branch_head(pull.target) and self._has(self.tip(), pull.proposal.base))
        ]

    def _save(
        self, verb: str, pull: PullRequest, records: Changes, moves: Moves | None = None
    ) -> None:
        try:
            self._ledger.save(verb, pull, records, moves)
        finally:
            self._look_again()


def _ref(pull: PullRequest) -> str:
    return f"refs/heads/{pull.proposal.branch}"
