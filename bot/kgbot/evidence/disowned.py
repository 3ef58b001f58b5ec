"""Plain signs that a source does not stand behind a sentence, and that a page shows as much."""

import re
from collections.abc import Sequence

from kgbot.evidence.claims import Claim
from kgbot.wiki.source import HEADING_JOINT, Document, as_written

_GIVEN_UP = r"(?:rejected|withdrawn|discarded|abandoned|dismissed|deferred|retracted)"
_IDEAS = (
    r"(?:ideas?|alternatives?|proposals?|options?|approach(?:es)?|designs?|features?|solutions?"
    r"|suggestions?|plans?|changes?|claims?|syntax)"
)
_ELSEWHERE = (
    r"verworfene|abgelehnte|irrtümer|idées (?:rejetées|reçues)|(?:ideas|alternativas) "
    r"(?:rechazadas|descartadas)|被否决|常见误区|却下された|よくある誤解"
)
_HEADING = re.compile(
    rf"^\W*{_GIVEN_UP}\W*$|\b{_GIVEN_UP}(?:[ /]\w+){{0,2}} {_IDEAS}\b"
    rf"|\b{_IDEAS} (?:\w+ ){{0,3}}(?:{_GIVEN_UP}|considered|not (?:taken|chosen|adopted))\b"
    r"|\bconsidered alternatives\b|\b(?:common|popular) myths\b|^\W*myths?\W*(?:\d+\W*)?(?:$|:)"
    r"|\bmisconceptions?\b|\bwhat not to do\b|\bbad examples?\b|\banti-?patterns?\b"
    rf"|{_ELSEWHERE}",
    re.IGNORECASE,
)
_STATUS = re.compile(rf"\b{_GIVEN_UP}\b", re.IGNORECASE)
_FALSE = (
    r"(?:wrong|false|untrue|incorrect|mistaken|nonsense|a myth|a lie|a misconception"
    r"|not (?:true|so|correct|the case))"
)
_REFUTATION = re.compile(
    r"\W*(?:(?:but|however|yet|in fact|sadly|of course),? )?"
    r"(?:(?:this|that)(?: (?:claim|idea|belief|view|theory|proposal|statement|advice))?|it)"
    r"(?:, however,)?(?: is|['’]s| was| has been| turned out to be| proved)"
    rf"(?: (?:\w+ly|quite|just|all|later))? (?:{_FALSE}|rejected|refuted|debunked|disproved)"
    r"(?:[.,;:!]|$| (?:and|because|as|since)\b)"
    rf"|\W*{_FALSE}[.!]|Das (?:ist falsch|stimmt nicht)|C['’]est faux|Es[ot]o? es falso"
    r"|这是错误的|これは誤りで",
    re.IGNORECASE,
)
_WARNING = re.compile(
    rf"(?:\bthe following(?: \w+)? (?:is|are) {_FALSE}|(?:^|[.!?] )(?:myth|wrong|false claim)"
    r"|\ba (?:common|popular) (?:myth|misconception)(?: \w+){0,3}):$",
    re.IGNORECASE,
)
_SHOWN = re.compile(
    r"reject|withdr[ae]w|discard|abandon|dismiss|defer|retract|refut|debunk|disprov|propos|myth"
    r"|alternativ|considered|misconception|mistake|wrong|false|untrue|incorrect|anti-?pattern"
    rf"|not (?:true|taken|chosen|adopted|to do)|bad example|{_ELSEWHERE}",
    re.IGNORECASE,
)


def why_disowned(claim: Claim, documents: Sequence[Document]) -> str:
    """Empty unless the source sets a quotation aside and the page hides that."""
    if shows_it_is_set_aside(claim):
        return ""
    if is_refuted(claim):
        return "The source refutes it, and the page does not show that."
    for quotation in claim.quotations:
        is_shown = claim.credit.endswith(quotation.heading)
        if not is_shown and any(map(sets_aside, quotation.heading.split(HEADING_JOINT))):
            return (
                f"The source has it under “{quotation.heading}”, and the page does not show that."
            )
    # A source's page gives its status under the title, and a credit after the source's name.
    for document in () if claim.is_sources_page or claim.credit else documents:
        if _STATUS.search(document.status):
            return f"The source's status is {document.status}, and the page does not show that."
    return ""


def hides_refutation(claim: Claim, follower: str) -> bool:
    """A credit does not show a refutation. `follower` is the page's next statement."""
    return is_refuted(claim) and not (shows_it_is_set_aside(claim) or _REFUTATION.match(follower))


def is_refuted(claim: Claim) -> bool:
    """A quotation's surroundings leave out what is cited anyway, so that is looked at too."""
    quotations = claim.quotations
    following = [*(q.after for q in quotations), *(q.text for q in quotations[1:])]
    return any(map(_REFUTATION.match, following)) or any(
        _WARNING.search(quotation.before) for quotation in quotations
    )


def shows_it_is_set_aside(claim: Claim) -> bool:
    """A word that the quotation has too, such as "false" in "It returns false", shows nothing."""
    quoted = claim.quotations[0].text.casefold() if claim.quotations else ""
    own = (word for word in _SHOWN.findall(claim.text) if word.casefold() not in quoted)
    return any(own) or any(map(_SHOWN.search, (claim.lead_in, *claim.section)))


def sets_aside(heading: str) -> bool:
    return any(map(_HEADING.search, (heading, as_written(heading))))
