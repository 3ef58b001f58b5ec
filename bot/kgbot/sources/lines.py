"""Parts of source lines that remember where they stand."""

from collections.abc import Sequence
from typing import NamedTuple

from kgbot.sources.characters import plain_spaces

TAB_WIDTH = 8


class Line(NamedTuple):
    row: int
    """Counts from 0."""
    column: int
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))

    def after(self, width: int) -> "Line":
        return Line(self.row, self.column + width, self.text[width:])

    def stripped(self) -> "Line":
        text = self.text.lstrip()
        return Line(self.row, self.column + len(self.text) - len(text), text.rstrip())


def aligned(source: Sequence[str]) -> list[str]:
    """For formats where columns count. Only white space changes, so quotations do not."""
    return [plain_spaces(line.lstrip("\f")).expandtabs(TAB_WIDTH).rstrip() for line in source]


def numbered(texts: Sequence[str]) -> list[Line]:
    return [Line(row, 0, text) for row, text in enumerate(texts)]


def joined(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)


def dedented(lines: Sequence[Line]) -> list[Line]:
    margin = min((line.indent for line in lines if line.text), default=0)
    return [line.after(margin) for line in lines]


def indented_end(lines: Sequence[Line], start: int, margin: int = 1) -> int:
    """The end of the lines from `start` that are indented by `margin`, less trailing blanks."""
    end = start
    for at in range(start, len(lines)):
        if lines[at].text:
            if lines[at].indent < margin:
                break
            end = at + 1
    return end


def blank_at(lines: Sequence[Line], start: int) -> int:
    return next((at for at in range(start, len(lines)) if not lines[at].text), len(lines))


def dedent_code(texts: Sequence[str]) -> list[str]:
    """Removes the shared margin, whether tabs or spaces made it, and keeps the tabs beyond."""
    leads = [text[: len(text) - len(text.lstrip(" \t"))] for text in texts]
    widths = [len(lead.expandtabs(TAB_WIDTH)) for lead in leads]
    margin = min((w for w, text in zip(widths, texts, strict=True) if text.strip()), default=0)
    result = []
    for text, lead in zip(texts, leads, strict=True):
        width = taken = 0
        while width < margin and taken < len(lead):
            width += TAB_WIDTH - width % TAB_WIDTH if lead[taken] == "\t" else 1
            taken += 1
        result.append(" " * (width - margin) + text[taken:])
    return result
