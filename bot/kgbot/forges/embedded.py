"""The forge that needs no forge: pull requests are their branches and records, and no more."""

from kgbot.errors import KgbotError
from kgbot.forges.checkouts import checkout_of, fast_forward
from kgbot.forges.forge import Forge
from kgbot.forges.pulls import MustWait, PullRequest
from kgbot.store.remote import Remote
from kgbot.store.repository import PushRefused


class EmbeddedForge(Forge):
    def is_in_use(self, pull: PullRequest) -> bool:
        return super().is_in_use(pull) or checkout_of(self._git, pull.proposal.branch) is not None

    def _land(self, pull: PullRequest, head: str) -> None:
        base = self._require_unchanged(pull, head)
        try:
            if isinstance(self._repository, Remote):
                self._push_to_base(pull, base, head)
            else:
                fast_forward(self._git, self._base, base, head)
            self._look_again()
        except KgbotError as error:
            self._look_again()
            if self._has(self.tip(), head):
                return
            self._require_unchanged(pull, head)
            if isinstance(error, PushRefused):
                raise MustWait(f"The server refuses a push to {self._base}.") from None
            raise
