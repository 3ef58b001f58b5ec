"""A saved web page: its article, without the site around it."""

from collections.abc import Iterable

from kgbot.errors import UnreadableSource
from kgbot.sources.flow import Flow
from kgbot.sources.html.about import date_of, origin_of, title_among, titles_of
from kgbot.sources.html.article import article_in
from kgbot.sources.html.hidden import drop_hidden
from kgbot.sources.html.inline import text_of
from kgbot.sources.html.parsing import decode_page, parse
from kgbot.sources.html.walking import Walker
from kgbot.wiki.source import Document


def read(data: bytes) -> Document:
    return read_page(decode_page(data))


def read_page(text: str, sheets: Iterable[str] = (), address: str = "") -> Document:
    root = parse(text)
    origin = origin_of(root, text, address)
    date, titles, has_scripts = date_of(root), titles_of(root), root.find(".//script") is not None
    drop_hidden(root, sheets)
    headings = [text_of(heading).replace("`", "") for heading in root.xpath("//h1 | //h2")[:20]]
    title = title_among(titles, list(filter(None, headings)))
    article = article_in(root)
    own = article.findall(".//h1")
    if len(own) == 1 and title not in headings:
        title = text_of(own[0]).replace("`", "") or title
    flow = Flow()
    flow.blocks.metadata.fields |= {"title": title, "date": date}
    flow.blocks.metadata.origin = origin
    Walker(flow, title=title).read(article)
    if flow.blocks.is_empty and has_scripts:
        raise UnreadableSource(
            "it has no text until its scripts run. "
            'Open it in a browser and save it as "Web Page, complete", or print it to PDF.'
        )
    return flow.blocks.document(title_level=None if title else 1)
