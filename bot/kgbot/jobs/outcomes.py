"""What happened to a source, in the terms of the report."""

from kgbot.gate.decision import Decision
from kgbot.jobs.landing import Landing
from kgbot.jobs.records import Setaside
from kgbot.reports.report import (
    FindingReport,
    GateReport,
    Outcome,
    PullReport,
    RuleReport,
    SourceReport,
    Tally,
)
from kgbot.wiki.source import Source


def source_report(source: Source, result: Landing | Setaside) -> SourceReport:
    if isinstance(result, Setaside):
        return SourceReport(source.id, source.path, Outcome(result.kind), result.reason)
    pull, verdict, pages = result.pull, result.work.verdict, result.rendering.pages
    dropped = sum(setback.dropped for setback in result.work.changes.setbacks)
    return SourceReport(
        source.id,
        source.path,
        Outcome.MERGED if result.is_merged else Outcome.HELD,
        result.waiting or result.decision.reason,
        PullReport(pull.number, pull.proposal.branch, pull.proposal.head),
        _gate_report(result.decision),
        statements=Tally(
            written=sum(len(page.added) for page in pages),
            replaced_by_quotation=len(result.work.changes.setbacks) - dropped,
            dropped=dropped,
            faults_planted=verdict.planted if verdict else 0,
            faults_caught=verdict.caught if verdict else 0,
        ),
        pages=tuple(page.path for page in pages),
    )


def _gate_report(decision: Decision) -> GateReport:
    rules = tuple(
        RuleReport(
            rule.id,
            rule.status,
            tuple(FindingReport(f.path, f.line, f.message) for f in rule.findings),
        )
        for rule in decision.rules
    )
    return GateReport(decision.decision, decision.kind, rules)
