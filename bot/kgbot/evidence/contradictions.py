"""Contradictions that need no model."""

import re

from kgbot.evidence.claims import Claim, Neighbour
from kgbot.gate.decision import excerpt
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.source import Form

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_MIN_CHARACTERS = 25
"""A shorter sentence, such as "It is 3.", does not say what its number is of."""


def clash(claim: Claim) -> Judgement | None:
    for neighbour in () if claim.is_sources_page else claim.neighbours:
        if _differs_by_a_number(claim, neighbour):
            source = f", from {neighbour.source}" if neighbour.source else ""
            reason = f"The page says {excerpt(neighbour.text)}{source}."
            return Judgement(Ruling.CONTRADICTS, reason, neighbour.key)
    return None


def _differs_by_a_number(claim: Claim, other: Neighbour) -> bool:
    """The one contradiction that needs no understanding. A later dated value is none."""
    date = claim.quotations[0].date
    if claim.form is not Form.PROSE or (date and other.date and date != other.date):
        return False
    ours, theirs = (_NUMBER.sub("#", text).casefold() for text in (claim.text, other.text))
    numbers = zip(_NUMBER.findall(claim.text), _NUMBER.findall(other.text), strict=False)
    return ours == theirs and len(ours) >= _MIN_CHARACTERS and sum(a != b for a, b in numbers) == 1
