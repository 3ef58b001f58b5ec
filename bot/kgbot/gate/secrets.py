"""The `secrets` rule. The scan is a fact, since its library reads files as it loads."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy


def no_credential_is_added(facts: Facts, policy: Policy) -> Iterator[Finding]:
    if facts.credentials is None:
        yield Finding("", "The change was not scanned for credentials. Gate it again.")
    else:
        yield from facts.credentials


CHECKS = (no_credential_is_added,)
