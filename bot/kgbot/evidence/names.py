"""Names that a statement has and its evidence lacks.

A writer may well spell out a name that the quotation shortens or leaves as "he", and only the
judge can tell whether that is right. So a strange name is a fault where it has taken the place of
another, or where it is all that sets the statement apart from the quotation.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.evidence.aliases import Aliases
from kgbot.evidence.languages import GERMAN
from kgbot.evidence.numerals import ORDINALS
from kgbot.evidence.openers import is_ordinary_opener
from kgbot.evidence.units import named_unit
from kgbot.evidence.words import (
    FUNCTION_WORDS,
    Token,
    content,
    folded_at,
    stem,
    tokenise,
    vocabulary,
)

_OPENS = frozenset(".!?:|\"'([—–•*>。¿¡«")
_PARTICLES = vocabulary("van von de der da di la le bin al - &")
_TITLES = vocabulary("mr mrs ms dr prof sir st inc ltd jr")
_GERMAN_BEFORE_NAME = vocabulary("in nach von aus bei und laut herr frau")
_DOTTED = re.compile(r"(?<![\w.])(?:[A-Z]\.){2,}")
_PART = re.compile(r"[A-Z][a-z]+|[A-Z]{2,}(?![a-z])")
_LONG_NAME = 4
"""Words. "New York City" beside "New York Times" is no slip."""
_FEW = 2
# Shares of the statement's other words that the evidence has too.
_SIMILAR = 0.6
_OTHERWISE_THE_SAME = 0.9


@dataclass(frozen=True, slots=True)
class _Name:
    text: str
    words: tuple[str, ...]
    before: str
    after: str
    sentence: int
    certain: bool
    """False for a lone capitalised word that opens a sentence or a cell."""


def name_faults(
    text: str, quoted_texts: Sequence[str], evidence: str, language: str
) -> Iterator[str]:
    """`evidence` is the quotations together with their context."""
    statement, quotations = _words(text), [_words(quotation) for quotation in quoted_texts]
    known, stated = Aliases([*quotations, _words(evidence)]), Aliases([statement])
    ours = list(_names(statement, language))
    theirs = [name for tokens in quotations for name in _names(tokens, language)]
    for name in ours:
        if any(_is_altered(old, name) for old in theirs) and not _stands_in(name, evidence):
            yield f"The name {name.text} is not in the quotations."
    strange = {name: lacking for name in ours if (lacking := known.lacks(name.words))}
    if not strange:
        return
    unused = [name for name in theirs if stated.lacks(name.words)]
    quoted = {root for tokens in quotations for root in content(tokens)}
    sentences = _sentences(statement)
    for name, lacking in strange.items():
        others = content(sentences[name.sentence]) - {stem(word) for word in name.words}
        likeness = len(others & quoted) / len(others) if others else 1.0
        if _is_fault(name, lacking, unused, likeness):
            yield f"The name {name.text} is not in the quotations."


def _words(text: str) -> list[Token]:
    """With "U.K." as the one word that it is."""
    return tokenise(_DOTTED.sub(lambda match: match[0].replace(".", ""), text))


def _is_fault(name: _Name, lacking: list[str], unused: list[_Name], likeness: float) -> bool:
    if any(_is_recoined(old, new) for other in unused for old in other.words for new in lacking):
        return True
    if len(lacking) < len(name.words):
        if any(_is_replaced(other, name) for other in unused):
            return True
        # "Daniel Smith" for "Daniel Holth", but not for a plain "Daniel".
        kept = {stem(word) for word in name.words if word not in lacking}
        return any(
            len(other.words) == len(name.words)
            and all(
                stem(theirs) not in kept if ours in lacking else stem(ours) == stem(theirs)
                for ours, theirs in zip(name.words, other.words, strict=True)
            )
            for other in unused
        )
    beside = [other for other in unused if name.before == other.before or name.after == other.after]
    if not name.certain:
        return likeness >= _OTHERWISE_THE_SAME and (
            any(other.certain for other in unused) or any(o.after == name.after for o in beside)
        )
    if any(_is_replaced(other, name) for other in beside):
        return True
    # Long quotations always have names to spare, so only one of a few is taken to be the old one.
    few = 0 < len({other.text for other in unused if other.certain or other in beside}) <= _FEW
    swapped = few or any(_share_a_word(other, name) for other in beside)
    return likeness >= (_SIMILAR if swapped else _OTHERWISE_THE_SAME)


def _is_altered(old: _Name, new: _Name) -> bool:
    """One word of a long name is another, even if the evidence has that word elsewhere."""
    if len(old.words) != len(new.words) or len(new.words) < _LONG_NAME:
        return False
    pairs = zip(map(stem, old.words), map(stem, new.words), strict=True)
    return sum(not (a.startswith(b) or b.startswith(a)) for a, b in pairs) == 1


def _stands_in(name: _Name, evidence: str) -> bool:
    stems = " ".join(stem(token.text) for token in _words(evidence) if _is_capitalised(token))
    return " ".join(map(stem, name.words)) in stems


def _is_recoined(old: str, new: str) -> bool:
    """A name that is run together from words has lost one, gained one or had one changed."""
    theirs, ours = set(_PART.findall(old)), set(_PART.findall(new))
    return len(theirs & ours) >= 2 and theirs != ours


def _share_a_word(old: _Name, new: _Name) -> bool:
    sides = ((old.before, new.before), (old.after, new.after))
    return any(a == b and a.isalpha() and a not in FUNCTION_WORDS for a, b in sides)


def _is_replaced(old: _Name, new: _Name) -> bool:
    same_place = (old.before, old.after) == (new.before, new.after)
    return same_place and set(map(stem, old.words)).isdisjoint(map(stem, new.words))


def _sentences(tokens: list[Token]) -> list[list[Token]]:
    sentences: list[list[Token]] = [[]]
    for index, token in enumerate(tokens):
        sentences[-1].append(token)
        if _ends_sentence(tokens, index):
            sentences.append([])
    return sentences


def _ends_sentence(tokens: list[Token], index: int) -> bool:
    return tokens[index].text in ".!?。" and not _follows_abbreviation(tokens, index)


def _follows_abbreviation(tokens: list[Token], index: int) -> bool:
    word = folded_at(tokens, index - 1)
    return tokens[index].text == "." and (word in _TITLES or (len(word) == 1 and word.isalpha()))


def _is_capitalised(token: Token) -> bool:
    return (
        len(token.text) > 1
        and not token.text.islower()
        and token.text.lower() != token.text
        and token.folded not in _TITLES
        and token.folded not in ORDINALS
        and (token.folded not in FUNCTION_WORDS or token.text == "US")
        and not (token.text.isupper() and (named_unit(token.folded) or _is_emphasis(token)))
    )


def _is_emphasis(token: Token) -> bool:
    return token.folded in ("not", "required", "recommended", "optional", "never", "only", "all")


def _names(tokens: list[Token], language: str) -> Iterator[_Name]:
    lower_case = {stem(token.text) for token in tokens if token.text.islower()}
    index = sentence = 0
    while index < len(tokens):
        token, start = tokens[index], index
        sentence += _ends_sentence(tokens, index)
        index += 1
        if not _is_capitalised(token):
            continue
        before = folded_at(tokens, start - 1)
        opens = not before or (before in _OPENS and not _follows_abbreviation(tokens, start - 1))
        plain = token.text.istitle()
        if opens and plain and (is_ordinary_opener(token.folded) or stem(token.text) in lower_case):
            continue
        words = [token.text]
        while index < len(tokens):
            step = index + (tokens[index].folded in _PARTICLES)
            if step == len(tokens) or not _is_capitalised(tokens[step]):
                break
            words.append(tokens[step].text)
            index = step + 1
        # A cell or a quoted heading in title case says nothing by its capitals.
        certain = not plain or not opens or (len(words) > 1 and before != "|")
        if language == GERMAN and plain and len(words) == 1:
            if not opens and before not in _GERMAN_BEFORE_NAME:
                continue
            certain = False
        text = "".join(
            (" " if i > start and tokens[i - 1].end < tokens[i].start else "") + tokens[i].text
            for i in range(start, index)
        )
        yield _Name(text, tuple(words), before, folded_at(tokens, index), sentence, certain)
