"""What an English heading or sentence says of its own role. Elsewhere, position decides alone."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ITSELF = r"(?:(?-i:[A-Z]{2,}\b)|(?:document|proposal|paper|article|guide|specification|note)\b)"

PAPERWORK = _cue(r"metadata|copyright|(?:table of )?contents")
BACK_MATTER = _cue(
    r"(?:\w+ )?(?:acknowledge?ments?|thanks|credits|footnotes|bibliography)(?: and \w+)?"
    r"|(?:references|copyright|licen[cs]e|authors?|sponsors)(?: and \w+)?|(?:\w+ )?acceptance"
    r"|see also|further reading|(?:external )?links|contact|contributing|change ?(?:log|history)"
)
OVERVIEW = _cue(r"abstract|summary|introduction|overview|synopsis|tl;dr|conclusions?")
SET_ASIDE = _cue(
    r"reject|alternativ|open (?:issue|question)|deferred (?:idea|feature)|withdrawn|\bfaq\b|why not"
    r"|prior art|objection|other (?:file|propos|approach)|^quotation$|discussion"
)
"""Headings over what a source does not itself hold."""
ASIDE = _cue(
    r"^(?:notes?|tip|hint)$|\b(?:examples?|appendix|history|changes|differences|comparison to)\b"
)
WITHDRAWN = _cue(r"reject|supersede|withdrawn|obsolete|deprecated|deferred")

DEFINES = _cue(
    r"\b(?:is|are) (?:an?|the|called|defined as|known as)\b|\b(?:refers to|consists of)\b"
)
RULE = _cue(r"\b(?:must|should|shall|never|always)\b")
LEANS_BACK = _cue(
    rf"(?:this(?! {_ITSELF})|these|that|those|it(?! is \w+ (?:to|that)\b)|its|he|she|his|her"
    r"|they|their|such|so|but|and|or|however|also|then|thus|hence|therefore|instead|otherwise|again"
    r"|here(?! we)|finally|last(?:ly|(?=,))|furthermore|further(?=,)|moreover|similarly|likewise"
    r"|analog\w+ly|equally|correspondingly"
    r"|additionally|alternatively|another|other|others|conversely|accordingly|consequently|yet"
    r"|nevertheless|nonetheless|meanwhile|still|unfortunately|except|rather|specifically|plus"
    r"|(?:first|second|third|fourth|fifth)(?:ly)?(?=,)|(?:one|two|three|four|five|six|next)(?=,)"
    r"|both|neither|as (?:such|a result|well|noted|mentioned|we)|note|e\.g|i\.e|yes|no(?=[,:.])"
    r"|for (?:example|instance)|in (?:addition|particular|contrast|fact|other words|short|turn)"
    r"|on the other hand|at the same time|doing so|(?:when|if) (?:it|they)"
    r"|the (?:above|latter|former|same|other|first|second)"
    r"|examples?|(?-i:Must|Should|May|Can|Will)(?= [a-z]))(?![\w-])"
    rf"|(?:\w+ ){{1,3}}(?:this(?! {_ITSELF})|these|those|such(?! as))\b"
    r"|(?-i:[a-z]+ [a-z]+\b(?<! is)(?<! are))|[(\[]"
    r"|(?:aber|doch|dies\w*|das ist|er|sie|dabei|daher|deshalb|danach|außerdem)\b"
    r"|但|然而|因此|它|这"
)
"""How a sentence opens when it cannot be understood without the one before."""
REFERS_BACK = _cue(
    rf"\b(?:this(?! {_ITSELF})|these|such(?! as)|the (?:latter|former)|aforementioned|here)\b"
    r"|^(?:\S+ ){1,6}(?:them|they)\b|^(?:after|before|in|at|by)\b[^,]{0,60}, (?:its?|their)\b"
)
QUALIFIES = _cue(
    r"(?:however|but|yet|instead|unfortunately|except|unless|nevertheless|in fact|otherwise"
    r"|that said|on the other hand|(?:the|an|one)(?: only| one| sole)? exception|aber|doch|jedoch"
    r"|allerdings)\b|[^,]{1,40}, however,|但|然而|不过"
)
ANNOUNCES = _cue(
    r"[:：]$|\bas follows\b|\bthe following\b(?! (?:day|week|month|year|morning|spring|summer))"
    r"|\b(?:listed|shown|given) below\b|^here(?: is| are|'s)\b"
)
EXEMPLIFIES = _cue(r"for (?:example|instance)|e\.g|examples?\b")
LEGALESE = _cue(r"\b(?:is|are) to be interpreted as\b|\ball rights reserved\b")
POINTS_AWAY = _cue(
    r"\b(?:above|below|(?:next|previous|this|later) section)\b|(?:^|[(,;] ?)see\b|://"
)
MATHS = re.compile("[=^\u2190-\u22ff]")
VOICE = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Ll]et's)\b")
SUPPOSES = _cue(r"\b(?:would|could|suppose|imagine|previously|originally)\b|[?？]$")
GLOSS = _cue(r"(?:an?|the|short for) (?![^,.;(]{0,60}\b(?:is|are|was|were|must|should|may|has)\b)")
"""A noun phrase with no verb of its own, as a glossary puts under a term."""
