"""The title, the date and the origin that a page gives itself."""

import re

from lxml.html import HtmlElement

from kgbot.sources.characters import fold
from kgbot.sources.chat_pages import is_chat_page
from kgbot.sources.metadata import iso_date
from kgbot.wiki.source import Origin

_DATES = (
    "//meta[@property='article:published_time' or @name='article:published_time']/@content",
    "//*[@itemprop='datePublished']/@content | //*[@itemprop='datePublished']/@datetime",
    "//meta[@name='citation_publication_date' or @name='citation_date' or @name='date'"
    " or @name='dc.date' or @name='DC.date' or @name='dcterms.date']/@content",
    "//time[@pubdate or contains(@class, 'published')]/@datetime",
    "/*[count(.//article) = 1]//article/header//time/@datetime",
)
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_SITE = re.compile(r"(?<=.{4}) [|·•»–—-] (?:(?! [|·•»–—-] ).){1,40}$")
_ADDRESSES = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content | //base/@href"
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|saved with SingleFile\s+url: )(\S+)")
_ANSWERS = (
    "boolean(//*[@data-message-author-role='assistant' or contains(@class, 'font-claude-')]"
    " | //model-response)"
)
"""How ChatGPT, Claude and Gemini mark what the model wrote."""


def origin_of(root: HtmlElement, text: str, address: str) -> Origin:
    """A browser notes where it saved a page from in a comment, which the tree has lost."""
    addresses = [address, *root.xpath(_ADDRESSES), *_SAVED_FROM.findall(text, 0, 8_192)]
    is_chat = any(map(is_chat_page, addresses)) or root.xpath(_ANSWERS)
    return Origin.MODEL if is_chat else Origin.DOCUMENT


def date_of(root: HtmlElement) -> str:
    """Only where it is marked as the page's own. A date in the text may be any event's."""
    data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    found = [*(date for path in _DATES for date in root.xpath(path)), *_PUBLISHED.findall(data)]
    return next(filter(None, map(iso_date, found)), "")


def titles_of(root: HtmlElement) -> list[str]:
    """As the page is named when it is shared, and in a browser's tab."""
    found = root.xpath("//meta[@property='og:title']/@content | (//title)[1]/text()")
    return sorted(filter(None, map(fold, found)), key=len)


def title_among(titles: list[str], headings: list[str]) -> str:
    """The heading that the tab repeats, which is the title without the site's name."""
    repeated = [h for h in headings if any(h in t and 2 * len(h) >= len(_bare(t)) for t in titles)]
    opening = [h for h in repeated if any(title.startswith(h) for title in titles)]
    return max(opening or repeated, key=len, default="") or _bare(titles[0] if titles else "")


def _bare(title: str) -> str:
    return _SITE.sub("", title)
