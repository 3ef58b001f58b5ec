"""Chooses what one source adds to a topic's page: a lead, and passages that are about the topic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.agents.extractive import cues
from kgbot.agents.extractive.definitions import Definition, definition_in
from kgbot.agents.extractive.mentions import Concordance, Mention, key_of
from kgbot.agents.extractive.passages import Unit
from kgbot.agents.extractive.topics import Subject, short_form
from kgbot.wiki.layout import PageType
from kgbot.wiki.source import Document, Form, Sentence, as_written

ABOUT = 1.0
"""Below this, a passage only mentions the topic."""
MAX_RUN = 3
MAX_PASSAGE = 12
MAX_LINES = 16
MAX_LEAD_CHARACTERS = 1_200
SECTION_UNITS = 4
"""How far into a section that bears its name every paragraph is taken to be on the topic."""


@dataclass(frozen=True)
class Excerpts:
    lead: tuple[Sentence, ...]
    rest: tuple[Sentence, ...]


@dataclass(frozen=True)
class _Candidate:
    sentences: tuple[Sentence, ...]
    score: float
    definition: Definition


class Excerpter:
    def __init__(
        self, document: Document, units: Sequence[Unit], text: Concordance, is_note: bool
    ) -> None:
        self._text, self._is_note = text, is_note
        self._title = f" {key_of(document.title)} "
        self._is_withdrawn = bool(cues.WITHDRAWN.search(document.status))
        self._places = {s.number: (u, n) for u in units for n, s in enumerate(u.sentences)}
        self._openings: dict[str, list[Unit]] = defaultdict(list)
        for unit in units:
            if unit.headings and unit.position < SECTION_UNITS:
                self._openings[key_of(as_written(unit.headings[-1]))].append(unit)

    def excerpts(self, subject: Subject, budget: int, needs_lead: bool) -> Excerpts:
        """At most `budget` statements beside the lead, and fewer from a withdrawn source."""
        candidates = sorted(self._candidates(subject), key=lambda candidate: -candidate.score)
        lead = self._lead(candidates) if needs_lead else ()
        taken = {sentence.number for sentence in lead}
        rest: dict[int, Sentence] = {}
        room = budget // 2 if self._is_withdrawn else budget
        for candidate in candidates:
            more = {sentence.number: sentence for sentence in candidate.sentences}
            if taken.isdisjoint(more) and (not rest or len(rest | more) <= room):
                rest |= more
        return Excerpts(lead, tuple(rest[number] for number in sorted(rest)))

    def _lead(self, candidates: Sequence[_Candidate]) -> tuple[Sentence, ...]:
        """The first of the plainest definitions, since a source defines before it refines."""
        defining = [candidate for candidate in candidates if candidate.definition]
        for candidate in sorted(defining, key=lambda c: (-c.definition, c.sentences[0].number)):
            lead = candidate.sentences
            if sum(len(sentence.plain) for sentence in lead) <= MAX_LEAD_CHARACTERS:
                return lead
        return ()

    def _candidates(self, subject: Subject) -> Iterator[_Candidate]:
        names = (subject.title, *subject.aliases)
        keys = [key_of(name) for name in names]
        uses = self._uses(subject)
        # The rarer a name and the more a source uses it, the less a mention is in passing.
        is_specific = " " in keys[0] or subject.type is PageType.ENTITY
        standing = (0.4 if is_specific else 0.15) + 0.03 * min(len(uses), 10)
        for number, mentions in uses.items():
            unit, index = self._places[number]
            definition = max(map(definition_in, mentions))
            if key_of(mentions[0].text) not in keys:
                definition = Definition.NONE
            elif self._title.endswith(f" {keys[0]} ") and _is_in_overview(unit) and " " in keys[0]:
                definition = max(definition, Definition.INTRODUCES)
            sentences = self._passage(unit, index, definition, uses)
            if not _is_brief(sentences):
                continue
            score = self._aboutness(mentions, sentences, uses, keys) + definition + standing
            if score >= ABOUT:
                yield _Candidate(sentences, score + _worth(unit, index, sentences), definition)
        for unit in (unit for key in keys for unit in self._openings.get(key, ())):
            yield from self._under_own_heading(unit, uses)

    def _uses(self, subject: Subject) -> dict[int, list[Mention]]:
        """By sentence. Left out: the name as part of another, or as a word of a program."""
        found = [use for name in (subject.title, *subject.aliases) for use in self._text.find(name)]
        if found and (short := short_form(subject.title, self._text)):
            found += [use for use in self._text.find(short) if use.is_determined]
        uses: dict[int, list[Mention]] = defaultdict(list)
        for use in found:
            if _is_same_thing(subject, use) and self._text.closes(use):
                uses[use.sentence.number].append(use)
        return dict(sorted(uses.items()))

    def _passage(
        self, unit: Unit, index: int, definition: Definition, uses: dict[int, list[Mention]]
    ) -> tuple[Sentence, ...]:
        """From that sentence for as long as the paragraph stays with the topic."""
        paragraph = unit.paragraph
        if index >= len(paragraph):
            return _item(unit, index - len(paragraph), uses)
        start = index
        if _leans(paragraph[index], is_definition=bool(definition)):
            start -= 1
            if not definition or start < 0 or cues.LEANS_BACK.match(paragraph[start].plain):
                return ()
        end = index + 1
        run = 1 if definition and self._is_withdrawn else MAX_RUN
        while end < min(len(paragraph), start + run) and _goes_on(paragraph[end], uses):
            end += 1
        sentences = unit.passage(start, end)
        return sentences if len(sentences) > index - start else ()

    def _aboutness(
        self,
        mentions: Sequence[Mention],
        sentences: Sequence[Sentence],
        uses: dict[int, list[Mention]],
        keys: Sequence[str],
    ) -> float:
        first = mentions[0].sentence
        is_named = any(key_of(mention.text) in keys for mention in mentions)
        heading = f" {key_of(as_written(''.join(first.headings[-1:])))} "
        in_heading = any(f" {key} " in heading for key in keys)
        is_overview = bool(first.headings and cues.OVERVIEW.fullmatch(first.headings[0]))
        signs = (
            (1.0 if is_named else 0.7, any(map(self._text.is_subject, mentions))),
            (0.3, is_named and any(mention.start <= 10 for mention in mentions)),
            (-0.4, mentions[0].start > 20),
            (0.5, in_heading),
            (0.3, any(f" {key} " in self._title for key in keys)),
            (0.4, sum(len(uses.get(sentence.number, ())) for sentence in sentences) > 1),
            (0.6, is_overview and is_named),
            (0.3, cues.RULE.search(first.plain)),
            (1.0, self._is_note and any(m.start <= 10 for m in mentions)),
            (-0.5, not self._is_note and not any(mention.opens for mention in mentions)),
            (-0.6, cues.SUPPOSES.search(first.plain)),
            (-0.4, not self._is_note and cues.VOICE.search(first.plain)),
            (-0.5, cues.POINTS_AWAY.search(first.plain)),
        )
        return sum(weight for weight, applies in signs if applies)

    def _under_own_heading(
        self, unit: Unit, uses: dict[int, list[Mention]]
    ) -> Iterator[_Candidate]:
        """What opens the section, or the entry of a glossary, that bears the topic's name."""
        is_cut = len(unit.paragraph) > 1 and cues.EXEMPLIFIES.match(unit.paragraph[1].plain)
        sentences = unit.passage(0, 1 if is_cut else 2)
        if not _is_brief(sentences) or sentences[0].form is not Form.PROSE:
            return
        first = sentences[0]
        if _leans(first, is_definition=False) or cues.POINTS_AWAY.search(first.plain):
            return
        is_gloss = first.number not in uses and cues.GLOSS.match(first.plain)
        is_about = any(map(self._text.is_subject, uses.get(first.number, ())))
        introduces = is_gloss or (is_about and not cues.RULE.search(first.plain))
        if introduces and not unit.position:
            yield _Candidate(sentences, 1.5, Definition.INTRODUCES)
        elif self._is_note or any(sentence.number in uses for sentence in sentences):
            yield _Candidate(sentences, 1.3, Definition.NONE)


