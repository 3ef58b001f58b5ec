"""What a source is about: phrases that it repeats, and also defines or puts in a heading."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from kgbot.agents.extractive.english import DETERMINERS, GENERIC, SET_ASIDE, STOP_WORDS, VAGUE
from kgbot.wiki.layout import PageType
from kgbot.wiki.markup import spans, words
from kgbot.wiki.names import name_key
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.terms import Phrases

MAX_WORDS = 3
MIN_MENTIONS = 3

_TOKEN = re.compile(r"[^\W_]+(?:[.'’-][^\W_]+)*[+#]*|\S")
_FILE_NAME = re.compile(r"[\w-]{3,}\.[a-z]{2,4}")
_DEFINING = frozenset({"is a", "is an", "is the", "are the", "refers to", "consists of"})


@dataclass(frozen=True)
class Subject:
    title: str
    type: PageType
    aliases: tuple[str, ...]
    score: float


@dataclass
class _Uses:
    spellings: Counter[str] = field(default_factory=Counter)
    """Away from the start of a sentence, where a capital says nothing."""
    total: int = 0
    as_noun: int = 0
    """Between a determiner or a break and the end of its phrase."""
    defined: bool = False


def subjects_of(document: Document, body: Sequence[Sentence]) -> list[Subject]:
    """Best first."""
    prose = [
        s for s in body if s.form is not Form.CODE and not any(map(SET_ASIDE.search, s.headings))
    ]
    uses: dict[str, _Uses] = defaultdict(_Uses)
    for sentence in prose:
        _count(sentence.plain, uses)
    headings = {name_key(words(heading)): words(heading) for s in prose for heading in s.headings}
    in_headings, in_title = Phrases(headings.values()), Phrases([document.title])
    text = " ".join(sentence.plain for sentence in prose)
    subjects = list(_unspaced_headings(headings.values(), text))
    for key, use in uses.items():
        if use.total < MIN_MENTIONS or not use.spellings:
            continue
        spelling = _usual_spelling(key, use.spellings)
        is_name = bool(_FILE_NAME.fullmatch(spelling)) or _is_proper(use.spellings)
        score = _score(
            key, use, is_name, key in headings, in_title.count(key), in_headings.count(key)
        )
        if score and not name_key(document.name).startswith(f"{key} "):
            title = spelling if is_name else spelling[0].upper() + spelling[1:]
            kind = PageType.ENTITY if is_name else PageType.CONCEPT
            subjects.append(Subject(title, kind, _acronym(spelling, text), score))
    return sorted(subjects, key=lambda subject: (-subject.score, subject.title))


def _score(
    key: str, use: _Uses, is_name: bool, is_heading: bool, in_title: int, in_headings: int
) -> float:
    parts = key.split()
    if parts[0] in VAGUE or all(part in GENERIC or part.isdigit() for part in parts):
        return 0
    if use.as_noun < max(2, use.total / 5):
        return 0
    signs = 1.5 * use.defined + 1.5 * is_heading + 1.5 * bool(in_title) + 0.4 * min(in_headings, 3)
    if len(parts) == 1:
        # One word is a topic only on two signs, as it is more often just a common noun.
        enough = use.defined + is_heading + bool(in_title) + (in_headings > 2 and not is_name) >= 2
        return signs + math.log(use.as_noun) - 1 if enough else 0
    return signs + math.log(use.as_noun) if signs >= 1 or use.as_noun >= 8 else 0


def _count(plain: str, uses: dict[str, _Uses]) -> None:
    tokens = [
        token
        for text, is_code in spans(plain)
        for token in (_code_token(text) if is_code else _TOKEN.findall(text))
        if token not in "\"'“”‘’"
    ]
    lower = [token.lower() for token in tokens]
    is_word = [
        t[0].isalpha() and len(t) > 1 and t not in STOP_WORDS and "'" not in t for t in lower
    ]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + MAX_WORDS, len(tokens)) + 1):
            if not is_word[end - 1]:
                break
            phrase = " ".join(tokens[start:end])
            use = uses[name_key(phrase)]
            use.total += 1
            if start:
                use.spellings[phrase] += 1
            opens = start == 0 or not is_word[start - 1]
            closes = end == len(tokens) or not is_word[end] or lower[end].endswith(("s", "ed"))
            use.as_noun += opens and closes and lower[start - 1 : start] != ["to"]
            is_subject = start == 0 or (start == 1 and lower[0] in DETERMINERS)
            use.defined |= is_subject and " ".join(lower[end : end + 2]) in _DEFINING
            use.defined |= lower[start - 1 : start] == ["called"] and closes


def _code_token(code: str) -> list[str]:
    return [code if _FILE_NAME.fullmatch(code) else "`"]


def _usual_spelling(key: str, spellings: Counter[str]) -> str:
    """The singular where the source uses it."""
    singular = [s for s, _ in spellings.most_common() if s.lower().endswith(key.split()[-1])]
    return (singular or [spellings.most_common(1)[0][0]])[0]


def _is_proper(spellings: Counter[str]) -> bool:
    capital = sum(n for s, n in spellings.items() if not any(w.islower() for w in s.split()))
    return capital > 0.8 * spellings.total()


def _acronym(phrase: str, text: str) -> tuple[str, ...]:
    initials = "".join(word[0] for word in re.split(r"[ -]", phrase)).upper()
    given = len(initials) > 1 and re.search(rf"(?i:{re.escape(phrase)})s? \({initials}s?\)", text)
    return (initials,) if given else ()


def _unspaced_headings(headings: Iterable[str], text: str) -> Iterator[Subject]:
    """Where a script has no spaces to find phrases by, a heading that the text repeats is one."""
    for heading in headings:
        is_unspaced = re.fullmatch(r"[\u3040-\u30ff\u3400-\u9fff]{2,12}", heading)
        if is_unspaced and (count := text.count(heading)) >= MIN_MENTIONS:
            yield Subject(heading, PageType.CONCEPT, (), 1.5 + math.log(count))
