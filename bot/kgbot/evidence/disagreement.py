"""Whether two statements say the same of the same thing, but for one value or a "not"."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from kgbot.evidence import lexicon
from kgbot.evidence.assertions import Assertion, assertions, has_pronoun, paired
from kgbot.evidence.dates import Day, split_dates
from kgbot.evidence.lexicon import meaning
from kgbot.evidence.occasions import Span, relative_span
from kgbot.evidence.said import Said as Said
from kgbot.evidence.values import DATE, Value
from kgbot.evidence.words import FUNCTION_WORDS, folded_words, normalise, stem, tokenise
from kgbot.wiki.statement import opens_list

_MIN_WORDS_WITHOUT_VERB = 4
_EDITION = re.compile(r"\d+(?:\.\d+)+|(?<=\bv)\d+|(?<=\bversion )\d+", re.IGNORECASE)
_LABEL = re.compile(r"\b[A-Z]\w{2,} (\d[\d.]*\d|\d)\b")
_SERIAL = re.compile(r"\b(?!(?:19|20)\d\d\b)\d{3,}\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass(frozen=True)
class Comparison:
    """Two assertions that match. With no `difference`, they agree."""

    ours: frozenset[str]
    """The words of our clause, which tell it from the sentence's others."""
    subject: str
    difference: tuple[str, str] | None
    can_change: bool = False
    """Whether both can have been true, each in its time."""
    as_of: tuple[Value | None, Value | None] = (None, None)
    span: Span = Span.NONE
    """Of the "yesterday" or "this year" to which either is tied."""


def compare(ours: Said, theirs: Said) -> list[Comparison]:
    if ours.columns != theirs.columns or _list_opener(ours) != _list_opener(theirs):
        return []
    pairs = ((a, b) for a in _asserted(ours) for b in _asserted(theirs) if a.marks == b.marks)
    found = []
    for a, b in (_aligned(*pair) for pair in pairs):
        comparison = _same_words(a, b, ours, theirs) and _compare_values(a, b)
        if comparison and _same_thing(a, b, ours, theirs):
            found.append(replace(comparison, span=max(_span(a, ours), _span(b, theirs))))
    return found


def may_disagree(said: Said) -> bool:
    """Whether it asserts a value, which is far cheaper to tell than with what it disagrees."""
    return any(assertion.values for assertion in _asserted(said))


def span_of(said: Said) -> Span:
    return max((_span(assertion, said) for assertion in _asserted(said)), default=Span.NONE)


def search_terms(said: Said) -> frozenset[str]:
    """The words by which a statement that `compare` would match can be found."""
    found = _meanings(said.text) | set(_LABEL.findall(said.text))
    if said.text.partition(" ")[0].casefold() in (*lexicon.PRONOUNS, "its"):
        found |= set(map(meaning, _antecedent(said)))
    return found


def date_in_title(title: str) -> Day | None:
    days = (day for date in split_dates(normalise(title))[0] for day in date.readings[:1])
    year = _YEAR.search(title)
    return next((day for day in days if day.year), Day(int(year[0]), 0, 0) if year else None)


@lru_cache(maxsize=4096)
def _asserted(said: Said) -> tuple[Assertion, ...]:
    around = {stem(token.text) for token in tokenise(said.heading)}
    is_introduced = opens_list(said.lead_in) and not assertions(said.lead_in, ("it",))
    if around & lexicon.ASIDES or is_introduced:
        return ()
    return assertions(said.text, _antecedent(said) if has_pronoun(said.text) else ())


def _span(assertion: Assertion, said: Said) -> Span:
    """A heading or the line that opens a list can give the time too."""
    around = f"{said.heading} / {said.lead_in if opens_list(said.lead_in) else ''}"
    span = assertion.span or relative_span(around, is_past=assertion.is_past)
    return Span.NONE if assertion.names_its_year else span


def _antecedent(said: Said) -> tuple[str, ...]:
    title = tuple(word for word in _plain_words(said.topic or said.title) if _is_telling(word))
    before = assertions(said.lead_in, title) if said.lead_in else ()
    return before[0].subject if before else () if said.lead_in else title


def _list_opener(said: Said) -> frozenset[str]:
    opener = said.lead_in.partition(" … ")[0]
    return _meanings(opener) if opens_list(opener) else frozenset()


def _aligned(a: Assertion, b: Assertion) -> tuple[Assertion, Assertion]:
    return _in_terms_of(a, b), _in_terms_of(b, a)


def _in_terms_of(ours: Assertion, theirs: Assertion) -> Assertion:
    """Puts "Dana founded Acme" as "Acme was founded by Dana"."""
    rest = ours.words - ours.about - ours.details.keys()
    is_event = _is_dated(ours) and rest & theirs.words & lexicon.ONCE
    is_told = ours.about <= theirs.words and theirs.details.keys() >= ours.about
    is_active = theirs.about and theirs.about <= rest and not ours.about & theirs.about
    if is_active and ours.subject and (is_event or is_told):
        return replace(
            ours,
            subject=theirs.subject,
            details={**ours.details, **dict.fromkeys(ours.about, "by")},
            is_named=theirs.is_named,
            is_one_of_many=ours.is_one_of_many and not is_told,
        )
    return ours


