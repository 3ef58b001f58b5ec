"""The words of a commit and of a pull request. Text from sources and models stays text in them."""

import re

from kgbot.config.assets import Template
from kgbot.evidence.credentials import masked
from kgbot.gate.decision import Decision
from kgbot.jobs.records import Work
from kgbot.wiki.changes import ChangeSet
from kgbot.wiki.conflicts import Case, recommendation
from kgbot.wiki.markup import escape, visible
from kgbot.wiki.render import Rendering

MAX_LISTED = 40


def commit_message(template: Template, changes: ChangeSet, rendering: Rendering) -> str:
    source = changes.provenance.source
    return template.render(
        slug=rendering.slug,
        added=sum(len(page.added) for page in rendering.pages),
        removed=sum(len(page.removed) for page in rendering.pages),
        pages=len(rendering.pages),
        run_id=changes.run_id,
        source_id=source.id,
        source_hash=source.hash,
    )


def describe(
    template: Template, work: Work, rendering: Rendering, decision: Decision, branch: str
) -> str:
    changes, verdict = work.changes, work.verdict
    blocking = []
    for rule in decision.blocking:
        blocking += [(rule.id, _text(str(finding))) for finding in rule.findings[:MAX_LISTED]]
        if more := len(rule.findings[MAX_LISTED:]):
            blocking.append((rule.id, f"And {more} more."))
    return template.render(
        blocking=blocking,
        branch=branch,
        source=_text(changes.provenance.source.path),
        writer=_text(changes.writer),
        reviewer=_text(verdict.reviewer if verdict else "none"),
        planted=verdict.planted if verdict and not verdict.void else 0,
        caught=verdict.caught if verdict else 0,
        pages=[
            {
                "path": _text(page.path).replace("|", "\\|"),
                "is_new": page.before is None,
                "added": len(page.added),
                "removed": len(page.removed),
            }
            for page in rendering.pages
        ],
        setbacks=[
            (_text(s.text, 300), _text(s.reason), s.dropped or s.withheld) for s in changes.setbacks
        ],
        contested=[
            (_text(point.new.statement.words, 300), _text(point.concept), len(point.along))
            for point in changes.contested
        ],
        rules=decision.rules,
    )


def describe_conflict(template: Template, case: Case, decision: Decision, branch: str) -> str:
    points = [
        {
            "page": _text(point.path),
            "existing": point.existing and _text(point.existing.statement.words, 600),
            "existing_source": point.existing and _text(point.existing.source or "a person's"),
            "new": _text(point.new.statement.words, 600),
            "new_source": _text(point.new.source),
            "recommendation": recommendation(point),
        }
        for point in case.points[:MAX_LISTED]
    ]
    source, path = _text(case.source.path), _text(case.path)
    return template.render(
        source=source, path=path, points=points, branch=branch, rules=decision.rules
    )


def _text(text: str, limit: int | None = None) -> str:
    """Forges act on `@name` and `#1` even behind a backslash, so a word joiner parts them."""
    return re.sub(r"([@#])(?=\w)", "\\1\u2060", escape(masked(visible(text))[:limit]))
