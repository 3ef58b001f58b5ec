"""Finding web addresses in text, and telling whether a source has them."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from html import unescape

from kgbot.wiki.links import label_for
from kgbot.wiki.markup import words
from kgbot.wiki.quoting import Sources

_START = r"(?:(?:https?|ftps?)://|mailto:|(?<![^\W_])(?<![/.@-])www\.)"
_AS_LINKED = re.compile(rf"{_START}[^\s<]+", re.IGNORECASE)
"""As far as a forge's link would reach, so that nothing can be added to a known address."""
_AS_MEANT = (
    re.compile(rf"""{_START}[^\s<>"`\]|　-〿，）]+""", re.IGNORECASE),
    re.compile(rf"""{_START}[^\s<>"`\]|　-〿，）)']+""", re.IGNORECASE),
)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\s\[\]]{1,80}\]|\^\[inferred\]")
_PUNCTUATION = "!\"')*,./:;>?]_`|}~’”…。，）"


def urls_in(text: str) -> Iterator[str]:
    for url in _AS_LINKED.findall(_FOOTNOTE_MARK.sub(" ", text)):
        if re.search(r"(?://|:|\.)\W*\w", url):  # A scheme alone leads nowhere.
            yield trimmed(url)


def trimmed(url: str) -> str:
    return url.rstrip(_PUNCTUATION)


class KnownUrls:
    """Those of the sources and of other trusted texts, gathered only if one is asked for."""

    def __init__(self, sources: Sources, texts: Iterable[str] = ()) -> None:
        self._sources, self._texts = sources, texts

    def __contains__(self, url: object) -> bool:
        return url in self._urls

    @cached_property
    def _urls(self) -> frozenset[str]:
        found: set[str] = set()
        for text in filter(_AS_LINKED.search, {*self._source_texts(), *self._texts}):
            for reading in {text, words(text), unescape(text), re.sub(r"\\(?=\W|_)", "", text)}:
                found.update(urls_in(reading))
                found.update(trimmed(url) for kind in _AS_MEANT for url in kind.findall(reading))
        return frozenset(found)

    def _source_texts(self) -> Iterator[str]:
        for path, document in self._sources.documents.items():
            names = (document.title, document.name, document.status)
            yield from (*names, *map(label_for, names), path, posixpath.basename(path))
            for sentence in document.sentences:
                yield from (sentence.text, sentence.plain, *sentence.headings, *sentence.columns)
