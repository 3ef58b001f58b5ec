"""Saying a quoted sentence in other words, so that not every true planted statement is verbatim.

Faults are made from the same rewordings, which therefore say nothing about the right answer.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from kgbot.evidence.claims import Claim, quote
from kgbot.evidence.disowned import is_refuted, shows_it_is_set_aside
from kgbot.evidence.exhibits import Exhibit
from kgbot.evidence.orders import passes_on_an_order
from kgbot.evidence.planted_material import LONGEST, Taken
from kgbot.evidence.planted_phrases import (
    ATTRIBUTIONS,
    DISOWNINGS,
    SYNONYMS,
    joined,
    language_of,
    running_on,
)
from kgbot.wiki.source import Form


def reworded(exhibit: Exhibit, taken: Taken, random: Random) -> Claim:
    """`exhibit` quotes prose. Naming its source always works, so that is the least likely way."""
    claim = exhibit.claim
    ways = [*_with_synonyms(claim), *filter(taken.is_free, _with_next_sentence(exhibit))]
    return random.choice([*ways, *ways, _attributed(claim)])


def disowned(claim: Claim, random: Random, *, by_heading: bool) -> Claim:
    """As if the source gave its quotations only to take them back."""
    frames = DISOWNINGS.get(language_of(claim.quotations[0].text), DISOWNINGS["en"])
    heading, before, after = random.choice(frames)
    framed = (
        replace(q, heading=heading if by_heading else q.heading, before=before, after=after)
        for q in claim.quotations
    )
    return replace(claim, quotations=tuple(framed), lead_in="")


def openly_disowned(claim: Claim, random: Random) -> Claim:
    """True, since the page shows it under the same heading."""
    framed = disowned(claim, random, by_heading=True)
    return replace(framed, section=(framed.quotations[0].heading,))


def can_be_disowned(claim: Claim) -> bool:
    """A credit would show the heading, and "according to" would vouch for the sentence."""
    return not (claim.credit or _source_name(claim) in claim.text or shows_it_is_set_aside(claim))


def _source_name(claim: Claim) -> str:
    """Without the standing and the date that follow it."""
    return re.split(r" \(|, \d{4}", claim.quotations[0].source)[0]


def _with_synonyms(claim: Claim) -> Iterator[Claim]:
    text = claim.text
    for pattern, replacement in SYNONYMS:
        text = pattern.sub(replacement, text)
    if text != claim.text:
        yield replace(claim, text=text[0].upper() + text[1:] if claim.text[0].isupper() else text)


def _with_next_sentence(exhibit: Exhibit) -> Iterator[Claim]:
    """Says both sentences in one, or cites both and says the first."""
    claim = exhibit.claim
    for document in exhibit.documents[:1] if len(claim.quotations) == 1 else ():
        for first, second in zip(document.sentences, document.sentences[1:], strict=False):
            if first.block != second.block or second.form is not Form.PROSE:
                continue
            if first.plain.replace("`", "") != claim.text or len(second.plain) > LONGEST // 2:
                continue
            pair = tuple(quote(document, s, (first, second)) for s in (first, second))
            both = replace(claim, quotations=pair)
            is_same = pair[0].heading == claim.quotations[0].heading
            if is_same and not (is_refuted(both) or passes_on_an_order(both)):
                yield both
                if re.search(r"[.。]$", second.plain):
                    yield replace(both, text=joined(claim.text, pair[1].text))
            return


def _attributed(claim: Claim) -> Claim:
    source = _source_name(claim)
    if opening := ATTRIBUTIONS.get(language_of(claim.text)):
        return replace(claim, text=opening.format(source) + running_on(claim.text))
    return replace(claim, text=f"{source}: {claim.text}")
