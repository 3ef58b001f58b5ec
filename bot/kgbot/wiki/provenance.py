"""How a source is named on pages: its keys, the line under its title, and credits."""

from kgbot.wiki.changes import Provenance
from kgbot.wiki.frontmatter import Frontmatter
from kgbot.wiki.layout import Layout
from kgbot.wiki.links import label_for, page_link, source_link
from kgbot.wiki.markup import escape, fold
from kgbot.wiki.source import Document, Origin
from kgbot.wiki.statement import standing

KEYS = ("source_id", "source_path", "source_hash", "source_date", "source_status", "source_origin")


def source_keys(provenance: Provenance) -> dict[str, str]:
    source = provenance.source
    values = source.id, source.path, source.hash, provenance.date, provenance.status
    return dict(zip(KEYS, (*values, provenance.origin.value), strict=True))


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
    return page_link(layout, source_page, source.name, on_page) + escape(_after(source, heading))


def credit_words(source: Provenance | Document, heading: str) -> str:
    return fold(label_for(source.name) + _after(source, heading))


def _after(source: Provenance | Document, heading: str) -> str:
    return standing(source.status, source.origin) + (f", {heading}" if heading else "")
