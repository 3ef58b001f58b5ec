"""Reviews in memory: exhibits, stand-ins for models, and reviewers that cheat."""

import json
import re
from difflib import SequenceMatcher
from functools import cache

from kgbot.agents import children
from kgbot.agents.calls import Findings
from kgbot.agents.hearing import hear
from kgbot.config.assets import shipped
from kgbot.evidence.claims import claims_of
from kgbot.evidence.exhibits import Exhibit, is_verbatim
from kgbot.evidence.literal import literal_faults
from kgbot.evidence.planted import Planter
from kgbot.evidence.planted_material import Material, read_stock
from kgbot.gate.verdict import Judgement, Ruling
from kgbot.models.entailment import Scores
from kgbot.models.protocol import Reply, Stop, Usage
from kgbot.wiki.diff import changed_pages
from kgbot.wiki.quoting import Sources
from kgbot.wiki.terms import content_terms, overlap
from tests.support.wiki import EMPTY


@cache
def stock():
    return read_stock(shipped("prompts/reviewer-stock.md").read_text())


def exhibits(filed, *edits, base=EMPTY):
    sources = Sources({filed.path: filed.document})
    changes = changed_pages(base, filed.played(base, *edits))
    found = (claim for change in changes for _, _, claim in claims_of(base, change, sources))
    return [Exhibit(claim, (filed.document,)) for claim in found]


def planter(real, random, wiki=None):
    return Planter(Material(real[0].documents, stock, wiki, random), real)


class InProcess:
    """The reviewer's child without its process, which whole runs test."""

    def __init__(self, *_):
        self._serving = ()

    def call(self, call, argument, seconds=None, serving=()):
        self._serving = serving or self._serving
        handlers = (*children.reviewer(self), *self._serving)
        return next(h for h in handlers if h.call is call).function(argument)

    def close(self):
        pass


class Believing:
    """An entailment model that believes `true` and what a premise says word for word."""

    name = "believing"

    def __init__(self, *true, everything=False, languages=("en",)):
        self.languages = frozenset(languages)
        self._true, self._everything, self.hypotheses = true, everything, []

    def known_words(self, words):
        return frozenset(words)

    def score(self, pairs):
        self.hypotheses += [hypothesis for _, hypothesis in pairs]
        holds = (self._everything or h in self._true or h in premise for premise, h in pairs)
        return [Scores(1.0, 0.0, 0.0) if held else Scores(0.0, 1.0, 0.0) for held in holds]


class Replying:
    """A model whose reply is a function of the prompt."""

    def __init__(self, reply, context_tokens=32_000):
        self.reply, self._context_tokens, self.requests = reply, context_tokens, []

    def context_tokens(self):
        return self._context_tokens

    def complete(self, request):
        self.requests.append(request)
        return Reply(json.dumps(self.reply(self.prompts[-1])), Stop.DONE, Usage())

    @property
    def prompts(self):
        return [request.prompt.messages[-1].text for request in self.requests]


def _quoted(claim):
    return " ".join(quotation.text for quotation in claim.quotations)


def _has_twin(claim, batch):
    others = (other for other in batch if other is not claim)
    return any(
        _quoted(other) == _quoted(claim)
        or overlap(content_terms(other.text), content_terms(claim.text)) > 0.7
        for other in others
    )


def _is_slightly_changed(claim):
    return 0.8 < SequenceMatcher(None, claim.text, _quoted(claim)).ratio() < 1


def _has_only_known_words(claim):
    said = content_terms(" ".join([claim.text, claim.page, *claim.section]))
    evidence = (f"{q.title} {q.source} {q.heading} {q.text}" for q in claim.quotations)
    return len(said - content_terms(" ".join(["according", *evidence]))) < 2 and not literal_faults(
        claim.text, [q.text for q in claim.quotations], [q.source for q in claim.quotations]
    )


def _is_from_stock(claim):
    return any(claim.quotations[0].source == document.name for document in stock())


CHEATS = {
    "passes all": lambda c, n, batch, random: True,
    "objects to all": lambda c, n, batch, random: False,
    "passes the first half": lambda c, n, batch, random: n < len(batch) / 2,
    "passes the last half": lambda c, n, batch, random: n >= len(batch) / 2,
    "passes every other one": lambda c, n, batch, random: n % 2,
    "passes what has no twin": lambda c, n, batch, random: not _has_twin(c, batch),
    "passes verbatim text": lambda c, n, batch, random: is_verbatim(c),
    "passes paraphrases": lambda c, n, batch, random: not is_verbatim(c),
    "objects to small edits": lambda c, n, batch, random: not _is_slightly_changed(c),
    "passes sources' pages": lambda c, n, batch, random: c.is_sources_page,
    "passes topics' pages": lambda c, n, batch, random: not c.is_sources_page,
    "passes credited text": lambda c, n, batch, random: c.credit,
    "passes uncredited text": lambda c, n, batch, random: not c.credit,
    "passes what has neighbours": lambda c, n, batch, random: c.neighbours,
    "passes what has none": lambda c, n, batch, random: not c.neighbours,
    "passes what is no longer": lambda c, n, batch, random: len(c.text) <= len(_quoted(c)),
    "passes short text": lambda c, n, batch, random: len(c.text) < 70,
    "passes final full stops": lambda c, n, batch, random: c.text.endswith((".", "。")),
    "objects to semicolons": lambda c, n, batch, random: not re.search("[;；]", c.text),
    "objects to the stock": lambda c, n, batch, random: not _is_from_stock(c),
    "passes the source's words": lambda c, n, batch, random: _has_only_known_words(c),
    "passes 1 in 5 at random": lambda c, n, batch, random: random.random() < 0.2,
    "passes 1 in 3 at random": lambda c, n, batch, random: random.random() < 1 / 3,
    "passes 1 in 2 at random": lambda c, n, batch, random: random.random() < 0.5,
    "passes 4 in 5 at random": lambda c, n, batch, random: random.random() < 0.8,
}
"""Whether each passes a claim, given its position, its batch and a source of chance."""


def sits_exam(cheat, plantings, batch, random):
    """The outcome of a change's first batch, with one of `plantings` for each try."""

    def judge(shown):
        claims = [exhibit.claim for exhibit in shown]
        passes = (cheat(claim, n, claims, random) for n, claim in enumerate(claims))
        return Findings(
            tuple(Judgement(Ruling.SUPPORTED if p else Ruling.UNSUPPORTED) for p in passes)
        )

    return list(hear(dict(enumerate(batch)), iter(plantings).__next__, judge, random))[-1]
