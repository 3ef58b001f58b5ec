"""What a source's sentence leans on, and whether a page sets it beside the same.

True quotations can be put together falsely: "It is safe to drink." after the wrong sentence, or an
item from under "Never do this:" without that line.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile

from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import words
from kgbot.wiki.page import Written
from kgbot.wiki.quoting import Sources
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.statement import opens_list
from kgbot.wiki.terms import Phrases

_ITEMS = (Form.ITEM, Form.STEP)
_PRONOUN = re.compile(
    r"(?:It|Its|They|Their|He|She|His|Her|These|Those|That|Such"
    r"|This(?! (?:[A-Z]{2,}|document|specification|proposal|article|report|paper|note|guide)\b))\b"
)
_DENIES = re.compile(
    r"\b(?:no|not|never|none|avoid\w*|wrong|bad|false|myths?|forbid\w*|prohibit\w*|invalid)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_WARNS = re.compile(rf"{_DENIES.pattern}|\b(?:unless|except|only|if|when)\b", re.IGNORECASE)
_FOLLOWING = re.compile(r"\b(?:following|follows|below|these|this)\b")

TORN = "It is torn from its setting: "


def leans_on_the_last(text: str) -> bool:
    return _PRONOUN.match(text) is not None


def with_setting(document: Document, sentences: Iterable[Sentence]) -> list[Sentence]:
    """The sentences and all that they lean on, in the source's order."""
    found, waiting = dict[int, Sentence](), list(sentences)
    while waiting:
        sentence = waiting.pop()
        if sentence.number not in found:
            found[sentence.number] = sentence
            needs = (_antecedent, _opener, _step_before)
            waiting += filter(None, (need(document, sentence) for need in needs))
    return [found[number] for number in sorted(found)]


def why_torn(change: PageChange, statement: Written, sources: Sources) -> str:
    """Empty unless the page may make it say something else. Only a reader can tell if it does."""
    cited = sources.sentences(statement)
    if not cited:
        return ""
    place = _Place(change, statement, sources)
    faults = map(place.fault, _twins(place.document, cited[0]))
    fault = place.fault(cited[0])
    if place.is_verbatim and any(a.number + 1 != b.number for a, b in pairwise(cited)):
        return f"{TORN}its sentences do not follow each other in the source."
    return TORN + fault if fault and all(faults) else ""


class _Place:
    """A statement's surroundings on its page."""

    def __init__(self, change: PageChange, statement: Written, sources: Sources) -> None:
        self._names, self._statement, self._sources = change.entry.names, statement, sources
        self._path, page = statement.citations[0].path, change.new.statements
        self._above = [s for s in page[: page.index(statement)] if s.section == statement.section]
        self.document = sources.documents[self._path]
        self.is_verbatim = sources.is_verbatim(statement)

    def fault(self, sentence: Sentence) -> str:
        document, statement = self.document, self._statement
        opener, step = _opener(document, sentence), _step_before(document, sentence)
        matters = opener and (self.is_verbatim or _WARNS.search(opener.plain))
        if opener and matters and not self._stands_under(opener):
            return f"quote the line that opens it too, at {opener.place}."
        if step and not self._cites([*self._above, statement], step):
            return f"the step at {step.place} comes before it."
        if not self.is_verbatim:
            return ""
        for line in self._opening_lines():
            if not (self._is_opened_by(line, sentence) or (step and self._cites([line], step))):
                return "the source has it under another opening line."
        antecedent = _antecedent(document, sentence)
        if antecedent and not self._cites(self._above[-1:], antecedent):
            chain = (
                s.plain for s in with_setting(document, [sentence]) if s.block == sentence.block
            )
            if not all(map(self._is_on_the_topic, filter(None, (next(chain), statement.lead_in)))):
                return f"quote the sentence before it too, at {antecedent.place}."
        return ""

    def _stands_under(self, opener: Sentence) -> bool:
        """Whether it follows that line, or more of its list, which is checked in its turn."""
        if self._cites([*self._above[-1:], self._statement], opener):
            return True
        cited = (s for other in self._above[-1:] for s in self._sources.sentences(other))
        return self._cites(self._above, opener) and any(
            _opens(self.document, line, twin)
            for sentence in cited
            for twin in _twins(self.document, sentence)
            for line in _twins(self.document, opener)
        )

    def _is_on_the_topic(self, sentence: str) -> bool:
        """Whether it starts with the page's name, so that an "It" after it means the topic."""
        start = words(sentence).split()
        return any(Phrases([" ".join(start[: len(n.split()) + 1])]).count(n) for n in self._names)

    def _cites(self, statements: Sequence[Written], sentence: Sentence) -> bool:
        """Another author's footnote may have several sentences, without their markup."""
        citations = (c for s in statements for c in s.citations if c.path == self._path)
        return any(
            sentence.text in (true.text if (true := self._sources.sentence(c)) else c.quotation)
            for c in citations
        )

    def _opening_lines(self) -> Iterator[Written]:
        for line in self._above:
            leads_in = line.words in self._statement.lead_in or line is self._above[-1]
            if leads_in and line.unit == self._statement.unit and line.form is not Form.CODE:
                yield from [line] if opens_list(line.words) else []

    def _is_opened_by(self, line: Written, sentence: Sentence) -> bool:
        last = line.citations[-1] if line.citations else None
        own = self._sources.sentence(last) if last and last.path == self._path else None
        twins = _twins(self.document, own) if own else ()
        return any(_opens(self.document, twin, sentence) for twin in twins)


