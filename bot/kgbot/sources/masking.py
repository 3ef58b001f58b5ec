"""Masks account, card and identity numbers, so that they reach neither a model nor a page."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from stdnum import iban, luhn

from kgbot.sources import identities
from kgbot.sources.characters import fold
from kgbot.sources.computed import is_computed
from kgbot.wiki.source import Document, Form, Origin, Sentence

MASK = "••••"
KEPT = 4
"""So many characters at the end stay, as on a receipt, to tell two accounts apart."""
MIN_ACCOUNT_DIGITS = 6

ACCOUNT_WORDS = (
    r"accounts?|acc?t|acc|a/c|cards?|iban|bban|routing|sort ?code|bsb|blz|bankleitzahl|kto"
    r"|\w{0,12}(?:konto|karte|rekening)(?:n?nummer|n?nr)?|compte|carte|cuenta|tarjeta|conto|conta"
    r"|口座(?:番号)?|カード番号|[账帳卡][号號]|сч[её]та?"
)
_NUMBER_WORDS = r"number|num|no|nr|id|n[°º]"
_LABEL = rf"(?<![^\W_])(?:{ACCOUNT_WORDS})(?:[\s.,_-]{{0,3}}(?:{_NUMBER_WORDS}))?"
_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d-\d\d-(?:19|20)\d\d|(?:19|20)\d\d[ -](?:19|20)\d\d)(?![\d-])"
_DOTTED = (
    r"(?!(?:\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d?\.\d\d?|\d{1,3}(?:\.\d{3}){1,9})(?!\.?\d))"
    r"\d{1,12}+(?:\.\d{1,12}+){2,8}+"
)
"""Groups parted by dots, which are neither a date nor an amount."""
_DIGITS = rf"(?:{_DOTTED}|(?!{_DATE})\d{{1,34}}+(?:[ -](?!{_DATE})\d{{1,34}}+){{0,8}})(?![.,:/]\d)"
_LABELLED = re.compile(rf"(?i)({_LABEL}[\s.:：#'|=-]{{0,6}})({_DIGITS})")
_NEAR_LABEL = re.compile(
    rf"(?i)((?:{_LABEL}|\b(?:checking|chequing|savings|chk))(?:\.? (?:is|was|ist|lautet|est|es))?"
    r"[\s:：#(,–—-]{1,4})(\d{8,34}+)(?<!000)(?![.,:/]\d)"
)
"""Words that may as well come before an amount, so the number must be long and not round."""
_OPEN_LABEL = re.compile(
    rf"(?i)(?<![^\W_])(?:(?:{ACCOUNT_WORDS})[\s._-]{{0,3}}(?:number|nummer|no\.|nr|n[°º]|#)"
    rf"|iban:|口座番号)(?![^\W_])(?![\s.:：#|]{{0,6}}{MASK})"
)
_AFTER_SORT_CODE = re.compile(r"(?<![\d-])\d\d-\d\d-\d\d,? (?!(?:19|20)\d\d[01])\d{8}(?![.,]?\d)")
_PIN = re.compile(r"(\b(?:PIN|CVV2?|CVC2?)(?: is |[:：] ?))\d{3,8}(?![.,]?\d)")
_PIN_NAME = re.compile(r"(?i)(?:card |karten-?)?(?:pin|puk|cvv2?|cvc2?|security code|geheimzahl):?")
_PIN_CELL = re.compile(r"(?<!\d)\d{3,8}(?!\d)")
_BARE_NUMBER = re.compile(rf"(?i)(?:{_NUMBER_WORDS}|nummer|num[eé]ro|#)\.?")
_OF_A_BANK = re.compile(
    rf"(?i)(?<![^\W_])(?:bank|banque|banco|institution|holder|bic|swift|{ACCOUNT_WORDS})(?![^\W_])"
)
_ENDS_IN_LABEL = re.compile(rf"(?i){_LABEL}[\s.:：#]{{0,4}}$")
_AFTER_LABEL = re.compile(rf"^(['#]?)({_DIGITS})")
_IBAN = re.compile(r"(?<![0-9])[A-Za-z]{2}\d\d(?=((?:[\s-]?[A-Za-z0-9]){11,30}))", re.ASCII)
_IBAN_SHAPE = re.compile(r"\b[A-Z]{2}\d\d ?[A-Z]{0,4}(?: ?\d){7,30}\b")
_CARD = re.compile(
    r"(?<!\d)(?<!\d\.)(?=[2-6])"
    r"(?=(\d{14,19}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{4}([ .-])\d{4}\2\d{4}\2\d{4})(?!\d|\.\d))"
)
_ISSUED = re.compile(
    r"(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|(?:4\d|6\d)\d{17}|3[47]\d{13}|3[068]\d{12}"
)
_LONG = re.compile(
    r"(?P<uuid>(?i:\b(?=[\d-]{0,35}[a-f])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{1,12}\b))"
    rf"|(?<!\d)(?<!\d[.,])(?!{_DATE})"
    rf"(?:(?:\d\d-\d\d-\d\d )?(?:\d{{8}}|\d{{4}}(?: \d{{4}}){{1,4}})(?!-\d)|{_DOTTED}"
    r"|\d++(?:-\d++)*+)(?!\d|[.,]\d\d?(?!\d))"
)
_STAMP = re.compile(r"(?:(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:-?\d{4}|-?\d{6})?-?)+")
_IN_ACCOUNT = re.compile(r"(?<![\d.,])\d++(?:[ ./-]\d{3,}+|-\d++)*+(?![.,]\d)")
_SOME_DIGITS = re.compile(r"\d\d\d|\d\d-\d\d-")
_TWO_DIGITS = re.compile(r"\d\d")
_HAS_LABEL = re.compile(r"[^\W\d]{2}")
_EIGHT_DIGITS = re.compile(r"\d{8}")
_REACH = 2
"""How many sentences an address beside a label can put between that and its number."""
_SPACES = str.maketrans("\xa0\u2009\u202f\u2011", "   -")


def mask_numbers(text: str) -> str:
    """The unmistakable kinds: valid IBANs and card numbers, and a number after its label."""
    if not _TWO_DIGITS.search(text):
        return text
    plain = text.translate(_SPACES)
    masked = _without(plain, identities.in_text(plain)) if _HAS_LABEL.search(plain) else plain
    if _SOME_DIGITS.search(masked):
        masked = _LABELLED.sub(_after_label, _mask_cards(_mask_ibans(masked)))
    if _EIGHT_DIGITS.search(masked):
        masked = _NEAR_LABEL.sub(_after_label, masked)
        masked = _AFTER_SORT_CODE.sub(lambda match: _masked(match[0]), masked)
    masked = _PIN.sub(rf"\1{MASK}", masked) if "PIN" in masked or "CV" in masked else masked
    return text if masked == plain else masked


def mask_account(text: str) -> str:
    """For text that is known to name an account, whether or not its check digits are right."""
    text = _IBAN_SHAPE.sub(lambda match: _masked(match[0]), mask_numbers(text))
    return _IN_ACCOUNT.sub(lambda match: _masked_from(MIN_ACCOUNT_DIGITS, match[0]), text)


def mask_long_numbers(text: str) -> str:
    """For a bank's own text, where a reference cannot be told from an account's number."""
    text = _IBAN_SHAPE.sub(lambda match: _masked(match[0]), mask_numbers(text))
    return _LONG.sub(_long, text)


def mask_file_name(name: str) -> str:
    """A bank names a download by its account, and by dates such as `20240131`, which stay."""
    return _LONG.sub(lambda m: m[0] if _STAMP.fullmatch(m[0]) else _long(m), mask_numbers(name))


def mask_pin(cell: str) -> str:
    return _PIN_CELL.sub(MASK, cell)


def mask_identity(name: str, cell: str) -> str:
    return mask_numbers(_named(identities.in_cell, name, cell))


def mask_field(left: str, cell: str, *, is_alone: bool) -> str:
    """As in a form, where a field's name stands to the left of its value."""
    if not is_alone and _TWO_DIGITS.search(left):
        return cell  # Data, as most cells of a long table are, and no field's name.
    return _named(identities.in_cell if is_alone else identities.beside, left, cell)


