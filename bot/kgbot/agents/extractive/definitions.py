"""How far a sentence goes to say what a thing is."""

import re
from enum import IntEnum

from kgbot.agents.extractive import english
from kgbot.agents.extractive.cues import SUPPOSES
from kgbot.agents.extractive.mentions import Mention, carries
from kgbot.wiki.source import Form

_ARTICLES = ("a", "an", "the", "der", "die", "das", "ein", "eine")
_SAYS_WHAT = re.compile(
    r"(?:is|are|was|were) (?:an?|the|one of|any|something|defined as|short for) "
    r"(?!(?:\w+ )?(?:good|bad|best|preferred|recommended|same|only"
    r"|problem|bit|little|lot|mistake|must|way to go)\b)"
    r"|(?:refers?|referred) to |means |denotes? |consists? of "
    r"|(?:ist|sind|war) (?:eine?|der|die|das) |是 |と は "
)
_SAYS_WHAT_KIND = re.compile(
    r"(?:are|were) (?:(?!not |\w+ed |\w+ly )[\w-]+ ){0,2}\w+[^s\W]s (?:that|which|of|\w+ing|\w+ed) "
    r"|is (?!(?:so|not|such) )(?:[\w-]+ ){1,3}(?:that|which|made (?:of|from|by)) "
)
_SAYS_WHAT_FOR = re.compile(
    r"(?:is|are) (?:used|meant|intended|designed) (?:to|for|as) "
    r"|(?:record|describe|represent|provide|allow|let|hold|store|contain|specifie|serve)s? "
)
_GLOSSES = re.compile(r"[:–—-] (?:an?|the) ")
_NAMES = re.compile(r"(?:called|named|termed|known as|referred to as|the use of)(?: an?| the)?$")


class Definition(IntEnum):
    NONE = 0
    INTRODUCES = 1
    """Names it, or says what it is for."""
    DEFINES = 2


def definition_in(mention: Mention) -> Definition:
    if SUPPOSES.search(mention.sentence.plain[:80]) or mention.sentence.plain.endswith("?"):
        return Definition.NONE
    ahead = [token.lower for token in mention.tokens[max(0, mention.start - 8) : mention.start]]
    if _starts_sentence(mention, ahead):
        rest = _predicate(mention)
        if _SAYS_WHAT.match(rest) or _SAYS_WHAT_KIND.match(rest):
            return Definition.DEFINES
        if mention.sentence.form is Form.ITEM and _GLOSSES.match(rest):
            return Definition.DEFINES
        if _SAYS_WHAT_FOR.match(rest) or is_stressed(mention):
            return Definition.INTRODUCES
    if mention.after().is_content and not mention.after().looks_like_verb:
        return Definition.NONE
    naming = _NAMES.search(" ".join(ahead))
    is_glossed = mention.after().text == ":" and mention.after(2).text != "" and mention.opens
    is_named = naming and (is_glossed or not naming[0].startswith("the use"))
    return Definition.INTRODUCES if is_named or is_stressed(mention) else Definition.NONE


def is_stressed(mention: Mention) -> bool:
    """Writers set a new term in italics or bold. One word alone is as often mere emphasis."""
    if len(mention.words) == 1 and not mention.is_determined:
        return False
    return any(f"{mark}{mention.text}{mark}" in mention.sentence.text for mark in "*_")


def other_name(mention: Mention) -> str:
    """The abbreviation or second name that the sentence gives it, if any."""
    after = [mention.after(distance).text for distance in range(1, 9)]
    initials = "".join(part[0] for word in mention.words for part in word.key.split()).upper()
    if len(initials) > 1 and after[:3] in (["(", initials, ")"], ["(", f"{initials}s", ")"]):
        return initials
    given = re.match(
        r"(?:(?:is|are|,|\() also (?:known as|called)|\( aka) (?:an? |the )?"
        r"([\w-]{3,}(?: [\w-]+)??) (?:[.,)]|for short)",
        " ".join(after),
    )
    if not given or given[1].lower() in english.GENERIC | english.STOP_WORDS:
        return ""
    return given[1].removesuffix("s") if mention.words[-1].is_plural else given[1]


def _starts_sentence(mention: Mention, ahead: list[str]) -> bool:
    if ahead and ahead[-1] in _ARTICLES:
        ahead = ahead[:-1]
    is_setting = mention.start < 8 and ahead[:1] == ["in"] and ahead[-1:] == [","]
    return not ahead or is_setting


def _predicate(mention: Mention) -> str:
    """What follows the name and any aside on it."""
    start = mention.end + (carries(mention) and mention.after().key == "file")
    rest = " ".join(token.lower for token in mention.tokens[start : start + 30])
    return re.sub(r"^(?:\( [^()]*\) |, (?:or|also) [^,]*, )", "", rest)
