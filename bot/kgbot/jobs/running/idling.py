"""A run that finds all as an earlier one left it, with nothing to do, need not read the wiki.

Most runs of a timer are such. This module imports none of the pipeline, which takes longer to load.
"""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from kgbot.config.assets import shipped
from kgbot.config.home import Home
from kgbot.errors import Busy, KgbotError
from kgbot.forges.pulls import PullKind
from kgbot.jobs import clock
from kgbot.jobs.crew.plan import Options, Plan
from kgbot.jobs.opening.genome import Genome
from kgbot.jobs.opening.policies import load_policy
from kgbot.jobs.opening.workspace import Workspace, memos_of, writing
from kgbot.jobs.pending.unseen import elsewhere, uncommitted_in
from kgbot.models.presence import is_at_hand
from kgbot.reports.report import RunReport
from kgbot.reports.schema import read_report
from kgbot.sandbox.mechanism import Mechanism, choose_mechanism
from kgbot.store.state import REF


@dataclass(frozen=True)
class Lull:
    """What, beside the refs and the settings, an idle run's report follows from."""

    since: str
    until: str
    """The first day on which a source is tried again, or the month's spending starts anew."""
    policies: list[str]
    """The names of those that hold pull requests."""
    is_equipped: bool
    """Whether a source waits for a program that can transcribe it."""
    seen: str = ""


class Idling:
    def __init__(self, genome: Genome, plan: Plan, options: Options, home: Home) -> None:
        self._genome, self._home, self._settings = genome, home, (plan, options)
        is_special = options.source or options.dry_run or options.curates or options.private_context
        memos = None if is_special else memos_of(genome, home)
        self._memo = memos("idle") if memos else None
        self._stamp, self._today = self._present() if memos else "", clock.today()
        self._at_start: str | None = None

    def report(self) -> RunReport | None:
        """`None` if there may be work. The forge is asked, and put right, as in any run."""
        report = self._repeated()
        if self._memo and not report:
            with suppress(KgbotError):  # The whole run meets it again, and reports it.
                self._at_start = self._surroundings()
        return report

    def lull(self, workspace: Workspace) -> Lull | None:
        """After a run that went the whole way and found nothing. It must have changed nothing."""
        try:
            return self._lull(workspace) if self._memo else None
        except KgbotError:
            return None

    def note(self, lull: Lull, report: RunReport) -> None:
        kept = map(json.dumps, (asdict(lull), replace(report, stages=()).as_json()))
        if self._memo:
            self._memo.save("\n".join(kept).encode(), self._stamp)

    def _repeated(self) -> RunReport | None:
        started, start = clock.timestamp(), time.monotonic()
        if not (data := self._memo and self._memo.load(self._stamp)):
            return None
        mechanism = Mechanism.NONE if self._settings[1].no_sandbox else choose_mechanism()
        head, _, rest = data.partition(b"\n")
        lull = Lull(**json.loads(head))
        if not (lull.since <= clock.today() < lull.until and self._still_holds(lull)):
            return None
        report = replace(read_report(rest), run_id=clock.new_run_id(), started=started)
        return replace(report, sandbox=mechanism.value, seconds=round(time.monotonic() - start, 2))

    def _lull(self, workspace: Workspace) -> Lull | None:
        from kgbot.jobs.opening.records import SETASIDES, Setaside, Work, work_key

        forge = workspace.forge
        opened = [pull for pull in forge.pull_requests() if pull.is_open]
        if self._stamp != self._present() or any(p.approval or not p.is_held for p in opened):
            return None
        today, notes = self._today, workspace.state.all(SETASIDES, Setaside)
        until = min([f"{today[:7]}-32", *(note.until for note in notes if note.until > today)])
        works = [
            (pull, work)
            for pull in opened
            if (work := workspace.state.get(work_key(pull.proposal.source_id), Work))
        ]
        policies = sorted({work.policy_name for _, work in works})
        lull = Lull(today, until, policies, any(note.equipment for note in notes))
        lull = replace(lull, seen=self._seen(workspace, lull))
        # What has changed since the run looked at it must not be remembered as dealt with.
        is_behind = any(
            self._policy(work.policy_name) not in (None, work.policy)
            for pull, work in works
            if pull.proposal.kind is PullKind.INGEST and not forge.is_in_use(pull)
        )
        return None if is_behind or self._surroundings() != self._at_start else lull

    def _still_holds(self, lull: Lull) -> bool:
        try:
            with writing(self._genome, self._home, is_run=True) as workspace:
                if self._seen(workspace, lull) != lull.seen:
                    return False
                workspace.forge.settle()
                return self._stamp == self._present()
        except Busy:
            raise
        except KgbotError:  # The whole run meets it again, and reports it.
            return False

    def _seen(self, workspace: Workspace, lull: Lull) -> str:
        forge, genome = workspace.forge, self._genome
        pulls = [
            (pull, forge.is_in_use(pull)) for pull in forge.all_pull_requests() if pull.is_open
        ]
        policies = [self._policy(name) for name in lull.policies]
        equipment = lull.is_equipped and _equipment(genome)
        return _digest([pulls, policies, elsewhere(genome), uncommitted_in(genome), equipment])

    def _surroundings(self) -> str:
        """What `_seen` finds on this machine, as far as that needs no record to be read."""
        genome = self._genome
        trees = genome.git.text("worktree", "list", "--porcelain")
        return _digest([trees, elsewhere(genome), uncommitted_in(genome), _equipment(genome)])

    def _policy(self, name: str) -> object:
        try:
            return load_policy(self._home, name)
        except KgbotError:
            return None

    def _present(self) -> str:
        genome, kinds = self._genome, ("prompts", "templates")
        refs = genome.git.text("for-each-ref", "refs/heads", REF)
        folders = [*map(shipped, kinds), *(self._home.config / kind for kind in kinds)]
        files = sorted(file for folder in folders for file in folder.rglob("*") if file.is_file())
        assets = [(file, file.stat().st_ctime_ns, file.stat().st_size) for file in files]
        names = genome.name, genome.label, genome.base, genome.host and genome.host.name
        layout = json.dumps(asdict(genome.layout), default=sorted)
        settings = genome.registered, genome.settings, genome.transcription, self._settings
        plan, shallow = self._settings[0], genome.git.path("shallow")
        models = filter(None, (plan.writer, plan.reviewer, plan.review.entailment))
        history = refs, shallow.is_file() and shallow.read_bytes()
        return _digest([history, assets, names, layout, settings, list(map(is_at_hand, models))])


def _equipment(genome: Genome) -> str:
    from kgbot.jobs.transcribing.making import equipment

    return equipment(genome.transcription)


def _digest(facts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(facts)).encode()).hexdigest()
