"""The titles of a long page's parts: `Tank`, `Tank (part 2)`."""

import re

_PART = re.compile(r"(.+) \(part (\d{1,4})\)")


def whole_title(title: str) -> str:
    match = _PART.fullmatch(title)
    return match[1] if match else title


def next_part(title: str) -> str:
    match = _PART.fullmatch(title)
    return f"{whole_title(title)} (part {int(match[2]) + 1 if match else 2})"
