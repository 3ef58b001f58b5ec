"""Units by their many spellings, with the exact factors between those that convert."""

from dataclasses import dataclass
from fractions import Fraction

from kgbot.evidence.words import Token, folded_at


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str
    size: Fraction = Fraction(1)


_SPELLINGS = {
    "share": {"1": "% percent pct prozent porcento procent процентов процента процент", "0.1": "‰"},
    "time": {
        "0.000000001": "ns nanosecond",
        "0.000001": "μs microsecond",
        "0.001": "ms millisecond",
        "1": "sec second sekunde sekunden seconde segundo секунд 秒",
        "60": "min minute minuten minuto минут 分钟",
        "3600": "h hr hour stunde stunden heure hora час часа часов 小时 時間",
        "86400": "day tag tage tagen jour día dia день дня дней 天",
        "604800": "week woche wochen semaine semana недели недель 週間",
    },
    "calendar": {
        "1": "month monat monate monaten mois meses месяца месяцев 个月 か月",
        "12": "year yr jahr jahre jahren année año лет",
        "120": "decade",
    },
    "length": {
        "0.000000001": "nm nanometre nanometer",
        "0.001": "mm millimetre millimeter мм",
        "0.01": "cm centimetre centimeter см",
        "1": "m metre meter metern mètre metro м метров 米",
        "1000": "km kilometre kilometer kilometern kilomètre kilómetro км километров 公里 千米",
        "0.0254": "inch inches",
        "0.3048": "ft foot feet",
        "1609.344": "mi mile meilen",
    },
    "mass": {
        "0.000001": "μg mcg microgram",
        "0.001": "mg milligram мг 毫克",
        "1": "g gram gramm gramme gramo 克",
        "1000": "kg kilo kilogram kilogramm кг 公斤 千克",
        "1000000": "tonne ton tonnen тонн 吨",
        "453.59237": "lb",
        "28.349523125": "oz ounce",
    },
    "volume": {"0.001": "ml millilitre milliliter", "1": "litre liter litro"},
    "data": {
        "0.125": "bit",
        "1": "byte octet",
        "1e3": "kb kilobyte",
        "1e6": "mb megabyte",
        "1e9": "gb gigabyte",
        "1e12": "tb terabyte",
        "1024": "kib kibibyte",
        "1048576": "mib mebibyte",
        "1073741824": "gib gibibyte",
    },
    "frequency": {"1": "hz hertz", "1e3": "khz", "1e6": "mhz megahertz", "1e9": "ghz gigahertz"},
    "power": {"1": "watt", "1e3": "kw kilowatt", "1e6": "mw megawatt", "1e9": "gw gigawatt"},
    "energy": {"1": "kwh", "1e3": "mwh", "1e6": "gwh"},
    "points": {"1": "pp", "0.01": "bp"},
    "bandwidth": {"1e3": "kbps", "1e6": "mbps", "1e9": "gbps"},
    "celsius": {"1": "°c celsius"},
    "fahrenheit": {"1": "°f fahrenheit"},
    "dollar": {"1": "$ usd dollar dólares долларов 美元 ドル"},
    "euro": {"1": "€ eur euro евро 欧元 ユーロ"},
    "sterling": {"1": "£ gbp"},
    "yen or yuan": {"1": "¥ jpy yen cny rmb yuan 円 元"},
    "rupee": {"1": "₹ rs inr rupee"},
    "rouble": {"1": "₽ rouble ruble рублей руб"},
    "franc": {"1": "chf franc franken"},
    "morning": {"1": "am"},
    "afternoon": {"1": "pm"},
    "character": {"1": "character char column"},
    "space": {"1": "space"},
    "tab": {"1": "tab"},
    "line": {"1": "line"},
}
_UNITS = {
    spelling: Unit(dimension, Fraction(size))
    for dimension, sizes in _SPELLINGS.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
}
PERCENT = _UNITS["%"]
AFTERNOON = _UNITS["pm"]
_CURRENCIES = frozenset({"dollar", "euro", "sterling", "yen or yuan", "rupee", "rouble", "franc"})
# A source often leaves these to be understood: "aged 31", "a limit of 79".
_UNDERSTOOD = frozenset({"calendar", "morning", "afternoon", "character", "space", "tab", "line"})
_PHRASES = {
    ("per", "cent"): "%",
    ("percentage", "point"): "pp",
    ("percentage", "points"): "pp",
    ("basis", "points"): "bp",
    ("pour", "cent"): "%",
    ("por", "ciento"): "%",
    ("degrees", "celsius"): "°c",
    ("degrees", "fahrenheit"): "°f",
    ("pounds", "sterling"): "£",
    ("a", ".", "m"): "am",
    ("p", ".", "m"): "pm",
}


def named_unit(word: str) -> Unit | None:
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def unit_after(tokens: list[Token], index: int) -> tuple[Unit | None, int]:
    """The unit that starts here, as in "5 km" or "a 5-km walk", and the index after it."""
    start = index + (folded_at(tokens, index) == "-")
    ahead = tuple(token.folded for token in tokens[start : start + 3])
    for length in range(len(ahead), 0, -1):
        words = ahead[:length]
        joined = "".join(words) if length == 1 or not words[0].isascii() else ""
        if unit := named_unit(_PHRASES.get(words, joined)):
            return unit, start + length
    return None, index


def unit_before(tokens: list[Token], index: int) -> Unit | None:
    word = folded_at(tokens, index - 1)
    unit = _UNITS.get(word) if len(word) <= 3 else None
    # In "5 € 7 €" the first sign belongs to the first figure.
    taken = (
        index > 1 and tokens[index - 2].is_figure and tokens[index - 1].end < tokens[index].start
    )
    return unit if unit and unit.dimension in _CURRENCIES and not taken else None


def goes_without_saying(unit: Unit) -> bool:
    return unit.dimension in _UNDERSTOOD
