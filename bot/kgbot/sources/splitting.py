"""Finds where sentences end. In doubt it does not cut: half a sentence can mislead."""

import re
from collections.abc import Iterator

from kgbot.sources.inline import CLOSER, OPENER, WORD

MAX_SENTENCE = 1_500
MAX_ENCLOSURE = 600
"""A longer quotation or parenthesis is cut into sentences like any other text."""

_CLOSERS = f"\"'’”“»›)\\]」』）】》{CLOSER}"
_WIDE_STOPS = "。！？｡।॥؟۔።։။។"
_END = re.compile(
    rf"(?P<stop>[.!?…]++)(?P<closers>[{_CLOSERS}]*+(?: ?{CLOSER}++| [»›]|\[\d{{1,3}}\])*+)"
    rf"|(?P<wide>[{_WIDE_STOPS}]++)(?P<wide_closers>[’”»)」』）】》{CLOSER}]*+)"
)
_NEXT = re.compile(rf"\s++[\"'‘“„«¿¡(\[{OPENER}]*+(\w{{1,20}}|\S)")
_LAST_WORD = re.compile(rf"[\w.'’{WORD}-]*+")
_GLUED_NUMBER = re.compile(r"\d:\d+$")
_LIST_NUMBER = re.compile(rf"(?<![^\s{OPENER}])(\d\d?)\.{CLOSER}*+\s")
_NEVER_SHORTENED = re.compile(r"(?:\d:\d+|[%)\]]|(?<![\d.])\d+\.\d+\.\d{1,3}|\bv\d[\d.]*)$")
_UNIT_OR_LETTER = re.compile(
    r"(?:\d\s?(?:[ghlmst]|ms|hr|min|sec)"
    r"|\b(?:at|by|to|from|until|till|before|after|and|or|is|was)\s\d[\d:.]*\s?[ap]\.m"
    r"|(?<![\w.])(?!(?:1\d|20)\d\d\s)\d[\d.,]*(?<!,)\s[ABCFKLNVW]"
    r"|[°/&][A-Za-z]"
    r"|\b(?i:annex|appendix|block|building|category|class|column|drive|gate|grade|group|hepatitis"
    r"|level|model|option|part|phase|plan|room|row|section|series|size|type|vitamin|zone)\s[A-Z])$"
)
_ZONE_OR_DAY = re.compile(
    r"(?:[A-Z]{2,4}|[A-Z][a-z]+day|Eastern|Central|Mountain|Pacific|(?:[A-Z]\w+ ){1,3}[Tt]ime)\b"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
)
_STREET = re.compile(r"(?:[A-Z]\w+ ){1,3}(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Drive)\b")
_GOES_ON = {"a.m": _ZONE_OR_DAY, "p.m": _ZONE_OR_DAY, "n": _STREET, "w": _STREET}
_TEXT = re.compile(r"\S")
_BRACKET = re.compile(r"[()\[\]\"“”„«»「」『』（）]")
_OPENED_BY = {")": "(", "]": "[", "”": "“„", "“": "„", "»": "«", "«": "»", '"': '"'}
_OPENED_BY |= {"」": "「", "』": "『", "）": "（"}
_WEAK_BOUNDARIES = (
    re.compile(rf"[.!?…][{_CLOSERS}]*+\s|[{_WIDE_STOPS}]"),
    re.compile(r"[;:]\s|\s[—–]\s|[；：؛]"),
    re.compile(r",\s|[，、،]"),
    re.compile(r"\s"),
    re.compile(f"[^{OPENER}{WORD}](?={OPENER}|{WORD})"),
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEVER_LAST = _words(
    "e.g i.e eg ie cf vs viz a.k.a aka w.r.t dr mr mrs ms prof rev hon messrs mme mlle sra dra"
    " incl excl esp z.b d.h u.a bzw vgl ggf bspw evtl inkl sog zzgl p.ej т.е напр"
)
_SELDOM_LAST = _words(
    "etc al inc ltd co corp jr sr st mt dept univ assoc est resp misc ca usw ph.d govt ave blvd"
    " approx gen col lt sgt capt sen gov ed eds hr fr ibid др см ул стр руб тыс млн"
)
_BEFORE_NUMBER = _words(
    "no nos nr fig figs eq eqs sec sect ch chap vol vols pp art para ref ver ext tel max min op"
    " tab abb abs kap jan feb mar apr jun jul aug sep sept oct nov dec"
)
_OFTEN_FIRST = _words(
    "The This That These Those It Its There They We You He She If In When While However But For"
    " An As Such Each All Some Then Thus Also To Note Der Die Das Es Wir"
    " A I His Her Our My Your Their And Or So Yet Do Never Always Not Nobody Nothing Everyone"
    " On At By With From After Before Since Because Although Both Most Many Any Every Only Now"
    " Here Today Yesterday Later Please See Use What Which Who Why How Where Otherwise Instead"
)
_BEFORE_ORDINAL = _words("am im vom zum zur beim der die das dem den des ab bis seit")
_MONTHS = _words("Januar Februar März Mai Juni Juli Oktober Dezember")


def split(mask: str, *, whole: bool = False) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence in `Inline.mask`; with `whole`, only run-ons are cut."""
    start = 0
    for end in [len(mask)] if whole else [*_ends(mask), len(mask)]:
        while found := _TEXT.search(mask, start, end):
            start = found.start()
            cut = end if end - start <= MAX_SENTENCE else _best_cut(mask, start)
            yield start, start + len(mask[start:cut].rstrip())
            start = cut
        start = end


def _ends(mask: str) -> Iterator[int]:
    enclosed = _enclosed(mask)
    for match in _END.finditer(mask):
        end = match.end()
        if end == len(mask) or enclosed[end]:
            continue
        if match["wide"]:
            # In 「はい。」と言った the sentence goes on after the quotation.
            if not (match["wide_closers"].strip(CLOSER) and mask[end] in "とっのがをにはも，、,"):
                yield end
        elif _is_end(mask, match):
            yield end


def _is_end(mask: str, match: re.Match[str]) -> bool:
    stop, closers = match["stop"], match["closers"].replace(CLOSER, "").strip()
    ahead = _NEXT.match(mask, match.end())
    if not ahead or ahead[1] in ".,;:)]—–":
        return False
    following = ahead[1]
    if stop != ".":
        return not following[0].islower() and not (
            following == WORD and (closers or stop[-1] in ".…")
        )
    behind = mask[max(0, match.start() - 40) : match.start()].replace(CLOSER, "")
    behind = behind.replace(OPENER, "")
    last = _LAST_WORD.match(behind[::-1])
    written = last[0][::-1].lstrip("'") if last else ""
    word, earlier = written.lower(), behind[: len(behind) - len(written)]
    is_initial = len(following) == 1 and mask.startswith(".", ahead.end())
    is_capital = following != following.lower() and not is_initial
    opens = is_capital and following in _OFTEN_FIRST
    if is_capital and _is_no_abbreviation(behind, written, following):
        goes_on = _GOES_ON.get(word.lstrip("0123456789"))
        return opens or not (goes_on and goes_on.match(mask, ahead.start(1)))
    if word in _NEVER_LAST:
        return False
    if word in _SELDOM_LAST or _is_initials(word):
        return opens or (word in ("etc", "usw") and is_capital and not closers)
    if word in _BEFORE_NUMBER and not (following.istitle() and following.isalpha()):
        return False
    if word.isdigit() and len(word) <= 2 and not _GLUED_NUMBER.search(behind):
        before = (earlier.lower().split() or ["."])[-1]
        if _enumerates(mask, match.start(), int(word) if word.isdecimal() else 0, before):
            return False
        if (before in _BEFORE_ORDINAL and not opens) or following in _MONTHS:
            return False
    if following.islower():
        # Names such as pip start sentences too; a short word may be an unknown abbreviation.
        is_word = len(word) >= 5 and (word.isalpha() or WORD in word)
        return not closers and (is_word or bool(_NEVER_SHORTENED.search(behind)))
    return True


def _is_no_abbreviation(behind: str, written: str, following: str) -> bool:
    """It only looks like one: "5 m", "30 ms", "km/h", "plan B", "9:00 EST"."""
    is_acronym = len(written) > 1 and written.isalpha() and written.isupper()
    return (is_acronym and not following.isupper()) or bool(_UNIT_OR_LETTER.search(behind))


def _enumerates(mask: str, at: int, number: int, before: str) -> bool:
    """ "Steps: 1." does if a "2." is near, and "Rooms: 3." does not."""
    if before[-1] == ".":
        return before[:-1] not in _BEFORE_NUMBER
    near = _LIST_NUMBER.findall(mask, max(0, at - MAX_ENCLOSURE), at + MAX_ENCLOSURE)
    is_listed = str(number - 1) in near or (number == 1 and "2" in near)
    return before[-1] in ":;" and is_listed


def _is_initials(word: str) -> bool:
    parts = word.replace("-", "").split(".")
    return all(len(part) == 1 and part.isalpha() and part != part.upper() for part in parts)


def _enclosed(mask: str) -> bytearray:
    """Non-zero at each position that lies within a pair of brackets or quotation marks."""
    enclosed = bytearray(len(mask) + 1)
    opened: dict[str, list[int]] = {}
    for match in _BRACKET.finditer(mask):
        sign, at = match[0], match.start()
        leads = at == 0 or mask[at - 1] in f" ([{OPENER}"
        starts = [opened[other] for other in _OPENED_BY.get(sign, "") if opened.get(other)]
        if starts and not (sign == '"' and leads) and at - starts[0][-1] <= MAX_ENCLOSURE:
            start = starts[0].pop()
            enclosed[start + 1 : at + 1] = b"\1" * (at - start)
        elif leads or sign not in '"»':
            opened.setdefault(sign, []).append(at)
    return enclosed


def _best_cut(mask: str, start: int) -> int:
    limit = start + MAX_SENTENCE
    for boundary in _WEAK_BOUNDARIES:
        if cuts := [m.end() for m in boundary.finditer(mask, start + MAX_SENTENCE // 3, limit)]:
            return cuts[-1]
    return limit
