"""What a figure or a spelled number is worth. An ambiguous one has several readings."""

import re
from fractions import Fraction

from kgbot.evidence.words import Token, folded_at

_LONGEST_FIGURE = 60  # Anything longer is a serial number, and is compared as text.


def _counting(listing: str, start: int = 0, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(listing.split())}


CARDINALS = _counting(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
) | _counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _counting(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
) | {"thirtieth": 30}
_OTHER_CARDINALS = {
    language: _counting(units, 2) | _counting(tens, 20, 10)
    for language, (units, tens) in {
        "de": (
            "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn",
            "zwanzig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig hundert",
        ),
        "fr": (
            "deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze",
            "vingt trente quarante cinquante soixante",
        ),
        "es": (
            "dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince",
            "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien",
        ),
        "it": (
            "due tre quattro cinque sei sette otto nove dieci undici dodici",
            "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
        ),
        "pt": (
            "dois três quatro cinco seis sete oito nove dez onze doze",
            "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem",
        ),
        "nl": (
            "twee drie vier vijf zes zeven acht negen tien elf twaalf",
            "twintig dertig veertig vijftig zestig zeventig tachtig negentig honderd",
        ),
        "cyrillic": (
            "два три четыре пять шесть семь восемь девять десять",
            "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто сто",
        ),
    }.items()
}
DENOMINATORS = {"half": 2, "quarter": 4, "quarters": 4} | {
    word + plural: value for word, value in ORDINALS.items() if value > 2 for plural in ("", "s")
}
IMPLIED = {
    word: Fraction(value)
    for value, listing in {
        "0": "no none nil",
        "1/4": "quarter",
        "1/2": "half",
        "1": "single once a an",
        "2": "both pair couple twice double",
        "3": "thrice triple trio",
    }.items()
    for word in listing.split()
}
SCALES = {
    word: value
    for value, listing in {
        12: "dozen",
        100: "hundred",
        10**3: "thousand k tausend mille mil тыс тысяч тысячи ألف آلاف हज़ार हजार",
        10**5: "lakh lakhs लाख",
        10**6: "million millions mn mio millionen millón millones milione milioni milhão milhões "
        "miljoen mln млн миллион миллиона миллионов مليون ملايين",
        10**7: "crore crores करोड़",
        10**9: "billion billions bn mrd milliarde milliarden milliard milliards miliardi miljard "
        "bilhões млрд миллиард миллиарда миллиардов مليار",
        10**12: "trillion trillions tn billionen",
    }.items()
    for word in listing.split()
}
_HAN_DIGITS = _counting("零 一 二 三 四 五 六 七 八 九") | {"〇": 0, "两": 2, "兩": 2}
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000, "십": 10, "백": 100, "천": 1000}
_HAN_GROUPS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}
_HAN_GROUPS |= {"만": 10**4, "억": 10**8}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:\.\d{3})+)")
_LONGEST_SPELLING = 24


def readings(figure: str, *, decimal_point: bool) -> set[Fraction]:
    """1,234 and 1.234 are each two numbers, unless the language is known to use a point."""
    if len(figure) > _LONGEST_FIGURE:
        return set()
    if figure.isdecimal():
        return {Fraction(figure)}
    found = set()
    if _GROUPED.fullmatch(figure) and not (decimal_point and figure.count(".") == 1):
        found.add(Fraction(re.sub("[.,]", "", figure)))
    cut = max(figure.rfind("."), figure.rfind(","))
    whole, mark, part = figure[:cut], figure[cut], figure[cut + 1 :]
    sound = mark not in whole and (whole.isdecimal() or _GROUPED.fullmatch(whole))
    if sound and not (found and decimal_point):
        found.add(Fraction(f"{re.sub('[.,]', '', whole)}.{part}"))
    return found


def spelled(tokens: list[Token], start: int, language: str) -> tuple[Fraction, int] | None:
    """The number that words spell from here, and the index after them."""
    word = tokens[start].folded
    if word in _HAN_DIGITS or word == "十":
        return han(tokens, start)
    if word in _OTHER_CARDINALS.get(language, ()):
        return _compound(tokens, start, _OTHER_CARDINALS[language])
    if word in ORDINALS:
        return Fraction(ORDINALS[word]), start + 1
    if _are_next(tokens, start, "half a") and folded_at(tokens, start + 2) in SCALES:
        return Fraction(1, 2), start + 2
    if word not in CARDINALS and word not in ("hundred", "thousand", "million", "dozen"):
        return None
    total, group, end = 0, 0, start
    for index in range(start, min(start + _LONGEST_SPELLING, len(tokens))):
        word, last = tokens[index].folded, folded_at(tokens, end - 1)
        value = CARDINALS.get(word, ORDINALS.get(word))
        if value is not None:
            follows_tens = 0 < value < 10 and CARDINALS.get(last, 0) >= 20
            if index > start and not follows_tens and (last not in SCALES or word in ORDINALS):
                break
            group += value
        elif SCALES.get(word, 1000) < 1000:
            group = (group or 1) * SCALES[word]
        elif word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word == "-" or (word == "and" and last in SCALES):
            continue
        else:
            break
        end = index + 1
    if not total and _are_next(tokens, end, "and a half"):
        return group + Fraction(1, 2), end + 3
    return Fraction(total + group), end


def _compound(tokens: list[Token], start: int, values: dict[str, int]) -> tuple[Fraction, int]:
    """As in "treinta y dos", "двадцать пять" and "quatre-vingts"."""
    value = values[tokens[start].folded]
    last = start + 1 + (folded_at(tokens, start + 1) in ("-", "y", "e", "et"))
    word = folded_at(tokens, last)
    if value == 4 and word in ("vingt", "vingts"):
        value, start, last = 80, last, last + 2
        word = folded_at(tokens, last) if folded_at(tokens, last - 1) == "-" else ""
    if value >= 20 and values.get(word, value) < 20:
        return Fraction(value + values[word]), last + 1
    return Fraction(value), start + 1


def _are_next(tokens: list[Token], start: int, phrase: str) -> bool:
    return all(folded_at(tokens, at) == word for at, word in enumerate(phrase.split(), start))


def is_han_scale(word: str) -> bool:
    return word in _HAN_PLACES or word in _HAN_GROUPS


def han(tokens: list[Token], start: int) -> tuple[Fraction, int]:
    """Chinese, Japanese and Korean numbers, which mix freely with figures: 三百五十, 1億2000万."""
    total = group = digit = Fraction(0)
    end = start
    for token in tokens[start : start + _LONGEST_SPELLING]:
        if token.is_figure and not digit:
            digit = max(readings(token.text, decimal_point=True), default=Fraction(0))
        elif token.text in _HAN_DIGITS:
            digit = digit * 10 + _HAN_DIGITS[token.text]
        elif token.text in _HAN_PLACES:
            group, digit = group + (digit or 1) * _HAN_PLACES[token.text], Fraction(0)
        elif token.text in _HAN_GROUPS:
            total += (group + digit or 1) * _HAN_GROUPS[token.text]
            group = digit = Fraction(0)
        else:
            break
        end += 1
    return total + group + digit, end
