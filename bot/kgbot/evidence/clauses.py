"""Clauses and their stance, so that a "not" is only ever compared with the claim that it denies."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from kgbot.evidence import markers
from kgbot.evidence.bounds import opens_bound
from kgbot.evidence.breaks import split_clauses
from kgbot.evidence.markers import Force, Reach
from kgbot.evidence.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    Token,
    folded_at,
    stem,
    tokenise,
    uncontract,
    vocabulary,
)

_CONTINUES = vocabulary(", and or ( ) : 、")
_CONDITIONS = vocabulary("if when whenever unless until without otherwise before")
_NOT_A_DENIAL = vocabulary("only just merely matter doubt least nur")
_ARTICLES = vocabulary("a an the both these those")
_ALL_BUT = vocabulary("almost nearly virtually practically")
_CONFINES = markers.EXCLUSIVE - {"single", "exactly", "just", "alone"}
_DUTY_VERBS = vocabulary("need needs have has had")
# What a cell's "No" denies is in its column header, which is not in the row.
_ANSWER_CELL = re.compile(r"(?<=\| )(?:no|none|n/a)(?= \||$)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Marker:
    word: str
    head: str
    """The stem that it bears on: the next one in its clause, or else the one before."""
    kinds: frozenset[Force | Reach] = frozenset()


@dataclass(frozen=True, slots=True)
class Clause:
    sentence: int
    stems: frozenset[str]
    words: frozenset[str]
    subject: frozenset[str]
    definite: frozenset[str]
    """The stems that follow an article."""
    negations: tuple[Marker, ...]
    forces: tuple[Marker, ...]
    reaches: tuple[Marker, ...]
    hedged_denial: bool
    """It has a negation of unclear scope, or may lie in the scope of an earlier clause's."""
    is_conditional: bool = False
    """Its sentence has a condition, which a writer may turn round together with the outcome."""


def read_clauses(text: str, language: str, first_sentence: int = 0) -> list[Clause]:
    clauses: list[Clause] = []
    conditional: set[int] = set()
    text = uncontract(_ANSWER_CELL.sub("absent", text))
    for sentence, link, tokens in split_clauses(tokenise(text)):
        clause = _read(first_sentence + sentence, tokens, language)
        if clauses and clauses[-1].sentence == clause.sentence:
            clause = _continued(clauses[-1], clause, link, tokens)
        if link in _CONDITIONS or not clause.words.isdisjoint(_CONDITIONS):
            conditional.add(clause.sentence)
        clauses.append(clause)
    return [replace(clause, is_conditional=clause.sentence in conditional) for clause in clauses]


def _continued(earlier: Clause, clause: Clause, link: str, tokens: list[Token]) -> Clause:
    """What a clause leaves unsaid because the one before has said it."""
    if tokens[0].folded in AUXILIARIES or tokens[0].folded in ("not", "never"):
        clause = replace(clause, stems=clause.stems | earlier.subject, subject=earlier.subject)
    if link in _CONTINUES and clause.words.isdisjoint(AUXILIARIES):
        denied = earlier.hedged_denial or bool(earlier.negations)
        clause = replace(clause, hedged_denial=clause.hedged_denial or denied)
    return clause


def _read(sentence: int, tokens: list[Token], language: str) -> Clause:
    words = [token.folded for token in tokens]
    negators = {i for i in range(len(words)) if _denies(tokens, i, language)}
    modals = [i for i in range(len(words)) if _is_modal(tokens, i)]
    quantifiers = [i for i in range(len(words)) if _is_quantifier(tokens, i)]
    marked = {*negators, *modals, *quantifiers}
    bases = {i: base for i, word in enumerate(words) if i not in marked and (base := _base(word))}
    stems = {
        i: stem(bases.get(i, word))
        for i, word in enumerate(words)
        if i not in marked and word not in FUNCTION_WORDS and word not in _ALL_BUT
    }

    def head(index: int) -> str:
        later = [i for i in stems if i >= index]
        firm = [i for i in later if i in bases or not _is_adverb(words[i])] or later
        return stems[firm[0]] if firm else next(reversed(stems.values()), "")

    hedged = any(word in ("not", "no") and i not in negators for i, word in enumerate(words))
    forces = []
    for index in modals:
        # "With no" opens a phrase of its own, and "no tool" denies all that follows.
        wide = {i for i in negators if i < index and "with" not in (words[i][:4], words[i - 1])}
        near = {i for i in negators if words[i] != "non" and _is_next(words, index, i)}
        if words[index] not in AUXILIARIES - _DUTY_VERBS:
            near |= {i for i in wide if index - i <= 3}
        kinds = _force(words, index, bool(near), bool(near or wide))
        forces.append(Marker(_phrase(words, index, near), head(index), kinds))
        if near and words[index] in markers.LIFTED_BY_NEGATION | {"optional"}:
            negators, hedged = negators - near - {index}, True
    reaches = [_reach(words, i, head(i)) for i in quantifiers]
    verb = next((i for i, word in enumerate(words) if word in AUXILIARIES), 1)
    return Clause(
        sentence=sentence,
        stems=frozenset(stems.values()),
        words=frozenset(words),
        subject=frozenset(root for i, root in stems.items() if i < verb),
        definite=frozenset(head(i) for i, word in enumerate(words) if word in _ARTICLES),
        negations=tuple(Marker(words[i], head(i)) for i in sorted({*negators, *bases})),
        forces=tuple(forces),
        reaches=tuple(reaches),
        hedged_denial=hedged,
    )


