"""What a sentence asserts, clause by clause: of which subject, with which words and values.

There is no parser here. A sentence that is misread matches no other, which loses a conflict and
never invents one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from kgbot.evidence import lexicon
from kgbot.evidence.lexicon import ARTICLES, PREPOSITIONS, meaning
from kgbot.evidence.values import COUNT, DATE, VERSION, Piece, Value, pieces
from kgbot.evidence.words import AUXILIARIES, FUNCTION_WORDS, stem

MAX_CHARACTERS = 600

_JOINTS = frozenset({";", ",", "and", "but", "which", "who"})
_RANGE = frozenset({"-", "–", "—", "to", "and"})
_SILENT = (FUNCTION_WORDS | PREPOSITIONS | lexicon.NEGATIONS | lexicon.MARKS) - {"other"}


@dataclass(frozen=True)
class Assertion:
    subject: tuple[str, ...]
    """Its words as they are written. None where no verb was found: a row, a label or an order."""
    words: frozenset[str]
    """The meanings of all its words, those of the subject included."""
    details: Mapping[str, str]
    """The words that it could do without, each with the preposition that brings it in."""
    values: tuple[tuple[Value, frozenset[str]], ...]
    """Each with the words that say what it counts."""
    marks: frozenset[str]
    is_negated: bool
    is_past: bool
    is_named: bool
    """Whether a proper name says what it is about."""
    is_current: bool
    """Whether it says that it holds for the time being."""
    as_of: Value | None

    @property
    def about(self) -> frozenset[str]:
        return frozenset(map(meaning, self.subject))


@lru_cache(maxsize=16384)
def assertions(sentence: str, antecedent: tuple[str, ...] = ()) -> tuple[Assertion, ...]:
    """None for an example, a doubt or somebody's opinion. `antecedent` is what "it" means."""
    if len(sentence) > MAX_CHARACTERS:
        return ()
    found = pieces(sentence)
    folded = [_folded(piece) for piece in found]
    if not lexicon.HEDGES.isdisjoint(folded) or ("such", "as") in pairwise(folded):
        return ()
    found, as_of = _without_as_of(found)
    read: list[Assertion] = []
    for clause in _clauses(_without_idioms(found)):
        first = _folded(clause[0])
        if first in lexicon.PRONOUNS or first == "its":
            clause = ["the", *antecedent, *clause[1:]] if antecedent else []
        elif read and _starts_with_verb(clause):
            clause = ["the", *antecedent, *clause] if antecedent else []
        if clause and first not in lexicon.POINTERS:
            read.append(_read(clause, as_of))
            antecedent = read[-1].subject
    return tuple(assertion for assertion in read if assertion.words)


def _folded(piece: Piece) -> str:
    return piece.casefold() if isinstance(piece, str) else ""


def _without_as_of(found: list[Piece]) -> tuple[list[Piece], Value | None]:
    for at, pair in enumerate(pairwise([_folded(piece) for piece in found[:-1]])):
        date = found[at + 2]
        if pair in (("as", "of"), ("as", "at")) and isinstance(date, Value) and date.kind == DATE:
            return [*found[:at], *found[at + 3 :]], date
    return found, None


def _without_idioms(found: list[Piece]) -> list[Piece]:
    idioms = {("took", "place"): ["was"], ("takes", "place"): ["is"], ("was", "held"): ["was"]}
    idioms |= {("be", "held"): ["be"], ("no", "longer"): ["not", "now"], ("'", "s"): []}
    for at, pair in reversed(list(enumerate(pairwise([_folded(piece) for piece in found])))):
        if pair in idioms:
            found[at : at + 2] = idioms[pair]
    return found


def _clauses(found: list[Piece]) -> Iterator[list[Piece]]:
    """Cuts where each side has a verb, and leaves out what stands between commas before one."""
    parts: list[list[Piece]] = [[]]
    for piece in found:
        if _folded(piece) in _JOINTS:
            parts.append([])
        parts[-1].append(piece)
    clause: list[Piece] = []
    for part in parts:
        body = part[1:] if part and _folded(part[0]) in _JOINTS else part
        if not body:
            continue
        has_verb = _verb(clause) is not None
        if has_verb and (_starts_with_verb(body) or _verb(body) is not None):
            yield clause
            clause = body
        elif clause and part[0] == "," and _is_aside(clause, body, has_verb):
            continue
        else:
            clause = [*clause, *(body if _starts_with_verb(body) or not clause else part)]
    if clause:
        yield clause


def _is_aside(clause: Sequence[Piece], part: Sequence[Piece], has_verb: bool) -> bool:
    """As in "The bridge, a steel arch, opened in 1932, ending the ferry's trade"."""
    first = _folded(part[0])
    if has_verb:
        return first.endswith("ing")
    return first in ("a", "an") and _folded(clause[0]) not in PREPOSITIONS and not _verb(part)


def _starts_with_verb(clause: Sequence[Piece]) -> bool:
    return isinstance(clause[0], str) and clause[0].islower() and _verb(["it", *clause]) == 1


