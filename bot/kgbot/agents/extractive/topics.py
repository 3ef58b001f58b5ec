"""The things that a source could start a page on: names that it repeats and also singles out."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.agents.extractive import english
from kgbot.agents.extractive.cues import OVERVIEW
from kgbot.agents.extractive.definitions import Definition, definition_in, other_name
from kgbot.agents.extractive.mentions import (
    UNSPACED,
    Concordance,
    Mention,
    Token,
    is_file_name,
    key_of,
    tokens_of,
)
from kgbot.wiki.layout import PageType
from kgbot.wiki.markup import words
from kgbot.wiki.names import name_key
from kgbot.wiki.source import Document, Form, as_written

MAX_WORDS = 3
MIN_MENTIONS = 3
FREQUENT = 7
"""Twice this many uses make a phrase a term though nothing singles it out."""


@dataclass(frozen=True)
class Subject:
    title: str
    type: PageType
    aliases: tuple[str, ...]
    score: float


def subjects_of(document: Document, text: Concordance, is_note: bool) -> list[Subject]:
    """Best first."""
    headings = dict.fromkeys(as_written(h) for s, _ in text.sentences for h in s.headings)
    if text.is_english:
        source = _Source(document, text, list(headings), is_note)
        found = filter(None, (source.subject(key, uses) for key, uses in _phrases(text).items()))
        subjects = list(found)
    else:
        subjects = list(_repeated_headings(text, [document.title, *headings]))
    return sorted(subjects, key=lambda subject: (-subject.score, subject.title))


def short_form(title: str, text: Concordance) -> str:
    """`kiln` for `Lime kiln`, where the source says `the kiln` and speaks of no other kind."""
    *rest, head = tokens_of(title) or (None,)
    if not rest or head is None or head.key in english.GENERIC or head.text.istitle():
        return ""
    bare, others = text.as_head(head.text, rest[-1].key)
    return head.text if bare > others else ""


class _Source:
    def __init__(
        self, document: Document, text: Concordance, headings: Sequence[str], is_note: bool
    ) -> None:
        self._text, self._is_note = text, is_note
        self._own_name = key_of(document.name) if document.name != document.title else ""
        self._title = f" {key_of(document.title)} "
        self._title_phrases = set(_runs(tokens_of(document.title)))
        self._whole_title = key_of(document.title.removeprefix(f"{document.name}:"))
        self._whole_headings = set(map(key_of, headings))
        self._headings = {key for h in headings for key in _runs(tokens_of(h))}
        self._in_headings = {
            " ".join(token.key for token in tokens[start:end])
            for tokens in map(tokens_of, headings)
            for start, end in _stretches(tokens)
        }

    def subject(self, key: str, uses: list[Mention]) -> Subject | None:
        if len(uses) < (1 if self._is_note else 2) or f"{self._own_name} ".startswith(f"{key} "):
            return None
        nouns = [use for use in uses if self._text.closes(use)]
        whole = [use for use in nouns if use.opens]
        if not whole:
            return None
        is_name = _is_name(uses)
        if not is_name:
            is_word = " " not in key
            whole = [u for u in whole if not u.is_code and (is_word or u.after().key != "file")]
        is_whole_title = key == self._whole_title and len(uses[0].words) == MAX_WORDS
        if not whole or not (is_whole_title or _could_be_term(whole[0].words, is_name)):
            return None
        title = _spelling(whole, is_name)
        score = self._score(key, title, is_name, uses, whole)
        if not score:
            return None
        aliases = [name for name in map(other_name, whole) if name]
        # Both are names of the page where the wiki cannot tell that one is the other's plural.
        spellings = (use.text.lower() for use in whole if use.text.lower().endswith("oes"))
        aliases += [name for name in spellings if name_key(name) != name_key(title)]
        if self._is_note and not is_name and (short := short_form(title, self._text)).islower():
            aliases.append(short)
        kind = PageType.ENTITY if is_name else PageType.CONCEPT
        return Subject(title, kind, tuple(dict.fromkeys(aliases)), score)

    def _score(
        self, key: str, title: str, is_name: bool, uses: list[Mention], whole: list[Mention]
    ) -> float:
        """0 unless it is worth a page."""
        definition = max(map(definition_in, whole))
        is_defined = definition is Definition.DEFINES
        is_title, is_heading = key in self._title_phrases, key in self._headings
        in_title, in_heading = f" {key} " in self._title, key in self._in_headings
        subjects = sum(map(self._text.is_subject, whole))
        count = len(whole)
        if (definition or is_title) and (short := short_form(title, self._text)):
            count += self._text.as_head(short, "")[0]
        is_featured = in_title or in_heading
        fewest = MIN_MENTIONS - (is_defined and is_featured) - (is_defined and self._is_note)
        if count < fewest:
            return 0
        is_term: object
        if is_file_name(title):
            is_term = definition or count >= FREQUENT
        elif is_name:
            is_singled_out = definition or is_title or key in self._whole_headings
            # A word of a program is a topic only where the source is about it.
            is_identifier = all(use.is_code for use in whole) and not title.isupper()
            is_term = (in_title or not is_identifier) and (
                is_defined or (subjects and is_singled_out and len(whole) >= len(uses) / 3)
            )
        elif " " not in key:
            # One word is more often just a common noun, an adjective or a verb.
            is_noun = len(whole) >= len(uses) / 4 and sum(u.is_verb for u in uses) < len(uses) / 12
            is_central = self._is_note or (is_featured and count >= 2 * FREQUENT)
            is_term = is_noun and ((is_defined and is_central) or (is_title and subjects >= 2))
        else:
            is_particular = whole[0].words[-1].key not in english.GENERIC
            is_term = len(whole) >= len(uses) / 4 and (
                is_defined
                or (definition and (in_title or count >= FREQUENT or (in_heading and subjects)))
                or key == self._whole_title
                or (
                    subjects
                    and (is_title or (is_heading and is_particular and subjects >= count / 4))
                )
                or (subjects >= 2 and self._is_note)
                or (subjects >= 2 and count >= 2 * FREQUENT and _has_both_numbers(whole))
                or (count >= 2 * FREQUENT and (in_heading or any(map(_is_in_overview, whole))))
            )
        signs = definition + 1.5 * is_title + in_title + is_heading + 0.5 * in_heading
        return signs + math.log(count) + math.log(1 + subjects) / 2 if is_term else 0


def _phrases(text: Concordance) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = defaultdict(list)
    for sentence, tokens in text.sentences:
        for start, end in _stretches(tokens):
            key = " ".join(token.key for token in tokens[start:end])
            found[key].append(Mention(sentence, tokens, start, end))
    return found


def _stretches(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Every few content words in a row, and names like `Bay of Naples`."""
    for start, first in enumerate(tokens):
        for end in range(start + 1, min(start + MAX_WORDS, len(tokens)) + 1):
            if not tokens[end - 1].is_content:
                break
            yield start, end
        match tokens[start + 1 : start + 3]:
            case (link, last) if link.text == "of" and first.is_content and last.is_content:
                if first.text.istitle() and last.text.istitle():
                    yield start, start + 3


