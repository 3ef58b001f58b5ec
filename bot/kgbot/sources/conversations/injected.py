"""What a program puts into a message, in tags, and which is therefore nobody's word."""

import re

_OPENS = r"(?:^[ \t]*<([A-Za-z][\w-]{0,60})|<([a-z]{1,30}[_-][\w-]{1,60}))(?: [^<>\n]{0,500})?>"
_ANY = re.compile(_OPENS, re.MULTILINE)
_CUT_OFF = re.compile(
    r"[ \t]*<(?:ant(?:Thinking|Artifact)|(?:system|local|command|bash|ide|task|tool|teammate)[_-]"
    r"(?!(?:name|id|dir|path)>)|user[_-](?:prompt|instructions|shell|memory)|environment_context"
    r"|\w+[_-][^<>\n]*>[ \t]*(?:\n|\Z))"
)
"""A program's tag that has lost its end, as opposed to a placeholder such as `<root>/data`."""


def typed(text: str) -> str:
    """Without any element that starts a line or has a name such as `system-reminder`.

    Programs add new tags all the time, so none is trusted. The price is a pasted piece of XML.
    """
    return _without(_ANY, text)


def without_tags(text: str, *names: str) -> str:
    return _without(re.compile(rf"<({'|'.join(names)})(?: [^<>]{{0,500}})?>"), text)


def _without(opening: re.Pattern[str], text: str) -> str:
    """An element that is left open runs to the end, if it is a program's and starts a line."""
    closings: dict[str, list[int]] = {}
    for match in re.finditer(r"</([\w-]{1,91})>", text):
        closings.setdefault(match[1], []).append(match.end())
    kept, at = [], 0
    for match in opening.finditer(text):
        # To the last closing tag, since what is enclosed may quote an earlier one.
        end = closings.get(match[match.lastindex or 1], [0])[-1]
        is_cut_off = match[1] and _CUT_OFF.match(text, match.start())
        if match.start() >= at and (end > match.start() or is_cut_off):
            kept.append(text[at : match.start()])
            at = end if end > match.start() else len(text)
    return "\n\n".join([*kept, text[at:]]).strip()