def _twins(document: Document, sentence: Sentence) -> Iterator[Sentence]:
    """A sentence that a section repeats has one footnote on a page, at either place."""
    yield sentence
    same = (other for other in document.sentences if other.text == sentence.text)
    yield from (other for other in same if other.setting == sentence.setting)


def _antecedent(document: Document, sentence: Sentence) -> Sentence | None:
    """The sentence before it in its paragraph, if it starts with a pronoun."""
    before = document.sentence(sentence.number - 1)
    leans = sentence.form is Form.PROSE and leans_on_the_last(sentence.plain)
    return before if leans and before and before.block == sentence.block else None


def _opens(document: Document, line: Sentence, sentence: Sentence) -> bool:
    """Whether the sentence comes next, or later in the list that the line opens."""
    own = _head(document, line)
    later = document.sentences[line.number : sentence.number]
    heads = [_head(document, s) for s in later if s.block != line.block]
    ends = (Form.PROSE, *_ITEMS) if own.form in _ITEMS else (Form.PROSE,)
    return bool(later) and not any(
        head.form in ends and head.depth <= own.depth and head is not later[0] for head in heads
    )


def _opener(document: Document, sentence: Sentence) -> Sentence | None:
    """The line that its list, table or block of code stands under, or a warning above its text."""
    head = _head(document, sentence)
    earlier = _earlier(document, head)
    if head.form in _ITEMS:
        earlier = (s for s in earlier if not _is_sibling(_head(document, s), head))
    line = next(earlier, None)
    if line is None or line.form in (Form.CODE, Form.ROW):
        return None
    if head.form is Form.PROSE:
        return line if opens_list(line.plain) and _DENIES.search(line.plain) else None
    announces = _DENIES.search(line.plain) and _FOLLOWING.search(line.plain)
    return line if opens_list(line.plain) or announces else None


def _step_before(document: Document, sentence: Sentence) -> Sentence | None:
    if sentence.form is not Form.STEP:
        return None
    heads = (_head(document, s) for s in _earlier(document, sentence))
    run = takewhile(lambda head: _is_sibling(head, sentence), heads)
    return next((s for s in run if (s.form, s.depth) == (Form.STEP, sentence.depth)), None)


def _is_sibling(head: Sentence, item: Sentence) -> bool:
    """Whether a block is, or is inside, another item of the same list."""
    return head.depth > item.depth or (head.depth, head.form) == (item.depth, item.form)


def _earlier(document: Document, sentence: Sentence) -> Iterator[Sentence]:
    """Backwards, to the start of its section or its speaker's turn."""
    before = (document.sentences[at] for at in range(sentence.number - 2, -1, -1))
    own = sentence.headings, sentence.voice
    return takewhile(lambda other: (other.headings, other.voice) == own, before)


def _head(document: Document, sentence: Sentence) -> Sentence:
    """The first of its paragraph, item or table."""
    blocks = document.sentences
    return blocks[bisect_left(blocks, sentence.block, key=lambda other: other.block)]
