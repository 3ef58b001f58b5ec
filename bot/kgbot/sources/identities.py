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
    rf"|(?:ni|ss|nhs|tin|ein|sin|medicare|tax(?:{_GAP}file)?){_GAP}{_NUMBER})"
)
_NAME = re.compile(
    rf"(?i)(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z]))){_LABEL}"
    r"(?: ?\([^()]{1,30}\)| ?\d)?[ .:：*]{0,3}$"
    r"|^(?:tin|ein|sin)$|\((?:ssn|tin|itin|ein|nino)\)$"
)
_PAID = re.compile(rf"(?i)(?:{_ALSO_PAID}|sécurité sociale)(?: ?\([^()]*\))?[ .:：*]*$")
_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d?[-./]\d\d?[-./](?:19|20)\d\d|\d\d?/\d\d?/\d\d)(?![\d-])"
_IN_CELL = re.compile(
    rf"(?<![\w•./-])(?!{_DATE})(?:[A-Za-z]{{1,3}}[ -])?(?=[A-Za-z]{{0,8}}\d)[A-Za-z\d]++"
    r"(?:[ ./-](?=[A-Za-z]{0,2}\d)[A-Za-z\d]++){0,8}(?:[ -][A-Z]\b)?"
)
_IN_TEXT = re.compile(
    rf"(?i:(?<![^\W_])(?P<label>{_LABEL})(?:\.? (?:is|was|ist|lautet|est|es))?)[\s.:：#(=-]{{1,4}}"
    rf"(?!{_DATE})(?P<number>(?:[A-Z]{{2}} )?(?=[A-Z]{{0,8}}\d)[A-Z\d]++"
    r"(?:[ ./-](?=[A-Z]{0,2}\d)[A-Z\d]++){0,8}+(?: [A-D]\b)?)(?![a-z]|,\d)"
)
_AMOUNT = re.compile(r"[-(]?\D{0,4}(?:\d+|\d{1,3}(?:[,. ]\d{3})+)[.,]\d\d?\D{0,4}")
_WHOLE_AMOUNT = re.compile(
    r"\d{1,7}|\d+000|\d{1,3}(?:[. ]\d{3}){1,2}(?<=000)|\d{1,3}[. ]\d{3}|\d{4}[-/ ]\d\d(?:\d\d)?"
)
_MIN_LENGTH = 6

Spans = list[tuple[int, int]]


@lru_cache(maxsize=4096)
def names_identity(name: str) -> bool:
    """`Employee SSN` and `passport_no` do, but not `Passport expiry`."""
    return _NAME.search(name[-80:]) is not None


def in_cell(name: str, cell: str) -> Spans:
    """Where they are in a cell under or beside `name`."""
    return [match.span() for match in _IN_CELL.finditer(cell) if _is_one(name, match[0])]


def in_text(text: str) -> Spans:
    """Where they are after their labels."""
    found = _IN_TEXT.finditer(text)
    return [match.span("number") for match in found if _is_one(match["label"], match["number"])]


def _is_one(label: str, number: str) -> bool:
    if sum(map(str.isalnum, number)) < _MIN_LENGTH or sum(map(str.isdigit, number)) < 2:
        return False
    if not _PAID.search(label):
        return True
    is_code = number[:3].isalpha()
    return not (is_code or _AMOUNT.fullmatch(number) or _WHOLE_AMOUNT.fullmatch(number))
