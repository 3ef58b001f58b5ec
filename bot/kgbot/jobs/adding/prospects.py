"""Whether a run will take up what was filed, by asking what `pending` asks."""

from collections.abc import Sequence
from dataclasses import replace
from shlex import quote

from kgbot.config.home import Home
from kgbot.errors import KgbotError
from kgbot.jobs.adding.arrivals import Outcome, Result
from kgbot.jobs.opening.genome import Genome
from kgbot.jobs.opening.private_context import private_side
from kgbot.jobs.opening.workspace import reading
from kgbot.jobs.pending.job import Candidate, Standing, survey

_FILED = Outcome.ADDED, Outcome.UPDATED


def with_prospects(
    results: Sequence[Result], genome: Genome, home: Home, *, private: bool
) -> list[Result]:
    """They are committed by now, so a genome that cannot be surveyed does not fail the command."""
    if not any(result.outcome in _FILED for result in results):
        return list(results)
    try:
        known = _candidates(genome, home, private=private)
    except KgbotError as error:
        note = f"Whether a run takes it up is not known: {error}"
        return [result.noting(note) if result.outcome in _FILED else result for result in results]
    return [_judged(r, known.get(r.path)) if r.outcome in _FILED else r for r in results]


def _candidates(genome: Genome, home: Home, *, private: bool) -> dict[str, Candidate]:
    genome = replace(genome, base=genome.git.text("branch", "--show-current"))
    if private:
        # The checkout is unlocked, so no password manager need be asked for the key.
        keyless = genome.registered.model_copy(update={"key": None})
        genome = private_side(replace(genome, registered=keyless), home)
    with reading(genome, home) as workspace:
        return {candidate.source.path: candidate for candidate in survey(workspace, None)}


def _judged(result: Result, candidate: Candidate | None) -> Result:
    """A survey leaves out nothing but attachments."""
    if candidate is None:
        return replace(result, is_pending=False).noting(
            "It is an attachment, so no run takes it up. "
            f"To ingest it: kgbot adopt --mode {quote(result.path)}=page"
        )
    if candidate.is_pending or candidate.standing is Standing.MOVED:
        return replace(result, is_pending=True)
    return replace(result, is_pending=False).noting(f"No run takes it up. {candidate.reason}")
