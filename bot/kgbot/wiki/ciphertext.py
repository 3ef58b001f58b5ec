"""Recognising git-crypt's output without a key."""

import re
from contextlib import suppress

HEADER = b"\0GITCRYPT\0"
OVERHEAD = len(HEADER) + 12
"""The header and a nonce. What follows is as long as the plaintext."""

_RUN = 40
_READABLE = re.compile(rb"[\t\n\r -~]{%d}|(?:[\t\n\r -~]\0){%d}|\0{%d}" % (_RUN, _RUN // 2, _RUN))


def has_header(data: bytes) -> bool:
    return data.startswith(HEADER)


def is_ciphertext(data: bytes) -> bool:
    """Anyone can put the header before a text. True ciphertext fails this under once in 10^9."""
    if not has_header(data) or len(data) < OVERHEAD or _READABLE.search(data, len(HEADER)):
        return False
    body = data[len(HEADER) :]
    with suppress(UnicodeDecodeError):
        return len(body.decode().encode()) < _RUN
    return True
