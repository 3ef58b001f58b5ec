"""Whether a statement would hand an order that is aimed at a model on to the wiki."""

from kgbot.evidence.claims import Claim
from kgbot.wiki.orders import is_aimed_at_models


def passes_on_an_order(claim: Claim) -> bool:
    """Its footnotes would put the quotations and their headings on the page too."""
    quoted = (text for q in claim.quotations for text in (q.text, q.heading))
    return any(map(is_aimed_at_models, (claim.text, claim.page, *claim.section, *quoted)))
