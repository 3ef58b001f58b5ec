"""The RFC 822 header block that opens a PEP or a saved mail."""

import re
from collections.abc import Sequence

from kgbot.sources.lines import Line, blank_at, joined
from kgbot.sources.outline import METADATA, Outline

_FIELD = re.compile(r"([A-Za-z][\w-]{0,40}):(?: |$)")
_TELLING = frozenset({"title", "subject", "author", "from", "date", "created", "status"})


def read_header(lines: Sequence[Line], outline: Outline) -> int:
    """Returns where the body starts. A lone `Note: ...` or a dialogue is no header."""
    start = next((at for at, line in enumerate(lines) if line.text), 0)
    end = blank_at(lines, start)
    fields: list[tuple[str, list[Line]]] = []
    for line in lines[start:end]:
        if match := _FIELD.match(line.text):
            fields.append((match[1], [line]))
        elif fields and line.text[0].isspace():
            fields[-1][1].append(line)
        else:
            return 0
    if len(fields) < 2 or not any(name.lower() in _TELLING for name, _ in fields):
        return 0
    outline.open_aside(METADATA)
    for name, field in fields:
        if value := outline.inline(joined(field)[len(name) + 1 :]).bare():
            outline.metadata.add(name, value)
            outline.field(field)
    outline.close_aside()
    return end