def _runs(tokens: Sequence[Token]) -> Iterator[str]:
    """The whole noun phrases of a heading."""
    for start, end in _stretches(tokens):
        before = tokens[start - 1] if start else None
        opens = not before or not before.is_content or before.lower.endswith("ing")
        if opens and (end == len(tokens) or not tokens[end].is_content):
            yield " ".join(token.key for token in tokens[start:end])


def _could_be_term(phrase: Sequence[Token], is_name: bool) -> bool:
    first, last = phrase[0], phrase[-1]
    if all(token.key in english.GENERIC for token in phrase):
        return False
    if is_name:
        return True
    if any(token.is_code or token.lower in english.VERBS for token in phrase):
        return False
    if first.lower in english.VAGUE or last.lower in english.VAGUE or last.looks_like_verb:
        return False
    if first.looks_like_verb and last.key in english.GENERIC:
        return False
    has_participle = len(phrase) > 1 and last.lower.endswith("ing") and first.key in english.GENERIC
    return last.key not in english.EMPTY_HEADS and not has_participle


def _is_in_overview(use: Mention) -> bool:
    return any(map(OVERVIEW.fullmatch, use.sentence.headings[:1]))


def _has_both_numbers(uses: Sequence[Mention]) -> bool:
    """What is counted, as `a kiln` and as `kilns`, is a kind of thing and not a turn of phrase."""
    return {use.words[-1].is_plural for use in uses} == {True, False}


def _is_name(uses: Sequence[Mention]) -> bool:
    """A capital says nothing at the start of a sentence, but the lack of one does."""
    if is_file_name(uses[0].text):
        return True
    uses = [use for use in uses if not use.is_code or use.text.isupper()] or uses
    defining = [use for use in uses if definition_in(use) is Definition.DEFINES]
    if any(_is_kept_small(use) for use in defining):
        return True
    # Elsewhere the capitals may be those of a heading that is referred to.
    telling = [use for use in defining if len(use.words) > 1] or [
        use for use in uses if use.start or len(use.words) > 1
    ]
    capitals = sum(not any(word.text.islower() for word in _ends(use)) for use in telling)
    is_counted = _has_both_numbers(uses) and not (defining or uses[0].text.isupper())
    return capitals > 0.7 * len(telling) and not is_counted


def _is_kept_small(use: Mention) -> bool:
    return use.text.islower() and not use.start and use.sentence.form is Form.PROSE


def _ends(use: Mention) -> tuple[Token, Token]:
    return use.words[0], use.words[-1]


def _spelling(uses: Sequence[Mention], is_name: bool) -> str:
    """The commonest; for a concept, in the singular if the source has it and in sentence case."""
    if not is_name:
        uses = [use for use in uses if not use.words[-1].is_plural] or uses
    counts: dict[str, float] = defaultdict(float)
    for use in uses:
        counts[use.text] += 1 if use.start else 0.1
    text = max(counts, key=lambda spelling: counts[spelling])
    if is_name:
        return text
    last = uses[0].words[-1]
    if (
        last.is_plural
        and " " in text
        and not text.endswith(("ics", "oes", "ses", "ves", "ches"))
        and "-" not in last.text
    ):
        text = f"{text.rpartition(' ')[0]} {last.key}"
    return text.capitalize() if text.istitle() else text[0].upper() + text[1:]


def _repeated_headings(text: Concordance, headings: Sequence[str]) -> Iterator[Subject]:
    """With no grammar to go by, a short heading that the text repeats and defines is a topic."""
    for heading in dict.fromkeys(map(words, headings[:200])):
        if 1 < len(heading) <= 40 and (UNSPACED.match(heading) or heading[0].isupper()):
            uses = list(text.find(heading))
            if len(uses) >= MIN_MENTIONS and Definition.DEFINES in map(definition_in, uses):
                yield Subject(heading, PageType.CONCEPT, (), math.log(len(uses)))
