"""A clause of a statement beside the clause of a quotation that it may restate."""

from collections.abc import Sequence
from dataclasses import dataclass

from kgbot.evidence.clauses import Clause, Marker
from kgbot.evidence.markers import Force, Reach


@dataclass(frozen=True, slots=True)
class Sentence:
    words: frozenset[str]
    stems: frozenset[str]
    denied: frozenset[str]


@dataclass(frozen=True, slots=True)
class Fault:
    head: str
    message: str


@dataclass(frozen=True, slots=True)
class Pair:
    """A clause of the statement and one of the quotations, each with its sentence."""

    ours: Clause
    theirs: Clause
    our_sentence: Sentence
    their_sentence: Sentence

    @property
    def shared(self) -> frozenset[str]:
        return self.ours.stems & self.theirs.stems

    @property
    def is_identical(self) -> bool:
        return self.ours.stems == self.theirs.stems

    @property
    def is_similar(self) -> bool:
        shared = len(self.shared)
        return self.is_identical or (shared >= 2 and shared * 2 >= len(self.ours.stems))

    @property
    def is_close(self) -> bool:
        """Little was replaced, so "use spaces" is not taken to restate "do not use tabs"."""
        shared = len(self.shared)
        replaced = min(len(self.ours.stems), len(self.theirs.stems)) - shared
        return self.is_similar and shared >= 3 * replaced


def kinds_of(found: Sequence[Marker]) -> set[Force | Reach]:
    return {kind for marker in found for kind in marker.kinds}