def _same_words(a: Assertion, b: Assertion, ours: Said, theirs: Said) -> bool:
    """One may add a detail. A word more in the subject has to be in the other's title."""
    shared = a.words & b.words
    if not shared or (a.subject and b.subject and not a.about & b.about):
        return False
    only_a = a.words - shared - (a.about & _meanings(f"{theirs.title} {theirs.topic}"))
    only_b = b.words - shared - (b.about & _meanings(f"{ours.title} {ours.topic}"))
    if not (only_a <= a.details.keys() and only_b <= b.details.keys()):
        return False
    links_a, links_b = {a.details[w] for w in only_a}, {b.details[w] for w in only_b}
    if a.is_negated != b.is_negated:
        return not (links_a or links_b)
    if a.is_past and b.is_past and shared & lexicon.ONCE and _is_dated(a) and _is_dated(b):
        return links_a.isdisjoint(links_b)
    return not (links_a and links_b) and links_a | links_b <= lexicon.LINKS


def _is_dated(assertion: Assertion) -> bool:
    return any(value.kind == DATE for value, _ in assertion.values)


def _compare_values(a: Assertion, b: Assertion) -> Comparison | None:
    """`None` where they can both be true, as two years' figures can."""
    longer = max(a.subject, b.subject, key=len)
    same = Comparison(a.words, " ".join(longer), None, _can_change(a, b), (a.as_of, b.as_of))
    pairs = list(paired(a, b))
    differing = [(x, y) for x, y in pairs if not x.agrees_with(y)]
    is_event = bool((a.words - a.about) & b.words & lexicon.ONCE)
    dates = [pair for pair in differing if pair[0].kind == DATE]
    if dates and (a.is_one_of_many or b.is_one_of_many) and a.is_past:
        return None
    if is_event and dates and a.is_past and b.is_past:
        differing = dates
    has_spare = not len(pairs) == len(a.values) == len(b.values)
    if has_spare and not (is_event and dates and len(differing) == 1):
        return None
    if a.is_negated != b.is_negated:
        if differing or a.is_past != b.is_past or not (a.subject or b.subject):
            return None
        return replace(same, difference=("", ""), can_change=a.is_current or b.is_current)
    if not differing:
        return same
    if len(differing) > 1 or a.is_negated:
        return None
    if dates and not is_event and (len(pairs) > 1 or (a.words - a.about) & lexicon.RECURRING):
        return None
    if a.is_past != b.is_past and not (dates or same.can_change):
        return None
    return replace(same, difference=(differing[0][0].text, differing[0][1].text))


def _can_change(a: Assertion, b: Assertion) -> bool:
    """What happened stays as it was, and so does the height of a tower."""
    words = a.words | b.words
    if _is_dated(a) and _is_dated(b) and (a.is_past or b.is_past):
        return False
    if a.as_of or b.as_of or a.is_current or b.is_current or words & lexicon.CHANGING:
        return True
    return not (a.is_past or b.is_past or words & lexicon.FIXED)


def _same_thing(a: Assertion, b: Assertion, ours: Said, theirs: Said) -> bool:
    """ "The tank" of one note need not be that of another. A name or a longer phrase says more."""
    shared = a.words & b.words
    if _differ(*(set(_EDITION.findall(f"{s.title} {s.heading}")) for s in (ours, theirs))):
        return meaning("version") in shared
    about = (a.about | b.about) & shared
    if any(_differ(_qualifiers(word, ours), _qualifiers(word, theirs)) for word in about):
        return False
    headings = [_telling(said.heading) - shared for said in (ours, theirs)]
    named = [_subject_of(said.title) for said in (ours, theirs)]
    titles = [words - shared for words in named]
    are_siblings = bool(titles[0] & titles[1]) and _differ(*titles)
    if a.is_named and b.is_named:
        # A sentence's first word has a capital whether or not it is a name.
        return not (are_siblings and len(about) == 1 and ours.text.startswith(a.subject))
    if not about:
        is_alike = bool(named[0] & named[1]) or not any(titles)
        is_full = len(shared) >= _MIN_WORDS_WITHOUT_VERB - (not all(titles))
        return not _differ(*headings) and (is_full or (is_alike and not _differ(*titles)))
    is_titled = any(about <= words for words in named)
    if len(about) > 1 or is_titled or (ours.topic and ours.topic == theirs.topic):
        return not are_siblings
    return not (_differ(*titles) or _differ(*headings))


def _subject_of(title: str) -> set[str]:
    is_outlet = any(stem(word) in lexicon.OUTLETS for word in _plain_words(title))
    return set() if is_outlet else _telling(title) | set(_SERIAL.findall(title))


def _differ(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours - theirs) and bool(theirs - ours)


def _qualifiers(word: str, said: Said) -> set[str]:
    """The "rain" of "Rain tank" and the "B" of "Tank B", in the text around a statement."""
    found, own = set(), _meanings(said.text)
    for text in (said.title, said.heading, said.lead_in, said.topic):
        words = ["", *(token.text for token in tokenise(text)), ""]
        for before, this, after in zip(words, words[1:], words[2:], strict=False):
            if meaning(this) == word:
                found |= {meaning(before)} if before.isalpha() and _is_telling(before) else set()
                found |= {after} if len(after) == 1 and after.isupper() else set()
    return found - own


@lru_cache(maxsize=1024)
def _plain_words(text: str) -> tuple[str, ...]:
    undated = split_dates(normalise(text))[1]
    return tuple(token.text for token in tokenise(undated) if token.is_word)


def _is_telling(word: str) -> bool:
    return (
        len(word) > 1 and word.casefold() not in FUNCTION_WORDS and stem(word) not in lexicon.GENRES
    )


def _telling(text: str) -> set[str]:
    return {meaning(word) for word in _plain_words(text) if _is_telling(word)}


@lru_cache(maxsize=1024)
def _meanings(text: str) -> frozenset[str]:
    return frozenset(map(meaning, folded_words(text) - FUNCTION_WORDS))
