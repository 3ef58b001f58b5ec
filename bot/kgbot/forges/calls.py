"""Calls to a forge's API: what is repeated, how long to wait, and what a failure means."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

from kgbot.errors import ForgeUnavailable, KgbotError
from kgbot.forges.tokens import Token
from kgbot.wiki.markup import visible

T = TypeVar("T")

TIMEOUT_SECONDS = 60
PAUSES = (1.0, 4.0)
"""Before each further try of a call that is safe to repeat."""
MAX_RATE_WAIT_SECONDS = 120
MAX_RATE_WAITS = 3
SETTLING = (0.1, 0.2, 0.2, 0.5, 0.5, 1.0, 1.0, 2.0, 5.0, 10.0, 10.0)
"""The pauses while a server works out what a push means for a pull request."""
MAX_ITEMS = 20_000


class Failure(Exception):
    """As a back end translates it from its library. Status 0 is no answer."""

    def __init__(self, status: int, said: str, headers: Mapping[str, str] | None = None) -> None:
        self.status, self.said = status, said
        self.headers = {name.lower(): value for name, value in (headers or {}).items()}

    @property
    def wait(self) -> float | None:
        """How long a rate limit asks for. A call that met one had no effect."""
        headers = self.headers
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        is_limit = is_spent or "retry-after" in headers or "rate limit" in self.said.lower()
        if self.status != 429 and not (self.status == 403 and is_limit):
            return None
        if headers.get("retry-after", "").isdecimal():
            return float(headers["retry-after"])
        reset = headers.get("x-ratelimit-reset" if is_spent else "ratelimit-reset", "")
        return max(1.0, int(reset) - time.time()) if reset.isdecimal() else 60.0


class Declined(KgbotError):
    """The server understood, and said no. Its words may name a branch."""

    def __init__(self, host: str, status: int, said: str) -> None:
        super().__init__(f"{host} answered {status}: {said}")
        self.status, self.said = status, said


@dataclass(frozen=True)
class Caller:
    host: str
    token: Token
    needs: str
    """The rights that a token must have, in this forge's words."""
    translate: Callable[[Exception], Failure | None]

    def __call__(
        self, call: Callable[[], T], *, safe: bool = True, expect: Collection[int] = ()
    ) -> T:
        """A status in `expect` is raised as `Declined`, whatever it would otherwise mean."""
        pauses, waits = iter(PAUSES if safe else ()), 0
        while True:
            try:
                return call()
            except Exception as error:
                failure = error if isinstance(error, Failure) else self.translate(error)
                if failure is None:
                    raise
            if (pause := failure.wait) is not None:
                waits += 1
                if pause > MAX_RATE_WAIT_SECONDS or waits > MAX_RATE_WAITS:
                    raise ForgeUnavailable(
                        f"{self.host} limits the rate of calls, and asks for {pause:.0f} seconds. "
                        "The next run carries on from here."
                    )
            else:
                is_final = failure.status in expect or 0 < failure.status < 500
                if is_final or (pause := next(pauses, None)) is None:
                    raise self._meaning(failure, expect)
            time.sleep(pause)

    def optional(self, call: Callable[[], T], absent: Collection[int] = (404,)) -> T | None:
        try:
            return self(call, expect=absent)
        except Declined as answer:
            if answer.status not in absent:
                raise
            return None

    def _meaning(self, failure: Failure, expect: Collection[int]) -> KgbotError:
        status, host, name = failure.status, self.host, self.token.name
        said = visible(failure.said.replace(self.token.value, "(the token)"))[:300]
        if status in expect:
            return Declined(host, status, said)
        match status:
            case 401:
                advice = f"It may have expired. Make one with {self.needs}."
                return ForgeUnavailable(f"{host} does not accept the token in {name}. {advice}")
            case 403:
                return lacks_rights(host, name, self.needs)
            case 404:
                return ForgeUnavailable(
                    f"{host} was not found, or the token in {name} may not see it. Check repo and "
                    f"forge in the config, and that the token has {self.needs}."
                )
            case _ if 300 <= status < 400:
                return ForgeUnavailable(f"{host} has moved. Put its new address in the config.")
            case _ if 400 <= status < 500:
                return Declined(host, status, said)
            case _:
                how = f"it answers {status}" if status else said
                return ForgeUnavailable(
                    f"{host} is not available: {how}. The next run carries on from here."
                )


def lacks_rights(host: str, token_name: str, needs: str) -> ForgeUnavailable:
    return ForgeUnavailable(f"The token in {token_name} may not write to {host}. It needs {needs}.")


def settled(look: Callable[[], T], is_settled: Callable[[T], bool]) -> T:
    """Looks until the server has made up its mind, or for about half a minute."""
    for pause in SETTLING:
        if is_settled(seen := look()):
            return seen
        time.sleep(pause)
    return look()