def _named(find: Callable[[str, str], identities.Spans], name: str, text: str) -> str:
    if not (name and _TWO_DIGITS.search(text) and identities.names_identity(name)):
        return text
    plain = text.translate(_SPACES)
    spans = find(name, plain)
    return _without(plain, spans) if spans else text


def masker_by_name(name: str, header: Sequence[str]) -> Callable[[str], str] | None:
    """For PINs, identity numbers, and a column called only `Number` beside one such as `Bank`."""
    if identities.names_identity(name):
        return partial(mask_identity, name)
    if _PIN_NAME.fullmatch(name):
        return mask_pin
    is_account = _BARE_NUMBER.fullmatch(name) and name.lower() != "id"
    return mask_account if is_account and any(map(_OF_A_BANK.search, header)) else None


def is_account_label(text: str) -> bool:
    """Whether an account's number would come next, as it does after `Account no.:`."""
    return _ENDS_IN_LABEL.search(text[-40:]) is not None


def mask_document(document: Document, *, is_statement: bool = False) -> Document:
    """The gate reads a source in the same way, so a masked quotation is still found in it."""
    before = ("", *(sentence.plain for sentence in document.sentences))
    maskers = _maskers(document.sentences, is_statement, document.origin is Origin.CONVERSATION)
    mask = mask_file_name if is_statement else mask_numbers
    masked = partial(_mask_sentence, named=mask, title=document.title)
    sentences = tuple(map(masked, document.sentences, before, maskers))
    return replace(
        document, title=mask(document.title), name=mask(document.name), sentences=sentences
    )


