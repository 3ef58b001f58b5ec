"""New statements that would fail `secrets`, `inert` or `privacy`, so that a run can drop them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from kgbot.evidence.credentials import added_credentials
from kgbot.gate.decision import Finding
from kgbot.gate.inert import live_content
from kgbot.gate.inert_urls import KnownUrls
from kgbot.gate.privacy import PrivateNames
from kgbot.wiki.diff import PageChange
from kgbot.wiki.page import Lines, Written
from kgbot.wiki.parse import split_lines
from kgbot.wiki.quoting import Sources
from kgbot.wiki.sensitivity import is_private
from kgbot.wiki.snapshot import Snapshot

_Scan = Callable[[str, str, str], Iterable[Finding]]


def hazards(
    pages: Iterable[PageChange],
    sources: Sources,
    wiki: Snapshot | None = None,
    private_paths: Iterable[str] = (),
) -> dict[str, str]:
    """The reason, by `PageChange.key`. It never repeats the text.

    With the `wiki` that the pages are in, references to pages marked private are found too.
    """
    pages = tuple(pages)
    known = KnownUrls(sources, (page.before or "" for page in pages))
    names = PrivateNames([wiki] if wiki else (), private_paths, sources).references
    scans: tuple[_Scan, ...] = (
        lambda path, before, after: added_credentials([(path, before, after)]),
        lambda path, before, after: () if is_private(path) else names(path, before, after),
        lambda path, before, after: live_content(path, before, after, known),
    )
    reasons: dict[str, str] = {}
    for change in (change for change in pages if change.added):
        for scan in scans:
            for finding in scan(change.path, change.before or "", change.after or ""):
                for statement in _to_blame(change, finding, scan):
                    reasons.setdefault(change.key(statement), finding.message)
    return reasons


def _to_blame(change: PageChange, finding: Finding, scan: _Scan) -> Sequence[Written]:
    """The narrowest set of new statements without which the line would be sound."""
    line = (finding.line or 1) - 1
    if on_line := [s for s in change.added if _has(s.lines, line)]:
        return [s for s in on_line if any(scan(change.path, "", s.raw))] or on_line
    return list(_brought_in(change, line))


def _brought_in(change: PageChange, line: int) -> Iterator[Written]:
    """Those that the footnote, heading, table header, credit or name on this line comes with."""
    page = change.new
    labels = {note.label for note in page.footnotes if _has(note.lines, line)}
    sections = [heading.section for heading in page.headings if _has(heading.lines, line)]
    is_name = line < len(split_lines(page.frontmatter.raw))
    is_statement = any(_has(s.lines, line) for s in page.statements)
    for statement in change.added:
        if (
            is_name
            or labels.intersection(statement.labels)
            or any(statement.section[: len(section)] == section for section in sections)
            or (_has(statement.container, line) and not is_statement)
        ):
            yield statement


def _has(lines: Lines, line: int) -> bool:
    return lines.start <= line < lines.end
