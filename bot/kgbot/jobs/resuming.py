"""Taking up a source where a stopped run left it, and leaving it so for the next."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from kgbot.errors import KgbotError, ModelUnavailable
from kgbot.evidence.nearest import find_existing
from kgbot.gate.verdict import Verdict
from kgbot.jobs.crew import Crew
from kgbot.jobs.meter import BudgetSpent
from kgbot.jobs.records import Unfinished, Work, unfinished_key, work_key
from kgbot.wiki.source import Source


@contextmanager
def resumed(crew: Crew, source: Source) -> Iterator[Verdict | None]:
    """Gives the judgements that stand already."""
    state, key = crew.workspace.state, unfinished_key(source.id)
    left = state.get(key, Unfinished)
    fits = left and (left.source, left.writer) == (source, crew.writer.name)
    crew.journal.begin(left.replies if left and fits else ())
    crew.reviewer.so_far = None
    partial = left.verdict if left else None
    try:
        yield _standing(crew, source, partial)
    except (BudgetSpent, ModelUnavailable, KeyboardInterrupt):
        replies = crew.journal.worth_keeping(is_encrypted=crew.workspace.genome.layout.is_private)
        replies += tuple(crew.journal.earlier)
        heard = crew.reviewer.so_far if crew.reviewer.access else None
        now = Unfinished(source, crew.writer.name, replies, heard or partial)
        if (now.replies or now.verdict) and now != left:
            with suppress(KgbotError):
                state.save(f"Keep what was paid for on {source.id}", {key: now})
        raise
    finally:
        crew.journal.begin(())


def _standing(crew: Crew, source: Source, partial: Verdict | None) -> Verdict | None:
    """Writing a source again must not clear an objection to a statement that comes out the same."""
    work = crew.workspace.state.get(work_key(source.id), Work)
    verdict = partial or (work.verdict if work else None)
    if verdict is None or verdict.void:
        return None
    wiki, is_resumed = crew.workspace.wiki(), partial and verdict.reviewer == crew.reviewer.name
    # A contradiction ends with the statement that was contradicted.
    standing = {
        key: judgement
        for key, judgement in (verdict.judgements if is_resumed else verdict.objections()).items()
        if not judgement.against or find_existing(wiki, judgement.against)
    }
    start = verdict if is_resumed else Verdict(verdict.reviewer, verdict.judge)
    return replace(start, judgements=standing)
