"""The judges that a reviewer has: rules and a model in its child, and an entailment model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kgbot.agents import calls
from kgbot.agents.access import Access
from kgbot.agents.children import REVIEWER
from kgbot.agents.windows import packed, reply_tokens, tokens
from kgbot.config.assets import Template
from kgbot.config.home import Home
from kgbot.evidence.claims import Claim
from kgbot.evidence.entailment import Entailment, entailed
from kgbot.evidence.exhibits import Exhibit, beyond_entailment, is_verbatim, needs_judge
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.models.entailment import Entailer
from kgbot.sandbox.child import Child
from kgbot.sandbox.mechanism import Mechanism
from kgbot.wiki.markup import visible
from kgbot.wiki.sensitivity import Sensitivity
from kgbot.wiki.source import Document

SECONDS = 120


@dataclass(frozen=True)
class Occasion:
    """What all the batches of one review have in common."""

    sensitivity: Sensitivity
    history_heading: str


class Bench:
    """Treats every claim alike, since it is not told which are planted."""

    def __init__(
        self, access: Access | None, entailer: Entailer | None, home: Home, mechanism: Mechanism
    ) -> None:
        self._access, self._entailer = access, entailer
        self._child = Child(REVIEWER, mechanism)
        self._system = Template.load(home, "prompts/reviewer.md")
        self._task = Template.load(home, "prompts/reviewer-task.md")
        self._entailments: dict[Claim, Entailment] = {}

    def judge(self, exhibits: Sequence[Exhibit], occasion: Occasion) -> calls.Findings:
        claims = [exhibit.claim for exhibit in exhibits]
        if self._access is not None:
            found = self._ask_model(self._access, claims, occasion)
        else:
            found = self._apply_rules(exhibits, occasion)
        if len(found.judgements) != len(claims):
            return calls.Findings(problem=visible(found.problem)[:200] or "it gave no judgements")
        judgements = list(map(_trusted, claims, found.judgements))
        if self._access is None:
            self._entail([c for c, j in zip(claims, judgements, strict=True) if _is_open(c, j)])
        return calls.Findings(tuple(map(self._with_entailment, claims, judgements)))

    def cost(self, claim: Claim) -> int:
        return tokens(self._task.render(claims=[claim], doubted=[True]))

    def room(self, access: Access) -> int:
        """The tokens that the claims of one prompt may have."""
        context = access.model.context_tokens()
        return context - reply_tokens(context) - tokens(self._system.text)

    def forget(self) -> None:
        """Scores are kept for a second try at a batch, and no longer."""
        self._entailments.clear()

    def close(self) -> None:
        self._child.close()

    def _apply_rules(self, exhibits: Sequence[Exhibit], occasion: Occasion) -> calls.Findings:
        job = rule_check(exhibits, occasion.history_heading, self._entailer is not None)
        return self._child.call(calls.CHECK, job, seconds=SECONDS)

    def _ask_model(
        self, access: Access, claims: Sequence[Claim], occasion: Occasion
    ) -> calls.Findings:
        """One prompt, unless the context is too small even for what is planted."""
        self._entail([claim for claim in claims if _is_paraphrase(claim)])
        briefing, judgements = access.briefing((self._system, self._task)), list[Judgement]()
        for part in packed(claims, self.cost, self.room(access)):
            doubted = tuple(c in self._entailments and not self._entailments[c].holds for c in part)
            hearing = calls.Hearing(briefing, tuple(part), doubted)
            serving = [access.serving(1, occasion.sensitivity)]
            found = self._child.call(calls.JUDGE, hearing, seconds=SECONDS, serving=serving)
            if len(found.judgements) != len(part):
                return calls.Findings(problem=found.problem)
            judgements += found.judgements
        return calls.Findings(tuple(judgements))

    def _entail(self, claims: Sequence[Claim]) -> None:
        new = [claim for claim in dict.fromkeys(claims) if claim not in self._entailments]
        if new and self._entailer is not None:
            self._entailments.update(zip(new, entailed(new, self._entailer), strict=True))

    def _with_entailment(self, claim: Claim, judgement: Judgement) -> Judgement:
        """A model has heard the doubt and may overrule it. With no model, it is an objection."""
        found = self._entailments.get(claim)
        if found and found.holds:
            return replace(judgement, entailed=True)
        if self._access is None and _is_open(claim, judgement):
            return Judgement(Ruling.UNSUPPORTED, found.reason if found else "Nothing judged it.")
        return judgement


def rule_check(
    exhibits: Sequence[Exhibit], history_heading: str, has_entailer: bool
) -> calls.RuleCheck:
    """Each source crosses the pipe once, however many claims cite it."""
    documents = {id(d): d for e in exhibits for d in (*e.documents, *e.beside)}
    numbers = {key: number for number, key in enumerate(documents)}

    def numbered(some: Sequence[Document]) -> tuple[int, ...]:
        return tuple(numbers[id(document)] for document in some)

    cases = tuple(calls.Case(e.claim, numbered(e.documents), numbered(e.beside)) for e in exhibits)
    return calls.RuleCheck(tuple(documents.values()), cases, history_heading, has_entailer)


def _is_open(claim: Claim, judgement: Judgement) -> bool:
    """Whether rules passed its setting, and left its wording."""
    return judgement.ruling is Ruling.SUPPORTED and needs_judge(claim)


def _is_paraphrase(claim: Claim) -> bool:
    return not (is_verbatim(claim) or beyond_entailment(claim))


def _trusted(claim: Claim, judgement: Judgement) -> Judgement:
    """The child has read the source, so it cannot claim entailment or name a statement at will."""
    keys = {neighbour.key for neighbour in claim.neighbours}
    return Judgement(
        judgement.ruling,
        visible(judgement.reason)[:400],
        against=judgement.against if judgement.against in keys else "",
        outdates=judgement.outdates if judgement.outdates in keys else "",
    )
