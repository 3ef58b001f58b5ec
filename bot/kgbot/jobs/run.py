"""A run: finish what an earlier one left, ingest what is pending, and report."""

import posixpath
import time
import unicodedata
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import structlog

from kgbot import __version__
from kgbot.config.home import Home
from kgbot.errors import KgbotError, ModelUnavailable, UsageError
from kgbot.forges.protocol import PullRequest, PullState
from kgbot.jobs.conflicts import Opened, open_conflicts, replay_conflicts, unopened
from kgbot.jobs.crew import Crew, assemble
from kgbot.jobs.genome import Genome, is_marked_private
from kgbot.jobs.ingest import ingest
from kgbot.jobs.landing import Landing
from kgbot.jobs.outcomes import conflict_report, held_as_conflict, source_report, with_head
from kgbot.jobs.pending import Candidate, Standing, elsewhere, survey, uncommitted_sources
from kgbot.jobs.plan import Options, Plan
from kgbot.jobs.progress import Progress
from kgbot.jobs.records import Setaside
from kgbot.jobs.replay import reconcile, replays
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
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.source import Source

log = structlog.get_logger()


def run(genome: Genome, plan: Plan, options: Options, home: Home, progress: Progress) -> RunReport:
    """Raises only before any work has started. After that, a failure is in the report."""
    mechanism = Mechanism.NONE if options.no_sandbox else choose_mechanism()
    started, clock = datetime.now(UTC), time.monotonic()
    run_id = f"{started:%Y%m%dT%H%M%SZ}-{uuid.uuid4().hex[:8]}"
    with assemble(run_id, genome, plan, home, mechanism, progress.stage) as crew:
        work = _Run(crew, options, progress)
        work.carry_out()
    failed = work.error or any(source.outcome is Outcome.FAILED for source in work.reports)
    is_busy = work.reports or work.conflicts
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

    def __post_init__(self) -> None:
        self._genome, self._forge = self.crew.workspace.genome, self.crew.workspace.forge
        self._is_private = self._genome.sensitivity is not Sensitivity.ORDINARY

    def carry_out(self) -> None:
        try:
            if not self.options.dry_run:
                reconcile(self.crew.workspace)
        except KgbotError as error:
            self.error = self._explain(error)
            return
        candidates = survey(self.crew.workspace, self.crew.writer.name)
        queue = self._queue(candidates)
        self.remaining = sum(candidate.is_pending or candidate in queue for candidate in candidates)
        self._note_surroundings()
        if self.options.dry_run:
            reason = "A dry run. A real one would ingest it."
            for source in (candidate.source for candidate in queue[: self.options.limit]):
                self._record(SourceReport(source.id, source.path, Outcome.SKIPPED, reason))
            return
        try:
            self._replay(held=False, but=queue)
            self._open_conflicts()
            self._ingest(queue)
            self._replay(held=True, but=[])
            self._replay_conflicts()
        except (KgbotError, KeyboardInterrupt) as error:
            self.error = self._explain(error)
        if waiting := len(self._open()):
            self.notes.append(f"Open pull requests: {waiting}. See `kgbot review list`.")

    def _queue(self, candidates: list[Candidate]) -> list[Candidate]:
        """`--source` also retries one that was skipped, failed, rejected or held."""
        if self.options.source is None:
            return [candidate for candidate in candidates if candidate.is_pending]
        typed, top = Path(self.options.source), self._genome.git.directory
        names = {posixpath.normpath(self.options.source)}
        if (found := typed.parent.resolve() / typed.name).is_relative_to(top):
            names.add(found.relative_to(top).as_posix())
        nfc = partial(unicodedata.normalize, "NFC")
        chosen = next((c for c in candidates if nfc(c.source.path) in map(nfc, names)), None)
        if chosen is None:
            raise UsageError(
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

    def _note_surroundings(self) -> None:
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
        policy, done, in_a_row = self.crew.plan.policy, 0, 0
        self.progress.expect(min(len(queue), self.options.limit))
        for candidate in queue:
            if done == self.options.limit:
                return
            if in_a_row >= policy.max_holds_in_a_row:
                self.notes.append(f"Stopped after {in_a_row} holds or failures in a row.")
                return
            if not candidate.open_pull and len(self._open()) >= policy.max_open:
                self.notes.append(f"Stopped at max_open: {policy.max_open} waiting for you.")
                return
            if not self._is_private and is_marked_private(self._genome.git, self._genome.base):
                raise UsageError("The genome was made private during this run. Run again.")
            report = self._attempt(candidate.source, partial(ingest, self.crew, candidate))
            try:
                report = held_as_conflict(report, self._open_conflicts())
            finally:
                self._record(report)
            self.remaining -= report.outcome is not Outcome.FAILED
            if report.outcome is not Outcome.SKIPPED or report.usage.calls:
                done += 1
            if report.outcome is not Outcome.SKIPPED:
                in_a_row = 0 if report.outcome is Outcome.MERGED else in_a_row + 1

    def _replay(self, *, held: bool, but: list[Candidate]) -> None:
        for source, job in replays(self.crew, held=held, but=but, note=self.notes.append):
            report = self._attempt(source, job)
            if not held or report.outcome is not Outcome.HELD:
                self._record(report)

    def _open_conflicts(self) -> list[Opened]:
        found = []
        for opened in open_conflicts(self.crew):
            report = conflict_report(opened)
            self.conflicts.append(report.redacted() if self._is_private else report)
            found.append(opened)
        return found

    def _replay_conflicts(self) -> None:
        """The report gives each one's commit as the run leaves it."""
        heads = {o.pull.number: o.pull.proposal.head for o in replay_conflicts(self.crew)}
        self.conflicts = [with_head(report, heads) for report in self.conflicts]
        self.reports = [with_head(report, heads) for report in self.reports]
        if waiting := len(unopened(self.crew.workspace)):
            self.notes.append(
                f"Conflicts without a pull request yet: {waiting}. Each gets one when max_open "
                "has room, unless its page is unsafe to publish."
            )

    def _attempt(self, source: Source, job: Callable[[], Landing | Setaside]) -> SourceReport:
        self.progress.start(source.id if self._is_private else source.path)
        clock = time.monotonic()
        try:
            report = source_report(source, job())
        except (KgbotError, KeyboardInterrupt) as error:
            failed = SourceReport(source.id, source.path, Outcome.FAILED, self._explain(error))
            self._record(self._timed(failed, clock))
            raise
        return self._timed(report, clock)

    def _timed(self, report: SourceReport, clock: float) -> SourceReport:
        usage = self.crew.take_spending()
        self.spent += usage
        return replace(report, usage=usage, seconds=round(time.monotonic() - clock, 2))

    def _record(self, report: SourceReport) -> None:
        report = report.redacted() if self._is_private else report
        self.reports.append(report)
        self.progress.finish(report)
        log.info(report.outcome.value, source=report.path, reason=report.reason)

    def _open(self) -> list[PullRequest]:
        return [pull for pull in self._forge.pull_requests() if pull.state is PullState.OPEN]

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, KeyboardInterrupt):
            return "Interrupted. The next run carries on from here."
        if self._is_private and not isinstance(error, ModelUnavailable | UsageError):
            what = f"git {error.command}" if isinstance(error, GitError) else "A step"
            return f"{what} failed. Its message could name private files, so it is not shown."
        return str(error)
