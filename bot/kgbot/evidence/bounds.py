"""Whether a number is a floor, a ceiling or an estimate, and what it may then stand for."""

from enum import Enum, auto
from fractions import Fraction

from kgbot.evidence.numerals import CARDINALS
from kgbot.evidence.words import Token, folded_at


class Bound(Enum):
    NONE = auto()
    EXACTLY = auto()
    ABOUT = auto()
    NEARLY = auto()
    OVER = auto()
    UNDER = auto()
    AT_LEAST = auto()
    AT_MOST = auto()


def _phrases(listings: dict[Bound, str]) -> dict[tuple[str, ...], Bound]:
    return {
        tuple(phrase.split("_")): bound
        for bound, listing in listings.items()
        for phrase in listing.split()
    }


_BEFORE = _phrases(
    {
        Bound.EXACTLY: "exactly precisely genau exactement exactamente ровно",
        Bound.ABOUT: """about around roughly approximately approx approx_. circa some ~ ≈ estimated
            close_to etwa rund ungefähr ca_. environ unos unas aproximadamente cerca_de ongeveer
            около примерно 约 約 حوالي लगभग""",
        Bound.NEARLY: "nearly almost fast knapp presque près_de casi quasi quase bijna почти 近",
        Bound.OVER: """over above upwards_of über mehr_als plus_de más_de
            mais_de più_di meer_dan более свыше 超_过 أكثر_من""",
        Bound.UNDER: """under below unter weniger_als moins_de menos_de
            meno_di minder_dan менее أقل_من""",
        Bound.AT_LEAST: """at_least minimum_of ≥
            mindestens au_moins al_menos almeno pelo_menos minstens не_менее 至_少""",
        Bound.AT_MOST: """at_most up_to maximum_of ≤ höchstens bis_zu
            au_plus como_máximo al_massimo hoogstens не_более 最_多""",
    }
)
_MORE = "more greater larger bigger higher longer"
_LESS = "less fewer smaller lower shorter"
_BEFORE |= {
    (*denial, word, "than"): denied if denial else plain
    for words, plain, denied in (
        (_MORE, Bound.OVER, Bound.AT_MOST),
        (_LESS, Bound.UNDER, Bound.AT_LEAST),
    )
    for word in words.split()
    for denial in ((), ("no",), ("not",))
}
_AFTER = _phrases(
    {
        Bound.AT_LEAST: """or_more or_later or_newer or_higher or_above or_greater and_later
            and_above and_up 以_上""",
        Bound.AT_MOST: """or_less or_fewer or_earlier or_lower or_below and_earlier
            and_below 以_下""",
    }
)
_FLOORS = frozenset({Bound.OVER, Bound.AT_LEAST})
_CEILINGS = frozenset({Bound.UNDER, Bound.AT_MOST})
_LONGEST_PHRASE = 3
_FURTHEST_ESTIMATE = Fraction(15, 100)


def read_bound(tokens: list[Token], start: int, end: int) -> tuple[Bound, str]:
    """The bound on the number that these tokens spell, and the words that set it."""
    start -= folded_at(tokens, start - 1) == '"'
    for length in range(_LONGEST_PHRASE, 0, -1):
        before = tuple(folded_at(tokens, index) for index in range(start - length, start))
        after = tuple(folded_at(tokens, index) for index in range(end, end + length))
        if before in _BEFORE:
            return _BEFORE[before], " ".join(before)
        if after in _AFTER:
            return _AFTER[after], " ".join(after)
    return Bound.NONE, ""


def opens_bound(tokens: list[Token], index: int) -> bool:
    """Whether a "no" or a "not" belongs to a number, as in "no more than 5"."""
    phrase = tuple(folded_at(tokens, index + step) for step in range(_LONGEST_PHRASE))
    number = folded_at(tokens, index + _LONGEST_PHRASE)
    return phrase in _BEFORE and (number[:1].isdecimal() or number in CARDINALS)


def are_opposed(one: Bound, other: Bound) -> bool:
    both = {one, other}
    if Bound.EXACTLY in both:
        return not both <= {Bound.EXACTLY, Bound.NONE}
    return bool(both & _FLOORS and both & (_CEILINGS | {Bound.NEARLY}))


def is_rounding(rounded: Fraction, bound: Bound, exact: Fraction, step: Fraction) -> bool:
    """Only an estimate may be rounded. "At least" and "up to" state a limit, which is exact."""
    near = abs(exact - rounded) <= rounded * _FURTHEST_ESTIMATE
    match bound:
        case Bound.ABOUT:
            return near and abs(exact - rounded) <= step / 2
        case Bound.OVER:
            return rounded < exact < rounded + step
        case Bound.NEARLY | Bound.UNDER:
            return near and rounded - step < exact < rounded
        case _:
            return False


def precision(value: Fraction) -> Fraction:
    """What it seems to have been rounded to: 100 for 1,200, and 5 for 45."""
    step = Fraction(10**12)
    while step > Fraction(1, 10**6):
        for size in (step, step / 2):
            if value % size == 0 and (size == step or value > step):
                return size
        step /= 10
    return step
