"""One source, from its bytes to a merged or held pull request."""

import secrets
from dataclasses import replace
from datetime import timedelta
from functools import partial

from kgbot import __version__
from kgbot.agents.binding import Binder
from kgbot.agents.calls import Feedback, Proposed
from kgbot.agents.view import View
from kgbot.errors import AgentError, UnreadableSource
from kgbot.evidence.credentials import masked
from kgbot.forges.pulls import PullRequest, PullState
from kgbot.jobs import clock
from kgbot.jobs.crew.members import Crew
from kgbot.jobs.ingesting.conflicts import new_cases
from kgbot.jobs.ingesting.disputes import Settlement, adds, without_credentials
from kgbot.jobs.ingesting.offering import IngestMaker, render_on
from kgbot.jobs.ingesting.overlooked import overlooked
from kgbot.jobs.ingesting.resuming import Resumed, resumed
from kgbot.jobs.landing.job import Landing, Unpublishable, land
from kgbot.jobs.opening.records import (
    BACK_OFF_DAYS,
    Setaside,
    Work,
    draft_key,
    setaside_key,
    unfinished_key,
    without_drafts,
    work_key,
)
from kgbot.jobs.pending.backlog import Mode, mode_of
from kgbot.jobs.pending.job import Candidate
from kgbot.jobs.running.rehearsing import SourceChanged, in_its_turn
from kgbot.jobs.transcribing.job import Untranscribed, read_or_transcribe
from kgbot.jobs.transcribing.making import equipment
from kgbot.reports.report import Spent
from kgbot.wiki.changes import Add, ChangeSet, Edit, Provenance, Relate, Setback
from kgbot.wiki.layout import PageType
from kgbot.wiki.log import log_tail
from kgbot.wiki.markup import visible
from kgbot.wiki.outdated import Update, plan_update
from kgbot.wiki.parts import in_parts
from kgbot.wiki.refinding import recited
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.source import Document, Source

HOUSE_RULES = "AGENTS.md"


class NothingToKeep(Exception):
    """The writer's finding, which another writer need not share."""


def ingest(crew: Crew, candidate: Candidate) -> Landing | Setaside:
    source, earlier, pull = candidate.source, candidate.setaside, candidate.open_pull
    note = Setaside(source.path, source.hash, "", "skipped", crew.writer.name, __version__)
    note = replace(note, heeded=len(pull.requests) if pull else 0)
    records: dict[str, object] = {unfinished_key(source.id): None}
    try:
        with resumed(crew, source) as so_far:
            return _write_and_land(crew, candidate, so_far)
    except SourceChanged:
        crew.workspace.state.save(f"Drop the draft of {source.id}", without_drafts(source.id))
        return replace(note, reason="It changed while it waited. The next run takes it as it is.")
    except Untranscribed as error:
        note = replace(
            note,
            reason=str(error).removeprefix(f"{source.path}: "),
            equipment=equipment(crew.workspace.genome.transcription),
            lacked_vision=not crew.plan.writer.has_vision,
        )
    except UnreadableSource as error:
        note = replace(note, reason=str(error).removeprefix(f"{source.path}: "), writer="")
    except NothingToKeep as reason:
        note = replace(note, reason=f"The writer found nothing worth keeping: {reason}")
    except AgentError as error:
        count = earlier.count + 1 if earlier and earlier.kind == "failed" else 1
        note = _backed_off(replace(note, reason=masked(str(error)), kind="failed", count=count))
        records |= without_drafts(source.id) if isinstance(error, Unpublishable) else {}
    crew.workspace.state.save(f"Set {source.id} aside", {setaside_key(source.id): note, **records})
    return note


def _backed_off(note: Setaside) -> Setaside:
    if note.is_final:
        return replace(
            note, reason=f"{note.reason} It is parked until it changes or --source names it."
        )
    if note.count == 1:
        return note
    until = (clock.now() + timedelta(days=BACK_OFF_DAYS)).date().isoformat()
    return replace(note, reason=f"{note.reason} It is tried again from {until}.", until=until)


