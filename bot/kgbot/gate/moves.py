"""The rule on following moved sources: the gate works the whole change out again."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.moving import followed


def only_paths_follow(facts: Facts, policy: Policy) -> Iterator[Finding]:
    derived = followed(facts.before, facts.moves)
    for path in sorted({*derived, *(file.path for file in facts.files)}):
        if path not in derived or facts.after.texts.get(path) != derived[path]:
            message = "This is not what following the moved sources gives. Let a run do that."
            yield Finding(path, message)
