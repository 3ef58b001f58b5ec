"""Whether a statement's quotations bear it out, by the word of an entailment model.

The constants were chosen for the default model, on the sets that docs/error-rates.md describes.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from kgbot.evidence.claims import Claim, Quotation
from kgbot.evidence.finding import terms
from kgbot.evidence.legibility import legible
from kgbot.evidence.words import Token, content, normalise, stem, tokenise, uncontract
from kgbot.gate.decision import excerpt
from kgbot.models.entailment import UNREAD, Entailer, Pair, Scores
from kgbot.wiki.source import Form

THRESHOLD = 0.95
MOST_CONTRADICTION = 0.002
_NEW_WORDS = 6
"""How far the log-odds fall for a statement of wholly new words. The model tends to overlook one
added detail in a sentence that is otherwise supported."""
_NAME_WEIGHT = 3
"""Any other word has synonyms, so a new name or figure says more."""
_ROOT = 5
"""Letters, so that "announce" stands for "announcement"."""
_LEANS_BACK = re.compile(r"\W*(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those|Such)\b")


@dataclass(frozen=True)
class Entailment:
    holds: bool
    score: float
    """The model's probability, marked down for words that the quotations lack."""
    reason: str = ""
    """What is doubted, as a sentence for the writer. Empty when it holds."""


_FOREIGN = Entailment(False, 0.0, "The entailment model does not know its language.")


def entailed(claims: Sequence[Claim], entailer: Entailer) -> list[Entailment]:
    """One answer for each claim, in order. No claim affects another's."""
    texts = [claim.text for claim in claims]
    texts += [text for c in claims for q in c.quotations for text in (q.text, _passage(q))]
    known = legible(texts, entailer)
    pairs: dict[int, Pair] = {}
    for index, claim in enumerate(claims):
        read = tuple(q for q in claim.quotations if {q.text, _passage(q)} <= known)
        if read and claim.text in known:
            pairs[index] = _pair(replace(claim, quotations=read))
    answers = [_FOREIGN] * len(claims)
    for index, scores in zip(pairs, entailer.score(list(pairs.values())), strict=True):
        answers[index] = _answer(pairs[index], scores)
    return answers


def _passage(quotation: Quotation) -> str:
    """A short quotation may not show its language, where the text around it does."""
    return f"{quotation.before} {quotation.text} {quotation.after}"


def _pair(claim: Claim) -> Pair:
    """An item says nothing without the line that opens its list, nor a row without its header."""
    hypothesis = _with_columns(claim.text, claim.columns)
    is_listed = claim.form is Form.ITEM and claim.lead_in.endswith(":")
    if is_listed:
        hypothesis = f"{claim.lead_in} {hypothesis}"
    return " ".join(dict.fromkeys(_premise(claim, hypothesis, is_listed))), hypothesis


def _premise(claim: Claim, hypothesis: str, is_listed: bool) -> Iterator[str]:
    """The quotations, after as much of their setting as names what they leave unnamed."""
    quoted = [_with_columns(q.text, q.columns) for q in claim.quotations]
    lacking = terms(hypothesis).difference(*map(terms, quoted))
    for quotation, text in zip(claim.quotations, quoted, strict=True):
        setting = [f"{quotation.title}:", f"{quotation.heading}:"]
        if is_listed or _LEANS_BACK.match(text):
            setting.append(quotation.before)
        for part in setting:
            if lacking & terms(part):
                lacking -= terms(part)
                yield part
        yield text


def _with_columns(text: str, columns: Sequence[str]) -> str:
    cells = text.split(" | ")
    if len(cells) != len(columns):
        return f"{' | '.join(columns)}: {text}" if columns else text
    named = zip(columns, cells, strict=True)
    return "; ".join(f"{column}: {cell}" if column else cell for column, cell in named) + "."


def _answer(pair: Pair, scores: Scores) -> Entailment:
    if scores == UNREAD:
        return Entailment(False, 0.0, "Its quotations are too long to judge. Cite fewer sentences.")
    weight = scores.entailment * math.exp(-_NEW_WORDS * _share_of_new_words(*pair))
    score = weight / (weight + 1 - scores.entailment)
    if score >= THRESHOLD and scores.contradiction <= MOST_CONTRADICTION:
        if term := _renamed_term(*pair):
            return Entailment(False, score, f"The quotations call it {excerpt(term)}. Keep that.")
        return Entailment(True, score)
    if scores.contradiction > max(scores.entailment, scores.neutral):
        return Entailment(False, score, "The quotations seem to say otherwise.")
    reason = "The quotations do not clearly say all of this. Keep closer to their words."
    return Entailment(False, score, reason)


def _share_of_new_words(premise: str, hypothesis: str) -> float:
    quoted = _roots(premise)
    new = total = 0
    for token in tokenise(uncontract(normalise(hypothesis))):
        is_name = token.is_figure or (token.text[0].isupper() and token.start > 0)
        for term in content([token]):
            weight = _NAME_WEIGHT if is_name else 1
            total += weight
            new += weight * (_root(term) not in quoted)
    return new / total if total else 0.0


def _renamed_term(premise: str, hypothesis: str) -> str:
    """To the model "Smart Meter" and "clever meter" are one, though only the first is a name."""
    quoted, said = _roots(premise), _roots(hypothesis)
    named = [words for words in _word_pairs(premise) if all(w.text.istitle() for w in words)]
    plain = [words for words in _word_pairs(hypothesis) if all(w.text.islower() for w in words)]
    for theirs, ours in product(named, plain):
        old, new = ([_root(stem(word.folded)) for word in words] for words in (theirs, ours))
        for kept, changed in ((0, 1), (1, 0)):
            if old[kept] == new[kept] and old[changed] not in said and new[changed] not in quoted:
                return " ".join(word.text for word in theirs)
    return ""


def _word_pairs(text: str) -> Iterator[tuple[Token, Token]]:
    pairs = pairwise(tokenise(normalise(text)))
    return (words for words in pairs if all(w.is_word and content([w]) for w in words))


def _roots(text: str) -> set[str]:
    return set(map(_root, terms(text)))


def _root(term: str) -> str:
    return term[:_ROOT] if term.isalpha() else term
