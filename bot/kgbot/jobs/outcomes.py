"""What happened to a source, in the terms of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from kgbot.forges.protocol import PullRequest
from kgbot.gate.decision import Decision
from kgbot.jobs.conflicts import Opened
from kgbot.jobs.landing import Landing
from kgbot.jobs.records import Setaside
from kgbot.reports.report import (
    ConflictReport,
    FindingReport,
    GateReport,
    Outcome,
    PullReport,
    RuleReport,
    SourceReport,
    Tally,
)
from kgbot.wiki.source import Source

_Report = TypeVar("_Report", SourceReport, ConflictReport)


def source_report(source: Source, result: Landing | Setaside) -> SourceReport:
    if isinstance(result, Setaside):
        return SourceReport(source.id, source.path, Outcome(result.kind), result.reason)
    pull, verdict, pages = result.pull, result.work.verdict, result.rendering.pages
    setbacks = result.work.changes.setbacks
    dropped, withheld = sum(s.dropped for s in setbacks), sum(s.withheld for s in setbacks)
    return SourceReport(
        source.id,
        source.path,
        Outcome.MERGED if result.is_merged else Outcome.HELD,
        result.waiting or result.decision.reason,
        _pull_report(pull),
        _gate_report(result.decision),
        statements=Tally(
            written=sum(len(page.added) for page in pages),
            replaced_by_quotation=len(setbacks) - dropped - withheld,
            dropped=dropped,
            faults_planted=verdict.planted if verdict else 0,
            faults_caught=verdict.caught if verdict else 0,
            contested=len(result.work.changes.contested),
            withheld=withheld,
        ),
        pages=tuple(page.path for page in pages),
    )


def conflict_report(opened: Opened) -> ConflictReport:
    case, pull = opened.case, _pull_report(opened.pull)
    return ConflictReport(case.source.id, case.source.path, case.concept, case.path, pull)


def held_as_conflict(report: SourceReport, conflicts: Sequence[Opened]) -> SourceReport:
    """A source of which nothing else is left has its conflict's pull request for its own."""
    own = [opened for opened in conflicts if opened.case.source.id == report.id]
    if report.outcome is not Outcome.SKIPPED or not own:
        return report
    return replace(
        report,
        outcome=Outcome.HELD,
        reason=own[0].pull.proposal.reason,
        pull_request=_pull_report(own[0].pull),
        gate=_gate_report(own[0].decision),
        statements=Tally(contested=sum(len(opened.case.points) for opened in own)),
    )


def with_head(report: _Report, heads: Mapping[int, str]) -> _Report:
    pull = report.pull_request
    if pull is None or pull.number not in heads:
        return report
    return replace(report, pull_request=replace(pull, head=heads[pull.number]))


def _pull_report(pull: PullRequest) -> PullReport:
    return PullReport(pull.number, pull.proposal.branch, pull.proposal.head)


def _gate_report(decision: Decision) -> GateReport:
    rules = tuple(
        RuleReport(
            rule.id,
            rule.status,
            tuple(FindingReport(f.path, f.line, f.message) for f in rule.findings),
            rule.exemption,
        )
        for rule in decision.rules
    )
    return GateReport(decision.decision, decision.kind, rules)