def _is_same_thing(subject: Subject, use: Mention) -> bool:
    """`NOTICE` is not any notice, and `kiln` in a program is not the kiln."""
    if subject.type is not PageType.ENTITY:
        return not use.is_code
    return not (subject.title.isupper() and key_of(subject.title) == key_of(use.text)) or (
        not use.text[1:].islower()
    )


def _is_in_overview(unit: Unit) -> bool:
    return any(map(cues.OVERVIEW.fullmatch, unit.headings[:1]))


def _is_brief(sentences: Sequence[Sentence]) -> bool:
    lines = sum(sentence.plain.count("\n") + 1 for sentence in sentences)
    return 0 < len(sentences) <= MAX_PASSAGE and lines <= MAX_LINES


def _leans(sentence: Sentence, is_definition: bool) -> bool:
    if cues.LEANS_BACK.match(sentence.plain) or cues.QUALIFIES.match(sentence.plain):
        return True
    refers = cues.REFERS_BACK.search(sentence.plain) or " above" in sentence.plain
    return bool(refers) and not is_definition


def _goes_on(sentence: Sentence, uses: dict[int, list[Mention]]) -> bool:
    text = sentence.plain
    if cues.POINTS_AWAY.search(text) or (cues.EXEMPLIFIES.match(text) and text[-1] != ":"):
        return False
    return sentence.number in uses or bool(cues.LEANS_BACK.match(text))


def _item(unit: Unit, index: int, uses: dict[int, list[Mention]]) -> tuple[Sentence, ...]:
    """A whole list item, if it is a glossary's entry or a sentence in a list with no lead-in."""
    first, *near = unit.attached[index : index + MAX_PASSAGE + 2]
    if first.form is not Form.ITEM or first.depth:
        return ()
    item = (first, *(sentence for sentence in near if sentence.block == first.block))
    has_children = any(sentence.depth for sentence in near[len(item) - 1 : len(item)])
    if has_children or cues.ANNOUNCES.search(item[-1].plain):
        return ()
    mention = uses[first.number][0]
    if not mention.start and definition_in(mention) is Definition.DEFINES:
        return item
    has_lead_in = any(cues.ANNOUNCES.search(sentence.plain) for sentence in unit.paragraph[-2:])
    is_sentence = first.plain.endswith((".", "。")) and not _leans(first, is_definition=False)
    return item if is_sentence and not has_lead_in else ()


def _worth(unit: Unit, index: int, sentences: Sequence[Sentence]) -> float:
    signs = (
        (0.3, index == 0),
        (0.2, unit.position == 0),
        (-0.4, any(map(cues.ASIDE.search, unit.headings))),
        (-0.04 * len(sentences), True),
    )
    return sum(weight for weight, applies in signs if applies)