def _write_and_land(crew: Crew, candidate: Candidate, so_far: Resumed) -> Landing | Setaside:
    workspace, source, pull = crew.workspace, candidate.source, candidate.open_pull
    base, state = workspace.forge.tip(), workspace.state
    page, kept = (
        workspace.wiki().source_pages.get(source.path),
        state.get(draft_key(source.id), ChangeSet),
    )
    job = source, crew.writer.name, page.source_hash if page else "", _heeded(crew, pull)
    fits = kept and (kept.provenance.source, kept.writer, kept.builds_on, kept.heeded) == job
    if kept and fits:
        changes = recited(kept, crew.library.document(base, source.path))
    else:
        changes = write(crew, base, source, pull, so_far)
        changes = in_parts(changes, partial(render_on, crew, base), crew.plan.policy.max_page_lines)

    def keep(version: ChangeSet) -> None:
        if crew.writer.access and version != state.get(draft_key(source.id), ChangeSet):
            state.save(f"Keep the draft of {source.id}", {draft_key(source.id): version})

    written = Settlement(crew, base, changes, so_far.verdict, keep, so_far.sent_back, so_far.shown)
    with in_its_turn(written) as settlement:
        return _settle_and_land(settlement, candidate, has_page=page is not None)


def _settle_and_land(
    settlement: Settlement, candidate: Candidate, *, has_page: bool
) -> Landing | Setaside:
    settlement.settle()
    crew, changes, pull = settlement.crew, settlement.changes, candidate.open_pull
    is_emptied = changes.contested or any(setback.withheld for setback in changes.setbacks)
    work = Work(changes, settlement.verdict, crew.plan.policy_name, crew.plan.policy)
    if is_emptied and not (has_page or adds(changes.edits)):
        return _set_aside_whole(crew, candidate, settlement.base, work)
    return land(
        crew, IngestMaker(crew, work), pull and replace(pull, approval=None, is_retried=False)
    )


def _heeded(crew: Crew, pull: PullRequest | None) -> int:
    return len(pull.requests) if pull and crew.writer.heeds_requests else 0


def _set_aside_whole(crew: Crew, candidate: Candidate, base: str, work: Work) -> Setaside:
    """Nothing is left for a page. Its conflicts are recorded in the same step."""
    workspace, changes, source = crew.workspace, work.changes, work.changes.provenance.source
    reason = "All that it says contradicts the wiki. See `kgbot review list --all`."
    if not changes.contested:
        reason = f"None of it is safe to publish. {changes.setbacks[-1].reason}"
    note = Setaside(source.path, source.hash, reason, "skipped", "", __version__)
    records = {
        setaside_key(source.id): note,
        **without_drafts(source.id),
        work_key(source.id): work,
    }
    workspace.state.save(
        f"Set {source.id} aside", {**records, **new_cases(workspace, changes, base)}
    )
    if candidate.open_pull:
        workspace.forge.finish(candidate.open_pull, PullState.WITHDRAWN, reason)
    return note


