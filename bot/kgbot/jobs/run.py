"""A run: finish what an earlier one left, ingest what is pending, and report."""

import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

import structlog

from kgbot import __version__
from kgbot.config.home import Home
from kgbot.errors import ForgeUnavailable, KgbotError, ModelUnavailable, UsageError
from kgbot.forges.pulls import PullKind, PullRequest
from kgbot.jobs.conflicts import Opened, open_conflicts, unopened
from kgbot.jobs.crew import Crew, assemble
from kgbot.jobs.genome import Genome, is_marked_private
from kgbot.jobs.ingest import ingest
from kgbot.jobs.landing import Landing
from kgbot.jobs.outcomes import conflict_report, held_as_conflict, source_report, with_head
from kgbot.jobs.pending import (
    Candidate,
    Standing,
    elsewhere,
    source_named,
    survey,
    uncommitted_sources,
)
from kgbot.jobs.plan import Options, Plan
from kgbot.jobs.progress import Progress
from kgbot.jobs.reconciling import reconcile, withdraw_groundless
from kgbot.jobs.records import Setaside
from kgbot.jobs.replay import Replay, left_behind, left_waiting
from kgbot.reports.report import (
    ConflictReport,
    Outcome,
    RunReport,
    RunStatus,
    SourceReport,
    Spending,
)
from kgbot.sandbox.mechanism import Mechanism, choose_mechanism
from kgbot.store.git import GitError
from kgbot.store.state import Overtaken
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.source import Source

log = structlog.get_logger()

RESTARTS = 5
"""After the operator has used `review` on another machine while the run was at work."""


def run(genome: Genome, plan: Plan, options: Options, home: Home, progress: Progress) -> RunReport:
    """Raises only before any work has started. After that, a failure is in the report."""
    mechanism = Mechanism.NONE if options.no_sandbox else choose_mechanism()
    started, clock = datetime.now(UTC), time.monotonic()
    run_id = f"{started:%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"
    with assemble(genome, plan, home, mechanism, progress.stage, run_id) as crew:
        work = _Run(crew, options, progress)
        work.carry_out()
    failed = work.error or any(source.outcome is Outcome.FAILED for source in work.reports)
    is_busy = work.reports or work.conflicts or work.has_merged
    return RunReport(
        run_id=run_id,
        genome=genome.name,
        base=genome.base,
        status=RunStatus.FAILED if failed else RunStatus.OK if is_busy else RunStatus.IDLE,
        started=started.isoformat(timespec="seconds"),
        seconds=round(time.monotonic() - clock, 2),
        sandbox=mechanism.value,
        writer=crew.writer.name,
        reviewer=crew.reviewer.name,
        policy=plan.policy_name,
        dry_run=options.dry_run,
        sources=tuple(work.reports),
        usage=work.spent,
        remaining=work.remaining,
        notes=tuple(work.notes),
        error=work.error,
        kgbot=__version__,
        conflicts=tuple(work.conflicts),
    )


class _UnknownSource(UsageError):
    pass


