"""One batch before the judges, with faults and controls mixed in. Only this side knows which."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from kgbot.agents.calls import Findings
from kgbot.evidence.exhibits import Exhibit
from kgbot.evidence.planted import Planting
from kgbot.gate.verdict import Judgement, Ruling

TRIES = 2
CONTROLS_FORGIVEN = 1
"""A strict reader may dislike one true statement. No missed fault is forgiven."""


@dataclass(frozen=True)
class Outcome:
    judgements: Mapping[str, Judgement] = field(default_factory=dict)
    """Objections count even from a void answer, or asking again would clear them."""
    caught: int = 0
    void: str = ""
    strike: str = ""
    """Why the first try did not count, while the second is still to come."""


def hear(
    batch: Mapping[str, Exhibit],
    plant: Callable[[], Planting],
    judge: Callable[[Sequence[Exhibit]], Findings],
    random: Random,
    strike: str = "",
) -> Iterator[Outcome]:
    """Where it stands after each try. `strike` is that of a hearing which was stopped."""
    judgements: dict[str, Judgement] = {}
    problems = [strike] if strike else []
    while len(problems) < TRIES:
        planting = plant()
        found = _shuffled([*batch.values(), *planting.faults, *planting.controls], judge, random)
        problem = found.problem or _failing(planting, found.judgements[len(batch) :])
        for key, judgement in zip(batch, found.judgements, strict=False):
            if not problem or judgement.ruling is not Ruling.SUPPORTED:
                judgements.setdefault(key, judgement)
        if not problem:
            yield Outcome(judgements, len(planting.faults))
            return
        problems.append(problem)
        yield Outcome(dict(judgements), strike=problem)
    void = f"in {TRIES} tries, {', and then '.join(dict.fromkeys(problems))}."
    yield Outcome(judgements, void=void)


def _shuffled(
    exhibits: Sequence[Exhibit], judge: Callable[[Sequence[Exhibit]], Findings], random: Random
) -> Findings:
    """Shows the claims in a random order, and returns their judgements in the given one."""
    order = random.sample(range(len(exhibits)), len(exhibits))
    found = judge([exhibits[n] for n in order])
    placed = sorted(zip(order, found.judgements, strict=False), key=lambda pair: pair[0])
    return Findings(tuple(judgement for _, judgement in placed), found.problem)


def _failing(planting: Planting, judgements: Sequence[Judgement]) -> str:
    faults, controls = judgements[: len(planting.faults)], judgements[len(planting.faults) :]
    if missed := sum(judgement.ruling is Ruling.SUPPORTED for judgement in faults):
        return f"it passed {missed} of {len(faults)} planted faults"
    passed = sum(judgement.ruling is Ruling.SUPPORTED for judgement in controls)
    # A source's own sentence may well contradict the wiki, but that cannot excuse them all.
    excused = sum(bool(judgement.against) for judgement in controls) if passed else 0
    if passed + excused < len(controls) - CONTROLS_FORGIVEN:
        return f"it objected to {len(controls) - passed} of {len(controls)} true statements"
    return ""
