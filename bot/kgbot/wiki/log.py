"""The log: an audit trail that only grows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.wiki.changes import ChangeSet
from kgbot.wiki.editing import splice
from kgbot.wiki.layout import Layout
from kgbot.wiki.markup import visible
from kgbot.wiki.page import Lines
from kgbot.wiki.parse import split_lines

EMPTY_LOG = "# Log\n"

_PATHS = r"`\[\[[^`\n]+\]\]`(?:, `\[\[[^`\n]+\]\]`)*"
_ENTRY = re.compile(
    r"\n+## \[(?P<date>\d{4}-\d\d-\d\d)\] INGEST \| (?P<subject>[^\s<\[`]+)\n\n"
    r"- run_id: `[\w-]+`\n"
    r"- model: `[^`\n]{1,200}`\n"
    rf"- context_read: {_PATHS}\n"
    rf"- output_written: {_PATHS}\n"
    r"- reasoning: Added \d+ and removed \d+ statements from this source\.\n"
)


@dataclass(frozen=True)
class LogEntry:
    date: str
    subject: str


def appended_log(
    layout: Layout,
    log: str | None,
    changes: ChangeSet,
    entry: LogEntry,
    written: Sequence[str],
    counts: tuple[int, int],
) -> str:
    text = EMPTY_LOG if log is None else log
    targets = ", ".join(_code(f"[[{layout.link_target(path)}]]") for path in written)
    lines = [
        "",
        f"## [{entry.date}] INGEST | {entry.subject}",
        "",
        f"- run_id: `{changes.run_id}`",
        f"- model: {_code(changes.writer[:200])}",
        f"- context_read: {_code(f'[[{changes.provenance.source.path}]]')}",
        f"- output_written: {targets}",
        f"- reasoning: Added {counts[0]} and removed {counts[1]} statements from this source.",
    ]
    end = len(split_lines(text))
    return splice(text, Lines(end, end), lines)


def read_entries(added: str) -> list[LogEntry] | None:
    """The entries in text that was appended to a log, or `None` if it has anything else in it."""
    text, position, entries = added.replace("\r\n", "\n"), 0, []
    while match := _ENTRY.match(text, position):
        entries.append(LogEntry(match["date"], match["subject"]))
        position = match.end()
    return entries if position == len(text) else None


def log_tail(log: str, limit: int = 20) -> str:
    """The last lines, without any entry that speaks of private work."""
    entries = re.split(r"(?m)^(?=## \[)", log)[1:][-limit:]
    public = "".join(entry for entry in entries if "private" not in entry.casefold())
    return "\n".join([line[:200] for line in public.splitlines() if line.strip()][-limit:])


def _code(text: str) -> str:
    return "`" + visible(text).replace("`", "'") + "`"
