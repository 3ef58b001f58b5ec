"""Bringing open pull requests up to date, which needs no writer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from kgbot.errors import UsageError
from kgbot.forges.protocol import PullState
from kgbot.jobs.crew import Crew
from kgbot.jobs.landing import Landing, land, render_on
from kgbot.jobs.pending import Candidate, survey
from kgbot.jobs.policies import load_policy
from kgbot.jobs.records import Work, work_key
from kgbot.jobs.workspace import Workspace
from kgbot.wiki.source import Source


def reconcile(workspace: Workspace) -> None:
    """Ends the pull requests that were merged in any way, closed, or left without their source."""
    forge, tip = workspace.forge, workspace.forge.tip()
    pages, files = workspace.commits.snapshot(tip).source_pages, workspace.commits.visible(tip)
    ingests = {p.proposal.source: p for p in forge.pull_requests() if not p.proposal.conflict}
    for path, pull in ingests.items():
        page, blob = pages.get(path), files.get(path)
        is_moot = blob is None or (page and page.source_hash == blob.id)
        if page and page.source_hash == pull.proposal.source_hash:
            if pull.state is not PullState.MERGED:
                forge.finish(pull, PullState.MERGED)
        elif pull.state is PullState.OPEN and is_moot and not forge.is_in_use(pull):
            forge.finish(pull, PullState.WITHDRAWN)
    forge.settle()


def replays(
    crew: Crew, *, held: bool, but: Sequence[Candidate], note: Callable[[str], None]
) -> Iterator[tuple[Source, Callable[[], Landing]]]:
    """Those that passed but had to wait; or the `held` ones whose base or policy has changed."""
    forge, redone = crew.workspace.forge, {candidate.source.path for candidate in but}
    if not any(
        p.state is PullState.OPEN and not p.proposal.conflict for p in forge.pull_requests()
    ):
        return
    for candidate in survey(crew.workspace, None):
        pull, source = candidate.open_pull, candidate.source
        if pull is None or bool(pull.proposal.reason) != held or source.path in redone:
            continue
        stored = crew.workspace.state.get(work_key(source.id), Work)
        if stored is None or stored.changes.provenance.source.hash != source.hash:
            continue
        work = stored
        with suppress(UsageError):  # A policy whose file is gone holds as it last read.
            work = replace(stored, policy=load_policy(crew.home, stored.policy_name))
        is_current = held and pull.proposal.base == forge.tip() and work == stored
        if is_current or forge.is_in_use(pull):
            continue
        needs_model = bool(work.verdict and work.verdict.judges_wording)
        # No model is paid to look again at what waits for the operator anyway.
        review = not held if crew.reviewer.judges_wording else not needs_model
        if not (held or review) and _has_lapsed(crew, work):
            note(
                f"Pull request {pull.number} has to be read again. Run with a model as --reviewer."
            )
        else:
            yield source, partial(land, crew, work, pull, review=review)


def _has_lapsed(crew: Crew, work: Work) -> bool:
    read = work.verdict.pages if work.verdict else {}
    pages = render_on(crew, crew.workspace.forge.tip(), work.changes).pages
    return any(read.get(page.path) != page.base_fingerprint for page in pages)
