"""The one write path: render, commit, gate, propose, and merge that very commit or hold it."""

from dataclasses import dataclass, replace

from kgbot.errors import AgentError
from kgbot.forges.protocol import BaseMoved, MustWait, Proposal, PullRequest, PullState
from kgbot.gate.decide import NEVER_PUBLISHED
from kgbot.gate.decision import Action, Decision
from kgbot.jobs.committing import commit_on, decision_on, free_branch, today
from kgbot.jobs.conflicts import new_cases
from kgbot.jobs.crew import Crew
from kgbot.jobs.description import commit_message, describe
from kgbot.jobs.records import Work, draft_key, setaside_key, work_key
from kgbot.jobs.rulings import sources_for
from kgbot.wiki.changes import ChangeSet
from kgbot.wiki.render import Rendering, render

TRIES = 3


@dataclass(frozen=True)
class Landing:
    pull: PullRequest
    decision: Decision
    work: Work
    rendering: Rendering
    waiting: str = ""
    """Why a change that passed could not be merged yet."""

    @property
    def is_merged(self) -> bool:
        return self.pull.state is PullState.MERGED


def render_on(crew: Crew, base: str, changes: ChangeSet) -> Rendering:
    wiki = crew.workspace.commits.snapshot(base)
    return render(wiki, changes, crew.workspace.genome.name, today())


def land(crew: Crew, work: Work, pull: PullRequest | None, *, review: bool = True) -> Landing:
    """Replays on the tip, again if that moves. With `review`, passes that lapsed are asked anew."""
    forge = crew.workspace.forge
    for _ in range(TRIES):
        landing = _propose(crew, work, pull, forge.tip(), review=review)
        work, pull = landing.work, landing.pull
        if landing.decision.decision is not Action.MERGE:
            return landing
        try:
            return replace(landing, pull=forge.merge(pull))
        except MustWait as obstacle:
            return replace(landing, waiting=f"{obstacle} The next run merges it.")
        except BaseMoved:
            continue
    return replace(landing, waiting="The base branch keeps moving. The next run merges it.")


def _propose(
    crew: Crew, work: Work, pull: PullRequest | None, base: str, *, review: bool
) -> Landing:
    workspace, source = crew.workspace, work.changes.provenance.source
    rendering = render_on(crew, base, work.changes)
    if review:
        wiki = workspace.commits.snapshot(base)
        sources = sources_for(crew.library, base, wiki, rendering.pages)
        verdict = crew.reviewer.review(wiki, rendering.pages, sources, work.verdict)
        work = replace(work, verdict=verdict)
    crew.announce("gating")
    message = commit_message(crew.commit_message, work.changes, rendering)
    head = commit_on(crew, base, rendering.files, message, pull)
    policy = work.policy.and_also(crew.plan.policy)
    decision = decision_on(crew, base, head, work.verdict, work.changes, policy)
    if NEVER_PUBLISHED & {rule.id for rule in decision.blocking}:
        raise AgentError(f"The change was not proposed. {decision.reason}")
    branch = pull.proposal.branch if pull else free_branch(crew, rendering.slug, source.path)
    description = describe(crew.description, work, rendering, decision, branch)
    title = f"Ingest {rendering.slug}"
    proposal = Proposal(
        branch, base, head, source.path, source.hash, title, description, decision.reason
    )
    if (
        pull is None
        or proposal != pull.proposal
        or work != workspace.state.get(work_key(source.id), Work)
    ):
        records = {
            work_key(source.id): work,
            draft_key(source.id): None,
            setaside_key(source.id): None,
            **new_cases(workspace, work.changes, base),
        }
        pull = workspace.forge.propose(proposal, pull, records)
    return Landing(pull, decision, work, rendering)
