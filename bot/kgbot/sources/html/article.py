"""Finds the article in a page, and clears the site's furniture out of it."""

import copy
import re
import warnings
from collections import Counter

from lxml.html import HtmlElement

from kgbot.sources.html.parsing import set_of, words_of

MAX_ELEMENTS_TO_SEARCH = 20_000
SHORT_PAGE = 1_000
TELLING_TEXT = 25

_TAGS = frozenset({"nav", "footer", "button", "dialog", "label"})
_ROLES = set_of(
    "navigation banner contentinfo complementary search dialog alertdialog menu menubar toolbar "
    "tablist doc-toc"
)
_BOXES = set_of("div section aside header form ul ol table p span center details")
_NAMES = set_of(
    "consent gdpr onetrust cookiebot cmp sidebar footer masthead breadcrumb breadcrumbs navbar "
    "navbox navheader navfooter toc newsletter subscribe signup paywall comments disqus respond "
    "advert advertisement ads sponsored promo popup modal noprint hatnote catlinks printfooter "
    "ambox sistersitebox byline sharedaddy pagination skip jump"
)
_NAMES_OF_LINKS = set_of(
    "nav navigation menu share sharing social related recommended tags categories meta header "
    "widget ad more"
)
"""An article's own parts have these names too, so they count only where links prevail."""
_NOTICE = set_of("banner notice bar law popup message warning wall policy notification")
_SAYS_COOKIES = re.compile(r"\b(?:we|site|website|wir|nous)\b.{0,60}\bcookies\b", re.I | re.S)
_NOTES = set_of("footnote footnotes endnotes note admonition callout warning")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class _Sizes:
    """How many characters each element holds outside links, and inside."""

    def __init__(self, root: HtmlElement) -> None:
        self.prose: Counter[HtmlElement] = Counter()
        self.linked: Counter[HtmlElement] = Counter()
        for element in reversed(list(root.iter())):
            prose = sum(len(text.strip()) for text in _own_texts(element))
            prose += sum(self.prose[child] for child in element)
            linked = sum(self.linked[child] for child in element)
            is_link = element.tag == "a" and "href" in element.attrib
            self.prose[element] = 0 if is_link else prose
            self.linked[element] = linked + prose * is_link


def article_in(root: HtmlElement) -> HtmlElement:
    sizes = _Sizes(root)
    marked = _marked(root, sizes)
    _clear(marked, sizes, is_marked=marked is not root)
    return _found(root) if marked is root else marked


def _marked(root: HtmlElement, sizes: _Sizes) -> HtmlElement:
    """What the page itself calls its main part, and the article that fills that."""
    scope = root
    for path, share in (
        (".//main | .//*[@role='main']", 0.2),
        (".//article | .//*[@itemprop='articleBody' or @id='mw-content-text']", 0.4),
    ):
        found = sorted(scope.xpath(path), key=lambda element: -sizes.prose[element])
        if found and sizes.prose[found[0]] > share * sizes.prose[scope]:
            inside = set(found[0].iter())
            rivals = [sizes.prose[other] for other in found if other not in inside]
            # Articles of a like size are the entries of one page.
            if max(rivals, default=0) < sizes.prose[found[0]] / 4:
                scope = found[0]
    return scope


def _clear(scope: HtmlElement, sizes: _Sizes, *, is_marked: bool) -> None:
    """A wrapper named `has-sidebar` holds the title or most of the text, and so it stays."""
    titles = scope.findall(".//h1")[:2]
    wrappers = set(titles[0].iterancestors()) if len(titles) == 1 else set()
    waiting = list(scope)
    while waiting:
        element = waiting.pop()
        share = sizes.prose[element] / max(1, sizes.prose[scope])
        is_wrapper = share > (0.2 if element in wrappers else 0.6) or (
            share > 0.3 and "comments" not in words_of(element, "class", "id") and is_marked
        )
        is_menu = not is_marked and sizes.prose[scope] > 200 and _is_menu(element, sizes)
        if not is_wrapper and (is_menu or _is_furniture(element, sizes, is_marked)):
            element.drop_tree()
        elif element.tag not in ("pre", "code", "blockquote"):
            waiting += element


def _is_furniture(element: HtmlElement, sizes: _Sizes, is_marked: bool) -> bool:
    names = words_of(element, "class", "role")
    if names & _NOTES and "hatnote" not in names:
        return False
    if element.get("role") in _ROLES:
        return True
    if element.tag in _TAGS:
        parent = element.getparent()
        return parent is None or parent.tag not in _HEADINGS
    if element.tag not in _BOXES:
        return False
    if element.tag == "span":
        return "noprint" in names
    if not _is_named_after_its_heading(element):
        names |= words_of(element, "id")
    if names & {"cookie", "cookies"} and (
        names & _NOTICE or _SAYS_COOKIES.search(element.text_content()[:600])
    ):
        return True
    if "meta" in names and element.find(".//time") is not None and sizes.prose[element] < 200:
        return True
    is_linked = sizes.linked[element] > sizes.prose[element] / 2
    if element.tag in ("aside", "header", "form"):
        is_bare = element.tag == "form" and sizes.prose[element] < 300
        if is_bare or is_linked or (element.tag == "aside" and not is_marked):
            return True
    return bool(names & _NAMES or (is_linked and names & _NAMES_OF_LINKS))


def _is_named_after_its_heading(element: HtmlElement) -> bool:
    """A manual's section on comments has the ID `comments`, but no form and no entries."""
    heading = next((child for child in element[:3] if child.tag in _HEADINGS), None)
    if heading is None or element.find(".//form") is not None or element.find("p") is None:
        return False
    return words_of(element, "id") <= set(re.findall("[a-z]+", heading.text_content().lower()))


def _is_menu(element: HtmlElement, sizes: _Sizes) -> bool:
    """Links and nothing else, which no sentence introduces."""
    if element.tag not in ("ul", "div", "table", "td", "center"):
        return False
    if sizes.linked[element] <= 4 * sizes.prose[element] or len(element.findall(".//a")) < 3:
        return False
    before = element.getprevious()
    return before is None or not before.text_content().rstrip().endswith((":", "："))


def _found(root: HtmlElement) -> HtmlElement:
    """The element around what trafilatura takes for the article.

    Its own output is not used: it cuts blocks of code short and empties table cells.
    """
    elements = list(root.iter())
    if len(elements) > MAX_ELEMENTS_TO_SEARCH or _Sizes(root).prose[root] < SHORT_PAGE:
        return root
    with warnings.catch_warnings():
        # Its downloader, which is not used, warns that it has no SOCKS support.
        warnings.simplefilter("ignore")
        from trafilatura import extract

    text = extract(copy.deepcopy(root), fast=True, favor_recall=True, include_comments=False)
    kept = "".join((text or "").split())
    weights: Counter[HtmlElement] = Counter()
    for element in reversed(elements):
        texts = ("".join(text.split()) for text in _own_texts(element))
        own = sum(len(t) for t in texts if len(t) >= TELLING_TEXT and t[:TELLING_TEXT] in kept)
        weights[element] = own + sum(weights[child] for child in element)
    scope = root
    while weights[root] and len(scope):
        heaviest = max(scope, key=lambda child: weights[child])
        is_box = heaviest.tag in ("body", "div", "section", "form", "center", "table", "tbody")
        is_cell = heaviest.tag in ("tr", "td")
        if weights[heaviest] < weights[root] or not (is_box or is_cell):
            break
        scope = heaviest
    return scope


def _own_texts(element: HtmlElement) -> list[str]:
    return [text for text in (element.text, *(child.tail for child in element)) if text]
