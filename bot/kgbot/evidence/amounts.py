"""Whether each number of a statement is one that its evidence gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from kgbot.evidence.bounds import Bound, are_opposed, is_rounding, precision
from kgbot.evidence.dates import Date
from kgbot.evidence.numerals import IMPLIED
from kgbot.evidence.quantities import Form, Quantity
from kgbot.evidence.units import PERCENT, Unit, goes_without_saying, named_unit
from kgbot.evidence.words import FUNCTION_WORDS, stem, vocabulary

_LARGEST_COUNT = 12  # Up to here a writer may count a list, and a language has plain words.
_LABELS = vocabulary("version v release section chapter part table figure step phase level")
_LEADS_TO_YEAR = vocabulary("in since until till during year early late mid im seit en depuis в")
_SAYS_NEGATIVE = vocabulary("""
    below down fell fall falls drop dropped drops loss lost decline declined decrease decreased
    shrank deficit lower reduced overdrawn
""")

_LOOSEST_CONVERSION = Fraction(2, 100)
_TURNS_A_BOUND = vocabulary("not no never cannot t unless only")

_Key = str | tuple[str, Fraction]


class Amounts:
    """The numbers that the evidence gives, indexed by every form in which they may be restated."""

    def __init__(
        self,
        quoted: Sequence[Quantity],
        around: Sequence[Quantity],
        dates: Sequence[Date],
        words: set[str],
    ) -> None:
        self._quoted = list(dict.fromkeys(quoted))
        self._around = list(dict.fromkeys(around))
        self._words = words
        self._units = {named_unit(word) for word in words} | {q.unit for q in quoted}
        if "percentage" in words:
            self._units.add(PERCENT)
        self._days = [day for date in dates for day in date.readings]
        self._index: dict[_Key, list[Quantity]] = defaultdict(list)
        for quantity in self._quoted:
            for key in _keys(quantity):
                self._index[key].append(quantity)

    def whole_numbers(self) -> set[int]:
        """What may serve as part of a date."""
        years = [quantity for quantity in self._around if _is_year(quantity)]
        values = {value for quantity in (*self._quoted, *years) for value in quantity.values}
        return {int(value) for value in values if value.denominator == 1}

    def faults(
        self, stated: Sequence[Quantity], words: set[str], translated: bool
    ) -> Iterator[str]:
        used = {key for quantity in stated for key in _keys(quantity)}
        spare = [quantity for quantity in self._quoted if used.isdisjoint(_keys(quantity))]
        same_sense = _TURNS_A_BOUND.isdisjoint(words ^ self._words)
        for quantity in dict.fromkeys(stated):
            same = self._same(quantity)
            rival = None if translated else self._displaced(quantity, same)
            if not same:
                if not self._is_excused(quantity, spare, translated, displaces=bool(rival)):
                    yield f"The number {quantity.text} is not in the quotations."
            elif not any(self._agrees(quantity, other, words, translated) for other in same):
                yield f"The quotations say {same[0].text}, not {quantity.text}."
            elif same_sense and all(_is_reversed(quantity, other) for other in same):
                yield f'The quotations say "{same[0].bound_text}", not "{quantity.bound_text}".'
            elif rival:
                yield f"The quotations say {rival.text} in that place, not {quantity.text}."

    def lacks(self, stated: Sequence[Quantity]) -> list[Quantity]:
        """Those that the evidence has in no form and no place at all."""
        return [q for q in stated if not self._same(q) and not self._is_part_of_date(q)]

    def _same(self, ours: Quantity) -> list[Quantity]:
        found = (other for key in _keys(ours) for other in self._index.get(key, ()))
        return [other for other in found if _same_number(ours, other)]

    def _agrees(self, ours: Quantity, theirs: Quantity, words: set[str], translated: bool) -> bool:
        if ours.negative != theirs.negative and not translated:
            unsigned = self._words if ours.negative else words
            if unsigned.isdisjoint(_SAYS_NEGATIVE):
                return False
        if ours.unit and theirs.unit:
            return not _measures(ours).isdisjoint(_measures(theirs))
        if ours.unit == PERCENT and ours.values.isdisjoint(theirs.values):
            return True
        if translated:
            return True
        if ours.unit:
            return ours.unit in self._units or goes_without_saying(ours.unit)
        if theirs.unit == PERCENT and not ours.values.isdisjoint(theirs.values):
            return not words.isdisjoint(("%", "percent", "percentage", "|", "百"))
        return True

    def _displaced(self, ours: Quantity, same: list[Quantity]) -> Quantity | None:
        """A number from elsewhere in the quotation, put between the words of another."""
        place = _place(ours)
        for other in same:
            if _place(other)[:2] == place[:2] or (place[2] and _place(other)[2:] == place[2:]):
                return None
        if sum(word.isalpha() for word in place) < (3 if same else 2):
            return None
        return next((other for other in self._quoted if _place(other) == place), None)

    def _is_excused(
        self, ours: Quantity, spare: list[Quantity], translated: bool, *, displaces: bool
    ) -> bool:
        if any(_rounds(ours, other) for other in self._quoted):
            return True
        if displaces:
            return False
        if self._is_part_of_date(ours) or any(_same_name(ours, other) for other in self._around):
            return True
        small = all(value <= _LARGEST_COUNT for value in ours.values) and ours.digits.isdecimal()
        if translated:
            # A number word or a scale word of the other language may be one that is not known here.
            if ours.form is not Form.FIGURE and small and not ours.text.isascii():
                return True
            if any(q.digits == ours.digits and _has_unread_scale(q, ours) for q in self._quoted):
                return True
            return small and (ours.form is Form.ORDINAL or not any(map(_is_count, spare)))
        if any(_stands_for(ours, other) for other in spare):
            return False
        implied = {IMPLIED[word] for word in self._words & IMPLIED.keys()}
        if ours.unit == PERCENT:
            return any(value / 100 in implied - {Fraction(1)} for value in ours.values)
        if ours.form is Form.FIGURE:
            if self._words.isdisjoint(("single", "once")) and ours.unit not in self._units - {None}:
                implied.discard(Fraction(1))
            return not implied.isdisjoint(ours.values)
        counted = ours.unit is None or goes_without_saying(ours.unit) or ours.digits == "1"
        return ours.form is Form.ORDINAL or (small and counted) or bool(implied & ours.values)

    def _is_part_of_date(self, ours: Quantity) -> bool:
        if _is_year(ours):
            return int(ours.digits) in {day.year for day in self._days} or any(
                other.digits == ours.digits and _is_year(other) for other in self._around
            )
        # The other end of "5 to 7 March", or "on the 5th".
        beside_date = "_" in (*ours.before, *ours.after) or ours.text[-2:].isalpha()
        return beside_date and not ours.unit and any(d.day in ours.values for d in self._days)


def _measures(quantity: Quantity) -> set[tuple[str, Fraction]]:
    unit = quantity.unit or Unit("")
    return {(unit.dimension, value * unit.size) for value in quantity.values}


def _keys(quantity: Quantity) -> list[_Key]:
    keys: list[_Key] = [("", value) for value in sorted(quantity.values)]
    if quantity.unit:
        keys += sorted(_measures(quantity))
    if quantity.unit == PERCENT:
        keys += [("", value / 100) for value in sorted(quantity.values) if value < 100]
    return [*keys, quantity.digits] if quantity.scale == 1 and quantity.digits else keys


def _same_number(ours: Quantity, theirs: Quantity) -> bool:
    """As amounts, 1.10 and 1.1 are one. As versions, they are nine releases apart."""
    if ours.may_be_version and theirs.may_be_version:
        return ours.digits == theirs.digits
    return True


def _place(quantity: Quantity) -> tuple[str, ...]:
    return tuple(word.casefold() for word in (*quantity.before, *quantity.after))


def _is_noun(word: str) -> bool:
    return word.isalpha() and word.casefold() not in FUNCTION_WORDS


def _is_reversed(ours: Quantity, theirs: Quantity) -> bool:
    same_thing = ours.after[0] in theirs.after or "or" in (ours.after[0], theirs.after[0])
    return are_opposed(ours.bound, theirs.bound) and same_thing


def _rounds(ours: Quantity, theirs: Quantity) -> bool:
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
        step = min(precision(value), Fraction(10)) if _is_year(ours) else precision(value)
        if mine != other and abs(exact - value) <= min(value * _LOOSEST_CONVERSION, step / 2):
            return True
        if is_rounding(value, ours.bound, exact, step):
            return True
    return False


def _is_count(quantity: Quantity) -> bool:
    return quantity.form is not Form.ORDINAL and (quantity.text.isascii() or quantity.digits != "1")


def _has_unread_scale(one: Quantity, other: Quantity) -> bool:
    plain = one if one.scale == 1 else other
    word = plain.after[0].casefold()
    return plain.unit is None and (word.startswith(("mil", "bil", "mld")) or not word.isascii())


def _stands_for(ours: Quantity, theirs: Quantity) -> bool:
    """Whether the two count the same thing, so that one was put in the place of the other."""
    if (ours.form is Form.ORDINAL) != (theirs.form is Form.ORDINAL or theirs.text.endswith("th")):
        return False
    if ours.unit and ours.unit == theirs.unit:
        return True
    following = ours.after[0].casefold()
    if _is_noun(following):
        return stem(following) in map(stem, theirs.after) and ours.text != "一"
    return _place(ours)[:3] == _place(theirs)[:3]


def _is_year(quantity: Quantity) -> bool:
    if not (len(quantity.text) == 4 and quantity.text.isdecimal() and quantity.text[0] in "12"):
        return False
    following = quantity.after[0]
    counts = following.islower() and following.endswith("s") and following not in FUNCTION_WORDS
    return quantity.before[0].casefold() in _LEADS_TO_YEAR or not counts


def _same_name(ours: Quantity, theirs: Quantity) -> bool:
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
