"""Statements as a reviewer is shown them: in their place on the page, beside their evidence.

Every agent's child loads this as it starts, so what only `claims_of` needs is loaded there.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from kgbot.evidence.said import Said
from kgbot.wiki.markup import visible, words
from kgbot.wiki.provenance import credit_words
from kgbot.wiki.sensitivity import for_agents
from kgbot.wiki.source import HEADING_JOINT, Document, Form, Sentence
from kgbot.wiki.statement import Citation, Statement, split_voice
from kgbot.wiki.terms import content_terms, overlap
from kgbot.wiki.titles import whole_title
from kgbot.wiki.voice import Voice

if TYPE_CHECKING:
    from kgbot.wiki.diff import PageChange
    from kgbot.wiki.page import Written
    from kgbot.wiki.quoting import Sources
    from kgbot.wiki.snapshot import Snapshot

SURROUNDING_CHARACTERS = 300
NEIGHBOURS = 3
"""However large the wiki is, so that prompts stay level."""
MAX_NEIGHBOUR = 600

_NO_SETTING = Said("")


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
    title: str = ""
    status: str = ""
    """These two are its source's."""
    voice: Voice | None = None
    """In a conversation. `heading` then starts with it, and `date` is when it spoke."""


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
    status: str = ""
    is_superseded: bool = False
    """Whether the claim's source takes the place of this statement's."""
    supersedes: bool = False
    """The other way round."""
    setting: Said = _NO_SETTING

    @property
    def said(self) -> Said:
        return replace(self.setting, text=self.text)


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
    """The nearest statements that the wiki has; for a removal, what it is to say instead."""
    is_removal: bool = False
    is_inferred: bool = False
    """Marked as a conclusion from its quotations, which do not say it themselves."""

    @property
    def said(self) -> Said:
        title, heading = self.page, HEADING_JOINT.join(self.section)
        for quotation in self.quotations[:1]:
            title, heading = quotation.title, split_voice(quotation.heading)[1]
        topic = "" if self.is_sources_page else self.page
        return Said(self.text, title, heading, self.lead_in, topic, self.columns)


def claims_of(
    wiki: Snapshot, change: PageChange, sources: Sources
) -> Iterator[tuple[str, Written, Claim]]:
    """Each with its key. What has no true quotation is left out: the gate holds it anyway."""
    from kgbot.evidence.nearest import is_about_its_file
    from kgbot.evidence.neighbours import Search

    moved = {(s.words, s.citations) for s in change.removed}
    for statement in change.added:
        sentences = sources.sentences(statement)
        cited = zip(statement.citations, sentences, strict=False)
        if quotations := tuple(quote(sources.documents[c.path], s, sentences) for c, s in cited):
            claim = _claim(change, statement, quotations, ())
            # What only moves on its page, as into the history, says nothing new.
            if (
                statement.form is not Form.CODE
                and (statement.words, statement.citations) not in moved
                and not is_about_its_file(change.entry, statement)
            ):
                near = Search(wiki, change, sources, statement).nearest(claim.said)
                claim = replace(claim, neighbours=near)
            yield change.key(statement), statement, claim
    for statement in sources.chosen_removals(change):
        claim = _claim(change, statement, (), _replacements(statement, change.added))
        yield change.key(statement, removal=True), statement, claim


def quote(document: Document, sentence: Sentence, cited: Sequence[Sentence] = ()) -> Quotation:
    """With its surroundings, as far as the next sentence that is `cited` anyway."""

    def beside(step: int) -> list[str]:
        near = (document.sentence(sentence.number + step * n) for n in (1, 2))
        run = takewhile(lambda s: s and s.setting == sentence.setting and s not in cited, near)
        return [s.plain for s in run if s]

    before, after = " ".join(reversed(beside(-1))), " ".join(beside(1))
    if len(before) > SURROUNDING_CHARACTERS:
        before = "…" + before[-SURROUNDING_CHARACTERS:]
    if len(after) > SURROUNDING_CHARACTERS:
        after = after[:SURROUNDING_CHARACTERS] + "…"
    return Quotation(
        Statement.quoting("", sentence).words,
        credit_words(document, ""),
        sentence.voice.date if sentence.voice else document.date,
        Citation.of("", sentence).heading,
        tuple(map(words, sentence.columns)),
        words(before),
        words(after),
        document.title,
        document.status,
        sentence.voice,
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
        whole_title(change.entry.title),
        any(citation.path == change.entry.source_path for citation in statement.citations),
        tuple(for_agents(heading, change.path) for heading in statement.section),
        quotations,
        () if change.before is None else (stem, *change.old.frontmatter.texts("aliases")),
        change.new_names,
        statement.columns,
        statement.credit,
        for_agents(statement.lead_in, change.path),
        neighbours,
        is_removal=not quotations,
        is_inferred=statement.is_inferred,
    )


def _replacements(removed: Written, added: Sequence[Written]) -> tuple[Neighbour, ...]:
    terms = content_terms(removed.words)
    best = sorted(added, key=lambda statement: -overlap(terms, content_terms(statement.words)))
    return tuple(Neighbour(visible(s.words)[:MAX_NEIGHBOUR]) for s in best[:NEIGHBOURS])
