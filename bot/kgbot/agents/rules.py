"""The reviewer without a model. It objects to any text that is not the source's own."""

import re

from kgbot.agents.calls import Findings, RuleCheck
from kgbot.evidence.claims import Claim, Neighbour
from kgbot.gate.decision import excerpt
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.markup import fold, words
from kgbot.wiki.source import HEADING_JOINT, Form
from kgbot.wiki.terms import Phrases

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_DENIED = re.compile(r"(?:\b(?:not|never|cannot)|n['’]t)(?: \w+){1,2}", re.IGNORECASE)
_MIN_CHARACTERS = 25
"""A shorter sentence, such as "It is 3.", does not say what its number is of."""


def check(job: RuleCheck) -> Findings:
    document = job.document
    headings = {words(heading) for sentence in document.sentences for heading in sentence.headings}
    # The words after a "not" are no name: "must not be drunk" has no topic "Be drunk".
    text = [document.title, *headings, *(_DENIED.sub(" ¶ ", s.plain) for s in document.sentences)]
    phrases = Phrases(text)
    own = {heading.casefold() for heading in (*headings, document.title)}
    return Findings(tuple(_judge(claim, phrases, own) for claim in job.claims))


def _judge(claim: Claim, phrases: Phrases, headings: set[str]) -> Judgement:
    if claim.is_removal:
        return Judgement(Ruling.UNSUPPORTED, "Only a model reviewer can judge a removal.")
    quoted = " ".join(quotation.text for quotation in claim.quotations)
    if fold(claim.text) != fold(quoted) or claim.columns != claim.quotations[0].columns:
        return Judgement(
            Ruling.UNSUPPORTED, "It is not verbatim, and no model is there to judge it."
        )
    if not _is_attributed(claim):
        return Judgement(Ruling.OUT_OF_CONTEXT, "It is not shown with its source and heading.")
    if not claim.is_sources_page:
        names = [claim.page, *claim.known_as]
        if not any(map(phrases.count, names)) or not all(map(phrases.count, claim.new_names)):
            return Judgement(Ruling.MISPLACED, "The source never names this topic.")
    if claim.credit and not headings.issuperset(title.casefold() for title in claim.section):
        return Judgement(Ruling.MISPLACED, "Its heading is not one of the source's.")
    for neighbour in () if claim.is_sources_page else claim.neighbours:
        if _differs_by_a_number(claim, neighbour):
            source = f", from {neighbour.source}" if neighbour.source else ""
            return Judgement(
                Ruling.CONTRADICTS, f"The page says {excerpt(neighbour.text)}{source}."
            )
    return Judgement(Ruling.SUPPORTED)


def _is_attributed(claim: Claim) -> bool:
    section = HEADING_JOINT.join(claim.section).casefold()
    return all(
        claim.credit == ", ".join(filter(None, (quotation.source, quotation.heading)))
        if claim.credit
        else claim.is_sources_page and section == quotation.heading.casefold()
        for quotation in claim.quotations
    )


def _differs_by_a_number(claim: Claim, other: Neighbour) -> bool:
    """The one contradiction that needs no understanding. A later dated value is none."""
    date = claim.quotations[0].date
    if claim.form is not Form.PROSE or (date and other.date and date != other.date):
        return False
    ours, theirs = (_NUMBER.sub("#", text).casefold() for text in (claim.text, other.text))
    numbers = zip(_NUMBER.findall(claim.text), _NUMBER.findall(other.text), strict=False)
    return ours == theirs and len(ours) >= _MIN_CHARACTERS and sum(a != b for a, b in numbers) == 1
