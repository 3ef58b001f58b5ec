"""Whether a statement's quotations bear it out, by the word of an entailment model."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.evidence.claims import Claim
from kgbot.evidence.languages import language
from kgbot.evidence.words import tokenise
from kgbot.models.entailment import Entailer

THRESHOLD = 0.9


@dataclass(frozen=True)
class Entailment:
    holds: bool
    score: float
    reason: str = ""
    """What is doubted, as a sentence for the writer. Empty when it holds."""


def entailed(claims: Sequence[Claim], entailer: Entailer) -> list[Entailment]:
    """One answer for each claim, in order. No claim affects another's."""
    pairs = {
        index: (" ".join(quotation.text for quotation in claim.quotations), claim.text)
        for index, claim in enumerate(claims)
        if claim.quotations
    }
    known = {
        index: pair
        for index, pair in pairs.items()
        if all(language(tokenise(text)) in entailer.languages for text in pair)
    }
    scores = entailer.score(list(known.values())) if known else []
    answers = [Entailment(False, 0.0, "The model does not know its language.")] * len(claims)
    for index, found in zip(known, scores, strict=True):
        holds = found.entailment >= THRESHOLD
        reason = "" if holds else "The quotations do not clearly say this."
        answers[index] = Entailment(holds, found.entailment, reason)
    return answers
