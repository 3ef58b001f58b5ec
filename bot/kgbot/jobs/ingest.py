"""One source, from its bytes to a merged or held pull request."""

from dataclasses import replace

from kgbot import __version__
from kgbot.agents.binding import Binder
from kgbot.agents.view import View
from kgbot.errors import AgentError, KgbotError, UnreadableSource
from kgbot.evidence.credentials import masked
from kgbot.evidence.nearest import find_existing
from kgbot.forges.protocol import PullState
from kgbot.gate.verdict import Verdict
from kgbot.jobs.conflicts import new_cases
from kgbot.jobs.crew import Crew
from kgbot.jobs.disputes import Settlement, adds
from kgbot.jobs.landing import Landing, land, render_on
from kgbot.jobs.overlooked import overlooked
from kgbot.jobs.pending import Candidate
from kgbot.jobs.records import Setaside, Work, draft_key, setaside_key, work_key
from kgbot.wiki.changes import Add, ChangeSet, Edit, Provenance, Relate, Setback
from kgbot.wiki.log import log_tail
from kgbot.wiki.markup import visible
from kgbot.wiki.outdated import plan_update
from kgbot.wiki.source import Source

HOUSE_RULES = "AGENTS.md"


class _NothingToKeep(Exception):
    """The writer's finding, which another writer need not share."""


def ingest(crew: Crew, candidate: Candidate) -> Landing | Setaside:
    source, earlier = candidate.source, candidate.setaside
    note = Setaside(source.path, source.hash, "", "skipped", crew.writer.name, __version__)
    try:
        return _write_and_land(crew, candidate)
    except UnreadableSource as error:
        note = replace(note, reason=str(error).removeprefix(f"{source.path}: "), writer="")
    except _NothingToKeep as reason:
        note = replace(note, reason=f"The writer found nothing worth keeping: {reason}")
    except AgentError as error:
        count = earlier.count + 1 if earlier and earlier.kind == "failed" else 1
        note = replace(note, reason=str(error), kind="failed", count=count)
        if note.is_final:
            note = replace(
                note, reason=f"{error} It is parked until it changes or --source names it."
            )
    crew.workspace.state.save(f"Set {source.id} aside", {setaside_key(source.id): note})
    return note


def _write_and_land(crew: Crew, candidate: Candidate) -> Landing | Setaside:
    source, state, base = candidate.source, crew.workspace.state, crew.workspace.forge.tip()
    blob = crew.workspace.commits.visible(base).get(source.path)
    source = replace(source, hash=blob.id) if blob else source
    kept = state.get(draft_key(source.id), ChangeSet)
    fits = kept and (kept.provenance.source, kept.writer) == (source, crew.writer.name)
    changes = kept if kept and fits else _write(crew, base, source)
    settlement = Settlement(crew, base, changes, _standing_objections(crew, base, source))
    try:
        settlement.settle()
    except (KgbotError, KeyboardInterrupt):
        if crew.writer.access and settlement.changes != kept:
            state.save(f"Keep the draft of {source.id}", {draft_key(source.id): settlement.changes})
        raise
    changes = settlement.changes
    has_page = source.path in crew.workspace.commits.snapshot(base).source_pages
    is_emptied = changes.contested or any(setback.withheld for setback in changes.setbacks)
    work = Work(changes, settlement.verdict, crew.plan.policy_name, crew.plan.policy)
    if is_emptied and not (has_page or adds(changes.edits)):
        return _set_aside_whole(crew, candidate, base, work)
    return land(crew, work, candidate.open_pull)


def _set_aside_whole(crew: Crew, candidate: Candidate, base: str, work: Work) -> Setaside:
    """Nothing is left for a page. Its conflicts are recorded in the same step."""
    workspace, changes, source = crew.workspace, work.changes, work.changes.provenance.source
    if candidate.open_pull:
        workspace.forge.finish(candidate.open_pull, PullState.WITHDRAWN)
    reason = "All that it says contradicts the wiki. See `kgbot review list --all`."
    if not changes.contested:
        reason = f"None of it is safe to publish. {changes.setbacks[-1].reason}"
    note = Setaside(source.path, source.hash, reason, "skipped", "", __version__)
    records = {setaside_key(source.id): note, draft_key(source.id): None, work_key(source.id): work}
    workspace.state.save(
        f"Set {source.id} aside", {**records, **new_cases(workspace, changes, base)}
    )
    return note


def _standing_objections(crew: Crew, base: str, source: Source) -> Verdict | None:
    """Writing a source again must not clear an objection to a statement that comes out the same."""
    work = crew.workspace.state.get(work_key(source.id), Work)
    if work is None or work.verdict is None or work.verdict.void:
        return None
    wiki = crew.workspace.commits.snapshot(base)
    # A contradiction ends with the statement that was contradicted.
    standing = {
        key: objection
        for key, objection in work.verdict.objections().items()
        if not objection.against or find_existing(wiki, objection.against)
    }
    return Verdict(work.verdict.reviewer, work.verdict.judge, standing)


def _write(crew: Crew, base: str, source: Source) -> ChangeSet:
    crew.announce("reading")
    commits = crew.workspace.commits
    document, wiki = crew.library.document(base, source.path), commits.snapshot(base)
    page = wiki.source_pages.get(source.path)
    earlier = crew.library.earlier(source.path, page.source_hash) if page else None
    update = plan_update(wiki, source.path, earlier, document)
    changes = ChangeSet(
        Provenance.of(source, document), update.edits, crew.run_id, crew.writer.name
    )
    if not update.unwritten.sentences:
        return changes
    crew.announce("writing")
    rules, log = (
        commits.text(base, HOUSE_RULES) or "",
        log_tail(wiki.texts.get(wiki.layout.log, "")),
    )
    if update.edits:  # The writer must not take what is about to go for already said.
        wiki = replace(wiki, texts={**wiki.texts, **render_on(crew, base, changes).files})
    # A model is spared what has not changed. The extractive writer weighs each part against all.
    read = update.unwritten if crew.writer.access else document
    draft = crew.writer.draft(read, View(wiki, crew.index), _sound(rules), _sound(log))
    binder = Binder(source.path, read, wiki)
    edits = [e for e in binder.edits(draft) if _headings(e) <= update.headings]
    if not any(isinstance(edit, Add) for edit in edits) and binder.setbacks:
        raise AgentError("None of the writer's statements names a sentence of the source.")
    if all(isinstance(edit, Relate) for edit in edits) and page is None:
        raise _NothingToKeep(masked(visible(draft.nothing_because))[:200] or "it gave no reason.")
    rivals = binder.quotations(binder.own, None, list(overlooked(wiki, source.path, read, edits)))
    edits += [edit for edit in rivals if _headings(edit) <= update.headings]
    written = set().union(*map(_headings, edits))
    lost = [
        Setback(statement.words, "Its section changed, and nothing took its place.", dropped=True)
        for statement in update.still_true
        if not any(citation.heading in written for citation in statement.citations)
    ]
    setbacks = tuple(replace(s, text=masked(s.text)) for s in (*binder.setbacks, *lost))
    return replace(changes, edits=(*update.edits, *edits), setbacks=setbacks)


def _headings(edit: Edit) -> set[str]:
    statements = edit.statements if isinstance(edit, Add) else ()
    return {citation.heading for statement in statements for citation in statement.citations}


def _sound(text: str) -> str:
    """Without the stand-ins for bytes that were not UTF-8, which no model can be sent."""
    return text.encode(errors="replace").decode()
