"""Checking an outside agent's draft by code alone. No reviewer is asked, so none can be probed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.agents.binding import Binder
from kgbot.agents.draft import Draft
from kgbot.agents.replies import WriterReply
from kgbot.agents.submitted import Submission
from kgbot.agents.writing import draft_of
from kgbot.errors import UsageError
from kgbot.evidence.credentials import masked
from kgbot.evidence.hazards import hazards
from kgbot.jobs.crew.members import Crew
from kgbot.jobs.ingesting.disputes import wording_faults
from kgbot.jobs.ingesting.job import is_due, update_for
from kgbot.jobs.ingesting.offering import render_on
from kgbot.jobs.ingesting.rulings import sources_for
from kgbot.jobs.pending.job import Candidate
from kgbot.wiki.changes import ChangeSet, Provenance
from kgbot.wiki.layout import Layout, is_under
from kgbot.wiki.source import Document

MAX_FAULTS = 40
MAX_STATEMENTS = 1_000
MAX_CONFLICTS = 5
"""Nothing checks a reported conflict, and each may take a pull request and a person's time."""

_NO_JUDGE = "Only a model reviewer can pass a revision, and this wiki has none. Report a conflict."
_PATH = re.compile(r"^(?:[/\\]|~/|[A-Za-z]:[/\\])|(?:^|[/\\])\.\.(?:[/\\]|$)|[/\\].*\.md$")


@dataclass(frozen=True)
class Fault:
    statement: str
    reason: str


@dataclass(frozen=True)
class PagePreview:
    title: str
    type: str
    is_new: bool
    added: int
    removed: int


@dataclass(frozen=True)
class Checked:
    submission: Submission
    pages: tuple[PagePreview, ...]
    faults: tuple[Fault, ...]


def check(crew: Crew, candidate: Candidate, writer: str, reply: WriterReply) -> Checked:
    workspace, source, base = crew.workspace, candidate.source, crew.workspace.forge.tip()
    document, wiki = crew.library.document(base, source.path), workspace.wiki()
    binder = Binder(source.path, document, wiki)
    if refusals := [*_refusals(reply, document, wiki.layout), *_baseless(binder, reply)]:
        raise UsageError(" ".join(["Nothing was proposed.", *refusals[:5]]))
    draft = draft_of([reply], document)
    update = update_for(crew, base, source, document)
    edits = (*update.edits, *(edit for edit in binder.edits(draft) if is_due(edit, update)))
    changes = ChangeSet(
        Provenance.of(source, document), edits, crew.run_id, writer, outline=update.outline
    )
    pages = render_on(crew, base, changes).pages
    sources = sources_for(crew.library, base, wiki, pages)
    found = wording_faults(pages, sources)
    found |= hazards(pages, sources, wiki, workspace.commits.private_paths(base))
    has_a_model = crew.plan.review.reviewer.is_language_model
    faults = [
        *(Fault(s.words, found[p.key(s)]) for p in pages for s in p.added if p.key(s) in found),
        *(Fault(setback.text, setback.reason) for setback in binder.setbacks),
        *_unknown_labels(binder, draft),
        *(Fault(revision.label, _NO_JUDGE) for revision in draft.revisions if not has_a_model),
    ]
    return Checked(
        Submission(writer, source, draft),
        tuple(
            PagePreview(p.entry.title, p.entry.type, p.before is None, len(p.added), len(p.removed))
            for p in pages
        ),
        tuple(Fault(masked(f.statement)[:300], masked(f.reason)) for f in faults[:MAX_FAULTS]),
    )


def _refusals(reply: WriterReply, document: Document, layout: Layout) -> Iterator[str]:
    """What kgbot's own writer would silently lose, and an agent can put right."""
    if not (reply.pages or reply.revisions or reply.conflicts or reply.nothing_because):
        yield "Give pages, or say in nothing_because why nothing is worth keeping."
    cited: list[tuple[str, Sequence[int]]] = [
        *((f"revisions[{n}]", r.evidence) for n, r in enumerate(reply.revisions)),
        *((f"conflicts[{n}]", c.evidence) for n, c in enumerate(reply.conflicts)),
    ]
    for p, page in enumerate(reply.pages):
        if any(is_under(page.title.strip().removeprefix("./"), raw) for raw in layout.raws):
            yield f"pages[{p}] names a source, and no agent changes one. Give a topic's title."
        elif _PATH.search(page.title.strip()):
            yield f"pages[{p}] has a path for its title. Give a topic's title; kgbot files it."
        for b, block in enumerate(page.blocks):
            where = f"pages[{p}].blocks[{b}].statements"
            cited += [(f"{where}[{n}]", s.evidence) for n, s in enumerate(block.statements)]
    if len(cited) > MAX_STATEMENTS:
        yield f"There are over {MAX_STATEMENTS:,} statements. Keep to what matters most."
    for where, evidence in cited:
        if not (evidence and all(map(document.sentence, evidence))):
            yield (
                f"{where} is uncited. Give as evidence the numbers, from 1 to "
                f"{len(document.sentences)}, of the sentences that prove it, or leave it out."
            )


def _baseless(binder: Binder, reply: WriterReply) -> Iterator[str]:
    if len(reply.conflicts) > MAX_CONFLICTS:
        yield f"There are over {MAX_CONFLICTS} conflicts. Report the plainest ones."
        return
    for n, conflict in enumerate(reply.conflicts):
        if conflict.label and binder.find(conflict.label) is None:
            yield (
                f"conflicts[{n}] has a label that no statement of kgbot's on a topic page has. "
                "`read` with footnotes shows them; for any other statement, leave it empty."
            )


def _unknown_labels(binder: Binder, draft: Draft) -> Iterator[Fault]:
    for revision in draft.revisions:
        if binder.find(revision.label) is None:
            reason = "No statement of kgbot's on a topic page has that label, so it is left out."
            yield Fault(revision.line.text, reason)
