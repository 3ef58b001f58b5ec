"""The parent's side of the reviewer: what is judged, in which batches, and what is kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from math import ceil
from random import Random, SystemRandom

from kgbot.agents.access import Access
from kgbot.agents.bench import Bench, Occasion
from kgbot.agents.hearing import hear
from kgbot.agents.windows import packed
from kgbot.config.assets import Template
from kgbot.config.home import Home
from kgbot.evidence.claims import Claim, claims_of
from kgbot.evidence.contradictions import borne_out, clash
from kgbot.evidence.disowned import hides_refutation
from kgbot.evidence.exhibits import Exhibit, beyond_entailment, is_verbatim, needs_judge
from kgbot.evidence.planted import (
    EXAM,
    FOR_ENTAILMENT,
    FOR_RULES,
    FOR_SETTINGS,
    SPOT_CHECK,
    Planter,
    Recipe,
)
from kgbot.evidence.planted_material import Material, read_stock
from kgbot.gate.policy import Policy
from kgbot.gate.verdict import Judge, Judgement, Ruling, Verdict
from kgbot.models.entailment import Entailer
from kgbot.sandbox.mechanism import Mechanism
from kgbot.wiki.diff import PageChange
from kgbot.wiki.leaning import TORN, why_torn
from kgbot.wiki.quoting import Sources
from kgbot.wiki.snapshot import Snapshot

MODEL_BATCH = 15
RULES_BATCH = 2000

_NO_INFERENCE = "The policy allows no inferred statement."
_TWO_JUDGES = "The policy wants two judges for all but a credited quotation."
_ONE_JUDGE = "The policy wants two judges, and only one can judge a translation or an inference."
_DOUBTED = "The entailment model doubts it, and the policy wants both judges to agree."
_REFUTED = "The source goes on to refute it, and the page does not."
_EARLIER = "A model reviewer objected earlier: "
"""Marks a model's objection in another kind of judge's verdict, so that it goes on standing."""

_Exhibits = Mapping[str, Exhibit]
"""By `PageChange.key`."""


class Reviewer:
    """With no `access` to a model it is the entailment reviewer, and with neither, `rules`."""

    def __init__(
        self,
        name: str,
        access: Access | None,
        entailer: Entailer | None,
        policy: Policy,
        home: Home,
        mechanism: Mechanism,
        random: Random | None = None,
    ) -> None:
        self.name, self.access, self._policy = name, access, policy
        self.judge = Judge.MODEL if access else Judge.ENTAILMENT if entailer else Judge.RULES
        self._bench = Bench(access, entailer, home, mechanism)
        stock = Template.load(home, "prompts/reviewer-stock.md")
        self._stock = cache(partial(read_stock, stock.text))
        self._random = random or SystemRandom()
        self._examined: Verdict | None = None
        """The last verdict, if the model passed the exam on the way to it."""
        self.so_far: Verdict | None = None
        """As of the last answer, for a review that is cut short. `review` must complete it."""

    @property
    def judges_wording(self) -> bool:
        """Whether a paraphrase can pass, so that it is worth asking for a better one."""
        is_enough = self._policy.one_judge_is_enough or self.judge is Judge.MODEL
        return self.judge.judges_wording and is_enough

    def review(
        self,
        wiki: Snapshot,
        pages: Sequence[PageChange],
        sources: Sources,
        earlier: Verdict | None,
    ) -> Verdict:
        """Judges what `earlier` leaves open. Its objections stand, and its passes may lapse."""
        before = earlier or Verdict(self.name, self.judge)
        kept = self._standing_objections(before)
        exhibits: dict[str, Exhibit] = {}
        for change in pages:
            holds = before.pages.get(change.path) == change.base_fingerprint
            for key, exhibit in _exhibits(wiki, change, sources):
                exhibits[key] = exhibit
                if holds and self._still_passes(before, key, exhibit):
                    kept[key] = before.judgements[key]
                elif key not in kept and (objection := self._ruled_out(exhibit)):
                    kept[key] = objection
        fingerprints = {change.path: change.base_fingerprint for change in pages}
        verdict = replace(before, reviewer=self.name, judge=self.judge, pages=fingerprints)
        examined = earlier is not None and earlier is self._examined
        verdict = self._hear_all(replace(verdict, judgements=kept), exhibits, wiki, examined)
        judgements = {
            key: self._concluded(exhibits[key].claim, judgement) if key in exhibits else judgement
            for key, judgement in verdict.judgements.items()
        }
        verdict = replace(verdict, judgements=judgements)
        self._examined = verdict if examined or verdict.planted > before.planted else None
        return verdict

    def close(self) -> None:
        self._bench.close()

    def _standing_objections(self, before: Verdict) -> dict[str, Judgement]:
        """Rules and policies object again for free, and entailment's doubt binds no model."""
        standing = {}
        for key, objection in before.objections().items():
            if objection.reason in (_NO_INFERENCE, _TWO_JUDGES, _ONE_JUDGE, _DOUBTED, _REFUTED):
                continue
            if objection.reason.startswith(TORN):
                continue
            if (
                objection.reason.startswith(_EARLIER)
                or before.judge is self.judge is not Judge.RULES
            ):
                standing[key] = objection
            elif before.judge is Judge.MODEL:
                standing[key] = replace(objection, reason=_EARLIER + objection.reason)
        return standing

    def _still_passes(self, before: Verdict, key: str, exhibit: Exhibit) -> bool:
        if before.judge is not self.judge or not before.passes(key) or self._ruled_out(exhibit):
            return False
        claim, judgement = exhibit.claim, before.judgements[key]
        is_current = judgement.outdates in ("", *(other.key for other in claim.neighbours))
        return is_current and not self._lacks_second_judge(claim, judgement)

    def _ruled_out(self, exhibit: Exhibit) -> Judgement | None:
        """What cannot stand whatever this reviewer said, so that nobody is asked."""
        claim = exhibit.claim
        if is_verbatim(claim) and hides_refutation(claim, exhibit.follower):
            return Judgement(Ruling.OUT_OF_CONTEXT, _REFUTED)
        if exhibit.torn and self.judge is not Judge.MODEL:
            return Judgement(Ruling.OUT_OF_CONTEXT, exhibit.torn)
        if claim.is_inferred and not self._policy.allow_inferred:
            return Judgement(Ruling.UNSUPPORTED, _NO_INFERENCE)
        if self._policy.one_judge_is_enough or claim.is_removal or not needs_judge(claim):
            return None
        if self.judge is not Judge.MODEL:
            return Judgement(Ruling.UNSUPPORTED, _TWO_JUDGES)
        return Judgement(Ruling.UNSUPPORTED, _ONE_JUDGE) if beyond_entailment(claim) else None

    def _lacks_second_judge(self, claim: Claim, judgement: Judgement) -> bool:
        is_spared = self._policy.one_judge_is_enough or claim.is_removal or is_verbatim(claim)
        return not (is_spared or judgement.entailed)

    def _concluded(self, claim: Claim, judgement: Judgement) -> Judgement:
        """A pass, after what code has to say: the policy, and contradictions that it can see."""
        if judgement.ruling is not Ruling.SUPPORTED:
            return judgement
        if self._lacks_second_judge(claim, judgement):
            return Judgement(Ruling.UNSUPPORTED, _DOUBTED)
        return replace(clash(claim) or borne_out(claim, judgement), entailed=judgement.entailed)

    def _hear_all(
        self, verdict: Verdict, exhibits: _Exhibits, wiki: Snapshot, examined: bool
    ) -> Verdict:
        waiting = {key: e for key, e in exhibits.items() if key not in verdict.judgements}
        if verdict.void or not waiting:
            return verdict
        documents = list({id(d): d for e in exhibits.values() for d in e.documents}.values())
        sensitivity = max([wiki.sensitivity, *(document.sensitivity for document in documents)])
        occasion = Occasion(sensitivity, wiki.layout.history_heading)
        material = Material(documents, self._stock, wiki if self.access else None, self._random)
        planter = Planter(material, list(exhibits.values()))
        for batch, recipe in self._batches(waiting, examined):
            passed = [exhibit for key, exhibit in exhibits.items() if verdict.passes(key)]
            plant = partial(planter.plant, recipe, [e.claim for e in batch.values()], passed)
            judge = partial(self._bench.judge, occasion=occasion)
            for heard in hear(batch, plant, judge, self._random, verdict.strike):
                verdict = replace(
                    verdict,
                    judgements={**verdict.judgements, **heard.judgements},
                    planted=verdict.planted + heard.caught,
                    caught=verdict.caught + heard.caught,
                    void=heard.void,
                    strike=heard.strike,
                )
                if not verdict.void:
                    self.so_far = verdict
            self._bench.forget()
            if verdict.void:
                break
        return verdict

    def _batches(self, waiting: _Exhibits, examined: bool) -> Iterator[tuple[_Exhibits, Recipe]]:
        if self.access is None:
            for run in packed(list(waiting.items()), lambda _: 1, RULES_BATCH):
                recipe = (
                    FOR_ENTAILMENT if any(needs_judge(e.claim) for _, e in run) else FOR_SETTINGS
                )
                yield dict(run), FOR_RULES if self.judge is Judge.RULES else recipe
            return
        # Two at least, so that each has faults made from the other's statements.
        size = ceil(len(waiting) / max(2, ceil(len(waiting) / MODEL_BATCH)))
        costs = {key: self._bench.cost(exhibit.claim) for key, exhibit in waiting.items()}
        average, room = sum(costs.values()) // len(costs), self._bench.room(self.access)
        keys, recipe = list(waiting), SPOT_CHECK if examined else EXAM
        while keys:
            planted = average * (len(recipe.families) + recipe.controls)
            run_keys = next(packed(keys[:size], costs.__getitem__, room - planted))
            yield {key: waiting[key] for key in run_keys}, recipe
            keys, recipe = keys[len(run_keys) :], SPOT_CHECK


def _exhibits(
    wiki: Snapshot, change: PageChange, sources: Sources
) -> Iterator[tuple[str, Exhibit]]:
    found = list(claims_of(wiki, change, sources))
    cited = {
        key: () if claim.is_removal else tuple(dict.fromkeys(c.path for c in statement.citations))
        for key, statement, claim in found
    }
    on_page = dict.fromkeys(path for paths in cited.values() for path in paths)
    beside = tuple(sources.documents[path] for path in on_page) if change.new_names else ()
    followers = {one: other.words for one, other in pairwise(change.new.statements)}
    for key, statement, claim in found:
        documents = tuple(sources.documents[path] for path in cited[key])
        torn = "" if claim.is_removal else why_torn(change, statement, sources)
        yield key, Exhibit(claim, documents, beside, followers.get(statement, ""), torn)
