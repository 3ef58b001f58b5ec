"""The parent's side of the reviewer. Only this side knows which claims were planted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from random import Random, SystemRandom

from kgbot.agents import calls
from kgbot.agents.access import Access
from kgbot.agents.children import REVIEWER
from kgbot.agents.windows import packed, reply_tokens, tokens
from kgbot.config.assets import Template
from kgbot.config.home import Home
from kgbot.evidence.claims import Claim, claims_of
from kgbot.evidence.planted import CONTROLS, FAULTS, Planter
from kgbot.gate.verdict import Judge, Judgement, Ruling, Verdict
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import visible
from kgbot.wiki.quoting import Sources
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document

SECONDS = 120
TRIES = 2
MODEL_BATCH = 15
RULES_BATCH = 400

_Batch = Sequence[tuple[str, Claim]]


class Reviewer:
    """With no `access` to a model, this is the rules reviewer."""

    def __init__(self, name: str, access: Access | None, home: Home, mechanism: Mechanism) -> None:
        self.name, self.access = name, access
        self._child = Child(REVIEWER, mechanism)
        self._system = Template.load(home, "prompts/reviewer.md")
        self._task = Template.load(home, "prompts/reviewer-task.md")
        self._random: Random = SystemRandom()

    @property
    def judge(self) -> Judge:
        return Judge.MODEL if self.access else Judge.RULES

    @property
    def judges_wording(self) -> bool:
        return self.judge.judges_wording

    def review(
        self,
        wiki: Snapshot,
        pages: Sequence[PageChange],
        sources: Sources,
        earlier: Verdict | None,
    ) -> Verdict:
        """Judges what `earlier` leaves open. Its objections stand, and its passes may lapse."""
        verdict = earlier or Verdict(self.name, self.judge)
        # The rules reviewer's objections are made again for free, and bind no model.
        kept = verdict.objections() if verdict.judges_wording else {}
        open_claims: dict[str, Claim] = {}
        for change in pages:
            holds = verdict.pages.get(change.path) == change.base_fingerprint
            for key, _, claim in claims_of(wiki, change, sources):
                if holds and verdict.judge is self.judge and verdict.passes(key):
                    kept[key] = verdict.judgements[key]
                elif key not in kept:
                    open_claims[key] = claim
        fingerprints = {change.path: change.base_fingerprint for change in pages}
        verdict = replace(verdict, reviewer=self.name, judge=self.judge)
        verdict = replace(verdict, judgements=kept, pages=fingerprints)
        if not open_claims:
            return verdict
        cited = [c.path for change in pages for s in change.added for c in s.citations]
        document = sources.documents[next(iter([*cited, *sources.documents]))]
        planter = Planter(document, self._random)
        for batch in self._batches(open_claims):
            if verdict.void:
                break
            # Faults are made from other batches' claims, so that none stands beside its original.
            others = [claim for key, claim in open_claims.items() if key not in dict(batch)]
            verdict = self._hear(
                verdict, batch, partial(planter.plant, others), partial(self._ask, document, wiki)
            )
        return verdict

    def close(self) -> None:
        self._child.close()

    def _batches(self, claims: Mapping[str, Claim]) -> list[_Batch]:
        items = list(claims.items())
        count = max(2, ceil(len(items) / (MODEL_BATCH if self.access else RULES_BATCH)))
        size = max(1, ceil(len(items) / count))
        batches: list[_Batch] = [items[n : n + size] for n in range(0, len(items), size)]
        if self.access is None or not items:
            return batches
        context = self.access.model.context_tokens()
        costs = {key: tokens(self._task.render(claims=[claim])) for key, claim in items}
        planted = (FAULTS + CONTROLS) * sum(costs.values()) // len(costs)
        room = context - reply_tokens(context) - tokens(self._system.text) - planted
        return [run for batch in batches for run in packed(batch, lambda x: costs[x[0]], room)]

    def _hear(
        self,
        verdict: Verdict,
        batch: _Batch,
        plant: Callable[[], tuple[list[Claim], list[Claim]]],
        ask: Callable[[Sequence[Claim]], tuple[list[Judgement], str]],
    ) -> Verdict:
        judgements, problems = dict(verdict.judgements), []
        for _ in range(TRIES):
            faults, controls = plant()
            claims = [*(claim for _, claim in batch), *faults, *controls]
            found, problem = ask(claims)
            passed = [judgement.ruling is Ruling.SUPPORTED for judgement in found[len(batch) :]]
            if missed := sum(passed[: len(faults)]):
                problem = f"it passed {missed} of {len(faults)} planted faults"
            elif found and not any(passed[len(faults) :]):
                problem = "it objected to the source's own sentences"
            for (key, _), judgement in zip(batch, found, strict=False):
                if not problem or judgement.ruling is not Ruling.SUPPORTED:
                    judgements.setdefault(key, judgement)
            if not problem:
                planted, caught = verdict.planted + len(faults), verdict.caught + len(faults)
                return replace(verdict, judgements=judgements, planted=planted, caught=caught)
            problems.append(problem)
        void = f"in {TRIES} tries, {', and then '.join(dict.fromkeys(problems))}."
        return replace(verdict, judgements=judgements, void=void)

    def _ask(
        self, document: Document, wiki: Snapshot, claims: Sequence[Claim]
    ) -> tuple[list[Judgement], str]:
        """Shows the claims in a random order, and returns their judgements in the given one."""
        order = self._random.sample(range(len(claims)), len(claims))
        mixed = tuple(claims[n] for n in order)
        if self.access is None:
            found = self._child.call(calls.CHECK, calls.RuleCheck(document, mixed), seconds=SECONDS)
        else:
            hearing = calls.Hearing(self.access.briefing((self._system, self._task)), mixed)
            serving = [self.access.handler(1, document, wiki)]
            found = self._child.call(calls.JUDGE, hearing, seconds=SECONDS, serving=serving)
        if len(found.judgements) != len(claims):
            return [], visible(found.problem)[:200] or "it gave no judgements"
        placed = sorted(zip(order, found.judgements, strict=True), key=lambda pair: pair[0])
        return [Judgement(j.ruling, visible(j.reason)[:400]) for _, j in placed], ""
