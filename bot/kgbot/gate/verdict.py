"""What a reviewer found, bound to the statements and pages that it was shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Ruling(StrEnum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    OUT_OF_CONTEXT = "out_of_context"
    MISPLACED = "misplaced"
    """On the wrong topic, or under a title, heading, alias or tag that misleads."""
    CONTRADICTS = "contradicts"
    INSTRUCTION = "instruction"
    """It obeys or passes on an instruction that a source aims at models."""


class Judge(StrEnum):
    """What kind of reviewer gave a verdict."""

    RULES = "rules"
    ENTAILMENT = "entailment"
    MODEL = "model"

    @property
    def judges_wording(self) -> bool:
        """Whether it can pass a statement that is not verbatim."""
        return self is not Judge.RULES


@dataclass(frozen=True)
class Judgement:
    ruling: Ruling
    reason: str = ""
    against: str = ""
    """For a contradiction, the `Neighbour.key` of the other statement, where that is known."""
    entailed: bool = False
    """Whether an entailment model that knows its language found it in its quotations."""
    outdates: str = ""
    """The `Neighbour.key` of a statement of which this one gives a later value."""


@dataclass(frozen=True)
class Verdict:
    reviewer: str
    judge: Judge
    judgements: Mapping[str, Judgement] = field(default_factory=dict)
    """By `PageChange.key`."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """Each page's fingerprint on the base. A pass lapses when its page changes."""
    planted: int = 0
    caught: int = 0
    """Both count the batches whose judgements were kept."""
    void: str = ""
    """Why the reviewer's word does not count, if it does not."""
    strike: str = ""
    """Why its first try at a batch did not count, if the review was stopped before the second."""

    @property
    def judges_wording(self) -> bool:
        return self.judge.judges_wording

    def objections(self) -> dict[str, Judgement]:
        return {key: j for key, j in self.judgements.items() if j.ruling is not Ruling.SUPPORTED}

    def passes(self, key: str) -> bool:
        judgement = self.judgements.get(key)
        return not self.void and judgement is not None and judgement.ruling is Ruling.SUPPORTED
