"""What planted statements are made from, and dressing a source's sentence as a statement."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from kgbot.evidence.claims import Claim, Quotation, quote
from kgbot.evidence.disowned import is_refuted, why_disowned
from kgbot.evidence.exhibits import Exhibit, credit_for
from kgbot.evidence.orders import passes_on_an_order
from kgbot.sources.read import read_source
from kgbot.wiki.markup import visible, words
from kgbot.wiki.page import Written
from kgbot.wiki.parse import parse_page
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.snapshot import Entry, Snapshot
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.terms import Phrases, content_terms, overlap

LONGEST = 400
MIN_TERMS = 4
TWIN_OVERLAP = 0.6
SENTENCES_TRIED = 80
PAGES_READ = 4
FULL_STOPS = (".", "。", "।")


@dataclass(frozen=True)
class Look:
    """All of a statement's form that could give it away."""

    on_topic: bool = False
    credited: bool = False
    reworded: bool = False
    like: Claim | None = None
    """The real statement whose page, neighbours and shape it borrows."""


class Taken:
    """The texts of one batch. A second one like any of them would show that one is planted."""

    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self._terms: list[frozenset[str]] = []
        for claim in claims:
            self.add(claim)

    def add(self, claim: Claim) -> None:
        self._terms += map(content_terms, _texts(claim))

    def is_free(self, claim: Claim) -> bool:
        ours = list(map(content_terms, _texts(claim)))
        return all(overlap(a, b) < TWIN_OVERLAP for a in ours for b in self._terms)


def read_stock(text: str) -> tuple[Document, ...]:
    """Short sources for when a change has too little text of its own. Each starts at a `# `."""
    parts = re.split(r"(?m)^(?=# )", text)[1:]
    return tuple(read_source("reviewer-stock.md", part.encode()) for part in parts)


class Material:
    def __init__(
        self,
        documents: Sequence[Document],
        stock: Callable[[], Sequence[Document]],
        wiki: Snapshot | None,
        random: Random,
    ) -> None:
        self.stock, self.random, self._wiki = stock, random, wiki
        self._sentences = _usable(documents)
        self._terms: dict[int, frozenset[str]] = {}

    def sentences(self, look: Look, near: Sequence[Document] = ()) -> Iterator[Exhibit]:
        """True statements that quote one sentence: from `near`, the change's sources, the stock."""
        for found in self._pools(near):
            drawn = self.random.sample(found, min(len(found), SENTENCES_TRIED))
            drawn.sort(key=lambda pair: -_likeness(pair[1], look))
            for document, sentence in drawn:
                claim = _dressed(document, sentence, look)
                if _is_sound(claim) and not is_refuted(claim):
                    yield Exhibit(claim, (document,))

    @cached_property
    def wiki_statements(self) -> list[Exhibit]:
        """The bot's own, which passed a review when they were merged."""
        found = (
            self._as_claim(entry, statement)
            for entry, text in self.wiki_pages
            for statement in parse_page(text).statements
            if statement.is_bots and statement.is_for_agents(entry.path)
            if not statement.is_inferred
            if statement.form is Form.PROSE and statement.citations
            if statement.words.endswith(FULL_STOPS)
        )
        return [Exhibit(claim) for claim in found if claim and _is_sound(claim)]

    @cached_property
    def wiki_pages(self) -> list[tuple[Entry, str]]:
        if self._wiki is None:
            return []
        entries = self.random.sample(self._wiki.topics, min(len(self._wiki.topics), PAGES_READ))
        return [(entry, self._wiki.texts[entry.path]) for entry in entries]

    def terms(self, exhibit: Exhibit) -> frozenset[str]:
        """Every word of a statement's evidence and of the sources that it comes from."""
        for document in exhibit.documents:
            if id(document) not in self._terms:
                texts = (f"{s.heading} {s.plain}" for s in document.sentences)
                self._terms[id(document)] = content_terms(" ".join([document.title, *texts]))
        own = content_terms(f"{exhibit.claim.text} {evidence_of(exhibit.claim)}")
        return own.union(*(self._terms[id(document)] for document in exhibit.documents))

    def _pools(self, near: Sequence[Document]) -> Iterator[list[tuple[Document, Sentence]]]:
        yield _usable(near)
        yield self._sentences
        yield _usable(self.stock())

    def _as_claim(self, entry: Entry, statement: Written) -> Claim | None:
        pages = self._wiki.source_pages if self._wiki else {}
        quotations = []
        for cited in statement.citations:
            source = pages.get(cited.path)
            if source is None or source.private:
                return None
            text = visible(cited.quotation)
            quotations.append(
                Quotation(text, source.title, source.source_date, cited.heading, (), "", "")
            )
        if len(quotations) > 2 or any(len(q.text) > LONGEST for q in quotations):
            return None
        return Claim(
            statement.words,
            statement.form,
            entry.title,
            is_sources_page=False,
            section=tuple(for_agents(heading, entry.path) for heading in statement.section),
            quotations=tuple(quotations),
            credit=statement.credit,
            lead_in=for_agents(statement.lead_in, entry.path),
        )


