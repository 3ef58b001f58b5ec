"""Rules on undoing an ingest: only the bot's words go, and a person has the last word."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding, excerpt
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy


def only_the_bots_statements_go(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for change in facts.pages:
        left = {statement.raw for statement in change.new.statements}
        for statement in change.removed:
            if not statement.is_bots and statement.raw not in left:
                message = f"A person's {excerpt(statement.words)} would go. Restore it."
                yield Finding(change.path, message, statement.line)


def a_person_confirms(facts: Facts, policy: Policy) -> Iterator[Finding]:
    yield Finding("", "A revert takes text out of the wiki. Read what goes, and approve it.")
