"""Papers by their arXiv numbers, which people leave in the names of what they download."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from kgbot.wiki.page import Page
from kgbot.wiki.snapshot import Snapshot
from kgbot.wiki.twins import without_format

_NUMBER = re.compile(r"(?<![\d.])(\d\d(?:0[1-9]|1[0-2])\.\d{4,5})(?!\d)(v\d+)?")
_FIELD = re.compile(
    r"[\s>*|_-]*(?:(?:source|paper|arxiv)[ _])?(?:url|link|source|arxiv|paper|链接|論文|论文|原文)"
    rf"[*\s]*[:：|][^/]{{0,60}}?https?://(?:www\.)?arxiv\.org/(?:abs|pdf|html)/({_NUMBER.pattern})",
    re.I,
)
_ABOUT_ITSELF = re.compile(
    r"\W*(?:meta ?data|(?:paper |source )?info\w*|元数据|(?:基本|论文)信息)", re.I
)


def own_preprint(page: Page, lines: Sequence[str]) -> str:
    """The number in a page's first address, if that is in a field at its head."""
    number, line = next(((n, line) for n, line in enumerate(lines) if "://" in line), (0, ""))
    above = [heading for heading in page.headings if heading.lines.start < number][-1:]
    is_at_head = all(not h.section or _ABOUT_ITSELF.match(h.words) for h in above)
    field = _FIELD.match(line) if is_at_head else None
    return field[1] if field else ""


def papers_meant(
    wiki: Snapshot,
    preprints: Sequence[tuple[str, str]],
    sources: Iterable[str],
    could_know: Callable[[str, str], bool],
) -> Iterator[tuple[str, str]]:
    """Each with its page. Of two versions of a paper, either may be unread."""
    numbered = defaultdict(list)
    for path in sorted(sources) if preprints else ():
        for number, version in _NUMBER.findall(posixpath.basename(path)):
            numbered[number].append((path, version))
    for page, given in preprints:
        number, wanted = _NUMBER.findall(given)[0]
        title = f"{wiki.entries[page].title} {posixpath.basename(page)}"
        known = [
            path
            for path, version in numbered[number]
            if wanted in ("", version) or not version
            if _is_the_paper(path, title) and could_know(page, path)
        ]
        if len(set(map(without_format, known))) == 1:
            yield known[0], page


def _is_the_paper(path: str, title: str) -> bool:
    """Its name has no word of its own, as `notes on` or `supplement`."""
    name = _NUMBER.sub(" ", without_format(posixpath.basename(path)))
    return _words(name) <= _words(f"{title} arxiv")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