@dataclass
class _Run:
    crew: Crew
    options: Options
    progress: Progress
    reports: list[SourceReport] = field(default_factory=list)
    conflicts: list[ConflictReport] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    spent: Spending = field(default_factory=Spending)
    remaining: int = 0
    error: str = ""
    has_merged: bool = False
    _done: int = 0
    _tried: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._genome, self._forge = self.crew.workspace.genome, self.crew.workspace.forge
        self._is_private = self._genome.sensitivity is not Sensitivity.ORDINARY

    def carry_out(self) -> None:
        for restarts in reversed(range(RESTARTS + 1)):
            try:
                self._once()
            except Overtaken as error:
                if restarts and not error.by_a_run:
                    self.crew.workspace.state.reload()
                    continue
                self.error = str(error)
            except (KgbotError, KeyboardInterrupt) as error:
                if isinstance(error, _UnknownSource):
                    raise
                self.error = self._explain(error)
            break
        self.notes = list(dict.fromkeys(self.notes))

    def _once(self) -> None:
        workspace = self.crew.workspace
        if not self.options.dry_run:
            self._forge.refresh()
            reconcile(workspace)
        candidates = survey(workspace, self.crew.writer.name)
        queue = [c for c in self._queue(candidates) if c.source.path not in self._tried]
        self.remaining = sum(candidate.is_pending or candidate in queue for candidate in candidates)
        self._note_surroundings(candidates)
        if self.options.dry_run:
            reason = "A dry run. A real one would ingest it."
            for source in (candidate.source for candidate in queue[: self.options.limit]):
                self._record(SourceReport(source.id, source.path, Outcome.SKIPPED, reason))
            return
        redone = {candidate.source.path for candidate in queue}
        self._replay(left_waiting(self.crew, redone, self.notes.append), always_report=True)
        self._open_conflicts()
        self._ingest(queue)
        if self.reports:
            withdraw_groundless(workspace)
        self._replay(left_behind(self.crew, self.notes.append), always_report=False)
        self._note_what_waits()

    def _queue(self, candidates: list[Candidate]) -> list[Candidate]:
        """`--source` also retries one that was skipped, failed, rejected or held."""
        if self.options.source is None:
            return [c for c in candidates if c.is_pending and not self._needs_a_model(c)]
        by_path = {candidate.source.path: candidate for candidate in candidates}
        chosen = by_path.get(source_named(self._genome, self.options.source, by_path) or "")
        if chosen is None:
            raise _UnknownSource(
                f"--source names no committed public file under {self._genome.layout.raw}/ on "
                f"{self._genome.base}. `kgbot pending` lists the sources."
            )
        if chosen.standing in (Standing.DONE, Standing.IGNORED):
            self.notes.append(f"That source was left alone. {chosen.reason}")
        elif chosen.open_pull and self._forge.is_in_use(chosen.open_pull):
            self.notes.append(f"Somebody is working on pull request {chosen.open_pull.number}.")
        else:
            return [chosen]
        return []

    def _needs_a_model(self, candidate: Candidate) -> bool:
        pull = candidate.open_pull
        is_revision = candidate.standing is Standing.REVISE and not (pull and pull.is_retried)
        return is_revision and self.crew.writer.access is None

    def _note_surroundings(self, candidates: list[Candidate]) -> None:
        for pull in filter(None, (c.open_pull for c in candidates if self._needs_a_model(c))):
            self.notes.append(
                f"Changes were asked for in pull request {pull.number}, and the extractive writer "
                "cannot follow a comment. Run with a model as --writer."
            )
        self.notes += filter(None, [elsewhere(self._genome)])
        if paths := uncommitted_sources(self.crew.workspace):
            names = "" if self._is_private else f" ({', '.join(paths[:3])})"
            self.notes.append(
                f"Sources with uncommitted changes: {len(paths)}{names}. "
                "A run sees only what is committed."
            )
        if self.crew.writer.access and not self.crew.reviewer.judges_wording:
            warning = (
                "The rules reviewer passes only quotations, so the writer's own sentences are "
                "replaced by theirs. Name a model with --reviewer to keep them."
            )
            log.warning(warning)
            self.notes.append(warning)

    def _ingest(self, queue: list[Candidate]) -> None:
        policy, in_a_row, genome = self.crew.plan.policy, 0, self._genome
        self.progress.expect(min(len(queue), self.options.limit))
        for queued in queue:
            if self._done == self.options.limit:
                return
            if in_a_row >= policy.max_holds_in_a_row:
                self.notes.append(f"Stopped after {in_a_row} holds or failures in a row.")
                return
            if (candidate := self._as_it_stands(queued)) is None:
                continue
            if not candidate.open_pull and len(self._open()) >= policy.max_open:
                self.notes.append(f"Stopped at max_open: {policy.max_open} waiting for you.")
                return
            if not self._is_private and is_marked_private(genome.git, genome.base, genome.checkout):
                raise UsageError("The genome was made private during this run. Run again.")
            report = self._attempt(candidate.source, partial(ingest, self.crew, candidate))
            assert report is not None
            self._tried.add(candidate.source.path)
            try:
                report = held_as_conflict(report, self._open_conflicts())
            finally:
                self._record(report)
            self.remaining -= report.outcome is not Outcome.FAILED
            if report.outcome is not Outcome.SKIPPED or report.usage.calls:
                self._done += 1
            if report.outcome is not Outcome.SKIPPED:
                in_a_row = 0 if report.outcome is Outcome.MERGED else in_a_row + 1

    def _as_it_stands(self, queued: Candidate) -> Candidate | None:
        """A run takes a while, and people go on working. No model is paid for what they ended."""
        workspace, source = self.crew.workspace, queued.source
        self._forge.refresh()
        blob = workspace.commits.visible(self._forge.tip()).get(source.path)
        if blob and blob.id == source.hash and queued.open_pull is None:
            return queued
        candidates = (
            c for c in survey(workspace, self.crew.writer.name) if c.source.path == source.path
        )
        now = next(candidates, None)
        if now and (now.is_pending or now == queued):
            return now
        self.remaining -= 1
        return None

    def _replay(self, replays: Iterable[Replay], *, always_report: bool) -> None:
        """The report gives each pull request's commit as the run leaves it."""
        for pull, job in replays:
            proposal = pull.proposal
            source = Source(
                proposal.source_id, proposal.source, proposal.source_hash, self._genome.sensitivity
            )
            report = self._attempt(source, job)
            if report is None or report.pull_request is None:
                continue
            heads, is_merged = (
                {pull.number: report.pull_request.head},
                report.outcome is Outcome.MERGED,
            )
            self.conflicts = [with_head(earlier, heads) for earlier in self.conflicts]
            self.reports = [with_head(earlier, heads) for earlier in self.reports]
            self.has_merged |= is_merged
            if proposal.kind is not PullKind.INGEST:
                self.notes += [f"Pull request {pull.number} was merged, as approved."] * is_merged
            elif is_merged or always_report:
                self._record(report)

    def _open_conflicts(self) -> list[Opened]:
        found = []
        for opened in open_conflicts(self.crew):
            report = conflict_report(opened)
            self.conflicts.append(report.redacted() if self._is_private else report)
            found.append(opened)
        return found

    def _note_what_waits(self) -> None:
        if waiting := len(unopened(self.crew.workspace)):
            self.notes.append(
                f"Conflicts without a pull request yet: {waiting}. Each gets one when max_open "
                "has room, unless its page is unsafe to publish."
            )
        if waiting := len(self._open()):
            self.notes.append(f"Open pull requests: {waiting}. See `kgbot review list`.")

    def _attempt(
        self, source: Source, job: Callable[[], Landing | Setaside | None]
    ) -> SourceReport | None:
        self.progress.start(source.id if self._is_private else source.path)
        clock = time.monotonic()
        try:
            result = job()
        except (KgbotError, KeyboardInterrupt) as error:
            failed = SourceReport(source.id, source.path, Outcome.FAILED, self._explain(error))
            failed = self._timed(failed, clock)
            if not isinstance(error, Overtaken):
                self._record(failed)
            raise
        return self._timed(source_report(source, result), clock) if result else None

    def _timed(self, report: SourceReport, clock: float) -> SourceReport:
        usage = self.crew.take_spending()
        self.spent += usage
        return replace(report, usage=usage, seconds=round(time.monotonic() - clock, 2))

    def _record(self, report: SourceReport) -> None:
        report = report.redacted() if self._is_private else report
        for earlier in [earlier for earlier in self.reports if earlier.id == report.id]:
            self.reports.remove(earlier)
            report = replace(report, usage=earlier.usage + report.usage)
        self.reports.append(report)
        self.progress.finish(report)
        log.info(report.outcome.value, source=report.path, reason=report.reason)

    def _open(self) -> list[PullRequest]:
        return [pull for pull in self._forge.pull_requests() if pull.is_open]

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, KeyboardInterrupt):
            return "Interrupted. The next run carries on from here."
        is_safe = isinstance(error, ForgeUnavailable | ModelUnavailable | UsageError)
        if self._is_private and not is_safe:
            what = f"git {error.command}" if isinstance(error, GitError) else "A step"
            return f"{what} failed. Its message could name private files, so it is not shown."
        return str(error)
