"""Words of amount, order and direction that exclude each other. Other antonyms are the judge's."""

_SCALES = (
    "more greater higher larger bigger mehr más больше 多 | "
    "less fewer lower smaller weniger menos moins меньше 少",
    "longer | shorter",
    "faster quicker | slower",
    "most highest largest biggest greatest maximum max | lowest smallest least fewest minimum min",
    "above | below",
    "before earlier vor avant antes 前 | after later nach après después 后 後",
    "newer | older",
    "newest latest | oldest earliest",
    "first | last",
    "majority | minority",
    "increase increases increased increasing rise rises rose risen rising grow grows grew grown "
    "stieg steigt augmente aumentó вырос выросла выросли | decrease decreases decreased decreasing "
    "reduce reduces reduced reducing fall falls fell fallen falling declined shrank sank sinkt "
    "diminue disminuyó снизился снизилась снизились",
    "include includes included including | exclude excludes excluded excluding",
    "enable enables enabled | disable disables disabled",
    "accept accepts accepted | reject rejects rejected",
    "true | false",
    "hourly | daily | weekly | monthly | quarterly | yearly annual annually",
    "hour hours | day days | week weeks | month months | year years",
    "dozens | hundreds | thousands | millions | billions",
    "half | quarter",
    "once | twice",
    "doubled | tripled | halved",
    "north northern | south southern | east eastern | west western",
)

CONTRASTS: dict[str, tuple[str, int]] = {
    word: (scale, degree)
    for scale in _SCALES
    for degree, words in enumerate(scale.split("|"))
    for word in words.split()
}
"""Each word's scale, and its degree on it. Words of one degree may stand for each other."""


def has_opposites(ours: set[str], theirs: set[str]) -> bool:
    """Whether one text has a word where the other has only its opposite."""
    mine, other = ({CONTRASTS[w] for w in words & CONTRASTS.keys()} for words in (ours, theirs))
    return not {scale for scale, _ in mine - other}.isdisjoint(scale for scale, _ in other - mine)
