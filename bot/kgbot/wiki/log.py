"""The log: an audit trail that only grows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgbot.wiki.editing import splice
from kgbot.wiki.layout import Layout, LogStyle
from kgbot.wiki.markup import visible
from kgbot.wiki.page import Lines
from kgbot.wiki.parse import split_lines

EMPTY_LOG = "# Log\n"
PLAIN_PATH = r"(?![^\"]*(?i:www)\.)[\w./ -]+"
"""One that can stand in a line of the log as it is."""

_START = re.compile(
    r"(?m)^(?:(?P<heading>#{2,3}) \[?|[-*] \[?)(?P<date>\d{4}-\d\d-\d\d)"
    r"(?:[^\]\n]*\] (?P<verb>[A-Za-z]+))?"
)
_FENCED = re.compile(r"(?ms)^```.*?(?:^```|\Z)|<!--.*?(?:-->|\Z)")
"""Where a log shows the form of its entries."""


@dataclass(frozen=True)
class LogEntry:
    date: str
    subject: str
    type: str = "INGEST"


@dataclass(frozen=True)
class Deed:
    """What an entry says was done."""

    run_id: str
    model: str
    read: Sequence[str]
    written: Sequence[str]
    reasoning: str
    created: int = 0
    """How many of the written pages are new."""


def appended_log(layout: Layout, log: str | None, entry: LogEntry, deed: Deed) -> str:
    text = log if log and log.strip() else EMPTY_LOG
    old, at = split_lines(text), place_for_entry(text)
    if layout.log_style is LogStyle.LINE:
        is_listed = at < len(old) or (old and old[-1].startswith("- "))
        gap = [""] if old and old[-1].strip() and not is_listed else []
        return splice(text, Lines(at, at), [*gap, _line(entry, deed)])
    read, written = (
        ", ".join(_code(f"[[{_target(layout, path)}]]") for path in dict.fromkeys(paths))
        for paths in (deed.read, deed.written)
    )
    verb = entry.type if layout.log_style is LogStyle.GENOME else entry.type.lower()
    lines = [
        f"## [{entry.date}] {verb} | {entry.subject}",
        "",
        f"- run_id: `{deed.run_id}`",
        f"- model: {_code(deed.model[:200])}",
        f"- context_read: {read}",
        f"- output_written: {written}",
        f"- reasoning: {deed.reasoning}",
    ]
    return splice(text, Lines(at, at), [*lines, ""] if at < len(old) else ["", *lines])


def _line(entry: LogEntry, deed: Deed) -> str:
    path = deed.read[0]
    source = path if re.fullmatch(PLAIN_PATH, path) else _code(path)
    return (
        f'- [{entry.date}] {entry.type} source="{source}" '
        f"pages_updated={len(set(deed.written)) - deed.created} pages_created={deed.created} "
        f"run_id={deed.run_id} model={_code(deed.model[:200])}"
    )


def place_for_entry(log: str) -> int:
    """The end, unless others write theirs at the top."""
    if not _is_newest_first(log):
        return len(split_lines(log))
    return len(split_lines(log[: _entries(log)[0][0].start()]))


def date_of_new_entry(before: str, after: str) -> str:
    new = Counter(start["date"] for start in _START.finditer(after))
    return max(new - Counter(start["date"] for start in _START.finditer(before)), default="")


def log_style_of(log: str) -> LogStyle:
    """Of the entries that others wrote."""
    styles = Counter(
        (LogStyle.GENOME if (start["verb"] or "").isupper() else LogStyle.HEADING)
        if start["heading"]
        else LogStyle.LINE
        for start in _by_others(log)
    )
    return max((LogStyle.HEADING, *LogStyle), key=styles.__getitem__)


def _is_newest_first(log: str) -> bool:
    dates = [start["date"] for start in _by_others(log)]
    steps = list(pairwise(dates))
    return sum(a > b for a, b in steps) > sum(a < b for a, b in steps)


def _by_others(log: str) -> list[re.Match[str]]:
    return [start for start, text in _entries(log) if not re.search("run_id[:=]", text)]


def _entries(log: str) -> list[tuple[re.Match[str], str]]:
    """A dated item under a dated heading is a part of that entry."""
    starts = list(_START.finditer(_FENCED.sub(lambda block: " " * len(block[0]), log)))
    if starts and starts[0]["heading"]:
        starts = [start for start in starts if start["heading"]]
    ends = [*(start.start() for start in starts[1:]), len(log)]
    return [(start, log[start.start() : end]) for start, end in zip(starts, ends, strict=False)]


def _target(layout: Layout, path: str) -> str:
    return path if layout.is_source(path) else layout.link_target(path)


def log_tail(log: str, limit: int = 20, *, is_private: bool = False) -> str:
    """The last lines. Of a public log, without any entry that speaks of private work."""
    entries = [text for _, text in _entries(log)][:: -1 if _is_newest_first(log) else 1][-limit:]
    shown = "".join(e for e in entries if is_private or "private" not in e.casefold())
    return "\n".join([line[:200] for line in shown.splitlines() if line.strip()][-limit:])


def _code(text: str) -> str:
    return "`" + visible(text).replace("`", "'") + "`"
