"""Cues in English text. In other languages, position, headings and word counts decide alone."""

import re


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


DETERMINERS = _set("a an the each every any its their your no")
STOP_WORDS = DETERMINERS | _set(
    """about above after again against all allow allows already also although always among and
    another are as at be because been before being below between both but by can cannot could
    did do does doing done during either else even etc few for from further had has have having
    here how however if in include includes including instead into is it just like likely many
    may might more most much must need needs neither never new nor not now of off often old on
    once one only onto or other others otherwise our out over own per provide provides rather
    same shall should since so some still such than that them then there these they this those
    though through thus to too two under unless until up upon us use used uses using very via vs
    was we were what when where whether which while who whose why will with within without would
    yet you"""
)
GENERIC = _set(
    """abstract advantage alternative appendix approach argument author background behavior
    behaviour benefit case change class code comment compatibility concern conclusion
    consideration content convention data default definition description design detail
    difference discussion document entry error example exception feature field file form format
    function future general goal guide guideline history idea implementation implication
    information introduction issue item key kind level limitation line list method module
    motivation name note number object option order overview paper part people plan point
    problem process project proposal purpose question rationale reason recommendation reference
    requirement result rule scope section set solution specification standard step string
    structure summary support syntax system table term terminology text thing time tool type
    usage user value warning way work"""
)
"""Nouns that any document on any subject has. Alone, none of them is a topic."""
VAGUE = _set(
    """additional alternative available backward backwards basic certain common current
    different entire existing final first following full future general given good key last main
    minimum multiple next open optional original particular possible previous primary proposed
    recommended rejected required second several similar simple single specific specified
    standard valid various whole"""
)
"""A phrase that starts with one of these points at something; it does not name it."""

BACK_MATTER = _cue(
    r"(?:\w+ )?(?:acknowledge?ments?|thanks|copyright|licen[cs]e|references|footnotes|metadata"
    r"|bibliography|contents|acceptance|see also|further reading|contact|contributing)"
    r"(?: and \w+)?|change ?(?:log|history)|table of contents"
)
OVERVIEW = _cue(r"abstract|summary|introduction|overview|synopsis|tl;dr|conclusions?")
SET_ASIDE = _cue(
    r"reject|alternativ|open (?:issue|question)|deferred idea|withdrawn|\bfaq\b|why not|prior art"
    r"|objection|other (?:file|propos|approach)|\?$|^quotation$|discussion"
)
DEFINES = _cue(
    r"\b(?:is|are) (?:an?|the|called|defined as|known as)\b|\b(?:refers to|consists of)\b"
)
RULE = _cue(r"\b(?:must|should|shall|never|always)\b")
LEANS_BACK = _cue(
    r"(?:this(?! [A-Z]{2,}\b| (?:document|proposal|paper|article|guide|specification|note)\b)"
    r"|these|that|those|it|its"
    r"|they|their|such|so|but|and|or|however|also|then|thus|hence|therefore|instead|otherwise|again"
    r"|here|finally|furthermore|moreover|similarly|likewise|additionally|alternatively|another"
    r"|conversely|accordingly|consequently|second|third|both|as (?:such|a result)|note"
    r"|for (?:example|instance)|in (?:addition|particular|contrast|other words|(?:this|that|both) )"
    r"|the (?:above|latter|former|same|other|second)|examples?)\b|(?-i:[a-z(])"
)
QUALIFIES = _cue(r"(?:however|but|yet|instead|unfortunately|except|unless|nevertheless|in fact)\b")
POINTS_AWAY = _cue(r"\b(?:above|below|next section|previous section|this section|see)\b|://")
VOICE = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Ll]et's)\b")
