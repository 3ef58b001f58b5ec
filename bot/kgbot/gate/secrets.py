"""The `secrets` rule. The scan is a fact, since its library reads files as it loads."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.sensitivity import is_private


def no_credential_is_added(facts: Facts, policy: Policy) -> Iterator[Finding]:
    if facts.credentials is None:
        yield Finding("", "The change was not scanned for credentials. Gate it again.")
    else:
        yield from facts.credentials


def everything_was_scanned(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """The facts have no text for a file that was too large to read."""
    unread = {path for path, text in facts.interim if not text}
    files = [file for file in facts.interim_files if file.path in unread]
    files += [file for file in facts.files if not facts.versions(file.path)[1]]
    for file in files:
        if file.new_size and not (file.is_ciphertext or is_private(file.path)):
            yield Finding(file.path, "The file could not be scanned for credentials. Leave it out.")


CHECKS = (no_credential_is_added, everything_was_scanned)
