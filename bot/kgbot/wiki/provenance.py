"""How a source is named on pages: its keys, the line under its title, and credits."""

from functools import lru_cache

from kgbot.wiki.changes import Provenance
from kgbot.wiki.frontmatter import Frontmatter, read_frontmatter
from kgbot.wiki.layout import Layout
from kgbot.wiki.links import label_for, page_link, source_link
from kgbot.wiki.markup import escape, fold
from kgbot.wiki.snapshot import Entry, Snapshot
from kgbot.wiki.source import Document, Origin, Source, origin_of_voice
from kgbot.wiki.statement import Citation, split_voice, standing
from kgbot.wiki.voice import Voice

KEYS = ("source_id", "source_path", "source_hash", "source_date", "source_status", "source_origin")
BY_MODEL = standing("", Origin.MODEL).strip(" ()")
"""The words by which a credit marks a model's source."""


def source_keys(provenance: Provenance) -> dict[str, str]:
    source = provenance.source
    values = source.id, source.path, source.hash, provenance.date, provenance.status
    return dict(zip(KEYS, (*values, provenance.origin.value), strict=True))


def recorded_provenance(wiki: Snapshot, page: Entry) -> Provenance:
    """As a source's page has it, which gives the title in place of any shorter name."""
    origin = _origin_in(wiki.texts[page.path])
    source = Source(page.source_id, page.source_path, page.source_hash, wiki.sensitivity)
    return Provenance(source, page.title, page.title, page.source_date, page.source_status, origin)


def recorded_voice(wiki: Snapshot, page: Entry, citation: Citation) -> Voice | None:
    """Who said it, by its footnote, if `page` is that of a conversation."""
    is_conversation = _origin_in(wiki.texts[page.path]) is Origin.CONVERSATION
    return split_voice(citation.heading)[0] if is_conversation else None


def is_models(wiki: Snapshot, page: Entry, citation: Citation) -> bool:
    origin, voice = _origin_in(wiki.texts[page.path]), recorded_voice(wiki, page, citation)
    return origin_of_voice(origin, voice) is Origin.MODEL


@lru_cache(maxsize=4096)
def _origin_in(text: str) -> Origin:
    said = read_frontmatter(text).text("source_origin")
    return next((origin for origin in Origin if origin == said), Origin.DOCUMENT)


def source_line(frontmatter: Frontmatter, on_page: str) -> str:
    """Made from the keys alone, so that the gate can make it again. Empty on other pages."""
    path, date = frontmatter.text("source_path"), frontmatter.text("source_date")
    if not path:
        return ""
    by_model = frontmatter.text("source_origin") == Origin.MODEL
    notes = standing(frontmatter.text("source_status"), Origin.MODEL if by_model else Origin.USER)
    return (
        f"Selected from {source_link(path, on_page)}{escape((f', {date}' if date else '') + notes)}"
    )


def credit_line(
    layout: Layout, source: Provenance, source_page: str, heading: str, on_page: str
) -> str:
    if source.origin is Origin.CONVERSATION and on_page == source_page:
        return escape(heading)
    return page_link(layout, source_page, source.name, on_page) + escape(_after(source, heading))


def credit_words(source: Provenance | Document, heading: str) -> str:
    return fold(label_for(source.name) + _after(source, heading))


def shown_credit(source: Document, heading: str, *, at_home: bool) -> str:
    """On a conversation's own page every turn has a credit, which need not name the source."""
    is_short = at_home and source.origin is Origin.CONVERSATION
    return heading if is_short else credit_words(source, heading)


def _after(source: Provenance | Document, heading: str) -> str:
    """The date tells a reader which of two values is the later, and since when it holds."""
    date = "" if source.origin is Origin.CONVERSATION else source.date  # Each voice has its own.
    return ", ".join([standing(source.status, source.origin), *filter(None, (date, heading))])
