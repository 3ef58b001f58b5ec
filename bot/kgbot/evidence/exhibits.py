"""A claim together with the sources behind it, and how closely it keeps to them."""

from dataclasses import dataclass

from kgbot.evidence.claims import Claim, Quotation
from kgbot.evidence.languages import is_translation
from kgbot.evidence.words import tokenise
from kgbot.wiki.markup import fold
from kgbot.wiki.source import HEADING_JOINT, Document, Form


@dataclass(frozen=True)
class Exhibit:
    claim: Claim
    documents: tuple[Document, ...] = ()
    """The sources that it cites."""
    beside: tuple[Document, ...] = ()
    """All that the change cites on its page. Any of them may have given the page a new name."""
    follower: str = ""
    """The words of the page's next statement."""
    torn: str = ""
    """Why the page may make it say something else than the source does."""


def is_verbatim(claim: Claim) -> bool:
    if claim.is_removal or claim.is_inferred or claim.columns != claim.quotations[0].columns:
        return False
    quoted = " ".join(quotation.text for quotation in claim.quotations)
    return claim.text == quoted if claim.form is Form.CODE else fold(claim.text) == fold(quoted)


def is_attributed(claim: Claim) -> bool:
    """Shown with its source and heading, by a credit or by its place on the source's page."""
    section = HEADING_JOINT.join(claim.section).casefold()
    return all(
        claim.credit == credit_for(quotation, at_home=claim.is_sources_page)
        if claim.credit
        else claim.is_sources_page and section == quotation.heading.casefold()
        for quotation in claim.quotations
    )


def credit_for(quotation: Quotation, *, at_home: bool = False) -> str:
    if at_home and quotation.voice:
        return quotation.heading
    return ", ".join(filter(None, (quotation.source, quotation.heading)))


def needs_judge(claim: Claim) -> bool:
    return not (is_verbatim(claim) and is_attributed(claim))


def beyond_entailment(claim: Claim) -> str:
    """What it is, if only a model reviewer can judge it, whatever an entailment model knows."""
    if claim.is_removal or claim.is_inferred:
        return "a removal" if claim.is_removal else "an inference"
    quoted = " ".join(quotation.text for quotation in claim.quotations)
    is_translated = not is_verbatim(claim) and is_translation(
        tokenise(claim.text), tokenise(quoted)
    )
    return "a translation" if is_translated else ""
