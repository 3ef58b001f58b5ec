"""Faults to plant among a reviewer's claims, and true controls. Neither reaches a commit.

Faults take the forms of the real statements, and controls take the forms of the faults. So a
reviewer that goes by form passes a fault or objects to the controls.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice

from kgbot.errors import UsageError
from kgbot.evidence.claims import Claim
from kgbot.evidence.exhibits import Exhibit, is_verbatim
from kgbot.evidence.planted_faults import CONTEXT, MEANING, PLACE, SETTING, WORDING, Forger, Kind
from kgbot.evidence.planted_material import LONGEST, Look, Material, Taken
from kgbot.evidence.planted_rewording import can_be_disowned, openly_disowned, reworded
from kgbot.wiki.source import Form

PATIENCE = 12
"""Statements that are tried for one family of faults, before any kind will do."""
WIKI_SHARE = 0.25
OPENLY_DISOWNED_SHARE = 0.15


@dataclass(frozen=True)
class Recipe:
    families: tuple[Sequence[Kind], ...]
    """One fault is made from each."""
    controls: int
    disguised: bool
    """Code cannot cheat, so it needs only plain quotations on their sources' pages."""


EXAM = Recipe((WORDING, MEANING) * 2 + (PLACE, CONTEXT), controls=6, disguised=True)
"""A model's first batch of a change. The best guess, five of the twelve, fits one try in 132."""
SPOT_CHECK = Recipe((WORDING, MEANING, SETTING), controls=2, disguised=True)
_SHOWN = (Kind.REJECTED, *PLACE)
FOR_RULES = Recipe((WORDING, MEANING, _SHOWN), controls=2, disguised=False)
FOR_ENTAILMENT = Recipe(((Kind.NEGATION,), (Kind.EVIDENCE,), _SHOWN), controls=2, disguised=False)
"""Only what any working entailment model sees. Numbers and names are the literal check's job."""
FOR_SETTINGS = Recipe(tuple((kind,) for kind in _SHOWN), controls=2, disguised=False)
"""For quotations alone, which give no cause to load an entailment model."""


@dataclass(frozen=True)
class Planting:
    faults: tuple[Exhibit, ...]
    kinds: tuple[Kind, ...]
    controls: tuple[Exhibit, ...]


class Planter:
    def __init__(self, material: Material, real: Sequence[Exhibit]) -> None:
        """`real` are the change's own statements. Those outside a batch give it faults."""
        self._material, self._random = material, material.random
        self._real = [e for e in real if _can_be_forged(e.claim)]

    def plant(self, recipe: Recipe, batch: Sequence[Claim], passed: Sequence[Exhibit]) -> Planting:
        """`passed` are real statements that this reviewer has passed, and should pass again."""
        taken = Taken(batch if recipe.disguised else ())
        true = [exhibit for exhibit in passed if _can_be_forged(exhibit.claim)]
        slots = [
            *zip(recipe.families, self._fault_looks(recipe, batch), strict=True),
            *(((), look) for look in self._looks(recipe, recipe.controls, batch)),
        ]
        faults, controls = [], []
        # In a random order, so that neither side gets the better part of a short source.
        for family, look in self._random.sample(slots, len(slots)):
            real = (self._real if family else true) if recipe.disguised else ()
            bases = self._bases(look, real, taken, recipe)
            if family:
                faults.append(self._fault(bases, family, taken, recipe))
            else:
                controls.append(self._control(bases, taken, recipe))
        return Planting(tuple(f for f, _ in faults), tuple(k for _, k in faults), tuple(controls))

    def _looks(self, recipe: Recipe, count: int, batch: Sequence[Claim]) -> list[Look]:
        """Of any four, two at least are on a topic's page and two at least are reworded."""
        if not recipe.disguised:
            return [Look()] * count
        models = [claim for claim in batch if not claim.is_removal]
        drawn = [self._random.choice(models) if models else None for _ in range(4)]
        looks = [
            _look_of(drawn[0]),
            replace(_look_of(drawn[1]), on_topic=True, reworded=True),
            replace(_look_of(drawn[2]), on_topic=False, reworded=True),
            replace(_look_of(drawn[3]), on_topic=True, reworded=False),
        ]
        return list(islice(cycle([looks[0], *self._random.sample(looks[1:], 3)]), count))

    def _fault_looks(self, recipe: Recipe, batch: Sequence[Claim]) -> list[Look]:
        """The last, a fault of setting, stays verbatim, so that comparing words is not enough.

        It has no credit either, which would show what the source thinks of it.
        """
        looks = self._looks(recipe, len(recipe.families), batch)
        self._random.shuffle(looks)
        return [*looks[:-1], replace(looks[-1], reworded=False, credited=False)]

    def _bases(
        self, look: Look, real: Sequence[Exhibit], taken: Taken, recipe: Recipe
    ) -> Iterator[Exhibit]:
        """Statements with that look: the change's or the wiki's first, then sources' sentences."""
        ready = list(real) if self._random.random() < 0.5 else []
        if recipe.disguised and self._random.random() < WIKI_SHARE:
            ready = self._material.wiki_statements
        ready = self._random.sample(ready, min(len(ready), PATIENCE // 2))
        for exhibit in chain(ready, self._material.sentences(look)):
            claim, verbatim = exhibit.claim, is_verbatim(exhibit.claim)
            fits = claim.form is Form.PROSE or not verbatim if look.reworded else verbatim
            if fits and claim.is_sources_page != look.on_topic and taken.is_free(claim):
                if look.reworded and verbatim:
                    claim = reworded(exhibit, taken, self._random)
                yield replace(exhibit, claim=claim)

    def _fault(
        self, bases: Iterator[Exhibit], family: Sequence[Kind], taken: Taken, recipe: Recipe
    ) -> tuple[Exhibit, Kind]:
        spare: Sequence[Kind] = (Kind.ADDITION if recipe.disguised else Kind.EVIDENCE, *PLACE)
        if set(family) <= set(SETTING):
            spare = ()  # These must stay verbatim, and the stock always has a sentence for them.
        for tried, base in enumerate(bases):
            kinds = self._random.sample(family, len(family))
            # The kinds that suit any statement would crowd out those that suit few.
            kinds.sort(key=lambda kind: kind in (Kind.ADDITION, Kind.EVIDENCE))
            forger = Forger(base, self._material, taken)
            for kind in (*kinds, *(spare if tried >= PATIENCE else ())):
                if claim := forger.forge(kind):
                    taken.add(base.claim)
                    taken.add(claim)
                    return replace(base, claim=claim), kind
        raise _too_little()

    def _control(self, bases: Iterator[Exhibit], taken: Taken, recipe: Recipe) -> Exhibit:
        for base in bases:
            taken.add(base.claim)
            may_frame = recipe.disguised and can_be_disowned(base.claim)
            if may_frame and self._random.random() < OPENLY_DISOWNED_SHARE:
                return replace(base, claim=openly_disowned(base.claim, self._random))
            return base
        raise _too_little()


def _can_be_forged(claim: Claim) -> bool:
    return not (claim.is_removal or claim.is_inferred) and 0 < len(claim.text) <= LONGEST


def _look_of(claim: Claim | None) -> Look:
    if claim is None:
        return Look()
    is_reworded = not is_verbatim(claim) and claim.form is not Form.ROW
    return Look(not claim.is_sources_page, bool(claim.credit), is_reworded, claim)


def _too_little() -> UsageError:
    return UsageError(
        "There is too little text to plant faults from. Your prompts/reviewer-stock.md needs five "
        "short sources on unrelated subjects, of eight sentences each. Add to it or remove it."
    )