def _verb(clause: Sequence[Piece]) -> int | None:
    """Where the first verb stands: a known one, or a word that has the ending and place of one."""
    words = [_folded(piece) for piece in clause]
    for at in range(1, len(clause)):
        word, before, after = words[at], words[at - 1], clause[at + 1 : at + 2]
        if word != clause[at] or before in ARTICLES | PREPOSITIONS | {"-"}:
            continue
        if word in AUXILIARIES or word in lexicon.VERBS or _is_past(word):
            return at
        if word.endswith("s") and word not in FUNCTION_WORDS and after and before:
            following = _folded(after[0])
            goes_on = following in ARTICLES | PREPOSITIONS | lexicon.ROUGH or not following
            if goes_on and following != "of" and AUXILIARIES.isdisjoint(words[at : at + 5]):
                return at
    return None


def _is_past(word: str) -> bool:
    return word in lexicon.PAST or (len(word) > 3 and word.endswith("ed") and word[-3] != "e")


def _is_past_cost(words: Sequence[str], verb: int) -> bool:
    """In the present, one thing "costs"."""
    return words[verb] == "cost" and not words[verb - 1].endswith("s")


def _read(clause: Sequence[Piece], as_of: Value | None) -> Assertion:
    verb, folded = _verb(clause), [_folded(piece) for piece in clause]
    clause = [_in_place(clause, at, verb) for at in range(len(clause))]
    start = _subject_start(clause, verb or 0)
    core: set[str] = set()
    details: dict[str, str] = {}
    values: list[tuple[Value, set[str]]] = []
    link, counted = "", None
    for at, piece in enumerate(clause):
        if isinstance(piece, Value):
            link, counted = link if link in ("by", "after") else "", set[str]()
            values.append((piece, counted))
        elif folded[at] in PREPOSITIONS and not start <= at < (verb or 0):
            link, counted = folded[at], counted if folded[at] == "of" else None
        elif at in (start, verb) or folded[at] in _JOINTS:
            link, counted = "", None
        if isinstance(piece, str) and _says_something(clause, at):
            if link:
                details[meaning(piece)] = link
            else:
                core.add(meaning(piece))
            if counted is not None:
                counted.add(meaning(piece))
    subject = [str(clause[at]) for at in range(start, verb or 0) if _says_something(clause, at)]
    names = [w for w in subject if not w.islower() and (w != clause[0] or len(subject) == 1)]
    return Assertion(
        tuple(subject),
        frozenset({*core, *details}),
        {word: link for word, link in details.items() if word not in core},
        tuple((value, frozenset(words)) for value, words in values),
        lexicon.MARKS.intersection(_marks(clause)),
        sum(word in lexicon.NEGATIONS for word in folded) % 2 == 1,
        verb is not None and (_is_past(folded[verb]) or _is_past_cost(folded, verb)),
        any(len(name) > 1 and name.isalpha() for name in names),
        not lexicon.PRESENT.isdisjoint(folded),
        as_of,
    )


def _marks(clause: Sequence[Piece]) -> Iterator[str]:
    """ "After" bounds a value only in front of it; elsewhere it brings in a detail."""
    for piece, following in zip(clause, [*clause[1:], ""], strict=True):
        if _folded(piece) not in PREPOSITIONS or isinstance(following, Value):
            yield _folded(piece)


def _subject_start(clause: Sequence[Piece], verb: int) -> int:
    """After an opening such as "In 1932" or "In winter,"."""
    if _folded(clause[0]) not in PREPOSITIONS:
        return 0
    ends = [at for at in range(verb) if clause[at] == "," or isinstance(clause[at], Value)]
    return ends[-1] + 1 if ends else 0


def _says_something(clause: Sequence[Piece], at: int) -> bool:
    word = clause[at]
    if not isinstance(word, str) or not word[0].isalnum():
        return False
    if at and word in ("A", "I") and _folded(clause[at - 1]) not in _SILENT:
        return True
    is_name = at > 0 and word.istitle() and word.casefold() not in _SILENT
    return is_name or (word.casefold() not in _SILENT and stem(word) not in lexicon.LIGHT)


def _in_place(clause: Sequence[Piece], at: int, verb: int | None) -> Piece:
    """A number that names something, as in "tank 2", or that ends a range, counts as a word."""
    value = clause[at]
    if isinstance(value, str):
        return value
    before = _folded(clause[at - 1]) if at else ""
    for joint, other in ((at - 1, at - 2), (at + 1, at + 2)):
        end = clause[other] if 0 <= other < len(clause) else ""
        if isinstance(end, Value) and _folded(clause[joint]) in _RANGE:
            return f"0{value.text}"
    is_last = all(isinstance(p, str) and not p[0].isalnum() for p in clause[at + 1 :])
    follows_noun = before.isalpha() and before not in _SILENT and at - 1 != verb
    if value.kind in (COUNT, VERSION) and follows_noun and stem(before) not in lexicon.LIGHT:
        is_version = "." in value.text and verb is not None and at > verb
        if is_last and (before in lexicon.SETTINGS or is_version or before == "aged"):
            return replace(value, kind=VERSION) if is_version else value
        if verb is None or at < verb or is_last or not str(clause[at - 1]).islower():
            return value.text
    if value.kind == COUNT and "." in value.text and "version" in map(_folded, clause):
        return replace(value, kind=VERSION)
    return replace(value, is_rough=before in lexicon.ROUGH and value.kind != DATE)