def _denies(tokens: list[Token], index: int, language: str) -> bool:
    token, following = tokens[index], folded_at(tokens, index + 1)
    if token.folded in markers.FAILS:
        return following == "to"
    if token.text == "`" or not markers.is_negator(token.folded, language):
        return False
    if token.text == "None":
        return following == "of"
    if following in _NOT_A_DENIAL or (token.text == "No" and following.isdecimal()):
        return False
    # "Whether or not", and "signed or not" at the end of a clause.
    before = [folded_at(tokens, index - step) for step in (1, 2)]
    alternative = "or" in before and (not following or any(t.folded == "whether" for t in tokens))
    return not alternative and not opens_bound(tokens, index)


def _is_next(words: list[str], modal: int, negator: int) -> bool:
    """As in "may also not", but not in "may choose not to"."""
    between = words[modal + 1 : negator]
    return 0 < negator - modal <= 2 and all(w in FUNCTION_WORDS or _is_adverb(w) for w in between)


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not word.endswith(("ply", "rely"))


def _base(word: str) -> str:
    """The word that a prefix denies, as "supported" in "unsupported"."""
    derived = word.startswith("un") and word.endswith(("ed", "able")) and len(word) > 5
    if derived and not word.startswith(("under", "uni", "unpack", "unzip")):
        return word[2:]
    return markers.PREFIXED.get(word, "")


def _is_modal(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.text == "`" or (index and token.text in ("May", "Optional", "Required")):
        return False
    if token.folded in _DUTY_VERBS:
        following = folded_at(tokens, index + 1)
        return following == "to" or (token.folded, following) == ("need", "not")
    return token.folded in markers.FORCES


def _is_quantifier(tokens: list[Token], index: int) -> bool:
    word, before = tokens[index].folded, folded_at(tokens, index - 1)
    if tokens[index].text == "`" or before == "at" or (before, word) == ("not", "only"):
        return False
    if word == "only" and (folded_at(tokens, index + 1), folded_at(tokens, index + 2)) == (
        "a",
        "few",
    ):
        return False
    if word == "most" and before in ("the", "its", "their", "his", "her", "s"):
        return False
    return word in markers.REACHES or word in markers.VAGUE_REACHES


def _reach(words: list[str], index: int, head: str) -> Marker:
    word, before = words[index], words[index - 1] if index else ""
    kind = markers.REACHES.get(word)
    if kind is Reach.ALL and before in _ALL_BUT:
        return Marker(f"{before} {word}", head, frozenset({Reach.MOST}))
    if (before, word) == ("a", "few") or word == "occasionally":
        return Marker(word, head, frozenset({Reach.SOME, Reach.FEW}))
    return Marker(word, head, frozenset([kind] if kind else [Reach.SOME, Reach.MOST]))


def _force(
    words: list[str], index: int, denied: bool, clause_denied: bool
) -> frozenset[Force | Reach]:
    word = words[index]
    force = markers.FORCES.get(word, Force.MUST)
    if denied and word in markers.LIFTED_BY_NEGATION:
        return frozenset({Force.MAY})
    if force is Force.MAY:
        if denied and word not in ("may", "might", "could"):
            return frozenset({Force.MUST})
        # "May not", "may only", "may be up to" and "no tool may" can each forbid.
        capped = not {("up", "to"), ("at", "most")}.isdisjoint(pairwise(words))
        if clause_denied or capped or not _CONFINES.isdisjoint(words):
            return frozenset({Force.MUST, Force.MAY})
    return frozenset({force})


def _phrase(words: list[str], index: int, negators: set[int]) -> str:
    phrase = " ".join(words[i] for i in sorted({index, *negators}))
    return f"{phrase} to" if words[index] in _DUTY_VERBS and not phrase.endswith("not") else phrase
