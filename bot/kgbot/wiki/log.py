"""The log: an audit trail that only grows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.wiki.editing import splice
from kgbot.wiki.layout import Layout
from kgbot.wiki.markup import visible
from kgbot.wiki.page import Lines
from kgbot.wiki.parse import split_lines

EMPTY_LOG = "# Log\n"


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


def appended_log(layout: Layout, log: str | None, entry: LogEntry, deed: Deed) -> str:
    text = EMPTY_LOG if log is None else log
    read, written = (
        ", ".join(_code(f"[[{_target(layout, path)}]]") for path in dict.fromkeys(paths))
        for paths in (deed.read, deed.written)
    )
    lines = [
        "",
        f"## [{entry.date}] {entry.type} | {entry.subject}",
        "",
        f"- run_id: `{deed.run_id}`",
        f"- model: {_code(deed.model[:200])}",
        f"- context_read: {read}",
        f"- output_written: {written}",
        f"- reasoning: {deed.reasoning}",
    ]
    end = len(split_lines(text))
    return splice(text, Lines(end, end), lines)


def _target(layout: Layout, path: str) -> str:
    return path if layout.is_source(path) else layout.link_target(path)


def log_tail(log: str, limit: int = 20, *, is_private: bool = False) -> str:
    """The last lines. Of a public log, without any entry that speaks of private work."""
    entries = re.split(r"(?m)^(?=## \[)", log)[1:][-limit:]
    shown = "".join(e for e in entries if is_private or "private" not in e.casefold())
    return "\n".join([line[:200] for line in shown.splitlines() if line.strip()][-limit:])


def _code(text: str) -> str:
    return "`" + visible(text).replace("`", "'") + "`"
