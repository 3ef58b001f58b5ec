"""The words that set a clause's stance: whether it denies, how hard it demands, how widely."""

from enum import Enum

from kgbot.evidence.words import stem, vocabulary


class Force(Enum):
    MUST = "must"
    SHOULD = "should"
    MAY = "may"


class Reach(Enum):
    ALL = "all"
    MOST = "most"
    SOME = "some"
    FEW = "few"
    ONLY = "only"


def _stems(listing: str) -> frozenset[str]:
    return frozenset(map(stem, listing.split()))


_NEGATORS = {
    "de": vocabulary("nicht kein keine keinen keinem keiner keines nie niemals ohne"),
    "fr": vocabulary("pas jamais aucun aucune sans"),
    "es": vocabulary("nunca ningún ninguna sin"),
    "it": vocabulary("mai nessun nessuna senza"),
    "pt": vocabulary("nunca nenhum nenhuma sem"),
    "nl": vocabulary("niet geen nooit zonder"),
}
_NEGATORS_ANYWHERE = vocabulary("""
    not no never neither nor none nothing nobody nowhere without non
    unable forbidden prohibited disallowed impossible discouraged
    nicht não nie inte ikke değil tidak không не нет никогда без δεν μην לא אין لا لم لن ليس नहीं
    不 没 沒 未 无 無 非 勿 ない ません なかった 안 않는다 않습니다 없다 없습니다 ไม่
""")
# These can stand for a negation, but are too often something else to be demanded in return.
DENYING = _stems("""
    avoid absent absence lack miss omit skip fail failure refuse reject deny decline prevent
    exclude ignore stop cease drop remove forbid prohibit disallow discourage ban bar block refrain
    rather instead unless except exception outside beyond free empty hardly rarely seldom few
    little wrong bad error mistake false off out against unlike differ different leave optional
    disable deprecate obsolete zero spare exempt alone regardless irrespective until yet away
    eliminate lose neglect resist less fewer under below within limit maximum most too otherwise
    independent separate remain stay
""")
FAILS = vocabulary("fail fails failed failing")
EXCLUSIVE = vocabulary("only solely exclusively just alone sole single exactly unless except until")
# An "in" or a "dis" is seldom a negation, so those that are have to be listed.
PREFIXED = {
    word: word[3 if word.startswith("dis") else 2 :]
    for word in vocabulary("""
        invalid incompatible incorrect incomplete inconsistent insensitive insecure inactive
        inaccurate inappropriate insufficient invisible ineligible ineffective immutable illegal
        irrelevant irreversible disagree dislike unsafe unclear unknown unaware unusual uncommon
        unlikely unofficial unsuccessful unambiguous unequal unfair unhappy
    """)
}

FORCES = {
    word: force
    for force, listing in {
        Force.MUST: """
            must shall required mandatory obligatory compulsory obliged forbidden prohibited
            disallowed muss müssen doit doivent debe deben deve devono moet moeten должен должна
            должны обязан 必须 必須 musi muszą måste πρέπει
            なければならない なければなりません يجب
        """,
        Force.SHOULD: """
            should ought recommended recommends recommend encouraged advised advisable discouraged
            sollte sollten devrait devraient debería deberían dovrebbe следует 应该 應該 应当 べき
            powinien powinna powinny bör ينبغي
        """,
        Force.MAY: """
            may might can could optional optionally allowed permitted kann können darf dürfen peut
            peuvent puede pueden può possono pode podem может могут можно 可以 يمكن
            może mogą μπορεί يجوز
        """,
    }.items()
    for word in vocabulary(listing)
}
# Denied, these lift a duty ("need not"), where the others impose one ("must not").
LIFTED_BY_NEGATION = vocabulary("""
    required mandatory obligatory compulsory obliged need needs have has had muss müssen
    forbidden prohibited disallowed
""")
# Words that can carry a force, so that a change of modal beside them is no change of meaning.
HINTED_FORCES = {
    Force.MUST: _stems("need require requirement necessary demand essential always error invalid"),
    Force.SHOULD: _stems(
        "prefer preferable best better advise advice suggest ideal recommendation"
    ),
    Force.MAY: _stems("""
        allow permit let possible possibly option able free acceptable fine okay ok sometimes
        perhaps maybe potential choose choice likely risk enable support
    """),
}

REACHES = {
    word: reach
    for reach, listing in {
        Reach.ALL: """
            all every each always alle jeder jede jedes immer tous toutes chaque toujours todos
            todas cada siempre tutti tutte sempre altijd wszyscy wszystkie zawsze все каждый всегда
            所有 每 总是 すべて 全て 常に 모든 항상 كل جميع دائما सभी हमेशा
        """,
        Reach.MOST: """
            most majority usually mostly typically generally normally meisten plupart mayoría
            большинство 大多数 ほとんど 대부분 معظم अधिकांश
        """,
        Reach.SOME: """
            some several sometimes occasionally einige manche manchmal certains certaines parfois
            algunos algunas alcuni alcune alguns algumas sommige niektórzy niektóre некоторые иногда
            一些 有些 一部 일부 بعض أحيانا कुछ
        """,
        Reach.FEW: "few rarely seldom wenige selten rarement pocos pocas редко",
        Reach.ONLY: "only solely exclusively nur seulement sólo solamente tylko только فقط केवल",
    }.items()
    for word in vocabulary(listing)
}
# Neither all nor only, but too vague to be told from "some" or "most".
VAGUE_REACHES = vocabulary("many often frequently commonly certain various")


def is_negator(word: str, language: str) -> bool:
    return word in _NEGATORS_ANYWHERE or word in _NEGATORS.get(language, ())
