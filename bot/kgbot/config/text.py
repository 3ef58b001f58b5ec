"""Decoding the operator's files. Agents need this too, and start faster without pydantic."""

import codecs

from kgbot.errors import UsageError


def read_text(data: bytes, name: str) -> str:
    """Takes what editors on any system save: a byte order mark, UTF-16 or CRLF."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeError:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
