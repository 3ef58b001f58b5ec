"""A guess at a text's language, only as good as is needed to tell that it was translated."""

import unicodedata
from collections import Counter

from kgbot.evidence.words import Token, vocabulary

ENGLISH = "en"
GERMAN = "de"
UNKNOWN = ""

_COMMONEST = {
    ENGLISH: vocabulary("""
        the of and to is are that it for with be not this by from or must should may can has have
        was were will which you they its at does in a an as on no
    """),
    GERMAN: vocabulary("""
        der die das und ist sind nicht ein eine einen mit von für auf den dem des zu im wird wurde
        werden muss müssen kann hat bei nach am um sich in an was beträgt
    """),
    "fr": vocabulary("""
        le la les des du de et est sont une un dans pour pas ne que qui sur au aux par avec doit
        peut été à en a on il
    """),
    "es": vocabulary("""
        el la los las de del y es son una un en para por que con se no debe puede fue al a tiene
    """),
    "it": vocabulary("il lo la gli le di del della e è sono una un per che con non deve nel in a"),
    "pt": vocabulary("o os a as de do da dos e é são uma um em para que com não deve foi no na"),
    "nl": vocabulary("de het een en van is zijn niet met voor op dat moet wordt werd in was"),
}
_IN_MANY_LANGUAGES = vocabulary("a an am as at do e in no o on")


def language(tokens: list[Token], least: int = 1) -> str:
    """A language's code for Latin text, the script's name for any other, or UNKNOWN.

    It takes `least` different words of a language's commonest to name it.
    """
    words = [token for token in tokens if token.is_word]
    scripts = Counter(unicodedata.name(word.text[0], "?").split()[0].lower() for word in words)
    latin = scripts.pop("latin", 0)
    # Technical prose in any script is full of Latin names, so a minority of words decides.
    if scripts.total() * 2 > latin:
        script = scripts.most_common(1)[0][0]
        return "japanese" if scripts["hiragana"] else script
    telling = {word.folded for word in words} - _IN_MANY_LANGUAGES
    scores = {
        code: sum(word.folded in common for word in words) if len(telling & common) >= least else 0
        for code, common in _COMMONEST.items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] * 12 >= max(len(words), 1) else UNKNOWN


def is_translation(statement: list[Token], quotations: list[Token]) -> bool:
    """Short texts and table rows give little to go on, so shared words outweigh the guess."""
    ours, theirs = language(statement), language(quotations)
    if ours == theirs:
        return False
    if not {ours, theirs} <= {UNKNOWN, *_COMMONEST}:
        return _share_of_words(statement, quotations) < 0.8
    if UNKNOWN not in (ours, theirs):
        return _share_of_words(statement, quotations) < 0.6
    unplaced = statement if ours == UNKNOWN else quotations
    prose = sum(token.text.islower() for token in unplaced) >= 3
    return prose and _share_of_words(statement, quotations) < 0.15


def _share_of_words(statement: list[Token], quotations: list[Token]) -> float:
    known = {token.folded for token in quotations}
    words = [token for token in statement if token.is_word and not token.text.istitle()]
    return sum(word.folded in known for word in words) / max(len(words), 1)