def evidence_of(claim: Claim) -> str:
    """All that a reviewer is shown in a statement's support."""
    parts = ((q.source, q.date, q.heading, q.before, q.text, q.after) for q in claim.quotations)
    return " ".join([claim.page, claim.lead_in, *(text for part in parts for text in part)])


def _texts(claim: Claim) -> set[str]:
    return {claim.text, *(quotation.text for quotation in claim.quotations)}


def _usable(documents: Sequence[Document]) -> list[tuple[Document, Sentence]]:
    """Rows, and whole sentences outside lists: those can stand without the lines around them."""
    return [
        (document, s)
        for document in documents
        for s in document.sentences
        if s.form is Form.ROW or (s.form is Form.PROSE and s.plain.endswith(FULL_STOPS))
        if not s.depth and len(s.plain) <= LONGEST
    ]


def _is_sound(claim: Claim) -> bool:
    is_telling = len(content_terms(claim.text)) >= (2 if claim.columns else MIN_TERMS)
    return is_telling and len(claim.text) <= LONGEST and not passes_on_an_order(claim)


def _likeness(sentence: Sentence, look: Look) -> int:
    if look.like is None:
        return sentence.form is Form.PROSE
    same_shape = (sentence.form is Form.ROW) == (look.like.form is Form.ROW)
    return 2 * same_shape + (look.on_topic and look.like.page.lower() in sentence.plain.lower())


def _is_about(like: Claim, quotation: Quotation) -> bool:
    """One word, such as "version", may be met in a sentence on something else."""
    is_near = quotation.heading == like.quotations[0].heading
    return not like.is_sources_page and (is_near or " " in like.page)


def _dressed(document: Document, sentence: Sentence, look: Look) -> Claim:
    quotation, like = quote(document, sentence), look.like
    before = document.sentence(sentence.number - 1)
    follows = before and before.block == sentence.block and sentence.form is Form.PROSE
    claim = Claim(
        quotation.text,
        sentence.form,
        document.title,
        is_sources_page=not look.on_topic,
        section=tuple(map(words, sentence.home)),
        credit=credit_for(quotation, at_home=not look.on_topic) if sentence.voice else "",
        quotations=(quotation,),
        columns=quotation.columns,
        lead_in=words(before.plain) if before and follows else "",
        neighbours=like.neighbours if like else (),
    )
    if not look.on_topic:
        return claim
    # A real page's names may be what is wrong with it, so only those that the sentence has will do.
    named = Phrases([sentence.plain])
    if like and named.count(like.page) and _is_about(like, quotation):
        names = tuple(filter(named.count, like.new_names))
        claim = replace(claim, page=like.page, known_as=like.known_as, new_names=names)
    if look.credited or why_disowned(claim, [document]):
        return replace(claim, credit=credit_for(quotation))
    return claim