def _maskers(
    sentences: Sequence[Sentence], is_statement: bool, is_chat: bool
) -> Iterator[Callable[[str], str]]:
    """A label without its number makes the long numbers that follow it suspect."""
    reach = 0
    for at, sentence in enumerate(sentences):
        if sentence.form is Form.CODE and is_chat and not is_statement:
            yield _mask_valid
            continue
        if is_computed(sentence):
            reach = 0
            yield mask_numbers
            continue
        near = sentences[at : at + 1 + _REACH]
        matters = not sentence.cells and any(_SOME_DIGITS.search(other.plain) for other in near)
        plain = sentence.plain if matters else ""
        if _OPEN_LABEL.search(plain) and _OPEN_LABEL.search(mask_numbers(plain)):
            reach = 1 + _REACH
        yield mask_long_numbers if is_statement or reach > 0 else mask_numbers
        reach -= 1


def _mask_sentence(
    sentence: Sentence,
    before: str,
    mask: Callable[[str], str],
    named: Callable[[str], str],
    title: str,
) -> Sentence:
    """`named` is for headings and headers, which must be the same in all their sentences."""
    text, plain = mask(sentence.text), mask(sentence.plain)
    if is_account_label(before):
        text, plain = (_AFTER_LABEL.sub(_after_label, part) for part in (text, plain))
    if sentence.form is not Form.CODE and not sentence.cells and not is_computed(sentence):
        heading = (title, *sentence.headings)[-1]
        for find, name in ((identities.under, heading), (identities.after, before)):
            text, plain = _named(find, name, text), _named(find, name, plain)
    cells = tuple(
        mask_account(cell) if is_account_label(name) or is_account_label(left) else cell
        for cell, name, left in zip(
            map(mask, sentence.cells), sentence.columns, ("", *sentence.cells), strict=False
        )
    )
    for at, own in _named_maskers(sentence.columns) if cells else ():
        cells = (*cells[:at], *map(own, cells[at : at + 1]), *cells[at + 1 :])
    cells = cells if is_computed(sentence) else _mask_fields(cells)
    if cells != sentence.cells:
        plain = " | ".join(cells)
        text = fold(plain)
    return replace(
        sentence,
        text=text,
        plain=plain,
        cells=cells,
        headings=_mask_all(sentence.headings, named),
        columns=_mask_fields(_mask_all(sentence.columns, named)),
        thread=named(sentence.thread),
    )


def _mask_fields(cells: tuple[str, ...]) -> tuple[str, ...]:
    pairs = zip(("", *cells), cells, strict=False)
    return tuple(mask_field(left, cell, is_alone=len(cells) == 2) for left, cell in pairs)


@lru_cache(maxsize=64)
def _named_maskers(header: tuple[str, ...]) -> list[tuple[int, Callable[[str], str]]]:
    return [(at, mask) for at, name in enumerate(header) if (mask := masker_by_name(name, header))]


@lru_cache(maxsize=64)
def _mask_all(texts: tuple[str, ...], mask: Callable[[str], str]) -> tuple[str, ...]:
    return tuple(map(mask, texts))


def _mask_valid(code: str) -> str:
    """In a chat's code, `account_id = 123456` is no bank's. Check digits still tell."""
    return _mask_cards(_mask_ibans(code)) if _SOME_DIGITS.search(code) else code


def _long(match: re.Match[str]) -> str:
    return match["uuid"] or _masked_from(8, match[0])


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
