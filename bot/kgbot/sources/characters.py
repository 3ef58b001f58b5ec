"""Makes a source's characters fit to show on a page."""

import re

_HIDDEN = re.compile(
    r"\x1b\[[0-9;]{0,30}[A-Za-z]|"
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e007f]"
)
"""Terminal colours; control, direction, zero-width and tag characters. Joiners stay."""
_ODD_BREAK = re.compile("[\x0b\x0c\x1c-\x1f\x85\u2028\u2029]")

STRUCK = "(struck out: "


def fold(text: str) -> str:
    return " ".join(text.split())


def visible(text: str) -> str:
    """Keeps tabs and line feeds, so that it serves for code too."""
    return plain_spaces(_HIDDEN.sub("", text))


def struck(text: str) -> str:
    return f"{STRUCK}{text})"


def plain_spaces(text: str) -> str:
    """Turns what only some programs take for a line end into a space."""
    return _ODD_BREAK.sub(" ", text)


def label(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where it can be."""
    text = fold(visible(text))
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…"


def code_span(code: str) -> str:
    """Fenced as CommonMark requires: by a run of backticks that the code lacks."""
    code = fold(visible(code))
    if not code:
        return ""
    runs = {len(run) for run in re.findall("`+", code)}
    fence = "`" * next(length for length in range(1, len(runs) + 2) if length not in runs)
    padding = " " if "`" in (code[0], code[-1]) else ""
    return f"{fence}{padding}{code}{padding}{fence}"
