"""The reviewer without a model. It objects to any text that is not the source's own."""

import re

from kgbot.agents.calls import Findings, RuleCheck
from kgbot.evidence.claims import Claim
from kgbot.evidence.contradictions import clash
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.wiki.markup import fold, words
from kgbot.wiki.source import HEADING_JOINT
from kgbot.wiki.terms import Phrases

_DENIED = re.compile(r"(?:\b(?:not|never|cannot)|n['’]t)(?: \w+){1,2}", re.IGNORECASE)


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
    return clash(claim) or Judgement(Ruling.SUPPORTED)


def _is_attributed(claim: Claim) -> bool:
    section = HEADING_JOINT.join(claim.section).casefold()
    return all(
        claim.credit == ", ".join(filter(None, (quotation.source, quotation.heading)))
        if claim.credit
        else claim.is_sources_page and section == quotation.heading.casefold()
        for quotation in claim.quotations
    )