def write(
    crew: Crew, base: str, source: Source, pull: PullRequest | None, so_far: Resumed
) -> ChangeSet:
    crew.announce("reading")
    commits = crew.workspace.commits
    document, wiki = read_or_transcribe(crew, base, source), commits.snapshot(base)
    page = wiki.source_pages.get(source.path)
    update = update_for(crew, base, source, document)
    changes = ChangeSet(
        Provenance.of(source, document),
        update.edits,
        crew.run_id,
        crew.writer.name,
        outline=update.outline,
    )
    changes = replace(
        changes, builds_on=page.source_hash if page else "", heeded=_heeded(crew, pull)
    )
    if wiki.layout.is_private:
        changes = replace(changes, salt=secrets.token_hex(16))
    if not update.unwritten.sentences:
        return changes
    if is_new := not crew.journal.earlier:
        crew.meter.baton.wait_until(lambda: crew.meter.has_room_beside_others(Spent(sources=1)))
        crew.meter.require_room("sources", 1, ("month",))
        log = wiki.texts.get(wiki.layout.log, "")
        so_far.log = sound(log_tail(log, is_private=wiki.layout.is_private))
    crew.workspace.forge.prepare()
    crew.announce("writing")
    rules = sound(commits.text(base, HOUSE_RULES) or "")
    if update.edits:  # The writer must not take what is about to go for already said.
        wiki = replace(wiki, texts={**wiki.texts, **render_on(crew, base, changes).files})
    # A model is spared what has not changed. The extractive writer weighs each part against all.
    read = update.unwritten if crew.writer.access else document
    view, feedback = View(wiki, crew.index), feedback_on(crew, source, pull)
    try:
        with crew.meter.setting_aside(Spent(sources=is_new)):
            draft = crew.writer.draft(read, view, rules, so_far.log, feedback)
    finally:
        if is_new and (crew.journal.heard or not crew.writer.access):
            crew.meter.count_source()
    binder = Binder(source.path, read, wiki)
    edits = [e for e in binder.edits(draft) if is_due(e, update)]
    if not any(isinstance(edit, Add) for edit in edits) and binder.setbacks:
        raise AgentError("None of the writer's statements names a sentence of the source.")
    why = masked(visible(draft.nothing_because))[:200] or "it gave no reason."
    if mode_of(crew.workspace.genome, source.path) is Mode.TOPICS:
        edits = [e for e in edits if not (isinstance(e, Add) and e.topic.type is PageType.SOURCE)]
        why = "its folder is for topics only, and it feeds none."
    if all(isinstance(edit, Relate) for edit in edits) and page is None:
        raise NothingToKeep(why)
    rivals = binder.quotations(binder.own, None, list(overlooked(wiki, source.path, read, edits)))
    edits += [edit for edit in rivals if is_due(edit, update)]
    written = set().union(*map(_headings, edits))
    lost = [
        Setback(statement.words, "Its section changed, and nothing took its place.", dropped=True)
        for statement in update.still_true
        if not any(citation.heading in written for citation in statement.citations)
    ]
    setbacks = tuple(map(without_credentials, (*binder.setbacks, *lost)))
    return replace(changes, edits=(*update.edits, *edits), setbacks=setbacks)


def update_for(crew: Crew, base: str, source: Source, document: Document) -> Update:
    wiki = crew.workspace.commits.snapshot(base)
    page = wiki.source_pages.get(source.path)
    earlier = crew.library.earlier(base, source.path, page.source_hash) if page else None
    return plan_update(wiki, source.path, earlier, document)


def is_due(edit: Edit, update: Update) -> bool:
    """Whether it rests only on sections that have to be written."""
    return _headings(edit) <= update.headings


def feedback_on(crew: Crew, source: Source, pull: PullRequest | None) -> Feedback | None:
    asked = (masked(sound(r.text)) for r in (pull.requests if pull else ()) if r.text)
    texts = [for_agents(text, source.path) for text in asked]
    if not texts:
        return None
    work = crew.workspace.state.get(work_key(source.id), Work)
    proposed = (
        Proposed(edit.topic.title, statement.words, statement.citations[0].quotation)
        for edit in (work.changes.edits if work else ())
        if isinstance(edit, Add)
        for statement in edit.statements
    )
    return Feedback(tuple(texts), tuple(proposed))


def _headings(edit: Edit) -> set[str]:
    statements = edit.statements if isinstance(edit, Add) else ()
    return {citation.heading for statement in statements for citation in statement.citations}


def sound(text: str) -> str:
    """Without the stand-ins for bytes that were not UTF-8, which no model can be sent."""
    return text.encode(errors="replace").decode()
