"""Conflict pull requests.

A conflict is recorded in the same push as its source's pull request, and each run opens whatever
is recorded and has no pull request yet. So a kill can neither lose one nor make two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from kgbot.config.assets import Template
from kgbot.errors import UnreadableSource
from kgbot.evidence.credentials import MASK, masked
from kgbot.forges.protocol import Proposal, PullRequest, PullState
from kgbot.gate.decide import NEVER_PUBLISHED
from kgbot.gate.decision import Decision
from kgbot.jobs.committing import commit_on, decision_on, free_branch, today
from kgbot.jobs.crew import Crew
from kgbot.jobs.description import describe_conflict
from kgbot.jobs.records import CONFLICTS, conflict_key
from kgbot.jobs.workspace import Workspace
from kgbot.wiki.changes import ChangeSet, Contested, Side
from kgbot.wiki.conflicts import Case, conflict_files, conflict_path, point_id
from kgbot.wiki.links import path_key
from kgbot.wiki.names import name_key, slug
from kgbot.wiki.statement import Citation


@dataclass(frozen=True)
class Opened:
    case: Case
    pull: PullRequest
    decision: Decision


def new_cases(workspace: Workspace, changes: ChangeSet, base: str) -> dict[str, Case]:
    """The records still to be made. That of a closed conflict stays, so it is not made again."""
    if not changes.contested:
        return {}
    source, known = changes.provenance.source, workspace.state.all(CONFLICTS, Case)
    raised = {point_id(case.source.path, point) for case in known for point in case.points}
    by_concept: dict[str, list[Contested]] = {}
    for point in changes.contested:
        if point_id(source.path, point) not in raised:
            by_concept.setdefault(name_key(point.concept), []).append(point)
    taken = {
        path_key(path) for path in (*workspace.commits.visible(base), *(c.path for c in known))
    }
    cases, date = {}, today()
    for points in by_concept.values():
        name, concept = point_id(source.path, points[0]), points[0].concept
        paths = (conflict_path(workspace.genome.layout, concept, date, n) for n in count(1))
        path = next(path for path in paths if path_key(path) not in taken)
        taken.add(path_key(path))
        cases[conflict_key(name)] = Case(
            name, path, concept, source, tuple(points), changes.run_id, date
        )
    return cases


def pulls_by_case(workspace: Workspace) -> dict[str, PullRequest]:
    pulls = (p for p in workspace.forge.pull_requests() if p.state is not PullState.WITHDRAWN)
    return {pull.proposal.conflict: pull for pull in pulls if pull.proposal.conflict}


def unopened(workspace: Workspace) -> list[Case]:
    cases = workspace.state.all(CONFLICTS, Case)
    pulls = pulls_by_case(workspace) if cases else {}
    return sorted((case for case in cases if case.id not in pulls), key=lambda case: case.path)


def open_conflicts(crew: Crew) -> Iterator[Opened]:
    """As many as `max_open` has room for."""
    forge = crew.workspace.forge
    for case in unopened(crew.workspace):
        if (
            sum(p.state is PullState.OPEN for p in forge.pull_requests())
            >= crew.plan.policy.max_open
        ):
            return
        if opened := _propose(crew, case, None):
            yield opened


def replay_conflicts(crew: Crew) -> Iterator[Opened]:
    """Each adds to the end of the log, so only one that stands on the tip merges cleanly."""
    workspace, forge = crew.workspace, crew.workspace.forge
    cases = workspace.state.all(CONFLICTS, Case)
    pulls = pulls_by_case(workspace) if cases else {}
    for case in cases:
        pull, tip = pulls.get(case.id), forge.tip()
        if pull is None or pull.state is not PullState.OPEN or pull.proposal.base == tip:
            continue
        if case.path in workspace.commits.visible(tip):
            forge.finish(pull, PullState.MERGED)
        elif not forge.is_in_use(pull) and (opened := _propose(crew, case, pull)):
            yield opened


def _propose(crew: Crew, case: Case, pull: PullRequest | None) -> Opened | None:
    workspace, base = crew.workspace, crew.workspace.forge.tip()
    current = _as_it_stands(crew, base, case)
    if current is None:
        # In this order, a kill leaves a record that the next run finds to be moot again.
        if pull:
            workspace.forge.finish(pull, PullState.WITHDRAWN)
        workspace.state.save(f"Forget the conflict {case.id}", {conflict_key(case.id): None})
        return None
    files = conflict_files(
        workspace.commits.snapshot(base), current, workspace.genome.name, today()
    )
    message = Template.load(crew.home, "templates/conflict-commit.txt").render(
        slug=slug(case.concept), run_id=case.run_id, source_id=case.source.id, conflict_id=case.id
    )
    head = commit_on(crew, base, files, message, pull)
    decision = decision_on(crew, base, head, None, None, crew.plan.policy)
    if NEVER_PUBLISHED & {rule.id for rule in decision.blocking}:
        return None
    branch = (
        pull.proposal.branch
        if pull
        else free_branch(crew, f"conflict-{slug(case.concept)}", case.id)
    )
    template = Template.load(crew.home, "templates/conflict.md")
    description = describe_conflict(template, current, decision, branch)
    reason = f"conflicts: {case.source.path} contradicts the wiki on {case.concept}."
    proposal = Proposal(
        branch,
        base,
        head,
        case.source.path,
        case.source.hash,
        case.title,
        description,
        reason,
        case.id,
    )
    return Opened(current, workspace.forge.propose(proposal, pull, {}), decision)


def _as_it_stands(crew: Crew, base: str, case: Case) -> Case | None:
    """Without the points that a source no longer makes, and with the others' present places."""
    points = []
    for point in case.points:
        new = _cited_afresh(crew, base, point.new)
        existing = point.existing and _cited_afresh(crew, base, point.existing)
        if new:
            points.append(replace(point, new=new, existing=existing or point.existing))
    return replace(case, points=tuple(points)) if points else None


def _cited_afresh(crew: Crew, base: str, side: Side) -> Side | None:
    found = []
    for old in side.statement.citations:
        try:
            sentences = crew.library.document(base, old.path).sentences
        except UnreadableSource:
            return None
        now = [Citation.of(old.path, s) for s in sentences if _is_quoted(s.text, old.quotation)]
        if not now:
            return None
        found.append(replace(old if old in now else now[0], quotation=old.quotation))
    return replace(side, statement=replace(side.statement, citations=tuple(found)))


def _is_quoted(sentence: str, quotation: str) -> bool:
    """A record has a credential masked."""
    return sentence == quotation or (MASK in quotation and masked(sentence) == quotation)
