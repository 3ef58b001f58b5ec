"""Finds the numbers by which a state knows a person: social security, tax and passport numbers."""

import re
from functools import lru_cache

_NUMBER = r"(?:numbers?|num|nos?|nr|id|n[°º]|#)"
_GAP = r"[ ._-]{0,2}"
_ALSO_PAID = rf"social{_GAP}(?:security|insurance)|soc\.? ?sec|national{_GAP}insurance"
"""A payslip has amounts under these."""
_LABEL = (
    rf"(?:(?:{_ALSO_PAID}|ssns?|itin|nino|utr|tfn|bsn|dni|nif|cpf|curp|pesel|aadhaa?r"
    rf"|passports?|passeport|pasaporte|reisepass|driv(?:er['’]?s?|ing){_GAP}licen[cs]e"
    rf"|(?:tax|taxpayer|national|personal|government){_GAP}(?:id|identification|identity)"
    rf"|(?:id|identity){_GAP}card|steuer{_GAP}id(?:nr)?|codice fiscale|sécurité sociale"
    r"|(?:steuer|steueridentifikations|(?:sozial|renten)versicherungs|sv|ahv|(?:reise)?pass"
    rf"|(?:personal)?ausweis|person|burgerservice){_GAP}n(?:umme)?r|マイナンバー|身份证号码?"
    # In small letters these are words.
    rf"|(?-i:TIN|EIN|SIN|NIE))(?:{_GAP}{_NUMBER})?"
    rf"|(?:ni|ss|nhs|tin|ein|sin|medicare|licen[cs]e|tax(?:{_GAP}file)?){_GAP}{_NUMBER})"
)
_NAME = re.compile(
    rf"(?i)(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z]))){_LABEL}"
    r"(?: ?\([^()]{1,30}\)| ?\d)?[ .:：*?]{0,3}$"
    r"|^(?:tin|ein|sin)$|\((?:ssn|tin|itin|ein|nino)\)$"
)
_PAID = re.compile(rf"(?i)(?:{_ALSO_PAID}|sécurité sociale)(?: ?\([^()]*\))?[ .:：*]*$")
_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d?[-./]\d\d?[-./](?:19|20)\d\d|\d\d?/\d\d?/\d\d)(?![\d-])"
_IN_CELL = re.compile(
    rf"(?<![\w•./-])(?!{_DATE})(?:[A-Za-z]{{1,3}}[ -])?(?=[A-Za-z]{{0,8}}\d)[A-Za-z\d]++"
    r"(?:[ ./-](?=[A-Za-z]{0,2}\d)[A-Za-z\d]++){0,8}(?:[ -][A-Z]\b)?"
)
_MARKS = r"\s.,:：#()=*_`~\\\"“”'‘’–—-"
_IN_TEXT = re.compile(
    rf"(?i:(?<![^\W_])(?P<label>{_LABEL})(?: ?\([^()\d]{{1,30}}\))?"
    rf"(?:[.*_]{{0,2}} (?:is|was|ist|lautet|est|es))?)(?P<gap>[{_MARKS}]{{1,8}})"
    rf"(?!{_DATE})(?P<number>(?:[A-Z]{{2}} )?(?=[A-Z]{{0,8}}\d)[A-Z\d]++"
    r"(?:[ ./-](?=[A-Z]{0,2}\d)[A-Z\d]++){0,8}+(?: [A-D]\b)?(?![a-z]|,\d{1,3}(?!\d))"
    r"|[a-z]{2}(?: \d\d){3} [a-d]\b|[a-z]{1,5}\d[a-z\d]{4,16}\b)"
)
_SSN = re.compile(r"(?<![^\W_])(?<![/.])(?<!\w-)\d{3}-\d\d-\d{4}(?![^\W_]|[-./]\d)")
"""Nothing else is commonly grouped in this way, so it needs no label."""
_SAYS_NUMBER = re.compile(rf"(?i)(?:(?<![a-z]){_NUMBER}|nummer|[:：=#])[\W_]*$")
_YEARS = re.compile(r"(?:19|20)\d\d[-/ ](?:19|20)?\d\d")
_ROUND = re.compile(r"\d{1,4}(?:[. ]?000)+")
_AROUND = re.compile(rf"[{_MARKS}]*")
_AMOUNT = re.compile(r"[-(]?\D{0,4}(?:\d+|\d{1,3}(?:[,. ]\d{3})+)[.,]\d\d?\D{0,4}")
_WHOLE_AMOUNT = re.compile(
    r"\d{1,7}|\d+000|\d{1,3}(?:[. ]\d{3}){1,2}(?<=000)|\d{1,3}[. ]\d{3}|\d{4}[-/ ]\d\d(?:\d\d)?"
)
_MIN_LENGTH = 6
_MAX_FIELD = 60
"""Longer text under a heading is about the subject, and not a form's value."""

Spans = list[tuple[int, int]]


@lru_cache(maxsize=4096)
def names_identity(name: str) -> bool:
    """`Employee SSN` and `passport_no` do, but not `Passport expiry`."""
    return _NAME.search(name[-80:]) is not None


def in_cell(name: str, cell: str) -> Spans:
    """Where they are in a cell under or beside `name`."""
    return [match.span() for match in _IN_CELL.finditer(cell) if _is_one(name, match[0])]


def beside(name: str, cell: str) -> Spans:
    """In a wide row, where `Passport` may as well be what an amount was paid for."""
    is_amount = _AMOUNT.fullmatch(cell) or _WHOLE_AMOUNT.fullmatch(cell)
    return [] if is_amount and not _SAYS_NUMBER.search(name) else in_cell(name, cell)


def under(heading: str, text: str) -> Spans:
    """In a short text, such as the value of a term in a list of definitions."""
    spans = in_cell(heading, text) if len(text) <= _MAX_FIELD else []
    return [(start, end) for start, end in spans if not _is_quantity(heading, text[start:end])]


def after(sentence: str, text: str) -> Spans:
    """Where the text is nothing but a number, after a sentence that ends in its label."""
    spans = under(sentence, text)
    return [(a, b) for a, b in spans if _AROUND.fullmatch(text[:a] + text[b:])]


def in_text(text: str) -> Spans:
    """Where they are after their labels."""
    labelled = [
        m.span("number")
        for m in _IN_TEXT.finditer(text)
        if _is_one(m["label"], m["number"]) and not _is_quantity(m["label"] + m["gap"], m["number"])
    ]
    return sorted({*labelled, *(match.span() for match in _SSN.finditer(text))})


def _is_quantity(label: str, number: str) -> bool:
    """As in `passports 2019-2023`, where nothing says that a number of one comes next."""
    kinds = (_YEARS, _ROUND, _AMOUNT)
    return not _SAYS_NUMBER.search(label) and any(kind.fullmatch(number) for kind in kinds)


def _is_one(label: str, number: str) -> bool:
    if sum(map(str.isalnum, number)) < _MIN_LENGTH or sum(map(str.isdigit, number)) < 2:
        return False
    if not _PAID.search(label):
        return True
    is_code = number[:3].isalpha()
    return not (is_code or _AMOUNT.fullmatch(number) or _WHOLE_AMOUNT.fullmatch(number))
