"""Rules on a deposit: notes that are added to the captured sources."""

from collections.abc import Iterator

from kgbot.gate.decision import Finding
from kgbot.gate.facts import Facts
from kgbot.gate.policy import Policy
from kgbot.wiki.source import Origin


def only_notes_are_added(facts: Facts, policy: Policy) -> Iterator[Finding]:
    for file in facts.files:
        if not (facts.layout.is_source(file.path) and file.path.endswith(".md")):
            yield Finding("", "A deposit may add only public Markdown notes. Leave the rest out.")
        elif not facts.versions(file.path)[1].strip():
            yield Finding(file.path, "The note is empty, too large or not text. Rewrite it.")


def notes_claim_no_standing(facts: Facts, policy: Policy) -> Iterator[Finding]:
    """Nothing shows who wrote a note, so it counts as a model's word and may claim no more."""
    for file in facts.files:
        document = facts.notes.get(file.path)
        if document is None or document.origin is not Origin.MODEL:
            message = "The note must be readable, and its origin must be model or left out."
            yield Finding(file.path, message, 1)
