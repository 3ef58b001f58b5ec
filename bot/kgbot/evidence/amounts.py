"""Whether each number of a statement is one that its evidence gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from kgbot.evidence.contrasts import has_opposites
from kgbot.evidence.counterparts import (
    Key,
    has_unread_scale,
    is_count,
    is_one_word,
    is_reversed,
    is_year,
    keys_of,
    measures,
    rounds,
    same_name,
    same_number,
    stands_for,
    takes_place_of,
)
from kgbot.evidence.dates import Date
from kgbot.evidence.languages import ENGLISH
from kgbot.evidence.numerals import IMPLIED
from kgbot.evidence.quantities import Form, Quantity
from kgbot.evidence.units import PERCENT, goes_without_saying, named_unit
from kgbot.evidence.words import vocabulary

_LARGEST_COUNT = 12  # Up to here a writer may count a list, and a language has plain words.
_SAYS_NEGATIVE = vocabulary("""
    below down fell fall falls drop dropped drops loss lost decline declined decrease decreased
    shrank deficit lower reduced overdrawn
""")

_TURNS_A_BOUND = vocabulary("not no never cannot t unless only")


class Amounts:
    """The numbers that the evidence gives, indexed by every form in which they may be restated."""

    def __init__(
        self,
        quoted: Sequence[Quantity],
        around: Sequence[Quantity],
        dates: Sequence[Date],
        words: set[str],
        language: str = ENGLISH,
    ) -> None:
        self._may_spell_numbers = language not in (ENGLISH, "cjk", "japanese")
        self._quoted = list(dict.fromkeys(quoted))
        self._around = list(dict.fromkeys(around))
        self._words = words
        self._units = {named_unit(word) for word in words} | {q.unit for q in quoted}
        if "percentage" in words:
            self._units.add(PERCENT)
        self._days = [day for date in dates for day in date.readings]
        self._index: dict[Key, list[Quantity]] = defaultdict(list)
        for quantity in self._quoted:
            for key in keys_of(quantity):
                self._index[key].append(quantity)

    def whole_numbers(self) -> set[int]:
        """What may serve as part of a date, as the 30 of "$30" may not."""
        years = [quantity for quantity in self._around if is_year(quantity)]
        bare = [q for q in self._quoted if q.unit is None or is_year(q) or not q.text.isascii()]
        values = {value for quantity in (*bare, *years) for value in quantity.values}
        return {int(value) for value in values if value.denominator == 1}

    def faults(
        self, stated: Sequence[Quantity], words: set[str], translated: bool
    ) -> Iterator[str]:
        used = {key for quantity in stated for key in keys_of(quantity)}
        spare = [quantity for quantity in self._quoted if used.isdisjoint(keys_of(quantity))]
        # "Files over 5 MB are rejected" says that files up to 5 MB are accepted.
        ours, theirs = _beside_bounds(words, stated), _beside_bounds(self._words, self._quoted)
        turned = _TURNS_A_BOUND & (ours ^ theirs) or has_opposites(ours, theirs)
        for quantity in dict.fromkeys(stated):
            same = self._same(quantity)
            if not same:
                if not self._is_excused(quantity, spare, translated):
                    yield f"The number {quantity.text} is not in the quotations."
            elif not any(self._agrees(quantity, other, words, translated) for other in same):
                yield f"The quotations say {same[0].text}, not {quantity.text}."
            elif not turned and all(is_reversed(quantity, other, translated) for other in same):
                yield f'The quotations say "{same[0].bound_text}", not "{quantity.bound_text}".'

    def lacks(self, stated: Sequence[Quantity]) -> list[Quantity]:
        """Those that the evidence has in no form and no place at all."""
        return [q for q in stated if not self._same(q) and not self._is_part_of_date(q)]

    def _same(self, ours: Quantity) -> list[Quantity]:
        found = (other for key in keys_of(ours) for other in self._index.get(key, ()))
        return [other for other in found if same_number(ours, other)]

    def _agrees(self, ours: Quantity, theirs: Quantity, words: set[str], translated: bool) -> bool:
        if ours.negative != theirs.negative and not translated:
            unsigned = self._words if ours.negative else words
            if unsigned.isdisjoint(_SAYS_NEGATIVE):
                return False
        if ours.unit and theirs.unit:
            return not measures(ours).isdisjoint(measures(theirs))
        if ours.unit == PERCENT and ours.values.isdisjoint(theirs.values):
            return True
        if translated:
            return True
        if ours.unit and theirs.numbers_an_item:
            return False
        if ours.unit:
            return ours.unit in self._units or goes_without_saying(ours.unit)
        if theirs.unit == PERCENT and not ours.values.isdisjoint(theirs.values):
            return not words.isdisjoint(("%", "percent", "percentage", "|", "百"))
        return True

    def _is_excused(self, ours: Quantity, spare: list[Quantity], translated: bool) -> bool:
        if any(rounds(ours, other) for other in self._quoted):
            return True
        if not translated and any(takes_place_of(ours, other) for other in self._quoted):
            return False
        if self._is_part_of_date(ours) or any(same_name(ours, other) for other in self._around):
            return True
        small = all(value <= _LARGEST_COUNT for value in ours.values) and ours.digits.isdecimal()
        if translated:
            # A number word or a scale word of the other language may be one that is not known here.
            if ours.form is not Form.FIGURE and small and not ours.text.isascii():
                return True
            if any(q.digits == ours.digits and has_unread_scale(q, ours) for q in self._quoted):
                return True
            unread = small or (self._may_spell_numbers and is_one_word(ours))
            return unread and (ours.form is Form.ORDINAL or not any(map(is_count, spare)))
        if any(stands_for(ours, other) for other in spare):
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
        if is_year(ours):
            return int(ours.digits) in {day.year for day in self._days} or any(
                other.digits == ours.digits and is_year(other) for other in self._around
            )
        # The other end of "5 to 7 March", or "on the 5th".
        beside_date = "_" in (*ours.before, *ours.after) or ours.text[-2:].isalpha()
        return beside_date and not ours.unit and any(d.day in ours.values for d in self._days)


def _beside_bounds(words: set[str], quantities: Sequence[Quantity]) -> set[str]:
    return words.difference(*(quantity.bound_text.split() for quantity in quantities))
