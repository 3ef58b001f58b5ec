"""How one number stands to another: the same, rounded, reversed, or put in its place."""

from fractions import Fraction
from itertools import product

from kgbot.evidence.bounds import Bound, are_opposed, is_rounding, precision
from kgbot.evidence.quantities import Form, Quantity
from kgbot.evidence.units import PERCENT, Unit
from kgbot.evidence.words import FUNCTION_WORDS, stem, vocabulary

_LABELS = vocabulary("version v release section chapter part table figure step phase level")
_LEADS_TO_YEAR = vocabulary("in since until till during year early late mid im seit en depuis в")
_LOOSEST_CONVERSION = Fraction(2, 100)
Key = str | tuple[str, Fraction]


def measures(quantity: Quantity) -> set[tuple[str, Fraction]]:
    unit = quantity.unit or Unit("")
    return {(unit.dimension, value * unit.size) for value in quantity.values}


def keys_of(quantity: Quantity) -> list[Key]:
    keys: list[Key] = [("", value) for value in sorted(quantity.values)]
    if quantity.unit:
        keys += sorted(measures(quantity))
    if quantity.unit == PERCENT:
        keys += [("", value / 100) for value in sorted(quantity.values) if value < 100]
    return [*keys, quantity.digits] if quantity.scale == 1 and quantity.digits else keys


def same_number(ours: Quantity, theirs: Quantity) -> bool:
    """As amounts, 1.10 and 1.1 are one. As versions, they are nine releases apart."""
    if ours.may_be_version and theirs.may_be_version:
        return ours.digits == theirs.digits
    return True


def _place(quantity: Quantity) -> tuple[str, ...]:
    return tuple(word.casefold() for word in (*quantity.before, *quantity.after))


def takes_place_of(ours: Quantity, theirs: Quantity) -> bool:
    place = _place(ours)
    return place == _place(theirs) and sum(word.isalpha() for word in place) >= 2


def _is_noun(word: str) -> bool:
    return word.isalpha() and word.casefold() not in FUNCTION_WORDS


def is_reversed(ours: Quantity, theirs: Quantity, translated: bool) -> bool:
    same_thing = ours.after[0] in theirs.after or "or" in (ours.after[0], theirs.after[0])
    return are_opposed(ours.bound, theirs.bound) and bool(same_thing or ours.unit or translated)


def rounds(ours: Quantity, theirs: Quantity) -> bool:
    """Whether ours is an honest estimate of theirs, or the same measure in another unit."""
    if theirs.bound not in (Bound.NONE, Bound.EXACTLY, Bound.ABOUT):
        return False
    mine, other = ours.unit or Unit(""), theirs.unit or Unit("")
    if ours.unit == PERCENT and not theirs.digits:
        other = Unit(PERCENT.dimension, Fraction(100))
    if mine.dimension != other.dimension or ours.negative != theirs.negative:
        return False
    for value, given in product(ours.values, theirs.values):
        exact = given * other.size / mine.size
        step = min(precision(value), Fraction(10)) if is_year(ours) else precision(value)
        if mine != other and abs(exact - value) <= min(value * _LOOSEST_CONVERSION, step / 2):
            return True
        if is_rounding(value, ours.bound, exact, step):
            return True
    return False


def is_one_word(quantity: Quantity) -> bool:
    """Whether a writer in some language might spell it out: 21 or 200, but not 217."""
    return all(
        v.denominator == 1 and (v < 100 or v in range(100, 1001, 100)) for v in quantity.values
    ) and bool(quantity.values)


def is_count(quantity: Quantity) -> bool:
    return quantity.form is not Form.ORDINAL and (quantity.text.isascii() or quantity.digits != "1")


def has_unread_scale(one: Quantity, other: Quantity) -> bool:
    plain = one if one.scale == 1 else other
    word = plain.after[0].casefold()
    return plain.unit is None and (word.startswith(("mil", "bil", "mld")) or not word.isascii())


def stands_for(ours: Quantity, theirs: Quantity) -> bool:
    """Whether the two count the same thing, so that one was put in the place of the other."""
    if (ours.form is Form.ORDINAL) != (theirs.form is Form.ORDINAL or theirs.text.endswith("th")):
        return False
    if ours.unit and ours.unit == theirs.unit:
        return True
    following = ours.after[0].casefold()
    if _is_noun(following):
        return stem(following) in map(stem, theirs.after) and ours.text != "一"
    return _place(ours)[:3] == _place(theirs)[:3]


def is_year(quantity: Quantity) -> bool:
    if not (len(quantity.text) == 4 and quantity.text.isdecimal() and quantity.text[0] in "12"):
        return False
    following = quantity.after[0]
    counts = following.islower() and following.endswith("s") and following not in FUNCTION_WORDS
    return quantity.before[0].casefold() in _LEADS_TO_YEAR or not counts


def same_name(ours: Quantity, theirs: Quantity) -> bool:
    """Whether a number from the context stands in the name that it has there."""
    if ours.digits != theirs.digits or ours.scale != theirs.scale:
        return False
    (word, _), (their_word, _) = ours.before, theirs.before
    titled = their_word[:1].isupper() and their_word.casefold() not in FUNCTION_WORDS
    if titled or their_word.casefold() in _LABELS:
        if word.casefold() in _LABELS or (ours.may_be_version and _is_noun(word)):
            return ours.unit is None and (
                ours.may_be_version or word.casefold() == their_word.casefold() or word == "version"
            )
        if stem(word) == stem(their_word) and (word != word.lower() or their_word.isupper()):
            return True
    following = ours.after[0]
    return following[:1].isupper() and following == theirs.after[0] and ours.unit is None
