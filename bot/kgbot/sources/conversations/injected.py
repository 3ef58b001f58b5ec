"""What a program puts into a message, in tags, and which is therefore nobody's word."""

import re

_OPENS = r"(?:^[ \t]*<([A-Za-z][\w-]{0,60})|<([a-z]{1,30}[_-][\w-]{1,60}))(?: [^<>\n]{0,500})?>"
_ANY = re.compile(_OPENS, re.MULTILINE)


def typed(text: str) -> str:
    """Without any element that starts a line or has a name such as `system-reminder`.

    Programs add new tags all the time, so none is trusted. The price is a pasted piece of XML.
    """
    return _without(_ANY, text)


def without_tags(text: str, *names: str) -> str:
    return _without(re.compile(rf"<({'|'.join(names)})(?: [^<>]{{0,500}})?>"), text)


def _without(opening: re.Pattern[str], text: str) -> str:
    """An element that is left open runs to the end, if it starts a line."""
    closings: dict[str, list[int]] = {}
    for match in re.finditer(r"</([\w-]{1,91})>", text):
        closings.setdefault(match[1], []).append(match.end())
    kept, at = [], 0
    for match in opening.finditer(text):
        # To the last closing tag, since what is enclosed may quote an earlier one.
        end = closings.get(match[match.lastindex or 1], [0])[-1]
        if match.start() >= at and (end > match.start() or match[1]):
            kept.append(text[at : match.start()])
            at = end if end > match.start() else len(text)
    return "\n\n".join([*kept, text[at:]]).strip()
