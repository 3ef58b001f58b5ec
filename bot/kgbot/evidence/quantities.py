"""The numbers in a text, each with its sign, scale, unit and neighbouring words."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction

from kgbot.evidence import numerals
from kgbot.evidence.bounds import Bound, read_bound
from kgbot.evidence.languages import ENGLISH
from kgbot.evidence.units import AFTERNOON, Unit, unit_after, unit_before
from kgbot.evidence.words import Token, folded_at, tokenise, vocabulary

_POINT_LANGUAGES = (ENGLISH, "cjk", "japanese", "hangul")
_SPACED_GROUPS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[ ']\d{3}(?!\d)){1,6}")
_FULL_HOUR = re.compile(r"(?<=\d):00(?!\d)")
_BARE_POINT = re.compile(r"(?<![^\s(])\.(?=\d)")
_EXPONENT = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,9})?)(?:[eE]\+?| ?[x×] ?10\^)(\d\d?)\b")
_RANGE = vocabulary("- – — ~ to and or bis und à")
_ORDINAL_ENDINGS = vocabulary("st nd rd th")
_SCALE_LETTERS = {"m": 10**6, "b": 10**9}


class Form(Enum):
    FIGURE = auto()
    CARDINAL = auto()
    ORDINAL = auto()


@dataclass(frozen=True, slots=True)
class Quantity:
    text: str
    digits: str
    form: Form
    values: frozenset[Fraction]
    unit: Unit | None
    before: tuple[str, str]
    after: tuple[str, str]
    scale: int = 1
    negative: bool = False
    bound: Bound = Bound.NONE
    bound_text: str = ""

    @property
    def numbers_an_item(self) -> bool:
        """The "3." that opens a step is no evidence for three weeks."""
        return self.before[0] in ("", ";") and self.after[0] in (".", ")")

    @property
    def may_be_version(self) -> bool:
        return self.unit is None and self.scale == 1 and "." in self.digits and "," not in self.text


def read_quantities(text: str, language: str, *, generous: bool = False) -> list[Quantity]:
    """Evidence is read generously: every way in which its author could have meant it."""
    text = _BARE_POINT.sub("0.", _FULL_HOUR.sub("", text))
    joined = _SPACED_GROUPS.sub(lambda match: re.sub("[ ']", "", match[0]), text)
    joined = _EXPONENT.sub(lambda match: f"{float(f'{match[1]}e{match[2]}'):.0f}", joined)
    found = _scan(joined, language, generous)
    return found + _scan(text, language, generous) if generous and joined != text else found


def _scan(text: str, language: str, generous: bool) -> list[Quantity]:
    tokens = tokenise(text)
    found: list[Quantity] = []
    index, last_end = 0, -2
    while index < len(tokens):
        read = _read(text, tokens, index, language)
        if read is None:
            index += 1
            continue
        quantity, end = read
        if index - last_end == 1 and tokens[last_end].folded in _RANGE:
            found[-1], quantity = _as_range(found[-1], quantity)
        if generous:
            found.extend(_parts(tokens, index, quantity))
        found.append(quantity)
        index = last_end = end
    return found


def _read(text: str, tokens: list[Token], start: int, language: str) -> tuple[Quantity, int] | None:
    first, end, form, scale = tokens[start], start + 1, Form.FIGURE, 1
    unit = unit_before(tokens, start)
    if first.is_figure and numerals.is_han_scale(folded_at(tokens, end)):
        value, end = numerals.han(tokens, start)
        values, digits = {value}, str(value)
    elif first.is_figure:
        digits = first.text
        values = numerals.readings(digits, decimal_point=language in _POINT_LANGUAGES)
    elif spelled := numerals.spelled(tokens, start, language):
        value, end = spelled
        values, digits = {value}, str(value)
        form = Form.ORDINAL if tokens[end - 1].folded in numerals.ORDINALS else Form.CARDINAL
    else:
        return None
    following = folded_at(tokens, end)
    if following in numerals.SCALES:
        scale, end = numerals.SCALES[following], end + 1
    elif following in _SCALE_LETTERS and tokens[end].start == tokens[end - 1].end:
        if unit or tokens[end].text.isupper():
            scale, end = _SCALE_LETTERS[following], end + 1
    elif following in _ORDINAL_ENDINGS:
        end += 1
    if unit is None and form is not Form.ORDINAL:
        unit, end = unit_after(tokens, end)
        opening = start
    else:
        opening = start - (unit is not None)
    values = {value * scale for value in values}
    minutes_follow = folded_at(tokens, end) == ":"
    if AFTERNOON in (unit, unit_after(tokens, end + 2)[0] if minutes_follow else None):
        values |= {value + 12 for value in values if value < 12}
    negative = _is_negative(tokens, opening)
    opening -= negative
    bound, bound_text = read_bound(tokens, opening, end)
    return Quantity(
        text=text[tokens[opening].start : tokens[end - 1].end],
        digits=digits,
        form=form,
        values=frozenset(values),
        unit=unit,
        before=_neighbours(tokens, range(opening - 1, opening - 5, -1)),
        after=_neighbours(tokens, range(end, end + 4)),
        scale=scale,
        negative=negative,
        bound=bound,
        bound_text=bound_text,
    ), end


def _is_negative(tokens: list[Token], start: int) -> bool:
    """A hyphen is a sign only where it touches the figure and nothing that it could join."""
    if folded_at(tokens, start - 1) in ("minus", "negative"):
        return True
    if folded_at(tokens, start - 1) not in ("-", "–"):
        return False
    sign = tokens[start - 1]
    if sign.end != tokens[start].start or not folded_at(tokens, start - 2):
        return sign.end == tokens[start].start
    earlier = tokens[start - 2]
    apart = earlier.end < sign.start or earlier.text in "(=[:|" or earlier.text >= "\u3000"
    return apart and not earlier.is_figure


def _neighbours(tokens: list[Token], indices: range) -> tuple[str, str]:
    words = [tokens[i].text for i in indices if 0 <= i < len(tokens) and tokens[i].text not in "-#"]
    first, second, *_ = *words, "", ""
    return first, second


def _as_range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """In "5 to 10 million" and "2019-20", each end borrows from the other."""
    if low.unit is None and low.scale == 1:
        scaled = {value * high.scale for value in low.values}
        low = replace(low, values=low.values | scaled, unit=high.unit)
    if re.fullmatch(r"[12]\d{3} \d\d", f"{low.digits} {high.digits}"):
        high = replace(high, values=high.values | {Fraction(low.digits[:2] + high.digits)})
    return low, high


def _parts(tokens: list[Token], start: int, quantity: Quantity) -> list[Quantity]:
    """The members of "1,2,3", and the value of "1/2" and of "two thirds"."""
    below = numerals.DENOMINATORS.get(quantity.after[0].casefold())
    if below and quantity.form is Form.CARDINAL:
        shares = frozenset(value / below for value in quantity.values)
        return [
            replace(quantity, digits="", values=shares),
            replace(quantity, digits=str(below), values=frozenset({Fraction(below)})),
        ]
    if not quantity.values and "," in quantity.digits:
        return [
            replace(
                quantity,
                text=part,
                digits=part,
                values=frozenset(numerals.readings(part, decimal_point=True)),
            )
            for part in quantity.digits.split(",")
        ]
    above = folded_at(tokens, start - 2)
    if folded_at(tokens, start - 1) == "/" and above.isdecimal():
        tops = numerals.readings(above, decimal_point=True)
        values = {top / value for top in tops for value in quantity.values if value}
        return [replace(quantity, digits="", values=frozenset(values))]
    return []
