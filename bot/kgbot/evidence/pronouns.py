"""Whether a sentence that opens with "It" still means the same once it has another before it."""

from kgbot.evidence.assertions import assertions
from kgbot.evidence.lexicon import PRONOUNS, meaning
from kgbot.evidence.values import Value, pieces
from kgbot.evidence.words import tokenise

_PERSONAL = PRONOUNS | {"its", "their"}


def outlives(follower: str, gone: str, before: str, title: str) -> bool:
    """Whether it can stay when `gone` goes. "It is up by $50" is part of a balance, and cannot."""
    if not _opens_with_pronoun(follower) or _kinds(follower) & _kinds(gone):
        return False
    if _opens_with_pronoun(gone):
        return bool(before)
    subject = _subject(gone)
    return bool(subject) and (subject == _subject(before) if before else _names(title, subject))


def means_the_topic(sentence: str, before: str, title: str) -> bool:
    """Whether its "It" would be understood anywhere on the page with this title."""
    return _opens_with_pronoun(sentence) and (not before or _names(title, _subject(before)))


def _opens_with_pronoun(sentence: str) -> bool:
    return sentence.partition(" ")[0].casefold() in _PERSONAL


def _subject(sentence: str) -> frozenset[str]:
    return next((assertion.about for assertion in assertions(sentence)), frozenset())


def _names(title: str, subject: frozenset[str]) -> bool:
    return bool(subject) and subject <= {meaning(token.text) for token in tokenise(title)}


def _kinds(sentence: str) -> set[str]:
    return {piece.kind for piece in pieces(sentence) if isinstance(piece, Value)}
