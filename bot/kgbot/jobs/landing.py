"""The one write path: render, commit, gate, propose, and merge that very commit or hold it."""

from dataclasses import dataclass, replace
from datetime import datetime

from kgbot.errors import AgentError
from kgbot.forges.protocol import BaseMoved, MustWait, Proposal, PullRequest, PullState
from kgbot.gate.decide import NEVER_PUBLISHED, decide
from kgbot.gate.decision import Action, Decision
from kgbot.jobs.crew import Crew
from kgbot.jobs.description import commit_message, describe
from kgbot.jobs.facts import gather_facts
from kgbot.jobs.genome import BRANCH_PREFIX
from kgbot.jobs.records import Work, draft_key, setaside_key, work_key
from kgbot.store.snapshots import encode
from kgbot.wiki.changes import ChangeSet
from kgbot.wiki.names import short_hash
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
    wiki, today = crew.workspace.commits.snapshot(base), datetime.now().astimezone().date()
    return render(wiki, changes, crew.workspace.genome.name, today.isoformat())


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
        wiki, sources = workspace.commits.snapshot(base), crew.library.behind(base, rendering.pages)
        verdict = crew.reviewer.review(wiki, rendering.pages, sources, work.verdict)
        work = replace(work, verdict=verdict)
    crew.announce("gating")
    head = _commit(crew, base, work.changes, rendering, pull)
    facts = gather_facts(workspace, crew.library, base, head, work.verdict, work.changes)
    decision = decide(facts, work.policy.and_also(crew.plan.policy))
    if NEVER_PUBLISHED & {rule.id for rule in decision.blocking}:
        raise AgentError(f"The change was not proposed. {decision.reason}")
    branch = pull.proposal.branch if pull else _free_branch(crew, rendering.slug, source.path)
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
        }
        pull = workspace.forge.propose(proposal, pull, records)
    return Landing(pull, decision, work, rendering)


def _commit(
    crew: Crew, base: str, changes: ChangeSet, rendering: Rendering, pull: PullRequest | None
) -> str:
    """Keeps the pull request's commit when a new one would have the same base and files."""
    commits = crew.workspace.commits
    tree = commits.visible(base)
    head = commits.clone.commit(
        base,
        {path: encode(text) for path, text in rendering.files.items()},
        commit_message(crew.commit_message, changes, rendering),
        datetime.now().astimezone(),
        {path: tree[path].mode for path in rendering.files if path in tree and tree[path].is_file},
    )
    if pull and pull.proposal.base == base and not commits.differences(head, pull.proposal.head):
        return pull.proposal.head
    return head


def _free_branch(crew: Crew, slug: str, path: str) -> str:
    branch = BRANCH_PREFIX + slug
    while crew.workspace.forge.branch_head(branch):
        branch += f"-{short_hash(path)}"
    return branch
