"""Text that a reader cannot see: characters with no shape, and what stands in comments."""

import re
import unicodedata
from collections.abc import Iterator

from kgbot.gate.inert_pieces import Version
from kgbot.wiki.markup import INLINE
from kgbot.wiki.parse import split_lines

_JOINERS = "\u200c\u200d"
_BLANK_LETTERS = "\u034f\u115f\u1160\u17b4\u17b5\u2065\u2800\u3164\uffa0"
_SIGNS_WITH_SHAPE = "\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2\U000110bd\U000110cd"
_UNUSUAL = re.compile(r"[^\t\n\r -~]")
_SELECTOR = re.compile("[\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0000-\U000e0fff]")
# Arabic to Sinhala, Tibetan, Myanmar, Khmer and Mongolian, and Arabic's presentation forms.
_JOINING_SCRIPT = re.compile("[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]")
_EMOJI = "[\u2190-\u2bff\U0001f000-\U0001faff]"
_JOINED_EMOJI = re.compile(f"(?:(?<={_EMOJI})|(?<={_EMOJI}\ufe0f))\u200d{_EMOJI}")
_FLAGS = re.compile(
    "|".join(
        "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in code) + "\U000e007f"
        for code in ("gbeng", "gbsct", "gbwls")
    )
)

_OPENER = re.compile(
    r"%%|<!--|<(?P<always>details|noscript|script|style|template|textarea)\b"
    r"|<(?P<styled>[a-z][\w-]{0,30}+)[^<>]{0,500}?"
    r"(?:\shidden\b|display\s*:\s*none|visibility\s*:\s*hidden)",
    re.IGNORECASE,
)


def hidden_characters(text: str) -> Iterator[str]:
    """Joiners and selectors pass singly, where a script or an emoji has a use for them."""
    text = _FLAGS.sub("\U0001f3f4", text)
    for match in _UNUSUAL.finditer(text):
        if _is_hidden(match[0]) and not _is_needed(text, match.start()):
            yield match[0]


def _is_hidden(character: str) -> bool:
    if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp"):
        return character not in _SIGNS_WITH_SHAPE
    return character in _BLANK_LETTERS or bool(_SELECTOR.match(character))


def _is_needed(text: str, at: int) -> bool:
    character, before = text[at], text[at - 1] if at else " "
    if _JOINED_EMOJI.match(text, at):
        return True
    if _is_hidden(before):
        return False
    if character in _JOINERS:
        return bool(_JOINING_SCRIPT.match(before))
    if character in "\ufe0e\ufe0f":
        is_keycap = text[at + 1 : at + 2] == "\u20e3"
        return is_keycap or before == "ℹ" or not (before.isascii() or before.isalpha())
    if "\ufe00" <= character <= "\ufe0d" or "\U000e0100" <= character <= "\U000e011f":
        return unicodedata.name(before, "").startswith("CJK") or (
            character == "\ufe00" and not before.isascii() and not before.isalpha()
        )
    return "\u180b" <= character <= "\u180f" and "\u1820" <= before <= "\u18aa"


def hidden_lines(version: Version) -> Iterator[tuple[str, int]]:
    """What each line has in a comment or a hidden element, or after a fence that never closes."""
    lines = split_lines(version.text)
    for token in version.tokens:
        if token.type == "fence" and token.map:
            start, end = token.map
            code_lines = len(split_lines(token.content))
            if start + 1 + code_lines >= min(end, len(lines)):  # No line is left for a closer.
                numbered = enumerate(lines[start:end], start + 1)
                yield from ((line.strip(), at) for at, line in numbered if line.strip())
    if _OPENER.search(version.text):
        yield from _commented(version.text, _without_code(version, lines))


def _commented(text: str, markup: str) -> Iterator[tuple[str, int]]:
    position, line = 0, 1
    while opener := _OPENER.search(markup, position):
        name = opener["always"] or opener["styled"]
        end_mark = f"</{name}" if name else "%%" if opener[0] == "%%" else "-->"
        closer = re.compile(end_mark, re.IGNORECASE).search(markup, opener.end())
        line += len(split_lines(text[position : opener.start()] + ".")) - 1
        position = closer.end() if closer else len(text)
        parts = split_lines(text[opener.start() : position])
        yield from ((part.strip(), at) for at, part in enumerate(parts, line) if part.strip())
        line += len(parts) - 1


def _without_code(version: Version, lines: list[str]) -> str:
    """As long as the text, with spaces for code and escapes."""
    lines = list(lines)
    leaves = (token for token in version.tokens if token.type in ("fence", "code_block", "inline"))
    for (start, end), kind in {tuple(t.map): t.type for t in leaves if t.map}.items():
        block = lines[start:end]
        text = "".join(block)
        blanked = INLINE.sub(_blank, text) if kind == "inline" else " " * len(text)
        lines[start:end] = [blanked, *[""] * (len(block) - 1)]
    return "".join(lines)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0]) if match["escaped"] or match["code"] else match[0]
