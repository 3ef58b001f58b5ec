"""Masks account and card numbers, so that they reach neither a model nor a page."""

import re
from dataclasses import replace
from functools import lru_cache

from stdnum import iban, luhn

from kgbot.wiki.source import Document, Sentence

MASK = "••••"
KEPT = 4
"""So many characters at the end stay, as on a receipt, to tell two accounts apart."""
MIN_ACCOUNT_DIGITS = 6

ACCOUNT_WORDS = (
    r"accounts?|acc?t|acc|a/c|cards?|iban|bban|routing|sort ?code|bsb|blz|bankleitzahl|kto"
    r"|\w{0,12}(?:konto|karte|rekening)(?:n?nummer|n?nr)?|compte|carte|cuenta|tarjeta|conto|conta"
    r"|口座(?:番号)?|カード番号|[账帳卡][号號]|сч[её]та?"
)
_LABEL = rf"(?<![^\W_])(?:{ACCOUNT_WORDS})(?:[\s._-]{{0,3}}(?:number|num|no|nr|id|n[°º]))?"
_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d-\d\d-(?:19|20)\d\d|(?:19|20)\d\d[ -](?:19|20)\d\d)(?![\d-])"
_DIGITS = rf"(?!{_DATE})\d{{1,34}}+(?:[ -](?!{_DATE})\d{{1,34}}+){{0,8}}(?![.,:/]\d)"
_LABELLED = re.compile(rf"(?i)({_LABEL}[\s.:：#'|=-]{{0,6}})({_DIGITS})")
_ENDS_IN_LABEL = re.compile(rf"(?i){_LABEL}[\s.:：#]{{0,4}}$")
_AFTER_LABEL = re.compile(rf"^(['#]?)({_DIGITS})")
_IBAN = re.compile(r"(?<![0-9])[A-Za-z]{2}\d\d(?=((?:[\s-]?[A-Za-z0-9]){11,30}))", re.ASCII)
_IBAN_SHAPE = re.compile(r"\b[A-Z]{2}\d\d ?[A-Z]{0,4}(?: ?\d){7,30}\b")
_CARD = re.compile(
    r"(?<!\d)(?<!\d\.)(?=[2-6])"
    r"(?=(\d{14,19}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{4}([ -])\d{4}\2\d{4}\2\d{4})(?!\d|\.\d))"
)
_ISSUED = re.compile(
    r"(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|(?:4\d|6\d)\d{17}|3[47]\d{13}|3[068]\d{12}"
)
_LONG = re.compile(
    rf"(?<!\d)(?<!\d[.,])(?!{_DATE})(?!\d{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}})"
    r"(?:\d\d-\d\d-\d\d \d{8}|\d{4}(?: \d{4}){2,4}|\d++(?:-\d++)*+)(?!\d|[.,]\d\d?(?!\d))"
)
_IN_ACCOUNT = re.compile(r"(?<![\d.,])\d++(?:[ ./-]\d{3,}+|-\d++)*+(?![.,]\d)")
_SOME_DIGITS = re.compile(r"\d\d\d|\d\d-\d\d-")
_SPACES = str.maketrans("\xa0\u2009\u202f\u2011", "   -")


def mask_numbers(text: str) -> str:
    """The unmistakable kinds: valid IBANs and card numbers, and a number called an account's."""
    if not _SOME_DIGITS.search(text):
        return text
    plain = text.translate(_SPACES)
    masked = _LABELLED.sub(_after_label, _mask_cards(_mask_ibans(plain)))
    return text if masked == plain else masked


def mask_account(text: str) -> str:
    """For text that is known to name an account, whether or not its check digits are right."""
    text = _IBAN_SHAPE.sub(lambda match: _masked(match[0]), mask_numbers(text))
    return _IN_ACCOUNT.sub(lambda match: _masked_from(MIN_ACCOUNT_DIGITS, match[0]), text)


def mask_long_numbers(text: str) -> str:
    """For a bank's own text, where a reference cannot be told from an account's number."""
    text = _IBAN_SHAPE.sub(lambda match: _masked(match[0]), mask_numbers(text))
    return _LONG.sub(lambda match: _masked_from(8, match[0]), text)


def is_account_label(text: str) -> bool:
    """Whether an account's number would come next, as it does after `Account no.:`."""
    return _ENDS_IN_LABEL.search(text[-40:]) is not None


def mask_document(document: Document) -> Document:
    """For a format whose quotations are the reader's own text, not lines of the file."""
    before = ("", *(sentence.plain for sentence in document.sentences))
    sentences = tuple(map(_mask_sentence, document.sentences, before))
    title, name = mask_numbers(document.title), mask_numbers(document.name)
    return replace(document, title=title, name=name, sentences=sentences)


def _mask_sentence(sentence: Sentence, before: str) -> Sentence:
    text, plain = mask_numbers(sentence.text), mask_numbers(sentence.plain)
    if is_account_label(before):
        text, plain = (_AFTER_LABEL.sub(_after_label, part) for part in (text, plain))
    cells = tuple(
        mask_account(cell) if is_account_label(name) or is_account_label(left) else cell
        for cell, name, left in zip(
            map(mask_numbers, sentence.cells), sentence.columns, ("", *sentence.cells), strict=False
        )
    )
    if cells != sentence.cells:
        text = plain = " | ".join(cells)
    headings, columns = _mask_all(sentence.headings), _mask_all(sentence.columns)
    return replace(
        sentence, text=text, plain=plain, cells=cells, headings=headings, columns=columns
    )


@lru_cache(maxsize=64)
def _mask_all(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(mask_numbers, texts))


def _mask_ibans(text: str) -> str:
    spans = []
    for match in _IBAN.finditer(text):
        if length := _iban_length(match[0][:2].upper()):
            ends = [at + 1 for at in range(match.start(), match.end(1)) if text[at].isalnum()]
            if len(ends) >= length and _is_iban(text[match.start() : ends[length - 1]]):
                spans.append((match.start(), ends[length - 1]))
    return _without(text, spans)


@lru_cache(maxsize=1024)
def _iban_length(country: str) -> int:
    from stdnum import numdb

    structure = numdb.get("iban").info(country)[0][1].get("bban", "")
    return 4 + sum(map(int, re.findall(r"\d+", structure))) if structure else 0


@lru_cache(maxsize=4096)
def _is_iban(text: str) -> bool:
    return iban.is_valid("".join(filter(str.isalnum, text)), check_country=False)


def _mask_cards(text: str) -> str:
    found = ((m.span(1), re.sub(r"\D", "", m[1])) for m in _CARD.finditer(text))
    return _without(text, [at for at, n in found if _ISSUED.fullmatch(n) and luhn.is_valid(n)])


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    """Spans that overlap are masked as one, since either may be the true number."""
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start < merged[-1][1]:
            start = merged.pop()[0]
        merged.append((start, end))
    parts, done = [], 0
    for start, end in merged:
        parts += [text[done:start], _masked(text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def _after_label(match: re.Match[str]) -> str:
    return match[1] + _masked_from(MIN_ACCOUNT_DIGITS, match[2])


def _masked_from(digits: int, number: str) -> str:
    return _masked(number) if sum(map(str.isdigit, number)) >= digits else number


def _masked(number: str) -> str:
    """A short number keeps less, so that most of it is always gone."""
    characters = "".join(filter(str.isalnum, number))
    return MASK + characters[-(KEPT if len(characters) >= 2 * KEPT else 2) :]
