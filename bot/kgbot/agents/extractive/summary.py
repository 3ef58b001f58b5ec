"""Chooses what goes on a source's own page."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbot.agents.extractive import cues
from kgbot.agents.extractive.english import STOP_WORDS
from kgbot.agents.extractive.passages import Unit, is_short
from kgbot.wiki.source import Form, Sentence
from kgbot.wiki.terms import content_terms

MIN_STATEMENTS = 60
MAX_STATEMENTS = 150
MAX_LINES = 600
OPENING = 3
"""Sentences taken from the start of a paragraph, where its point usually is."""
WHOLE_PARAGRAPH = 6
"""An overview, a rule or the way into a list is not cut if it has no more sentences than this."""
TOO_FEW = 5

_STOP_TERMS = content_terms(" ".join(STOP_WORDS))


@dataclass(frozen=True)
class _Passage:
    sentences: tuple[Sentence, ...]
    unit: Unit
    score: float


def summary_of(body: Sequence[Sentence], units: Sequence[Unit]) -> list[Sentence]:
    """In the source's order. A short source is kept whole."""
    if is_short(body) and _lines(body) <= MAX_LINES:
        return list(body)
    budget = min(MAX_STATEMENTS, max(MIN_STATEMENTS, int(6 * math.sqrt(len(body)))))
    kept: dict[int, Sentence] = {}
    lines, spent = 0, 0.0
    for passage in _ranked(list(_passages(body, units))):
        fresh = [s for s in passage.sentences if s.number not in kept]
        cost = _lines(fresh)
        # What is set out under a paragraph is skimmed, and must not crowd the paragraphs out.
        size = len(fresh) - 0.5 * min(len(fresh), len(passage.unit.attached))
        if spent + size <= budget and lines + cost <= MAX_LINES:
            kept |= {sentence.number: sentence for sentence in fresh}
            lines, spent = lines + cost, spent + size
    if len(kept) < TOO_FEW:
        return _start_of(body) or [kept[number] for number in sorted(kept)] or [body[0]]
    return [kept[number] for number in sorted(kept)]


def _passages(body: Sequence[Sentence], units: Sequence[Unit]) -> Iterator[_Passage]:
    counts = Counter(term for s in body if s.form is not Form.CODE for term in _terms(s.plain))
    usual = math.log(1 + max(counts.values(), default=1))
    keynotes: dict[tuple[str, ...], tuple[Sentence, ...]] = {}
    for index, unit in enumerate(units):
        own = _opening(unit)
        # A section's brief first paragraph is what the rest of it qualifies.
        if not unit.position and len(own) <= 2 and not unit.attached:
            keynotes[unit.headings] = own
        if not own:
            continue
        # High where a passage dwells on what the source as a whole dwells on.
        terms = _terms(" ".join(sentence.plain for sentence in own[:OPENING]))
        weight = sum(sorted(math.log(counts[term] or 1) for term in terms)[-8:]) / 8 / usual
        before = units[index - 1] if unit.position else None
        after = units[index + 1] if index + 1 < len(units) else None
        context = _context(before, own[0]) if before else ()
        if context is not None:
            sentences = (*context, *own, *_objection(unit, after))
            score = weight + _signs(sentences, unit) - 0.25 * bool(context)
            keynote = (s for s in keynotes.get(unit.headings, ()) if s not in sentences)
            yield _Passage((*keynote, *sentences), unit, score)


def _opening(unit: Unit) -> tuple[Sentence, ...]:
    paragraph = unit.paragraph
    is_whole = len(paragraph) <= OPENING + 1 or (
        len(paragraph) <= WHOLE_PARAGRAPH
        and (
            _is_overview(unit)
            or cues.ANNOUNCES.search(paragraph[-1].plain)
            or any(cues.RULE.search(s.plain) for s in paragraph[OPENING:])
        )
    )
    return unit.passage(0, len(paragraph) if is_whole else OPENING)


def _context(before: Unit, first: Sentence) -> tuple[Sentence, ...] | None:
    """The paragraph before, if `first` leans on it; None if that cannot be quoted in its turn."""
    if first.form is Form.PROSE and not cues.LEANS_BACK.match(first.plain):
        return ()
    whole = before.passage(0, WHOLE_PARAGRAPH)
    if not whole or whole[-1].number + 1 != first.number:
        return None
    return None if before.position and cues.LEANS_BACK.match(whole[0].plain) else whole


def _objection(unit: Unit, after: Unit | None) -> tuple[Sentence, ...]:
    """A next paragraph that opens with "however" is part of the point."""
    if after and after.headings == unit.headings and cues.QUALIFIES.match(after.sentences[0].plain):
        return after.passage(0, 2)
    return ()


