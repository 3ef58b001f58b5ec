"""What stands under an Org headline: paragraphs, lists, tables, blocks and footnotes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from kgbot.sources.inline import Kind, Mark, Markup
from kgbot.sources.lines import Line
from kgbot.sources.outline import QUOTATION, Outline, Row
from kgbot.wiki.source import Form

BEGIN = re.compile(r"(?i)#\+begin_(\S+) *")
KEYWORD = re.compile(r"#\+([\w-]{1,100})(?:\[[^\]]{0,200}\])?: *")

_UNREAD = re.compile(
    r"(?i)#(?: |$)|#\+(?!begin_|caption[:\[])\S|-{5,}$|:[\w-]{1,100}:$|clock: \[|-\*-.*-\*-$"
)
_FIXED = re.compile(r":(?: |$)")
_PLANNING = re.compile(r"(?:SCHEDULED|DEADLINE|CLOSED): [<\[]")
_FOOTNOTE = re.compile(r"\[fn:[\w-]{1,100}\] *")
_BULLET = re.compile(r"(?:[-+*]|(?P<step>\d{1,9}[.)]))(?: +(?:\[@\w{1,9}\] *)?|$)")
_LETTER = re.compile(r"(?P<step>[a-z][.)]) +")
_TASK = re.compile(r"\[([ xX-])\](?=\s)")
_TASK_STATES = {" ": "(to do)", "x": "(done)", "-": "(partly done)"}
_TERM = re.compile(r"[^\n]{1,200}?( ::)(?=\s|$)")
_LATEX = re.compile(r"\\begin\{([\w*]{1,30})\}")
_ESCAPING_COMMA = re.compile(r"^(\s*+),(?=,*+(?:\*|#\+))")
_RULE = re.compile(r"[|+]-")
_TABLE = re.compile(r"\||\+-[-+]*$")
_COOKIE = re.compile(r"|<[lcr]?\d*>|/|<>?|>")
_ADMONITIONS = frozenset({"note", "tip", "warning", "caution", "important", "abstract", "aside"})


def is_read(line: Line) -> bool:
    return bool(line.text) and not _UNREAD.match(line.text.lstrip())


class Ends:
    """Finds closing lines at once, since thousands of unclosed blocks would each search all."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._found: dict[str, list[int]] = {}
        for at, line in enumerate(lines):
            if (text := line.text.lstrip().lower()).startswith(("#+end_", ":end:", "\\end{")):
                self._found.setdefault(text, []).append(at)

    def after(self, start: int, closer: str) -> int | None:
        found = self._found.get(closer.lower(), [])
        index = bisect_right(found, start)
        return found[index] if index < len(found) else None


