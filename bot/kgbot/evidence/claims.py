"""Statements as a reviewer is shown them: in their place on the page, beside their evidence."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from kgbot.wiki.diff import PageChange
from kgbot.wiki.markup import visible, words
from kgbot.wiki.page import Written
from kgbot.wiki.provenance import credit_words
from kgbot.wiki.quoting import Sources
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.source import Document, Form, Sentence
from kgbot.wiki.statement import Citation, Statement
from kgbot.wiki.terms import content_terms, overlap

SURROUNDING_CHARACTERS = 300
NEIGHBOURS = 2
MIN_NEIGHBOUR_OVERLAP = 0.2


@dataclass(frozen=True)
class Quotation:
    text: str
    source: str
    """Its source's name and standing."""
    date: str
    heading: str
    columns: tuple[str, ...]
    before: str
    after: str


@dataclass(frozen=True)
class Neighbour:
    """A statement that the wiki already has."""

    text: str
    source: str = ""
    date: str = ""
    heading: str = ""
    page: str = ""
    """The title of its page, where that is another than the claim's."""
    key: str = ""
    """Finds it again in the wiki. No model is shown this."""


@dataclass(frozen=True)
class Claim:
    """Nothing in it tells a real statement from a planted one."""

    text: str
    form: Form
    page: str
    is_sources_page: bool
    section: tuple[str, ...]
    quotations: tuple[Quotation, ...]
    known_as: tuple[str, ...] = ()
    """The names that the page already had."""
    new_names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    credit: str = ""
    lead_in: str = ""
    neighbours: tuple[Neighbour, ...] = ()
    """What the page already says; for a removal, what it is to say instead."""
    is_removal: bool = False
    is_inferred: bool = False
    """Marked as a conclusion from its quotations, which do not say it themselves."""


def claims_of(
    wiki: Snapshot, change: PageChange, sources: Sources
) -> Iterator[tuple[str, Written, Claim]]:
    """Each with its key. What has no true quotation is left out: the gate holds it anyway."""
    kept = (s for s in change.old.statements if s.is_public and s not in change.removed)
    old = [(s, content_terms(s.words)) for s in kept]
    for statement in change.added:
        sentences = sources.sentences(statement)
        cited = zip(statement.citations, sentences, strict=False)
        if quotations := tuple(quote(sources.documents[c.path], s, sentences) for c, s in cited):
            near = _nearest(wiki, statement, old, MIN_NEIGHBOUR_OVERLAP)
            yield change.key(statement), statement, _claim(change, statement, quotations, near)
    new = [(s, content_terms(s.words)) for s in change.added]
    for statement in sources.chosen_removals(change):
        claim = _claim(change, statement, (), _nearest(wiki, statement, new, 0))
        yield change.key(statement, removal=True), statement, claim


def quote(document: Document, sentence: Sentence, cited: Sequence[Sentence] = ()) -> Quotation:
    """With its surroundings, as far as the next sentence that is `cited` anyway."""

    def beside(step: int) -> list[str]:
        near = (document.sentence(sentence.number + step * n) for n in (1, 2))
        run = takewhile(lambda s: s and s.headings == sentence.headings and s not in cited, near)
        return [s.plain for s in run if s]

    before, after = " ".join(reversed(beside(-1))), " ".join(beside(1))
    if len(before) > SURROUNDING_CHARACTERS:
        before = "…" + before[-SURROUNDING_CHARACTERS:]
    if len(after) > SURROUNDING_CHARACTERS:
        after = after[:SURROUNDING_CHARACTERS] + "…"
    return Quotation(
        Statement.quoting("", sentence).words,
        credit_words(document, ""),
        document.date,
        Citation.of("", sentence).heading,
        tuple(map(words, sentence.columns)),
        words(before),
        words(after),
    )


def _claim(
    change: PageChange,
    statement: Written,
    quotations: tuple[Quotation, ...],
    neighbours: tuple[Neighbour, ...],
) -> Claim:
    stem = posixpath.basename(change.path).removesuffix(".md")
    return Claim(
        statement.words,
        statement.form,
        change.entry.title,
        any(citation.path == change.entry.source_path for citation in statement.citations),
        tuple(map(for_agents, statement.section)),
        quotations,
        () if change.before is None else (stem, *change.old.frontmatter.texts("aliases")),
        change.new_names,
        statement.columns,
        statement.credit,
        for_agents(statement.lead_in),
        neighbours,
        is_removal=not quotations,
        is_inferred=statement.is_inferred,
    )


def _nearest(
    wiki: Snapshot,
    statement: Written,
    others: Sequence[tuple[Written, frozenset[str]]],
    least: float,
) -> tuple[Neighbour, ...]:
    terms = content_terms(statement.words)
    scored = sorted(((overlap(terms, theirs), s) for s, theirs in others), key=lambda x: -x[0])
    return tuple(_neighbour(wiki, s) for score, s in scored[:NEIGHBOURS] if score >= least)


def _neighbour(wiki: Snapshot, statement: Written) -> Neighbour:
    text = visible(statement.words)[:600]
    entry = wiki.source_pages.get(statement.citations[0].path) if statement.citations else None
    if entry is None:
        return Neighbour(text)
    return Neighbour(text, entry.title, entry.source_date, statement.citations[0].heading)
