"""Claims for an entailment model, and a stand-in whose scores a test decides."""

from kgbot.evidence.claims import Claim, Quotation
from kgbot.models.entailment import Scores
from kgbot.wiki.source import Form

SURE = Scores(0.999, 0.001, 0.0)


def quotation(text, *, heading="", columns=(), before="", after="", title=""):
    return Quotation(text, title, "", heading, columns, before, after, title)


def claim(text, *quoted, form=Form.PROSE, **more):
    quotations = tuple(quotation(q) if isinstance(q, str) else q for q in quoted)
    return Claim(text, form, "Page", True, (), quotations, **more)


class ScriptedEntailer:
    """`scores` is an answer, or a function of the pair. It knows every word but the `strange`."""

    name = "scripted"

    def __init__(self, scores=SURE, languages=("en",), strange=""):
        self._scores, self._strange = scores, set(strange.split())
        self.languages, self.pairs = frozenset(languages), []

    def score(self, pairs):
        self.pairs += pairs
        return [self._scores(*pair) if callable(self._scores) else self._scores for pair in pairs]

    def known_words(self, words):
        return frozenset(words) - self._strange
