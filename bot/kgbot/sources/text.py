"""Plain text: paragraphs, bullets and underlined headings, or the turns of a conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgbot.sources.chat_pages import is_chat_text
from kgbot.sources.decoding import decode_lines
from kgbot.sources.header import read_header
from kgbot.sources.inline import Mark, code_marks
from kgbot.sources.lines import Line, aligned, numbered
from kgbot.sources.outline import QUOTATION, Outline
from kgbot.sources.typed_chats import talk_in
from kgbot.sources.typed_chats.meetings import is_speaker_line
from kgbot.sources.typed_chats.turns import Talk
from kgbot.wiki.source import Document, Form, Origin, Sentence

_RULE = re.compile(r"([=\-~*_#^+])\1{2,}+$")
_MARKER = re.compile(r" *+(?:[-*+•◦▪‣·–]|(?P<step>\d{1,3}[.)]|\(\w{1,3}\)|[a-z][.)])) +(?=\S)")
_QUOTED = re.compile(r" *+>[> ]*+(?!=)")
_STAMP = re.compile(r"\W{0,3}(?:\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?,?[ T])?\d\d?:\d\d")
_FIXED_SPACE = re.compile("[\xa0\u202f]")
_CODE = re.compile(r"(?<!`)(``?)([^`\n']{1,200}+)\1(?!`)")


def read(data: bytes) -> Document:
    typed = decode_lines(data)
    # A tab between a speaker and a time could shrink to one space.
    spaced = aligned([_FIXED_SPACE.sub(" ", line).replace("\t", "  ") for line in typed])
    if talk := talk_in(numbered(spaced)):
        return _document_of(talk, Outline(spaced, code_spans))
    source = aligned(typed)
    lines = numbered(source)
    outline = Outline(source, code_spans)
    read_lines(outline, lines[read_header(lines, outline) :])
    if is_chat_text(source):
        outline.metadata.origin = Origin.MODEL
    return outline.document()


def _document_of(talk: Talk, outline: Outline) -> Document:
    """Each turn is read alone. A rule in it makes no heading, which would cover later turns."""
    outline.metadata.origin = Origin.CONVERSATION
    outline.metadata.add("title", talk.title)
    outline.metadata.add("date", talk.date)
    for voice, lines in talk.turns:
        outline.voice = voice
        read_lines(
            outline,
            [x.after(len(x.text)) if _RULE.match(x.text.lstrip("> ")) else x for x in lines],
        )
    document = outline.document()
    return replace(document, sentences=tuple(map(_with_quoting_shown, document.sentences)))


def _with_quoting_shown(sentence: Sentence) -> Sentence:
    if sentence.voice and QUOTATION in sentence.headings:
        return replace(sentence, voice=sentence.voice.quoting)
    return sentence


def read_lines(outline: Outline, lines: Sequence[Line]) -> None:
    """Also for plain text within another format. No line may end in white space."""
    _Scanner(outline).scan(lines)


def code_spans(text: str) -> Iterator[Mark]:
    for match in _CODE.finditer(text):
        yield from code_marks(match.start(), match.end(), match[2])


class _Scanner:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._paragraph: list[Line] = []
        self._margins: list[int] = []
        """Where the marker of each open list item stands."""
        self._underlines: list[str] = []
        self._quoting = False

    def scan(self, lines: Sequence[Line]) -> None:
        for line in lines:
            quoted = _QUOTED.match(line.text)
            if quoted and self._paragraph and not self._quoting and line.text.lstrip()[1:2] != " ":
                quoted = None
            self._quote(bool(quoted))
            self._line(line.after(quoted.end()) if quoted else line)
        self._quote(False)
        self._end_items(0)

    def _quote(self, quoting: bool) -> None:
        if quoting != self._quoting:
            self._end_items(0)
            self._quoting = quoting
            if quoting:
                self._outline.open_aside(QUOTATION)
            else:
                self._outline.close_aside()

    def _line(self, line: Line) -> None:
        if not line.text:
            self._flush()
        elif rule := _RULE.match(line.text.lstrip()):
            self._underline(rule[1])
        elif (marker := _MARKER.match(line.text)) and self._starts_item(line, marker):
            self._end_items(line.indent)
            self._margins.append(line.indent)
            self._outline.open_item(Form.STEP if marker["step"] else Form.ITEM)
            self._paragraph.append(line.after(marker.end()))
        else:
            if not self._paragraph or self._starts_entry(line):
                self._end_items(line.indent)
            self._paragraph.append(line)

    def _starts_entry(self, line: Line) -> bool:
        """The entries of a log, or of a chat in a form that is not known, end without a stop."""
        first = self._paragraph[0].text
        return any(opens(line.text) and opens(first) for opens in (_STAMP.match, is_speaker_line))

    def _starts_item(self, line: Line, marker: re.Match[str]) -> bool:
        """Wrapping can bring a number or a dash to the start of a line in mid-sentence."""
        if not self._paragraph or self._margins:
            return True
        previous = self._paragraph[-1].text
        if previous[-1] in ".:!?：。" or len(previous) < 50:
            return True
        return marker["step"] in ("1.", "1)") or line.text.lstrip()[0] in "*•◦▪‣"

    def _underline(self, sign: str) -> None:
        if len(self._paragraph) == 1 and not self._margins and self._paragraph[0].text[-1] != ".":
            if sign not in self._underlines:
                self._underlines.append(sign)
            self._outline.heading(self._underlines.index(sign) + 1, [self._paragraph.pop()])
        self._end_items(0)

    def _end_items(self, indent: int) -> None:
        self._flush()
        while self._margins and self._margins[-1] >= indent:
            self._margins.pop()
            self._outline.close_item()

    def _flush(self) -> None:
        if self._paragraph:
            self._outline.paragraph(self._paragraph)
            self._paragraph = []
