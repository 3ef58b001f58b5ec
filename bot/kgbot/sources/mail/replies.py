"""Tells a sender's own words from the earlier messages and the signature around them."""

import re

from lxml.html import HtmlElement

from kgbot.sources.flow import Flow
from kgbot.sources.html.walking import HEADINGS, Walker
from kgbot.sources.outline import QUOTATION
from kgbot.sources.runs import Style

SIGNATURE = "Signature"
HEADER_LINES = 5

_QUOTING = frozenset({"gmail_quote", "yahoo_quoted", "protonmail_quote", "moz-forward-container"})
_SIGNING = frozenset({"gmail_signature", "moz-signature"})
_HISTORY = re.compile(
    r"-{2,} ?(?:original|forwarded|ursprüngliche|weitergeleitete|message d'origine|message trans"
    r"|mensaje (?:original|reenviado)|messaggio|oorspronkelijk|原始邮件|转发|元のメッセージ).*"
    r"|(?:begin forwarded message|anfang der weitergeleiteten nachricht):",
    re.I,
)
_FROM = re.compile(r"\*?(?:From|Von|De|Da|Van|Fra|Från|От|发件人|差出人) ?[:：].+")
_NEXT_FIELD = re.compile(
    r"\*?(?:Sent|Date|Subject|Gesendet|Datum|Betreff|Envoyé|Objet|Enviado(?: el)?|Fecha|Inviato"
    r"|Verzonden|Sendt|Skickat|Отправлено|发送时间|日期|送信日時) ?[:：]"
)
_WROTE = re.compile(
    r"(?=.{0,300}(?:@|\d:\d\d)).{0,300}(?:wrote|writes|schrieb.{0,150}|a écrit|escribió"
    r"|ha scritto|schreef.{0,150}|写道|書きました|<\S{1,80}@\S{1,80}>) ?[:：]"
    r"|On .{1,60}\d{4}.{1,100} wrote:"
)
_DATED = re.compile(r"(?:On|Am|Le|El|Il|Op) .*\d")
_SIGNS_OFF = re.compile(r"--|Sent from my \w+(?: \w+)?|Get Outlook for \w+")


class Reply(Walker):
    """In doubt, text counts as quoted: that only keeps it from being taken as the sender's."""

    def __init__(self, flow: Flow) -> None:
        super().__init__(flow, levels_above=1)
        self._rest = ""
        """The heading over all that is left of the message, once its own text has ended."""
        self._is_introduced = False

    def read(self, root: HtmlElement) -> None:
        for element in root.iter("div"):
            # Where such a box has a quotation of its own, the text beside that is the reply.
            if _QUOTING.intersection(element.classes) and element.find("blockquote") is None:
                element.tag = "blockquote"
        super().read(root)

    def block(self, element: HtmlElement, style: Style) -> None:
        if _SIGNING.intersection(element.classes) and QUOTATION not in self._asides:
            self._rest = self._rest or SIGNATURE
        is_whole = element.tag in ("pre", "table", *HEADINGS)
        with self.aside((QUOTATION if self._is_introduced else self._rest) if is_whole else ""):
            super().block(element, style)

    def paragraph(self, text: str) -> None:
        if self._is_introduced and QUOTATION not in self._asides:
            # "... wrote:" stood over text that has no quotation signs to show where it ends.
            self._rest = QUOTATION
        self._is_introduced = False
        lines = [line.strip() for line in text.split("\n") if line.strip()]
        start = 0
        for at, line in enumerate(lines):
            if QUOTATION in (*self._asides, self._rest):
                break
            if _WROTE.fullmatch(line) or (at and _is_wrapped_attribution(lines[at - 1], line)):
                first = at - bool(at and _DATED.match(lines[at - 1]) and not _DATED.match(line))
                self._under(self._rest, lines[start:first])
                if at == len(lines) - 1:
                    self._under(QUOTATION, lines[first:])
                    self._is_introduced = True
                    return
                start, self._rest = first, QUOTATION
            elif _HISTORY.fullmatch(line) or _opens_header(lines[at : at + HEADER_LINES]):
                self._under(self._rest, lines[start:at])
                start, self._rest = at, QUOTATION
            elif _SIGNS_OFF.fullmatch(line):
                self._under(self._rest, lines[start:at])
                start, self._rest = at, SIGNATURE
        self._under(self._rest, lines[start:])

    def _under(self, title: str, lines: list[str]) -> None:
        with self.aside(title):
            super().paragraph("\n".join(lines))


def _is_wrapped_attribution(first: str, second: str) -> bool:
    return bool(_DATED.match(first) and _WROTE.fullmatch(f"{first} {second}"))


def _opens_header(lines: list[str]) -> bool:
    return bool(_FROM.fullmatch(lines[0])) and any(map(_NEXT_FIELD.match, lines[1:]))