def _is_overview(unit: Unit) -> bool:
    if not unit.headings:
        return unit.position < 3
    return len(unit.headings) == 1 and bool(cues.OVERVIEW.fullmatch(unit.headings[0]))


def _signs(sentences: Sequence[Sentence], unit: Unit) -> float:
    first = sentences[0]
    text = " ".join(s.plain for s in sentences if s.form is not Form.CODE)
    signs = (
        (0.4, unit.position == 0),
        (0.1, unit.position == 1),
        (1.0, _is_overview(unit)),
        (0.35, cues.DEFINES.search(first.plain, 0, 100)),
        (-1.0, cues.LEGALESE.search(text)),
        (-0.3, sentences[-1].form is Form.PROSE and _promises(sentences)),
        (0.35, cues.RULE.search(text)),
        (0.15, any(s.form in (Form.ITEM, Form.STEP, Form.ROW) for s in sentences)),
        (-0.05 * len(unit.headings), True),
        (-0.005 * _lines(sentences), True),
        (-0.9, unit.is_set_aside),
        (-0.5, any(map(cues.ASIDE.search, unit.headings))),
        (-3.0, any(map(_is_debris, sentences))),
        (-0.4, first.form is Form.CODE),
        (-0.2, cues.POINTS_AWAY.search(text)),
        (-0.2, cues.VOICE.search(text)),
        (-0.5, first.plain.endswith(("?", "？"))),
        (-0.5, unit.position and len(text) < 50),
    )
    return sum(weight for weight, applies in signs if applies)


def _is_debris(sentence: Sentence) -> bool:
    """What is left of a displayed formula or a figure's labels, once a page is read as lines."""
    text = sentence.plain
    if not sentence.place.startswith("p. ") or sentence.form is Form.CODE:
        return False
    return len(text) < 3 or (bool(cues.MATHS.search(text)) and not text.endswith((".", ":")))


def _promises(sentences: Sequence[Sentence]) -> bool:
    is_prose = all(sentence.form is Form.PROSE for sentence in sentences)
    return is_prose and any(cues.ANNOUNCES.search(sentence.plain) for sentence in sentences)


def _ranked(passages: Sequence[_Passage]) -> list[_Passage]:
    """Each passage from a section makes the next from it, and from its siblings, less wanted."""
    closing = next((p.unit.headings[:1] for p in reversed(passages) if _is_main(p.unit)), None)
    sections: Counter[tuple[str, ...]] = Counter()
    parents: Counter[tuple[str, ...]] = Counter()
    chapters: set[tuple[str, ...]] = set()
    ranked = []
    for passage in sorted(passages, key=lambda p: (-p.score, _scattered(p))):
        section, chapter = passage.unit.headings, passage.unit.headings[:1]
        score = passage.score - 0.08 * min(sections[section], 6)
        if len(section) > 2:
            score -= 0.04 * min(parents[section[:2]], 15)
        if chapter not in chapters and _is_main(passage.unit):
            score += 1.5 if chapter == closing else 0.2
            chapters.add(chapter)
        ranked.append((score, passage))
        sections[section] += 1
        parents[section[:2]] += 1
    return [passage for _, passage in sorted(ranked, key=lambda pair: -pair[0])]


def _is_main(unit: Unit) -> bool:
    return not (unit.is_set_aside or any(map(cues.ASIDE.search, unit.headings)))


def _scattered(passage: _Passage) -> float:
    """Breaks ties evenly over the source, by the golden ratio, not in favour of its start."""
    return passage.sentences[0].number * 0.6180339887 % 1


def _start_of(body: Sequence[Sentence]) -> list[Sentence]:
    """For a source that is all list, table or code: as much as fits, ending with a whole item."""
    end, lines = 0, 0
    while end < len(body):
        lines += _lines(body[end : end + 1], body[end - 1] if end else None)
        if lines > MAX_LINES:
            break
        end += 1
    whole = end
    while 0 < whole < len(body) and body[whole].form is Form.PROSE and _continues(body, whole):
        whole -= 1
    return list(body[: whole or end])


def _continues(body: Sequence[Sentence], index: int) -> bool:
    return body[index].block == body[index - 1].block


def _lines(sentences: Sequence[Sentence], before: Sentence | None = None) -> int:
    """At most what they take on a page, with footnotes, fences, headings, credits and blanks."""
    lines = 0
    for sentence in sentences:
        lines += sentence.plain.count("\n") + (6 if sentence.form is Form.CODE else 2)
        if before is None or before.headings != sentence.headings:
            lines += 1 + 2 * min(2, len(sentence.headings))
        elif sentence.form is Form.PROSE and before.block != sentence.block:
            lines += 1
        if sentence.voice and (before is None or before.setting != sentence.setting):
            lines += 3
        before = sentence
    return lines


def _terms(text: str) -> frozenset[str]:
    return content_terms(text) - _STOP_TERMS