class Body:
    def __init__(self, outline: Outline, markup: Markup, source: Sequence[str]) -> None:
        """`source` still has its tabs, for code."""
        self._outline, self._markup, self._source = outline, markup, source
        self._paragraph: list[Line] = []
        self._opens_item = False
        self._margins: list[int] = []
        """Where the bullet of each open list item stands."""

    def read(self, lines: Sequence[Line]) -> None:
        ends, at = Ends(lines), 0
        while at < len(lines):
            at = self._element(lines, at, ends)
        self._end_items(0)

    def _element(self, lines: Sequence[Line], at: int, ends: Ends) -> int:
        """Returns where the next one starts."""
        line, indent = lines[at].stripped(), lines[at].indent
        text = line.text
        if not text:
            self._flush()
            return at + 1
        if self._margins and self._margins[-1] >= indent:
            self._end_items(indent)
        if begin := BEGIN.match(text):
            # One that is never closed may still be a comment, so it is not taken for prose.
            end = ends.after(at, f"#+end_{begin[1]}") or len(lines)
            self._block(begin[1].lower(), text[begin.end() :], lines[at + 1 : end])
            return end + 1
        if (latex := _LATEX.match(text)) and (last := ends.after(at, f"\\end{{{latex[1]}}}")):
            self._code(lines[at : last + 1], "latex")
            return last + 1
        if _FIXED.match(text):
            end = _run(lines, at, _FIXED)
            self._flush()
            self._outline.code([each.stripped().after(2) for each in lines[at:end]], "text")
            return end
        if _TABLE.match(text):
            end = _run(lines, at, _TABLE)
            self._table(lines[at:end])
            return end
        self._line(line, indent)
        return at + 1

    def _line(self, line: Line, indent: int) -> None:
        text = line.text
        may_be_lettered = not self._paragraph or self._opens_item
        if _UNREAD.match(text):
            self._flush()
        elif caption := KEYWORD.match(text):
            self._flush()
            self._outline.paragraph([line.after(caption.end())])
        elif _PLANNING.match(text):
            self._flush()
            self._outline.field([line])
        elif not indent and (footnote := _FOOTNOTE.match(text)):
            self._flush()
            self._paragraph.append(line.after(footnote.end()))
        elif bullet := _BULLET.match(text) or (_LETTER.match(text) if may_be_lettered else None):
            self._flush()
            self._margins.append(indent)
            self._outline.open_item(Form.STEP if bullet["step"] else Form.ITEM)
            self._paragraph, self._opens_item = [line.after(bullet.end())], True
        else:
            self._paragraph.append(line)

    def _block(self, name: str, arguments: str, lines: Sequence[Line]) -> None:
        if name in ("src", "example"):
            self._code(lines, arguments.partition(" ")[0] if name == "src" else "text")
            return
        self._flush()
        if name not in ("comment", "export", "html", "latex"):
            title = name.capitalize() if name in _ADMONITIONS else ""
            self._outline.open_aside(QUOTATION if name == "quote" else title)
            Body(self._outline, self._markup, self._source).read(lines)
            self._outline.close_aside()

    def _code(self, lines: Sequence[Line], language: str) -> None:
        self._flush()
        shown = [_ESCAPING_COMMA.sub(r"\1", self._source[line.row]).rstrip() for line in lines]
        self._outline.code(lines, "" if language.startswith((":", "-")) else language, shown)

    def _table(self, lines: Sequence[Line]) -> None:
        self._flush()
        rows: list[Row] = []
        has_header = False
        for line in lines:
            text = line.text.strip()
            cells = [cell.strip() for cell in text[1:].removesuffix("|").split("|")]
            if _RULE.match(text):
                has_header |= len(rows) == 1
            elif not all(map(_COOKIE.fullmatch, cells)):
                rows.append(Row(line.row, line.row, cells))
        self._outline.table(rows[0] if has_header else None, rows[has_header:])

    def _item_marks(self, text: str) -> Iterator[Mark]:
        """A task that is still open must not read as a thing that was done."""
        task, term, marks = _TASK.match(text), _TERM.match(text), list(self._markup(text))
        if task:
            marks = [mark for mark in marks if mark.start >= task.end()]
            marks.append(Mark(0, task.end(), Kind.OPEN, _TASK_STATES[task[1].lower()]))
        if term and not any(m.start < term.end() and term.start(1) < m.end for m in marks):
            marks.append(Mark(*term.span(1), Kind.CLOSE, ":"))
        yield from sorted(marks, key=lambda mark: mark.start)

    def _end_items(self, indent: int) -> None:
        self._flush()
        while self._margins and self._margins[-1] >= indent:
            self._margins.pop()
            self._outline.close_item()

    def _flush(self) -> None:
        if self._paragraph:
            self._outline.paragraph(self._paragraph, self._item_marks if self._opens_item else None)
        self._paragraph, self._opens_item = [], False


def _run(lines: Sequence[Line], start: int, pattern: re.Pattern[str]) -> int:
    others = (at for at in range(start, len(lines)) if not pattern.match(lines[at].text.lstrip()))
    return next(others, len(lines))
